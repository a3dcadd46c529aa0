// Wraps LoadLeveler's data-access API (ll_query, ll_get_data) in classes that free its memory, for the LoadLeveler
// adapter. The code uses only names from the site's own llapi.h, never their numeric values.
#pragma once

extern "C" {
#include <llapi.h>
}

#include <cstdint>
#include <string>
#include <vector>

#include "base/time.hpp"

namespace lanai::loadleveler {

// The API's enum of fields, such as LL_StepID or LL_MachineName.
using Specification = decltype(LL_StepID);

// One LoadLeveler object, such as a job, step or machine. It is valid while its Query lives. A field that the object
// lacks reads as 0, empty or nullopt.
class Element {
 public:
  explicit Element(LL_element* handle) : handle_{handle} {}

  [[nodiscard]] std::int64_t integer(Specification what) const { return get<int>(what); }
  [[nodiscard]] std::int64_t integer64(Specification what) const { return get<std::int64_t>(what); }
  [[nodiscard]] double real(Specification what) const { return get<double>(what); }
  [[nodiscard]] std::optional<Instant> time(Specification what) const;
  [[nodiscard]] std::string text(Specification what) const;
  [[nodiscard]] std::vector<std::string> texts(Specification what) const;
  [[nodiscard]] Element child(Specification what) const { return Element{get<LL_element*>(what)}; }
  // Walks a list with its pair of specifications, such as LL_JobGetFirstStep and LL_JobGetNextStep.
  [[nodiscard]] std::vector<Element> children(Specification first, Specification next) const;

 private:
  template <typename Value>
  [[nodiscard]] Value get(Specification what) const {
    Value value{};
    return handle_ != nullptr && ll_get_data(handle_, what, static_cast<void*>(&value)) == 0 ? value : Value{};
  }

  LL_element* handle_;
};

// Fetches all objects of one type (JOBS, MACHINES or CLUSTERS) from LoadLeveler's central manager.
class Query {
 public:
  // Throws Error.
  explicit Query(decltype(JOBS) type);
  Query(const Query&) = delete;
  Query& operator=(const Query&) = delete;
  ~Query();

  [[nodiscard]] const std::vector<Element>& objects() const { return objects_; }

 private:
  LL_element* handle_;
  std::vector<Element> objects_;
};

}  // namespace lanai::loadleveler
