// Reads a setting's value as a number, a duration, a keyword and so on, as Maui would, and says where that surprises.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/error.hpp"
#include "config/config.hpp"
#include "config/diagnostic.hpp"
#include "config/setting.hpp"

namespace lanai {

// Ends the reading of one setting, which then changes nothing.
class SettingRefused : public Error {
 public:
  SettingRefused(Severity level, const std::string& message, bool is_unsafe = false)
      : Error{"{}", message}, severity{level}, unsafe{is_unsafe} {}
  Severity severity;
  bool unsafe;
};

// Every reader throws SettingRefused if the value is not of its kind.
class Value {
 public:
  Value(const Setting& setting, Diagnostics& diagnostics) : setting_{setting}, diagnostics_{diagnostics} {}

  [[nodiscard]] const Setting& setting() const { return setting_; }

  std::string word();
  std::vector<std::string> words();
  // The pieces between commas, colons, bars and blanks.
  [[nodiscard]] std::vector<Name> names() const;
  std::int64_t integer(std::int64_t least = -unlimited, std::int64_t most = unlimited);
  std::uint16_t port();
  double real() { return real(word()); }
  Seconds duration(Seconds least = {});
  // These two read a part of the value.
  [[nodiscard]] double real(std::string_view text) const;
  [[nodiscard]] Seconds duration_in(std::string_view text) const;
  bool boolean();
  // Changes the part of `limit` that the setting names. 0 unsets it, and a negative number is no limit.
  // Numbers count in `unit`; where that is a megabyte, they may bring their own.
  void limit_into(Maybe<Limit>& limit, Amount unit = 1);
  // A bound on one job. 0 and negative numbers are no bound.
  Maybe<Amount> bound();
  Maybe<Seconds> duration_bound();

  // One of the blank-separated `known`, in upper case.
  std::string keyword(std::string_view known);
  std::string keyword(std::string_view known, std::string_view text);

  // A keyword's meaning. Those in `pending` are Maui's, but not applied. By default it is the whole value that is read.
  template <typename Meaning>
  Meaning choice(std::initializer_list<std::pair<std::string_view, Meaning>> meanings, std::string_view pending = "",
                 std::optional<std::string_view> text = {}) {
    std::string known;
    for (const auto& meaning : meanings) known.append(meaning.first).append(" ");
    const auto chosen = keyword(known.append(pending), text ? std::string{*text} : word());
    for (const auto& [spelling, meaning] : meanings) {
      if (spelling == chosen) return meaning;
    }
    refuse(Severity::warning, chosen + " is not applied; the default is used");
  }

  template <typename Type>
  [[nodiscard]] Sourced<Type> sourced(Type value) const {
    return {std::move(value), setting_.origin};
  }

  // For what grants rights, or cancels or preempts jobs: refuses the line if Maui skipped it, or would have skipped
  // `keywords`, for the spelling.
  void require_mauis_spelling(std::string_view keywords = "") const;

  void report(Severity severity, std::string_view message) const;
  [[noreturn]] void refuse(Severity severity, std::string_view message) const;
  // For a restriction that Lanai lacks. It makes a switch from Maui unsafe, unless Maui skipped the line too.
  [[noreturn]] void refuse_restriction(std::string_view message) const;

 private:
  [[nodiscard]] std::int64_t parse_c_integer(std::string_view text) const;

  const Setting& setting_;
  Diagnostics& diagnostics_;
  bool keyword_misspelt_ = false;
};

// In any case, and without Maui's gaps.
std::optional<bool> parse_boolean(std::string_view text);

}  // namespace lanai
