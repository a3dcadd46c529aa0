// A log of jobs, ready to be replayed.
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

// Why a job of the log plays no part in the figures.
enum class Drop : std::uint8_t {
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

// As in JSON, "no_width", and for people, "asked for no processors".
std::string_view key_of(Drop reason);
std::string_view describe(Drop reason);

class Dropped {
 public:
  struct Count {
    std::int64_t jobs = 0;
    std::string example;  // the first: "job 17", or a place in the log
  };

  void add(Drop reason, std::string_view example);
  void add_job(Drop reason, std::string_view id) { add(reason, std::string{"job "}.append(id)); }

  [[nodiscard]] std::int64_t total() const;
  [[nodiscard]] const std::map<Drop, Count>& by_reason() const { return counts_; }

 private:
  std::map<Drop, Count> counts_;
};

struct TraceJob {
  std::string id;
  Credentials credentials;
  Instant submitted;
  Seconds run{};  // at most its walltime
  std::optional<Seconds> walltime;
  std::optional<Instant> started;  // on the machine that wrote the log
  std::size_t request = 0;         // its place in Trace::requests
  std::string name;
};

struct Trace {
  std::string name;
  std::vector<Path> files;
  std::string_view format;
  std::vector<TraceJob> jobs;  // by submit time, then as in the log
  std::vector<Request> requests;
  std::optional<Amount> max_procs;  // where the log says
  Instant origin;                   // from which the log counts its times
  Dropped dropped;
  std::vector<std::string> notes;
};

}  // namespace lanai::simulate
