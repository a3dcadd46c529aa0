#include "offline/maui-import/checkpoint.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <unordered_set>

#include "base/contains.hpp"
#include "base/text.hpp"
#include "offline/maui-import/jobs.hpp"
#include "offline/maui-import/reservations.hpp"
#include "offline/maui-import/source.hpp"

namespace lanai::migrate {
namespace {

constexpr std::string_view job_kind = "JOB";
constexpr std::string_view reservation_kind = "RESERVATION";
// Maui writes the headings first, then its jobs and reservations, then the statistics.
constexpr std::array<std::string_view, 2> heading_kinds{"Sched", "Sys"};
constexpr std::array<std::string_view, 10> statistics_kinds{"SRES",  "NODE",   "USER",   "GROUP",  "ACCOUNT",
                                                            "TOTAL", "RTOTAL", "CTOTAL", "GTOTAL", "SYSSTATS"};

std::string_view kind_of(std::string_view line) { return cut(line, blanks).first; }

// Whether the line starts a new entry. A line inside a job's message may begin with a keyword too, but has no time as
// its third word.
bool begins_entry(std::string_view line) {
  const auto words = split(line.substr(0, 200));
  return words.size() > 2 && parse_epoch(words[2]) &&
         (words[0] == job_kind || words[0] == reservation_kind || contains(statistics_kinds, words[0]));
}

// Removes the Messages attribute. Its value is free text, with quotes and newlines, and ends only where the next
// attribute begins.
std::string without_message(std::string_view text) {
  const auto start = text.find(" Messages=\"");
  if (start == std::string_view::npos) return std::string{text};
  const auto end = std::min(text.find("\" QOSReq=\"", start), text.find("\" ReqSMinTime=\"", start));
  return fmt::format("{}{}", text.substr(0, start), end == std::string_view::npos ? "" : text.substr(end + 1));
}

class CheckpointReader {
 public:
  CheckpointReader(Instant now, MauiState& maui) : now_{now}, maui_{maui} {}

  // Skips jobs and reservations that an earlier call has read. Returns false if the file is truncated.
  bool read(const Path& file) {
    const auto text = read_source(file, maui_.warnings);
    bool reached_statistics = false;
    bool in_unknown_lines = false;
    rest_ = text;
    for (line_ = 0; !rest_.empty();) {
      const auto line = next_line();
      const auto kind = kind_of(line);
      const bool is_entry = kind == job_kind || kind == reservation_kind;
      const bool is_statistic = contains(statistics_kinds, kind);
      const bool is_known = is_entry || is_statistic || contains(heading_kinds, kind) || line.empty();
      if (is_entry) read_entry(file, line);
      if (!is_entry) report_stray_text(file, line, !is_known && !in_unknown_lines);
      reached_statistics = reached_statistics || is_statistic;
      in_unknown_lines = !is_known;
    }
    return reached_statistics || text.ends_with('\n') || text.ends_with('\r');
  }

  [[nodiscard]] std::size_t last_line() const { return std::max<std::size_t>(line_, 1); }

 private:
  std::string_view next_line() {
    const auto [line, rest] = cut_line(rest_);
    rest_ = rest;
    ++line_;
    return trim(line);
  }

  void report_stray_text(const Path& file, std::string_view text, bool warn) {
    const auto has = [&](std::string_view part) { return text.find(part) != std::string_view::npos; };
    if (has("<job ") || has("</job>") || has("<res ") || has("</res>")) {
      maui_.lost.push_back(remark_at(file, line_, "the entry of a job or a reservation is damaged"));
    } else if (warn) {
      maui_.warnings.push_back(remark_at(file, line_, "this is not an entry of a checkpoint, and is skipped"));
    }
  }

  void read_entry(const Path& file, std::string_view line) {
    const auto first_line = line_;
    const bool is_job = kind_of(line) == job_kind;
    std::string whole{line};
    while (is_job && !whole.ends_with("</job>") && !rest_.empty() && !begins_entry(rest_)) whole += next_line();
    const auto text = without_message(whole);
    const auto [heading, element] = cut(text, "<");
    auto words = split(heading);
    words.resize(3);
    report_stray_text(file, cut(cut(element, "<").second, ">").second, false);
    const Entry entry{file, first_line, words[1], parse_epoch(words[2]), element};
    auto key = fmt::format("{} {}", words[0], entry.id);
    if (taken_.contains(key)) return;
    if (is_job ? read_job(entry, maui_) : read_reservation(entry, now_, maui_)) taken_.insert(std::move(key));
  }

  Instant now_;
  MauiState& maui_;
  std::unordered_set<std::string> taken_;
  std::string_view rest_;
  std::size_t line_ = 0;
};

}  // namespace

std::optional<Instant> recorded_time_of(const Path& file) {
  std::string start;
  if (modification_time(file)) FileReader{file}.append_to(start);
  const auto words = split(cut_line(start).first);
  return words.size() > 2 ? parse_epoch(words[2]) : std::nullopt;
}

void read_checkpoint(const Path& file, Instant since, Instant now, MauiState& maui) {
  const Path backup = file.string() + ".1";
  const auto written = modification_time(file);
  const bool has_backup = modification_time(backup) > since;
  // Administrators delete the checkpoint to reset Maui's state, so the backup must not replace a missing checkpoint.
  if (!written && has_backup) {
    maui.saved = modification_time(backup).value_or(now);
    maui.warnings.push_back(
        remark_at(backup, 1, fmt::format("this backup is not read, as there is no {}", file.filename().string())));
  }
  if (!written || *written <= since) return;
  CheckpointReader reader{now, maui};
  const bool is_whole = reader.read(file);
  std::error_code unknown;
  if (!has_backup && std::filesystem::is_empty(file, unknown)) return;
  maui.saved = *written;
  maui.has_whole_checkpoint = is_whole && maui.lost.empty();
  if (is_whole) return;
  maui.lost.push_back(
      remark_at(file, reader.last_line(),
                fmt::format("the file is cut short, so holds and reservations may be missing{}",
                            has_backup ? "; the rest is taken from the older " + backup.filename().string() : "")));
  if (has_backup) reader.read(backup);
}

}  // namespace lanai::migrate
