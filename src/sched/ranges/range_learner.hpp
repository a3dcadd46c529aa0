// RangeLearner: trains the WaitModel on the site's own errors. It notes the start range of each job that waits, and
// learns when the job starts, or when a time of the range passes before it has. The daemon and the simulator show it
// every Plan that they carry out.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <unordered_map>
#include <vector>

#include "sched/ranges/wait_features.hpp"

namespace lanai {

// A job starts by `p50` one time in two, and by `p90` nine times in ten.
struct StartRange {
  Instant p50;
  Instant p90;
};

// Whether the model has learned from enough jobs for its ranges to be shown. It may be null.
bool is_trained(const WaitModel* model);
StartRange predict_start(const WaitModel& model, const WaitFeatures& features, Seconds eligible_time, Instant now);

// The ranges that it has noted are not stored, so the jobs that waited over a restart teach it less.
class RangeLearner {
 public:
  // Receives a job that starts, and the range that it was shown when it began to wait.
  using OnStart = std::function<void(JobIndex, const StartRange&)>;

  // Returns the model that replaces Plan::wait_model, or null if this plan has taught nothing.
  WaitModelPtr follow(const Snapshot& cluster, const Plan& plan, const OnStart& on_start = {});

 private:
  class Draft;
  struct NotedRange {
    WaitFeatures features;
    Instant at;
    StartRange range;
    bool is_first = false;  // the job had just begun to wait
    bool was_shown = false;
    bool p50_is_judged = false;
    bool p90_is_judged = false;
  };
  struct WaitingJob {
    std::vector<NotedRange> ranges;
    Seconds next_range_at{};  // an eligible time
    std::uint64_t seen_in_round = 0;
  };

  static void judge(NotedRange& noted, Instant now, bool has_started, Draft& model);
  void learn_from_start(const std::string& id, JobIndex job, Instant now, Draft& model, const OnStart& on_start);
  bool review_queue(const Snapshot& cluster, const Plan& plan, Draft& model);
  void note_ranges(const Snapshot& cluster, const Plan& plan, const WaitModel& model);

  std::unordered_map<std::string, WaitingJob> waiting_;  // by id
  std::uint64_t rounds_ = 0;
  Instant last_round_;
};

}  // namespace lanai
