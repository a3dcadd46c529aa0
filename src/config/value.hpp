// Value parses the text of one setting of maui.cfg as a number, a duration, a keyword and so on. It reads as Maui does,
// and adds a diagnostic where Maui's reading would surprise. Each row in config/parameters/ is given one to read from.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/error.hpp"
#include "base/keywords.hpp"
#include "config/credential_policy.hpp"
#include "config/diagnostic.hpp"
#include "config/setting.hpp"

namespace lanai {

// Thrown to reject one setting. The loader turns it into a diagnostic, and goes on to the next setting.
class SettingRefused : public Error {
 public:
  SettingRefused(Severity level, const std::string& message, bool is_unsafe = false)
      : Error{"{}", message}, severity{level}, unsafe{is_unsafe} {}
  Severity severity;
  bool unsafe;  // see Diagnostic::unsafe
};

// Each parsing method throws SettingRefused if the text is not of its kind or is out of range.
class Value {
 public:
  Value(const Setting& setting, Diagnostics& diagnostics) : setting_{setting}, diagnostics_{diagnostics} {}

  [[nodiscard]] const Setting& setting() const { return setting_; }

  // The first word of a plain parameter's value, with a warning if there are more; or the whole value of an attribute.
  std::string word();
  std::vector<std::string> words();
  // The value as a list, split at commas, colons, bars and spaces.
  [[nodiscard]] std::vector<Name> names() const;
  // As in Maui, a leading 0 means octal and 0x hexadecimal, and a plain parameter refuses -1 with a warning.
  std::int64_t integer(std::int64_t minimum = -unlimited, std::int64_t maximum = unlimited);
  std::uint16_t port();
  double real() { return real(word()); }
  // INFINITY gives `forever`. A `minimum` of -1 s admits the value -1, which Maui uses for "none".
  Seconds duration(Seconds minimum = {});
  // These two parse `text`, which is a part of the value.
  [[nodiscard]] double real(std::string_view text) const;
  [[nodiscard]] Seconds duration_in(std::string_view text) const;
  bool boolean();
  // Parses `N` or `soft,hard` into `limit`, or only the part that a Maui 3.0 name sets. 0 unsets the limit, and a
  // negative number is unlimited. Numbers are multiplied by `unit`, such as `megabyte` for MAXMEM. With
  // `megabyte`, a number may have a suffix instead, as in 4gb.
  void limit_into(Maybe<Limit>& limit, Amount unit = 1);
  // An upper bound on one job. These return nullopt, meaning no bound, for 0, -1 or an infinite duration. bound() also
  // does so for any other negative number.
  Maybe<Amount> bound();
  Maybe<Seconds> duration_bound();

  // Checks that the value, or `text`, is one of the space-separated `known` words in any case. Returns it in upper
  // case.
  std::string keyword(std::string_view known);
  std::string keyword(std::string_view known, std::string_view text);

  // The meaning of the value, or of `text` if that is given, in a table of keywords. `unapplied` lists, separated by
  // spaces, further keywords that Maui has and that are refused with a warning.
  template <typename Meaning, std::size_t Size>
  Meaning choice(const std::array<Keyword<Meaning>, Size>& keywords, std::string_view unapplied = "",
                 std::optional<std::string_view> text = {}) {
    std::string known;
    for (const auto& each : keywords) known.append(each.word).append(" ");
    const auto chosen = keyword(known.append(unapplied), text ? std::string{*text} : word());
    if (const auto meaning = meaning_of(keywords, chosen)) return *meaning;
    refuse(Severity::warning, chosen + " is not applied; the default is used");
  }

  // Pairs a value with this setting's location.
  template <typename Type>
  [[nodiscard]] Sourced<Type> sourced(Type value) const {
    return {std::move(value), setting_.origin};
  }

  // Refuses the setting if Maui would have skipped it for its spelling, or because `keywords`, the start of the value,
  // is not in upper case. This is for settings that grant rights, or that cancel or preempt jobs: a line that was dead
  // under Maui must not come alive when the site switches to Lanai.
  void require_mauis_spelling(std::string_view keywords = "") const;

  // Adds a diagnostic, and lets the setting apply.
  void report(Severity severity, std::string_view message) const;
  // Rejects the setting with a diagnostic.
  [[noreturn]] void refuse(Severity severity, std::string_view message) const;
  // Rejects a restriction that Lanai cannot apply. The warning is Diagnostic::unsafe, unless Maui skipped the line too.
  [[noreturn]] void refuse_restriction(std::string_view message) const;

 private:
  [[nodiscard]] std::int64_t parse_c_integer(std::string_view text) const;

  const Setting& setting_;
  Diagnostics& diagnostics_;
  bool keyword_misspelt_ = false;  // the last keyword read was not in upper case, so Maui skipped it
};

// Reads TRUE, YES, ON or 1, or FALSE, NO, OFF or 0, in any case. Returns nullopt for anything else.
std::optional<bool> parse_boolean(std::string_view text);

}  // namespace lanai
