// Maui's ways of showing things, which several commands share.
#pragma once

#include <algorithm>
#include <string>
#include <string_view>

#include "base/time.hpp"
#include "model/job_id.hpp"
#include "protocol/job_report.hpp"

namespace lanai::commands {

inline std::string_view short_id(std::string_view id) { return short_job_id(id); }
inline std::string_view short_id(const JobSummary& job) { return short_id(job.id); }
inline std::string_view or_none(std::string_view text) { return text.empty() ? "[NONE]" : text; }
inline std::string duration(std::int64_t seconds) { return format_duration(Seconds{seconds}); }
// INFINITY if there is no end.
inline std::string time_until(std::optional<std::int64_t> end, std::int64_t from) {
  return end ? duration(*end - from) : "INFINITY";
}
inline std::string date(std::int64_t epoch) { return format_date(from_epoch(epoch)); }
inline std::string date_with_year(std::int64_t epoch) {
  return date(epoch) + " " + format_day(from_epoch(epoch)).substr(0, 4);
}
// 2026-12-25T10:33:05, which is one word.
inline std::string stamp(std::int64_t epoch) { return format_day(from_epoch(epoch)) + "T" + date(epoch).substr(11); }
// Maui cuts every QOS and partition to a few letters. Only DEFAULT is still known by them.
inline std::string_view abridged(std::string_view name, std::size_t letters) {
  return name == "DEFAULT" ? name.substr(0, letters) : name;
}
// [a][b], or [NONE].
std::string bracketed(const std::vector<std::string>& words);
// "PROCS: 4  MEM: 23G", or [NONE].
std::string resources_in_words(const Named<std::int64_t>& resources);
// Of a resource that is a size; any other as it is.
std::int64_t in_megabytes(const Named<std::int64_t>& resources, std::string_view name);
// "1.50"
std::string decimals(double value, int places = 2);

// 0 where there is no whole.
double ratio(auto part, auto whole) { return whole > 0 ? static_cast<double>(part) / static_cast<double>(whole) : 0; }
double percent(auto part, auto whole) { return 100 * ratio(part, whole); }
inline double hours(double seconds) { return seconds / 3600; }

inline bool has_hold(const JobSummary& job, std::string_view kind) { return std::ranges::count(job.holds, kind) > 0; }
inline bool is_active(const JobSummary& job) {
  return job.state == "running" || job.state == "starting" || job.state == "suspended";
}
inline std::int64_t remaining(const JobSummary& job, std::int64_t now) {
  return job.start.value_or(now) + job.walltime - now;
}
// By its id, or by its name without the numbers.
inline bool is_called(const ReservationSummary& reservation, const std::string& name) {
  return reservation.id == name || reservation.id.starts_with(name + '.');
}
// A fairshare target without its mark.
inline std::string target_figure(const std::string& target) { return target.substr(0, target.find_first_of("+-^%")); }
// "Batch System"
std::string holds_in_words(const JobSummary& job);

// Nothing where there is no prediction.
void print_expectation(std::optional<std::int64_t> run, std::optional<std::int64_t> start, std::int64_t now);
// Nothing for 0.
void print_idle_reserved(std::int64_t procs);

enum class Tone : std::uint8_t { plain, good, wary, bad };
// In colour only on a terminal, and never with NO_COLOR.
std::string painted(std::string_view text, Tone tone);

// Each column is as wide as Maui's, or as its longest cell, with a blank between one and the next.
class Table {
 public:
  // A negative width aligns a column to the left.
  explicit Table(std::vector<int> widths) : widths_{std::move(widths)} {}

  // Each cell becomes one word. Those beyond the last column follow as they are.
  void row(const std::vector<std::string>& cells);
  // Outside the columns.
  void line(std::string text = "") { rows_.push_back({{}, std::move(text)}); }
  void print() const;

 private:
  struct Row {
    std::vector<std::string> cells;
    std::string rest;
  };

  std::vector<int> widths_;
  std::vector<Row> rows_;
};

// The cells of a heading.
std::vector<std::string> words_of(std::string_view text);

}  // namespace lanai::commands
