#include "config/reservation_syntax.hpp"

#include <algorithm>
#include <array>

#include "base/error.hpp"
#include "base/keywords.hpp"
#include "base/pattern.hpp"
#include "base/size.hpp"
#include "base/text.hpp"

namespace lanai {
namespace {

// Sets the entry's rule and affinity from the marks before and after the word, and returns the word without them.
std::string_view take_marks(std::string_view word, AccessEntry& entry) {
  using enum AccessEntry::Rule;
  if (word.starts_with('!')) {
    entry.rule = refuses;
    word.remove_prefix(1);
  }
  for (; !word.empty() && std::string_view{"*!+=-"}.find(word.back()) != std::string_view::npos;
       word.remove_suffix(1)) {
    if (word.back() == '*') entry.rule = required;
    if (word.back() == '!') entry.rule = refuses;
    if (word.back() == '=') entry.affinity = Affinity::neutral;
    if (word.back() == '-') entry.affinity = Affinity::negative;
  }
  return word;
}

Amount parse_overlap(std::string_view text) {
  if (const auto duration = parse_maui_duration(text)) return duration->count();
  throw Error{"'{}' is not a duration; write [[DD:]HH:MM:]SS", text};
}

}  // namespace

// A comma inside braces, as in {1,2}, is part of the expression.
std::vector<std::string> parse_node_expressions(std::string_view text) {
  std::vector<std::string> expressions(1);
  bool in_braces = false;
  for (const char character : text) {
    if (character == '{' || character == '}') in_braces = character == '{';
    if (character == ' ' || (character == ',' && !in_braces)) {
      expressions.emplace_back();
    } else {
      expressions.back() += character;
    }
  }
  std::erase(expressions, "");
  if (expressions.empty()) throw Error{"a value is missing"};
  for (const auto& expression : expressions) static_cast<void>(NodeExpression{expression, true});
  return expressions;
}

void add_access_entries(std::string_view text, AccessEntry kind, std::vector<AccessEntry>& access) {
  using enum AccessEntry::Test;
  for (const auto marked : split(text, kind.test == overlap ? " " : ",:| ")) {
    auto entry = kind;
    auto word = take_marks(marked, entry);
    if (entry.test == overlap || entry.test == procs)
      word.remove_prefix(std::min(word.find_first_not_of("<="), word.size()));
    if (entry.test == overlap) entry.most = parse_overlap(word);
    if (entry.test == procs) entry.most = parse_integer(word).value_or(-1);
    if (entry.test == credential) entry.credential.name = Name{word};
    if (word.empty() || entry.most < 0 || (entry.test == overlap && entry.rule == AccessEntry::Rule::refuses)) {
      throw Error{"'{}' is not an entry of such a list", marked};
    }
    if (entry.test == preemptee && upper(word) != "PREEMPTEE") throw Error{"the only attribute of jobs is PREEMPTEE"};
    access.push_back(entry);
  }
}

Resources parse_task(std::string_view text) {
  const std::array<std::pair<std::string_view, Name>, 5> known{{{"PROCS", resource::procs},
                                                                {"MEM", resource::memory},
                                                                {"SWAP", resource::swap},
                                                                {"DISK", resource::disk},
                                                                {"GPUS", resource::gpus}}};
  Resources task;
  for (const auto item : split(text, ";,+ ")) {
    const auto word = upper(cut(item, ":=").first);
    const auto number = cut(item, ":=").second;
    if (word == "PROCS" && (number == "-1" || upper(number) == "ALL")) return {};
    const auto* const found = std::ranges::find(known, word, [](const auto& each) { return each.first; });
    const bool is_size = found != known.end() && resource::is_size(found->second);
    const auto amount = is_size ? parse_megabytes(number) : parse_integer(number);
    if (found == known.end() || !amount || *amount < 0 || *amount > largest_size) {
      throw Error{"'{}' is not an amount of PROCS, MEM, SWAP, DISK or GPUS", item};
    }
    task.add(found->second, *amount);
  }
  return task;
}

std::vector<std::string> add_reservation_flags(std::string_view text, FlagSet<ReservationFlag>& flags) {
  using enum ReservationFlag;
  constexpr auto keywords = std::to_array<Keyword<ReservationFlag>>({{"BYNAME", by_name},
                                                                     {"OWNERPREEMPT", owner_preempts},
                                                                     {"SPACEFLEX", space_flex},
                                                                     {"DEDICATEDRESOURCE", dedicated},
                                                                     {"PREEMPTEE", preemptee},
                                                                     {"SINGLEUSE", single_use}});
  std::vector<std::string> others;
  for (const auto word : split(text, ",:|+; ")) {
    if (const auto flag = meaning_of(keywords, upper(word))) {
      flags.add(*flag);
    } else {
      others.emplace_back(word);
    }
  }
  return others;
}

}  // namespace lanai
