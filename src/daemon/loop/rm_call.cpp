#include "daemon/loop/rm_call.hpp"

#include <fmt/core.h>

#include <array>

#include "base/overloaded.hpp"
#include "base/text.hpp"
#include "daemon/loop/commenter.hpp"
#include "explain/wording/interventions.hpp"

namespace lanai {
namespace {

std::optional<Refusal> act_if_able(ResourceManager& manager, const ActOnJob& call) {
  const auto needed = capability_for(call.intervention.act);
  if (needed && !manager.capabilities().has(*needed))
    return Refusal{.message = fmt::format("its adapter cannot {} a job", to_string(*needed))};
  return manager.act(*call.job, call.intervention.act, call.why);
}

}  // namespace

ActOnJob act_on(std::shared_ptr<const Job> job, const Intervention& intervention, std::optional<Intervention> earlier) {
  const auto why = fmt::format("{}{} {}", comment_signature, past_of(intervention.act), grounds_of(intervention));
  return {std::move(job), intervention, printable(why), std::move(earlier)};
}

std::string name_of(const RmCall& call) {
  constexpr std::array<std::string_view, std::variant_size_v<RmCall>> names{"clusterquery", "jobstart",    "jobcontrol",
                                                                            "jobcomment",   "jobestimate", "answer"};
  return std::string{names.at(call.index())};
}

RmOutcome perform(ResourceManager& manager, const RmCall& call) {
  RmOutcome outcome;
  try {
    std::visit(
        Overloaded{
            [&](const ReadCluster& read) {
              outcome.reading = manager.read(read.nodes_too);
              if (read.ended_since) manager.recall_ended(*read.ended_since, outcome.reading);
              outcome.capabilities = manager.capabilities();
            },
            [&](const ActOnJob& act) { outcome.refusal = act_if_able(manager, act); },
            [&](const StartJob& start) { outcome.refusal = manager.start(*start.job, start.allocation); },
            [&](const CommentOnJob& comment) { outcome.refusal = manager.comment(*comment.job, comment.text); },
            [&](const EstimateStart& estimate) { outcome.refusal = manager.estimate(*estimate.job, estimate.start); },
            [&](const AnswerRmRequest& answer) { outcome.refusal = manager.answer(*answer.rm_request, answer.reply); },
        },
        call);
  } catch (const std::exception& error) {
    outcome.fault = error.what();
  }
  return outcome;
}

}  // namespace lanai
