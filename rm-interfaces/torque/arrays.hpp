// TORQUE's job listing omits each array's parent job, and the array elements that the server has not yet created. The
// TORQUE adapter uses ArrayCache to add both to every poll's jobs.
#pragma once

#include <map>
#include <memory>
#include <string>

#include "model/snapshot.hpp"
#include "torque/connection.hpp"

namespace lanai::torque {

class ArrayCache {
 public:
  // Appends to `jobs` the parent of each array that has an unfinished element and, as held jobs, the elements that the
  // server has yet to create. Queries `server` only when an array is new. Throws Error.
  void add_missing_jobs(Snapshot::Jobs& jobs, Connection& server);

 private:
  struct Array {
    std::shared_ptr<const Job> parent;  // null if the server does not describe the array
    std::vector<std::int64_t> indexes;  // in the order in which the server creates the elements
    std::int64_t idle_slot_limit = 0;   // from 6.1 on, elements are created only while fewer than this are waiting
    std::size_t created = 0;            // how many of `indexes` the server is known to have created
    Snapshot::Jobs uncreated;           // placeholder jobs for the tail of `indexes`; built when first needed
  };

  using Members = std::map<std::string, std::vector<const Job*>>;  // the listed elements, by array id

  void fetch_new(const Members& listed, Connection& server);
  static void add_uncreated(Array& array, std::span<const Job* const> listed, Snapshot::Jobs& jobs);

  std::map<std::string, Array> arrays_;
};

}  // namespace lanai::torque
