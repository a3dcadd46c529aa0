// A Trace is a log of past jobs in the one form that the simulator replays, whichever format it was read from. It also
// counts the log's jobs that had to be dropped.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/os/file.hpp"
#include "model/job.hpp"

namespace lanai::simulate {

// Why a job of the log is left out of the replay or its statistics. describe() explains each reason.
enum class DropReason : std::uint8_t {
  unreadable,
  repeated,
  unfinished,
  never_ran,
  no_submit_time,
  no_width,
  no_walltime,
  no_run_time,
  unknown_request,
  too_wide,
  no_suitable_nodes,
  refused,
  never_started,
};

// The reason's name in the JSON report: "no_width".
std::string_view key_of(DropReason reason);
// A phrase whose subject is the jobs: "asked for no processors".
std::string_view describe(DropReason reason);

class DroppedJobs {
 public:
  struct Count {
    std::int64_t jobs = 0;
    std::string example;  // the first such job ("job 17"), or the error of the first unreadable line
  };

  void add(DropReason reason, std::string_view example);
  void add_job(DropReason reason, std::string_view id) { add(reason, std::string{"job "}.append(id)); }

  [[nodiscard]] std::int64_t total() const;
  [[nodiscard]] const std::map<DropReason, Count>& by_reason() const { return counts_; }

 private:
  std::map<DropReason, Count> counts_;
};

struct TraceJob {
  std::string id;
  Credentials credentials;
  Instant submitted;
  Seconds run{};                    // how long the job ran, but at most its walltime
  std::optional<Seconds> walltime;  // nullopt if the job requested none
  std::optional<Instant> started;   // on the cluster that wrote the log; nullopt if not recorded
  std::size_t request = 0;          // an index into Trace::requests
  std::string name;
};

struct Trace {
  std::string name;  // for reports: the first path that was given
  std::vector<Path> files;
  std::string_view format;          // for reports: "PBS accounting log"
  std::vector<TraceJob> jobs;       // sorted by submit time; ties keep the log's order
  std::vector<Request> requests;    // each distinct resource request, once
  std::optional<Amount> max_procs;  // the cluster's size, if the log states it (MaxProcs)
  Instant origin;                   // the instant that the log calls time 0
  DroppedJobs dropped;
  std::vector<std::string> notes;  // caveats about the log, for the report
};

}  // namespace lanai::simulate
