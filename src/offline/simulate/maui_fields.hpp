// One line of a Maui trace: fields between blanks, numbered from 1 as its manual numbers them.
#pragma once

#include <cstddef>
#include <string_view>
#include <vector>

#include "base/time.hpp"
#include "model/resources.hpp"

namespace lanai::simulate {

// All of these throw Error, naming the field.
class MauiFields {
 public:
  // False for a comment or a VERSION line.
  bool parse(std::string_view line, std::size_t count);

  // Empty for [NONE].
  [[nodiscard]] std::string_view text(std::size_t field) const;
  [[nodiscard]] Amount count(std::size_t field, Amount least = 0) const;
  [[nodiscard]] Instant time(std::size_t field) const;
  // In bytes, from 512M or from a bare number of megabytes.
  [[nodiscard]] Amount size(std::size_t field) const;
  // The names in [fast][big] or [batch:1][debug:1].
  [[nodiscard]] std::vector<Name> names(std::size_t field) const;
  [[noreturn]] void refuse(std::size_t field, std::string_view expected) const;

 private:
  std::vector<std::string_view> fields_;
};

}  // namespace lanai::simulate
