// Helpers that the commands share to print ids, times, resources and holds as Maui's commands do. As in all reports,
// times are seconds since 1970 and durations are seconds. Dates are printed in local time.
#pragma once

#include <algorithm>
#include <string>
#include <string_view>

#include "base/text_table.hpp"
#include "base/time.hpp"
#include "model/job_id.hpp"
#include "protocol/job_report.hpp"

namespace lanai::commands {

// A job's id without its server: 38 for 38.head.
inline std::string_view short_id(std::string_view id) { return short_job_id(id); }
inline std::string_view short_id(const JobSummary& job) { return short_id(job.id); }
inline std::string_view or_none(std::string_view text) { return text.empty() ? "[NONE]" : text; }
inline std::string duration(std::int64_t seconds) { return format_duration(Seconds{seconds}); }
// The duration from `from` to `end`, or INFINITY if there is no end.
inline std::string time_until(std::optional<std::int64_t> end, std::int64_t from) {
  return end ? duration(*end - from) : "INFINITY";
}
inline std::string date(std::int64_t epoch) { return format_date(from_epoch(epoch)); }
inline std::string date_with_year(std::int64_t epoch) {
  return date(epoch) + " " + format_day(from_epoch(epoch)).substr(0, 4);
}
// 2026-12-25T10:33:05, for a table's cell, which must have no blank.
inline std::string iso_time(std::int64_t epoch) { return format_day(from_epoch(epoch)) + "T" + date(epoch).substr(11); }
// Maui cuts the name of every QOS and partition to a few letters. Lanai cuts only DEFAULT, and prints others whole.
inline std::string_view abbreviate_default(std::string_view name, std::size_t letters) {
  return name == "DEFAULT" ? name.substr(0, letters) : name;
}
// "[a][b]", or "[NONE]" for an empty list.
std::string bracketed(const std::vector<std::string>& words);
// "PROCS: 4  MEM: 23G", or "[NONE]" if every amount is 0.
std::string format_resources(const Named<std::int64_t>& resources);
// The amount of the named resource: in megabytes for memory, swap and disk, and unchanged for any other.
std::int64_t in_megabytes(const Named<std::int64_t>& resources, std::string_view name);
// The value with a fixed number of decimal places: "1.50".
std::string decimals(double value, int places = 2);

// part / whole, or 0 unless whole > 0.
double ratio(auto part, auto whole) { return whole > 0 ? static_cast<double>(part) / static_cast<double>(whole) : 0; }
double percent(auto part, auto whole) { return 100 * ratio(part, whole); }
inline double hours(double seconds) { return seconds / 3600; }

inline bool has_hold(const JobSummary& job, std::string_view kind) { return std::ranges::count(job.holds, kind) > 0; }
inline bool is_active(const JobSummary& job) {
  return job.state == "running" || job.state == "starting" || job.state == "suspended";
}
inline bool is_idle(const JobSummary& job) { return job.state == "idle" || job.state == "reserved"; }
// The job's state as showq prints it, in which Lanai's own holds have words of their own: BatchHold, Deferred, ...
std::string_view showq_state(const JobSummary& job);
// The job's flags in Maui's words: BACKFILL, RESTARTABLE, PREEMPTEE, ...
std::vector<std::string> flag_words(const JobDetail& job);
// The seconds left of the job's walltime; negative if the job has overrun.
inline std::int64_t remaining(const JobSummary& job, std::int64_t now) {
  return job.start.value_or(now) + job.walltime - now;
}
// The reservation maint.0 matches both "maint.0" and "maint".
inline bool has_id_or_name(const ReservationSummary& reservation, const std::string& name) {
  return reservation.id == name || reservation.id.starts_with(name + '.');
}
// A fairshare target without the +, -, ^ or % that follows its number.
inline std::string target_number(const std::string& target) { return target.substr(0, target.find_first_of("+-^%")); }
// The job's holds, capitalised: "Batch System".
std::string format_holds(const JobSummary& job);

// Prints a job's predicted run time and predicted start, each only if there is one.
void print_prediction(std::optional<std::int64_t> run, std::optional<std::int64_t> start, std::int64_t now);
// Prints nothing if there is no range.
void print_start_range(const std::optional<StartRangeReport>& range, std::int64_t now);
// Prints how many idle processors are kept for reservations, unless there are none.
void print_idle_reserved(std::int64_t procs);

// The values are the terminal's ANSI codes.
enum class Colour : std::uint8_t { plain = 0, red = 31, green = 32, yellow = 33 };
// Returns the text unchanged unless the standard output is a colour terminal and NO_COLOR is not set.
std::string coloured(std::string_view text, Colour colour);

// Splits a table's heading into cells at its blanks.
std::vector<std::string> words_of(std::string_view text);

}  // namespace lanai::commands
