#include "config/value.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>

#include "base/size.hpp"
#include "base/text.hpp"

namespace lanai {
namespace {

// Keywords that occur in real sites' files, because Maui's own sample and guide use them, but that Maui never accepted.
constexpr std::array<std::pair<std::string_view, std::string_view>, 3> misspelt_words{
    {{"PSDEDICATED", "DEDICATEDPS"}, {"PSUTILIZED", "UTILIZEDPS"}, {"PESDEDICATED", "DEDICATEDPES"}}};

bool is_among(std::string_view word, std::string_view words) { return std::ranges::count(split(words), word) > 0; }

// Reads 30s, 90m, 1h or 2d.
std::optional<Seconds> parse_duration_with_unit(std::string_view text) {
  constexpr std::string_view units = "SMHD";
  constexpr std::array<std::int64_t, 4> seconds{1, 60, 3600, 86400};
  const auto unit = units.find(upper(text).back());
  const auto count = parse_integer(text.substr(0, text.size() - 1));
  if (unit == std::string_view::npos || !count || *count < 0) return std::nullopt;
  return std::min(Seconds{std::min(*count, forever.count()) * seconds.at(unit)}, forever);
}

}  // namespace

std::optional<bool> parse_boolean(std::string_view text) {
  if (is_among(upper(text), "1 TRUE YES ON")) return true;
  if (is_among(upper(text), "0 FALSE NO OFF")) return false;
  return std::nullopt;
}

void Value::report(Severity severity, std::string_view message) const {
  diagnostics_.push_back(diagnose(setting_.origin, severity, fmt::format("{}: {}", setting_.label, message)));
}

void Value::refuse(Severity severity, std::string_view message) const {
  throw SettingRefused{severity, fmt::format("{}: {}", setting_.label, message)};
}

void Value::refuse_restriction(std::string_view message) const {
  const bool enforced = setting_.misspelling.empty() && !keyword_misspelt_;
  throw SettingRefused{Severity::warning, fmt::format("{}: {}", setting_.label, message), enforced};
}

void Value::require_mauis_spelling(std::string_view keywords) const {
  const bool lower_case = keywords != upper(keywords);
  if (setting_.misspelling.empty() && !lower_case) return;
  const auto [name, index] = cut(cut(setting_.label, " ").first, "[");
  auto line = upper(name) + (index.empty() ? "" : "[") + std::string{index} + ' ';
  if (!setting_.attribute.empty() && !setting_.old_name) line += setting_.attribute + '=';
  line += upper(keywords) + setting_.value.substr(keywords.size());
  refuse(
      Severity::warning,
      fmt::format("has no effect: Maui skipped it for {}, and it grants rights or acts on running jobs; to apply it, "
                  "write this in column 1: {}",
                  lower_case ? "its lower-case letters" : setting_.misspelling, line));
}

std::vector<std::string> Value::words() {
  const auto pieces = split(setting_.value);
  if (pieces.empty()) refuse(Severity::error, "a value is missing");
  return {pieces.begin(), pieces.end()};
}

std::string Value::word() {
  auto all = words();
  if (!setting_.attribute.empty() && !setting_.old_name) return setting_.value;
  if (all.size() > 1) report(Severity::warning, fmt::format("only the first word, '{}', is read", all.front()));
  return std::move(all.front());
}

std::vector<Name> Value::names() const {
  std::vector<Name> result;
  for (const auto piece : split(setting_.value, ",:| ")) result.emplace_back(piece);
  return result;
}

// Reads a number as C's strtol does for Maui: 0x begins a hexadecimal number, and 0 an octal one. "10.0" is also taken.
std::int64_t Value::parse_c_integer(std::string_view text) const {
  const bool negative = text.starts_with('-');
  auto digits = text.substr(negative || text.starts_with('+') ? 1 : 0);
  const bool hexadecimal = upper(digits).starts_with("0X");
  if (hexadecimal) digits.remove_prefix(2);
  if (const auto point = digits.find('.'); !hexadecimal && point != std::string_view::npos &&
                                           digits.find_first_not_of('0', point + 1) == std::string_view::npos)
    digits = digits.substr(0, point);
  std::int64_t number = 0;
  const auto [end, error] = std::from_chars(digits.begin(), digits.end(), number, hexadecimal ? 16 : 10);
  if (error == std::errc::result_out_of_range) refuse(Severity::error, fmt::format("{} is too large", text));
  if (error != std::errc{} || end != digits.end() || digits.starts_with('-')) {
    refuse(Severity::error, fmt::format("'{}' is not a whole number", text));
  }
  if (const auto decimal = number; !hexadecimal && digits.starts_with('0')) {
    std::from_chars(digits.begin(), digits.end(), number, 8);
    if (number != decimal) {
      report(Severity::warning,
             fmt::format("{} is octal and means {}, as in Maui; drop the 0 for {}", digits, number, decimal));
    }
  }
  return negative ? -number : number;
}

std::int64_t Value::integer(std::int64_t minimum, std::int64_t maximum) {
  const auto number = parse_c_integer(word());
  if (number == -1 && setting_.attribute.empty()) {
    refuse(Severity::warning, "-1 has no effect, as in Maui, which takes it for an unreadable number");
  }
  if (number < minimum)
    refuse(Severity::error, fmt::format("{} is below the least possible value, {}", number, minimum));
  if (number > maximum)
    refuse(Severity::error, fmt::format("{} is above the largest possible value, {}", number, maximum));
  return number;
}

std::uint16_t Value::port() { return static_cast<std::uint16_t>(integer(0, UINT16_MAX)); }

double Value::real(std::string_view text) const {
  if (const auto number = parse_real(text)) return *number;
  refuse(Severity::error, fmt::format("'{}' is not a number{}", text,
                                      text.find(',') != std::string::npos ? "; write a point, not a comma" : ""));
}

Seconds Value::duration_in(std::string_view text) const {
  if (equal_ignoring_case(text, "INFINITY")) return forever;
  if (text == "-1") return Seconds{-1};
  if (const auto duration = parse_maui_duration(text)) {
    if (std::ranges::count(text, ':') != 1) return *duration;
    report(Severity::warning, fmt::format("{0} means hours and minutes, as in Maui; write {0}:00 or 00:{0:0>5}", text));
    return *duration;
  }
  const auto duration = parse_duration_with_unit(text);
  if (!duration) refuse(Severity::error, fmt::format("'{}' is not a duration; write [[DD:]HH:MM:]SS, 90m or 1h", text));
  report(Severity::note, fmt::format("{} is {}; Maui read it as {} s", text, format_duration(*duration),
                                     text.substr(0, text.size() - 1)));
  return *duration;
}

Seconds Value::duration(Seconds minimum) {
  const auto text = word();
  const auto result = duration_in(text);
  if (result >= minimum) return result;
  refuse(Severity::error, fmt::format("{} is below the least possible value, {} s", text, minimum.count()));
}

bool Value::boolean() {
  const auto text = word();
  const auto result = parse_boolean(text);
  if (!result) refuse(Severity::warning, fmt::format("'{}' has no effect; write TRUE or FALSE", text));
  if (*result && !is_among(text, "1 true True TRUE yes Yes YES ON")) {
    report(Severity::note, fmt::format("'{}' means TRUE; Maui did not know this spelling", text));
  }
  return *result;
}

void Value::limit_into(Maybe<Limit>& limit, Amount unit) {
  if (setting_.part == Setting::Part::on_off) {
    if (!boolean()) limit.reset();
    return;
  }
  const auto text = word();
  const auto read = [&](std::string_view piece) {
    const bool has_unit = unit == megabyte && !piece.empty() && !is_digit(piece.back());
    if (const auto size = has_unit ? parse_size(piece) : std::nullopt) return *size;
    const auto number = parse_c_integer(piece);
    return number < 0 || number > unlimited / unit ? unlimited : number * unit;
  };
  const auto [first, second] = cut(text, ",");
  const bool pair = first.size() < text.size();
  const bool soft_alone = setting_.part == Setting::Part::soft;
  const Amount soft = pair || soft_alone ? read(first) : 0;
  const Amount hard = soft_alone ? 0 : read(pair ? second : first);
  Limit result = limit && setting_.part != Setting::Part::whole ? limit->value : Limit{};
  if (soft > 0) result.soft = soft;
  if (hard > 0) result.hard = hard;
  if (pair && hard > 0 && soft > hard)
    report(Severity::warning, "the soft limit, which comes first, is above the hard");
  if (soft > 0 || hard > 0) {
    limit = sourced(result);
  } else if (setting_.part == Setting::Part::whole) {
    limit.reset();
  }
}

Maybe<Amount> Value::bound() {
  const auto number = parse_c_integer(word());
  return number > 0 ? Maybe<Amount>{sourced(number)} : std::nullopt;
}

Maybe<Seconds> Value::duration_bound() {
  const auto length = duration(Seconds{-1});
  return length > Seconds{0} && length < forever ? Maybe<Seconds>{sourced(length)} : std::nullopt;
}

std::string Value::keyword(std::string_view known) { return keyword(known, word()); }

std::string Value::keyword(std::string_view known, std::string_view text) {
  auto spelling = upper(text);
  if (is_among(spelling, known)) {
    keyword_misspelt_ = spelling != text;
    if (keyword_misspelt_) report(Severity::note, fmt::format("'{}' is read as {}; Maui skipped it", text, spelling));
    return spelling;
  }
  const auto words = split(known);
  const auto* const wrong = std::ranges::find(misspelt_words, spelling, [](const auto& entry) { return entry.first; });
  const auto meant = wrong != misspelt_words.end() ? wrong->second : nearest(spelling, words);
  const auto advice = meant ? fmt::format("the working spelling is {}", *meant)
                            : fmt::format("the choices are {}", join({words.begin(), words.end()}, ", "));
  refuse(Severity::warning, fmt::format("'{}' is unknown and has no effect, as in Maui; {}", text, advice));
}

}  // namespace lanai
