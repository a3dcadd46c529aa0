#include "offline/simulate/trace.hpp"

namespace lanai::simulate {
namespace {

struct DropWords {
  std::string_view key;  // a public name: it appears in the JSON report
  std::string_view description;
};

DropWords words_for(DropReason reason) {
  using enum DropReason;
  switch (reason) {
    case unreadable: return {"unreadable", "could not be read"};
    case repeated: return {"repeated", "repeated an earlier record"};
    case unfinished: return {"unfinished", "did not end within the log"};
    case never_ran: return {"never_ran", "ended without having started"};
    case no_submit_time: return {"no_submit_time", "had no time of submission"};
    case no_width: return {"no_width", "asked for no processors"};
    case no_walltime: return {"no_walltime", "had no requested time"};
    case no_run_time: return {"no_run_time", "had no run time"};
    case unknown_request: return {"unknown_request", "made a request that Lanai cannot understand"};
    case too_wide: return {"too_wide", "asked for more processors than the machine has"};
    case no_suitable_nodes: return {"no_suitable_nodes", "could never have had suitable nodes"};
    case refused: return {"refused", "would be refused by the configuration, for their size or shape"};
    case never_started: return {"never_started", "were still held back when all else had run"};
  }
  return {};
}

}  // namespace

std::string_view key_of(DropReason reason) { return words_for(reason).key; }
std::string_view describe(DropReason reason) { return words_for(reason).description; }

void DroppedJobs::add(DropReason reason, std::string_view example) {
  auto& count = counts_[reason];
  if (++count.jobs == 1) count.example = example;
}

std::int64_t DroppedJobs::total() const {
  std::int64_t jobs = 0;
  for (const auto& [reason, count] : counts_) jobs += count.jobs;
  return jobs;
}

}  // namespace lanai::simulate
