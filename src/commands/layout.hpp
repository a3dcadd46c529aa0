// Maui's ways of showing a job's fields, which several commands share.
#pragma once

#include <algorithm>
#include <string>
#include <string_view>

#include "base/time.hpp"
#include "explain/report.hpp"

namespace lanai::commands {

inline std::string_view short_id(const JobSummary& job) { return std::string_view{job.id}.substr(0, job.id.find('.')); }
inline std::string_view or_none(std::string_view text) { return text.empty() ? "[NONE]" : text; }
inline std::string duration(std::int64_t seconds) { return format_duration(Seconds{seconds}); }
inline std::string date(std::int64_t epoch) { return format_date(from_epoch(epoch)); }

inline bool has_hold(const JobSummary& job, std::string_view kind) { return std::ranges::count(job.holds, kind) > 0; }
inline bool is_active(const JobSummary& job) {
  return job.state == "running" || job.state == "starting" || job.state == "suspended";
}

}  // namespace lanai::commands
