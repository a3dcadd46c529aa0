#include "cli/layout.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <array>

#include "base/os/host.hpp"
#include "base/size.hpp"
#include "base/text.hpp"

namespace lanai::commands {
namespace {

bool is_size_name(std::string_view name) { return name == "memory" || name == "swap" || name == "disk"; }

}  // namespace

std::string bracketed(const std::vector<std::string>& words) {
  return words.empty() ? "[NONE]" : "[" + join(words, "][") + "]";
}

std::string format_resources(const Named<std::int64_t>& resources) {
  constexpr std::array<std::string_view, 4> mauis_order{"procs", "memory", "swap", "disk"};
  auto sorted = resources;
  std::ranges::stable_sort(sorted, {}, [&](const auto& each) { return std::ranges::find(mauis_order, each.first); });
  std::vector<std::string> words;
  for (const auto& [name, amount] : sorted) {
    if (amount == 0) continue;
    words.push_back(fmt::format("{}: {}", name == "memory" ? "MEM" : upper(name),
                                is_size_name(name) ? format_size(amount) : std::to_string(amount)));
  }
  return std::string{or_none(join(words, "  "))};
}

std::int64_t in_megabytes(const Named<std::int64_t>& resources, std::string_view name) {
  return value_named(resources, name) / (is_size_name(name) ? megabyte : 1);
}

std::string decimals(double value, int places) { return fmt::format("{:.{}f}", value, places); }

std::string_view showq_state(const JobSummary& job) {
  if (is_active(job)) return job.maui_state;
  if (has_hold(job, "batch") || job.reason == "InvalidRequest") return "BatchHold";
  if (has_hold(job, "system")) return "SystemHold";
  if (has_hold(job, "user")) return "UserHold";
  return has_hold(job, "defer") ? "Deferred" : std::string_view{job.maui_state};
}

std::vector<std::string> flag_words(const JobDetail& job) {
  std::vector<std::string> words;
  if (std::ranges::any_of(job.request, [](const auto& part) { return !part.host.empty(); }))
    words.emplace_back("HOSTLIST");
  if (job.backfilled) words.emplace_back("BACKFILL");
  if (job.rerunnable) words.emplace_back("RESTARTABLE");
  words.insert(words.end(), job.flags.begin(), job.flags.end());
  return words;
}

std::string format_holds(const JobSummary& job) {
  std::vector<std::string> words;
  words.reserve(job.holds.size());
  for (const auto& hold : job.holds) words.push_back(upper(hold.substr(0, 1)) + hold.substr(1));
  return join(words, " ");
}

void print_prediction(std::optional<std::int64_t> run, std::optional<std::int64_t> start, std::int64_t now) {
  if (run) fmt::print("Expected run time:     {:>11}\n", duration(*run));
  if (start)
    fmt::print("Expected start in      {:>11} on {}\n", duration(std::max(*start, now) - now),
               date(std::max(*start, now)));
}

// The times are rounded up to the minute, so that "by" stays true.
void print_start_range(const std::optional<StartRangeReport>& range, std::int64_t now) {
  if (!range) return;
  const auto by = [&](std::int64_t time) {
    return format_time_near(std::chrono::ceil<std::chrono::minutes>(from_epoch(std::max(time, now))), from_epoch(now));
  };
  fmt::print("Start range: probably by {}; 9 times in 10 by {}\n", by(range->p50), by(range->p90));
}

void print_idle_reserved(std::int64_t procs) {
  if (procs > 0) fmt::print("{} idle, and only for the jobs that a reservation admits\n", counted(procs, "processor"));
}

std::string coloured(std::string_view text, Colour colour) {
  static const bool is_wanted =
      ::isatty(STDOUT_FILENO) != 0 && environment("NO_COLOR").empty() && environment("TERM") != "dumb";
  if (!is_wanted || colour == Colour::plain) return std::string{text};
  return fmt::format("\x1b[{}m{}\x1b[0m", static_cast<int>(colour), text);
}

std::vector<std::string> words_of(std::string_view text) {
  const auto words = split(text);
  return {words.begin(), words.end()};
}

}  // namespace lanai::commands
