// TORQUE's job arrays. The server lists neither an array itself, nor those of its jobs that it has not yet created.
#pragma once

#include <map>
#include <memory>
#include <string>

#include "model/snapshot.hpp"
#include "torque/connection.hpp"

namespace lanai::torque {

class ArrayCache {
 public:
  // Adds each array that has an unfinished job, and as held jobs those that the server has yet to create. Throws Error.
  void complete(Snapshot::Jobs& jobs, Connection& server);

 private:
  struct Array {
    std::shared_ptr<const Job> parent;  // null if the server does not describe it
    std::vector<std::int64_t> indexes;  // in the order in which the server creates the jobs
    std::int64_t idle_slot_limit = 0;   // from 6.1 on, it creates jobs only while fewer than this are waiting
    std::size_t created = 0;            // how many of the indexes it is known to have created
    Snapshot::Jobs uncreated;           // the last of the indexes; made when first needed
  };

  using Members = std::map<std::string, std::vector<const Job*>>;  // by the array's id

  void fetch_new(const Members& listed, Connection& server);
  static void add_uncreated(Array& array, std::span<const Job* const> listed, Snapshot::Jobs& jobs);

  std::map<std::string, Array> arrays_;
};

}  // namespace lanai::torque
