#include "offline/simulate/trace_reader.hpp"

#include <algorithm>
#include <array>
#include <set>
#include <utility>

#include "base/error.hpp"
#include "base/os/line_reader.hpp"
#include "base/os/text_file.hpp"
#include "base/text.hpp"
#include "offline/simulate/log_format.hpp"

namespace lanai::simulate {
namespace {

constexpr std::string_view known_formats = "Standard Workload Format, a PBS accounting log or Maui's statistics";

std::vector<Path> files_in(const Path& folder) {
  std::vector<Path> files;
  std::error_code fault;
  for (std::filesystem::recursive_directory_iterator entry{folder, fault}; entry != end(entry);
       entry.increment(fault)) {
    if (entry->path().filename().string().starts_with('.')) {
      entry.disable_recursion_pending();
    } else if (std::error_code ignored; entry->is_regular_file(ignored)) {
      files.push_back(entry->path());
    }
  }
  if (fault) throw Error{"cannot read {}: {}", folder.string(), fault.message()};
  std::ranges::sort(files);
  return files;
}

class TraceReader {
 public:
  explicit TraceReader(OnUnreadable on_unreadable) : on_unreadable_{on_unreadable} {}

  void read(const Path& path) {
    if (std::error_code ignored; !std::filesystem::is_directory(path, ignored)) {
      if (const auto unrecognised = read_file(path); !unrecognised.empty()) throw Error{"{}", unrecognised};
      return;
    }
    std::vector<std::string> others;
    for (const auto& file : files_in(path)) {
      if (!read_file(file).empty()) others.push_back(file.filename().string());
    }
    if (others.empty()) return;
    builder_.trace().notes.push_back(fmt::format("{} of {} held no log, such as {}",
                                                 counted(std::ssize(others), "file"), path.string(), others.front()));
  }

  Trace finish(std::string name) && {
    if (format_ == nullptr) throw Error{"{} holds no records of {}", name, known_formats};
    format_->finish(builder_);
    builder_.trace().name = std::move(name);
    builder_.trace().format = format_->name();
    return std::move(builder_).finish();
  }

 private:
  // If the file has lines but none in a known format, returns an error message about the first. Otherwise returns "".
  std::string read_file(const Path& path) {
    if (std::error_code ignored;
        std::filesystem::is_regular_file(path, ignored) && !seen_.insert(std::filesystem::canonical(path)).second) {
      builder_.trace().notes.push_back(path.string() + " is named twice, and read once");
      return "";
    }
    LineReader lines{path};
    std::string unrecognised;
    std::string text;
    bool is_log = false;
    while (const auto whole = next_line(lines)) {
      text.assign(*whole);
      make_spaces_plain(text);
      const auto line = trim(text);
      if (line.empty() || (!is_log && line.starts_with('#'))) continue;
      if (!is_log && !recognise(line, lines)) {
        if (unrecognised.empty())
          unrecognised = fmt::format("{}: {} is not a record of {}", lines.place(), quote(line), known_formats);
        continue;
      }
      is_log = true;
      if (!unrecognised.empty()) report_unreadable(std::exchange(unrecognised, ""));
      read_line(line, lines);
    }
    if (is_log) builder_.trace().files.push_back(path);
    return unrecognised;
  }

  std::optional<std::string_view> next_line(LineReader& lines) {
    try {
      return lines.next();
    } catch (const Error& error) {
      report_unreadable(error.what());
      builder_.trace().notes.push_back(fmt::format("{}; the rest of the file is left out", error.what()));
      return std::nullopt;
    }
  }

  bool recognise(std::string_view line, const LineReader& lines) {
    auto* const found = std::ranges::find_if(formats_, [&](const auto& each) { return each->recognises(line); });
    if (found == formats_.end()) return false;
    if (format_ != nullptr && format_ != found->get()) {
      throw Error{"{}: the logs must be of one kind, and these are of two: {} and {}", lines.place(), format_->name(),
                  (*found)->name()};
    }
    format_ = found->get();
    return true;
  }

  void read_line(std::string_view line, const LineReader& lines) {
    try {
      format_->read(line, builder_);
    } catch (const Error& error) {
      report_unreadable(fmt::format("{}: {}", lines.place(), error.what()));
      return;
    }
    if (lines.line_was_ended() || format_->detects_truncation()) return;
    builder_.trace().notes.push_back(lines.place() + ": the last line has no end, so the log may have been cut short");
  }

  void report_unreadable(const std::string& message) {
    if (on_unreadable_ == OnUnreadable::stop) {
      throw Error{"{}\nTo count such lines and go on, give lanai simulate --skip-unreadable.", message};
    }
    builder_.trace().dropped.add(DropReason::unreadable, message);
  }

  OnUnreadable on_unreadable_;
  std::array<std::unique_ptr<LogFormat>, 3> formats_{pbs_accounting_format(), standard_workload_format(),
                                                     maui_statistics_format()};
  LogFormat* format_ = nullptr;
  std::set<Path> seen_;
  TraceBuilder builder_;
};

}  // namespace

Trace read_trace(const std::vector<Path>& paths, OnUnreadable on_unreadable) {
  TraceReader reader{on_unreadable};
  for (const auto& path : paths) reader.read(path);
  auto name = paths.front().string();
  if (paths.size() > 1) name += fmt::format(" and {} more", paths.size() - 1);
  return std::move(reader).finish(std::move(name));
}

}  // namespace lanai::simulate
