#include "daemon/statistics_file.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <unordered_set>

#include "base/error.hpp"
#include "base/size.hpp"
#include "base/text.hpp"

namespace lanai {
namespace {

constexpr std::string_view file_heading =
    "VERSION 230\n"
    "# Job Nodes Tasks User Group Walltime State Class Submitted Dispatched Started Ended Network Arch Opsys MemCmp "
    "Mem DiskCmp Disk Features Eligible TasksGiven TasksPerNode QOS Flags Account Executable Extension Bypasses "
    "CPUSeconds Partition TaskProcs TaskMem TaskDisk TaskSwap EarliestStart Deadline Hosts RM HostsAsked Reservation "
    "Model - -\n";

}  // namespace

void StatisticsFiles::append(const Path& folder, std::span<const StatisticsLine> lines) {
  if (!lines.empty() && std::exchange(last_first_, lines.front().text) == lines.front().text) may_repeat_ = true;
  std::error_code reported_below;
  std::filesystem::create_directories(folder, reported_below);
  while (!lines.empty()) {
    const auto day = format_file_date(lines.front().made);
    const auto next = std::ranges::find_if(lines, [&](const auto& line) { return format_file_date(line.made) != day; });
    append_to(folder / day, {lines.begin(), next});
    lines = {next, lines.end()};
  }
  may_repeat_ = false;
}

void StatisticsFiles::append_to(const Path& file, std::span<const StatisticsLine> lines) const {
  const auto fault = [&] { return Error{"cannot write {}: {}", file.string(), errno_text()}; };
  const auto output = open_file(file, O_WRONLY | O_CREAT | O_APPEND, 0644);
  if (!output) throw fault();
  const auto size = ::lseek(output.get(), 0, SEEK_END);
  const auto old_text = may_repeat_ ? read_file(file, 1024 * megabyte) : "";
  const auto old_lines = split(old_text, "\n");
  const std::unordered_set<std::string_view> written{old_lines.begin(), old_lines.end()};
  std::string text{size == 0 ? file_heading : ""};
  if (!old_text.empty() && !old_text.ends_with('\n')) text += '\n';
  for (const auto& line : lines) {
    if (!written.contains(line.text)) text.append(line.text) += '\n';
  }
  if (!write_all(output, text)) {
    const auto error = fault();
    // Half a line would stop the file's readers.
    throw ::ftruncate(output.get(), size) == 0 ? error : fault();
  }
  if (::fdatasync(output.get()) != 0) throw fault();
}

}  // namespace lanai
