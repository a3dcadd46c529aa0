#include "openpbs/sched_config.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <ctime>

#include "base/contains.hpp"
#include "base/error.hpp"
#include "base/os/text_file.hpp"
#include "base/text.hpp"

namespace lanai::openpbs {
namespace {

constexpr std::size_t largest_file = std::size_t{16} << 20U;
constexpr std::int64_t shipped_express_priority = 150;

// The file's lines, without comments and blank lines; none if the file does not exist.
std::vector<std::string> lines_of(const Path& file) {
  std::vector<std::string> lines;
  if (!modification_time(file)) return lines;
  auto text = read_text_file(file, largest_file);
  make_spaces_plain(text);
  for (const auto line : split(text, "\r\n")) {
    if (const auto kept = trim(line); !kept.empty() && !kept.starts_with('#') && !kept.starts_with('*'))
      lines.emplace_back(kept);
  }
  return lines;
}

// Parses "key: value [prime|non_prime|all]", where the value may be quoted.
rm::Attribute read_setting(std::string_view line) {
  const auto [key, rest] = cut(line, ": \t");
  const auto text = rest.substr(std::min(rest.find_first_not_of(": \t"), rest.size()));
  const auto value = text.starts_with('"') ? cut(text.substr(1), "\"").first : cut(text, " \t#").first;
  return {std::string{key}, "", std::string{value}};
}

// Parses "04/15/1998 12:00 04/15/1998 15:30", in local time. A year may have two digits.
Window read_dedicated_time(const std::string& line) {
  const auto words = split(line, "/: \t");
  std::vector<int> numbers;
  numbers.reserve(words.size());
  for (const auto word : words)
    numbers.push_back(static_cast<int>(std::clamp<std::int64_t>(parse_integer(word).value_or(-1), -1, 9999)));
  if (numbers.size() != 10 || contains(numbers, -1))
    throw Error{"'{}' in dedicated_time is not two dates and times", line};
  const auto instant = [&](std::size_t first) {
    const int year = numbers[first + 2];
    std::tm fields{.tm_min = numbers[first + 4],
                   .tm_hour = numbers[first + 3],
                   .tm_mday = numbers[first + 1],
                   .tm_mon = numbers[first] - 1,
                   .tm_year = year > 1900 ? year - 1900 : year + (year < 90 ? 100 : 0),
                   .tm_isdst = -1};
    return from_epoch(std::mktime(&fields));
  };
  return {instant(0), instant(5)};
}

// A key may have one line for prime time and another for non-prime time. It is on if any of its lines says so.
bool is_switched_on(const SchedConfig& config, std::string_view key, bool if_absent) {
  if (config.settings.get(key).empty()) return if_absent;
  return std::ranges::any_of(config.settings.attributes, [&](const rm::Attribute& each) {
    return each.name == key && contains(split("true yes on 1"), lower(each.value));
  });
}

UnappliedRule restriction_of(std::string_view key, std::string_view setting) {
  return {UnappliedRule::Kind::restriction, Name{fmt::format("sched_config.{}", key)}, {Name{setting}}};
}

}  // namespace

SchedConfig read_sched_config(const Path& sched_priv, Instant now) {
  SchedConfig config;
  try {
    for (const auto& line : lines_of(sched_priv / "sched_config"))
      config.settings.attributes.push_back(read_setting(line));
    config.has_prime_time = std::ranges::any_of(lines_of(sched_priv / "holidays"),
                                                [](const std::string& line) { return line.starts_with("YEAR"); });
    for (const auto& line : lines_of(sched_priv / "dedicated_time")) {
      if (const auto time = read_dedicated_time(line); time.end > now) config.dedicated_times.push_back(time);
    }
  } catch (const Error& error) {
    config.read_error = error.what();
  }
  return config;
}

std::vector<std::string> dynamic_resources(const SchedConfig& config) {
  std::vector<std::string> names;
  for (const auto& each : config.settings.attributes) {
    if (each.name == "server_dyn_res") names.emplace_back(cut(trim(each.value), " \t!").first);
  }
  return names;
}

void review_sched_config(const SchedConfig& config, const rm::Record& scheduler, RuleReview& review) {
  review.review("scheduler", scheduler);
  review.review("sched_config", config.settings);
  if (!config.read_error.empty())
    review.add(restriction_of("unreadable", "the rules in sched_priv are not known, as " + config.read_error));
  for (const auto& name : dynamic_resources(config)) {
    auto rule =
        restriction_of("server_dyn_res." + name, fmt::format("sched_config has a server_dyn_res that counts {}", name));
    rule.only_listed_jobs = true;
    review.add(std::move(rule));
  }
  for (const auto time : config.dedicated_times) {
    auto rule = restriction_of("dedicated_time", fmt::format("there is dedicated time from {} to {}",
                                                             format_date(time.start), format_date(time.end)));
    rule.period = time;
    review.add(std::move(rule));
  }
  if (config.has_prime_time && is_switched_on(config, "backfill_prime", false))
    review.add(restriction_of("backfill_prime",
                              "sched_config has backfill_prime, so no job may cross the start or end of prime time"));
  if (is_switched_on(config, "fair_share", false) && is_switched_on(config, "fairshare_enforce_no_shares", true) &&
      parse_integer(config.settings.get("unknown_shares")).value_or(0) == 0) {
    review.add(restriction_of(
        "fairshare_enforce_no_shares",
        "sched_config has fair_share and no unknown_shares, so only those listed in resource_group may run jobs"));
  }
}

void review_queue_policy(const SchedConfig& config, const rm::Record& scheduler, const rm::Record& queue,
                         RuleReview& review) {
  const auto restrict_to = [&](std::string_view period, std::string_view key, std::string_view shipped) {
    const auto prefix = config.settings.get(key).empty() ? shipped : config.settings.get(key);
    if (!queue.name.starts_with(prefix)) return;
    auto rule = restriction_of(
        key, fmt::format("queue {} may run only in {}, as its name begins with {}", queue.name, period, prefix));
    rule.queue = Name{queue.name};
    review.add(std::move(rule));
  };
  restrict_to("dedicated time", "dedicated_prefix", "ded");
  restrict_to("non-prime time", "nonprimetime_prefix", "np_");
  if (config.has_prime_time) restrict_to("prime time", "primetime_prefix", "p_");

  const auto express = parse_integer(scheduler.get("preempt_queue_prio")).value_or(shipped_express_priority);
  if (parse_integer(queue.get("Priority")) >= express &&
      is_switched_on(config, "preemptive_sched", config.settings.attributes.empty())) {
    review.add({UnappliedRule::Kind::preference,
                Name{"queue.express"},
                {Name{fmt::format("queue {} has a Priority of {} or more, so its jobs would preempt others", queue.name,
                                  express)}}});
  }
}

}  // namespace lanai::openpbs
