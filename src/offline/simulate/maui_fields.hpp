// Splits one line of a Maui workload trace (jobs) or resource trace (nodes) into its blank-separated fields, and
// converts them. Fields are numbered from 1, as in Maui's manual. The simulator's readers of both traces use it.
#pragma once

#include <cstddef>
#include <string_view>
#include <vector>

#include "base/time.hpp"
#include "model/resources.hpp"

namespace lanai::simulate {

// The conversions throw Error, naming the field, if its text is malformed.
class MauiFields {
 public:
  // Returns false for a comment or a VERSION line. Throws Error unless the line has `count` fields. The line must
  // outlive the calls below.
  bool parse(std::string_view line, std::size_t count);

  // Empty if the field is [NONE].
  [[nodiscard]] std::string_view text(std::size_t field) const;
  [[nodiscard]] Amount count(std::size_t field, Amount least = 0) const;
  [[nodiscard]] Instant time(std::size_t field) const;
  // In bytes. The field has a unit, as in 512M, or is a number of megabytes.
  [[nodiscard]] Amount size(std::size_t field) const;
  // The names in a list such as [fast][big] or [batch:1][debug:1], without the counts.
  [[nodiscard]] std::vector<Name> names(std::size_t field) const;
  // Throws Error, saying that the field is not `expected` ("a count").
  [[noreturn]] void refuse(std::size_t field, std::string_view expected) const;

 private:
  std::vector<std::string_view> fields_;
};

}  // namespace lanai::simulate
