// Keeps a poll cheap: lists every job's state, usage and time of change, and fetches only the jobs that changed.
#pragma once

#include <string>
#include <unordered_map>
#include <vector>

#include "model/snapshot.hpp"
#include "torque/connection.hpp"

namespace lanai::torque {

class JobCache {
 public:
  // Every job, in the server's order. Those that have not changed are shared with earlier results. Throws Error.
  Snapshot::Jobs read(Connection& server);

 private:
  struct Stamp {
    std::string state;
    std::string substate;
    std::int64_t modified = 0;
    // After a restart of the server, a job that is routed, moved or held may keep its mtime.
    std::string queue;
    std::string holds;
    friend bool operator==(const Stamp&, const Stamp&) = default;
  };
  struct Entry {
    std::shared_ptr<const Job> job;
    Stamp stamp;
    SteadyTime stamped;    // when this stamp was first seen
    bool settled = false;  // fetched after the second of its last change, so that any further change will show
    bool wanted = false;
    std::uint64_t listed_in = 0;
  };
  using Listing = std::vector<std::pair<const std::string, Entry>*>;

  static Stamp stamp_of(const Record& record);
  Listing list(Connection& server);
  void fetch(Connection& server, const Listing& listing);
  // An empty id is every job.
  void fetch_by_id(Connection& server, const std::string& id);
  void store(const Record& record, SteadyTime asked);

  std::unordered_map<std::string, Entry> entries_;
  std::uint64_t poll_ = 0;
  std::int64_t newest_change_ = 0;  // by the server's clock, which is therefore at least this
  std::vector<Attribute> filter_;
};

}  // namespace lanai::torque
