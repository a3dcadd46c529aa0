// LoadLeveler's data-access API, with its memory looked after. Only names from the site's own llapi.h are used.
#pragma once

extern "C" {
#include <llapi.h>
}

#include <cstdint>
#include <string>
#include <vector>

#include "base/time.hpp"

namespace lanai::loadleveler {

using Specification = decltype(LL_StepID);

// It lives as long as its Query. What an object does not have is 0 or empty.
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
  [[nodiscard]] std::vector<Element> children(Specification first, Specification next) const;

 private:
  template <typename Value>
  [[nodiscard]] Value get(Specification what) const {
    Value value{};
    return handle_ != nullptr && ll_get_data(handle_, what, static_cast<void*>(&value)) == 0 ? value : Value{};
  }

  LL_element* handle_;
};

// All the objects of one type, from the central manager.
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
