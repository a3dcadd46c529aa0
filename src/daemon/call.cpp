#include "daemon/call.hpp"

#include "base/overloaded.hpp"

namespace lanai {

Outcome perform(ResourceManager& manager, const Call& call) {
  Outcome outcome;
  try {
    std::visit(Overloaded{
                   [&](const ReadCluster& read) {
                     outcome.reading = manager.read(read.nodes_too);
                     if (read.ended_since) manager.recall_ended(*read.ended_since, outcome.reading);
                   },
                   [&](const ActOnJob& act) { outcome.refusal = manager.act(*act.job, act.intervention.act, act.why); },
                   [&](const StartJob& start) { outcome.refusal = manager.start(*start.job, start.allocation); },
                   [&](const CommentOnJob& comment) { outcome.refusal = manager.comment(*comment.job, comment.text); },
               },
               call);
  } catch (const std::exception& error) {
    outcome.fault = error.what();
  }
  return outcome;
}

}  // namespace lanai
