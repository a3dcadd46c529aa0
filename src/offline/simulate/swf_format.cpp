// Reads the Standard Workload Format of the Parallel Workloads Archive: 18 numbers for each job, with -1 for unknown.
#include <algorithm>
#include <array>

#include "base/error.hpp"
#include "base/text.hpp"
#include "offline/simulate/log_format.hpp"

namespace lanai::simulate {
namespace {

// Ignores a decimal fraction, which some logs have in their averages.
std::optional<std::int64_t> parse_whole_part(std::string_view text) {
  if (const auto number = parse_integer(text)) return number;
  const auto [whole, fraction] = cut(text, ".");
  return std::ranges::all_of(fraction, is_digit) ? parse_integer(whole) : std::nullopt;
}

class SwfFormat final : public LogFormat {
 public:
  [[nodiscard]] std::string_view name() const override { return "Standard Workload Format"; }

  [[nodiscard]] bool recognises(std::string_view line) override {
    split_fields(line, fields_);
    return line.starts_with(';') || (fields_.size() == field_count && std::ranges::all_of(fields_, [](auto field) {
                                       return parse_whole_part(field).has_value();
                                     }));
  }

  void read(std::string_view line, TraceBuilder& builder) override {
    if (line.starts_with(';')) {
      read_header(line.substr(1), builder.trace());
      return;
    }
    parse(line);
    const auto id = fields_[0];
    const Amount width = field(asked_procs) > 0 ? field(asked_procs) : field(given_procs);
    if (const auto reason = drop_reason(width)) {
      builder.trace().dropped.add_job(*reason, id);
      return;
    }
    TraceJob job{.id = std::string{id},
                 .credentials = {.user = credential(user), .group = credential(group), .queue = credential(queue)},
                 .submitted = origin_ + Seconds{field(submit_time)},
                 .run = duration(run_time),
                 .walltime = duration(asked_time)};
    if (field(wait_time) >= 0) job.started = job.submitted + duration(wait_time);
    request_.groups.front().count = width;
    request_.single_node = width == 1;
    builder.add(std::move(job), request_);
  }

 private:
  static constexpr std::size_t field_count = 18;
  // The field numbers of the standard, from 1.
  enum Field : std::uint8_t {
    submit_time = 2,
    wait_time = 3,
    run_time = 4,
    given_procs = 5,
    asked_procs = 8,
    asked_time = 9,
    user = 12,
    group = 13,
    queue = 15,
  };

  [[nodiscard]] std::int64_t field(Field which) const { return numbers_.at(which - 1U); }
  [[nodiscard]] Seconds duration(Field which) const { return std::min(Seconds{field(which)}, forever); }
  [[nodiscard]] Name credential(Field which) const { return field(which) < 0 ? Name{} : Name{fields_[which - 1U]}; }

  void read_header(std::string_view text, Trace& trace) {
    const auto [key, rest] = cut(trim(text), ":");
    const auto value = cut(trim(rest), blanks).first;
    if (equal_ignoring_case(trim(key), "MaxProcs")) {
      const auto procs = parse_integer(value);
      if (!procs || *procs > max_procs_per_job) throw Error{"MaxProcs is {}, and not a count", quote(value)};
      if (*procs > 0) trace.max_procs = std::max(trace.max_procs.value_or(0), *procs);
    } else if (equal_ignoring_case(trim(key), "UnixStartTime")) {
      origin_ = parse_epoch(value).value_or(Instant{});
      if (trace.jobs.empty()) trace.origin = origin_;
    }
  }

  void parse(std::string_view line) {
    split_fields(line, fields_);
    if (fields_.size() != field_count) {
      throw Error{"a record has {} fields, and this has {}{}", field_count, fields_.size(),
                  fields_.size() < field_count ? "; was it cut short?" : ""};
    }
    for (std::size_t place = 0; place < field_count; ++place) {
      const auto number = parse_whole_part(fields_[place]);
      if (!number) throw Error{"field {} is {}, and not a number", place + 1, quote(fields_[place])};
      numbers_.at(place) = *number;
    }
    if (field(submit_time) > forever.count()) throw Error{"the submit time {} is too late", field(submit_time)};
  }

  [[nodiscard]] std::optional<DropReason> drop_reason(Amount width) const {
    if (field(submit_time) < 0) return DropReason::no_submit_time;
    if (width <= 0) return DropReason::no_width;
    if (field(asked_time) <= 0) return DropReason::no_walltime;
    if (width > max_procs_per_job) return DropReason::too_wide;
    return std::nullopt;
  }

  Instant origin_;
  std::vector<std::string_view> fields_;
  std::array<std::int64_t, field_count> numbers_{};
  Request request_{.groups = {TaskGroup{}}};
};

}  // namespace

std::unique_ptr<LogFormat> standard_workload_format() { return std::make_unique<SwfFormat>(); }

}  // namespace lanai::simulate
