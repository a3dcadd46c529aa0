// Reads Maui's daily statistics files, which are also its workload traces: one line of 44 fields for each job.
#include <algorithm>

#include "base/size.hpp"
#include "base/text.hpp"
#include "offline/simulate/log_format.hpp"
#include "offline/simulate/maui_fields.hpp"

namespace lanai::simulate {
namespace {

class MauiFormat final : public LogFormat {
 public:
  [[nodiscard]] std::string_view name() const override { return "Maui statistics"; }

  [[nodiscard]] bool recognises(std::string_view line) override {
    return cut(line, blanks).first == "VERSION" || (!line.starts_with('#') && split(line).size() == field_count);
  }

  void read(std::string_view line, TraceBuilder& builder) override {
    if (!fields_.parse(line, field_count)) return;
    const auto walltime = parse_clock_duration(fields_.text(wall_limit));
    if (!walltime) fields_.refuse(wall_limit, "a duration");
    const auto start = fields_.time(start_time);
    TraceJob job{.id = std::string{fields_.text(id)},
                 .credentials = credentials(),
                 .submitted = std::max(fields_.time(submit_time), std::min(fields_.time(earliest_start), start)),
                 .run = fields_.time(end_time) - start,
                 .walltime = *walltime > Seconds{0} ? walltime : std::nullopt,
                 .started = start};
    const auto asked = request();
    if (const auto reason = drop_reason(job, asked, start)) {
      builder.trace().dropped.add_job(*reason, job.id);
    } else {
      builder.add(std::move(job), asked);
    }
  }

 private:
  static constexpr std::size_t field_count = 44;
  enum Field : std::uint8_t {
    id = 1,
    nodes_asked = 2,
    tasks_asked = 3,
    user = 4,
    group = 5,
    wall_limit = 6,
    queue = 8,
    submit_time = 9,
    start_time = 11,
    end_time = 12,
    arch = 14,
    opsys = 15,
    features = 20,
    tasks_given = 22,
    tasks_per_node = 23,
    qos = 24,
    account = 26,
    task_procs = 32,
    task_memory = 33,
    task_disk = 34,
    task_swap = 35,
    earliest_start = 36,
  };

  [[nodiscard]] Credentials credentials() const {
    const auto queues = fields_.names(queue);
    const auto asked_qos = cut(fields_.text(qos), ":").first;
    return {.user = Name{fields_.text(user)},
            .group = Name{fields_.text(group)},
            .account = Name{fields_.text(account)},
            .queue = queues.empty() ? Name{} : queues.front(),
            .qos = asked_qos == "[NONE]" ? Name{} : Name{asked_qos}};
  }

  // Maui counts nodes=2:ppn=4 as eight tasks, four to a node.
  [[nodiscard]] Request request() const {
    Amount tasks = 0;
    for (const auto field : {tasks_asked, tasks_given, nodes_asked})
      tasks = tasks > 0 ? tasks : fields_.count(field, -1);
    tasks = std::max<Amount>(tasks, 0);
    const Amount per_node = fields_.count(tasks_per_node, -1);
    const Amount together = per_node > 0 && tasks % per_node == 0 ? per_node : 1;
    const Amount procs = fields_.count(task_procs, -1);
    TaskGroup part{.count = tasks / together,
                   .features = fields_.names(features),
                   .by_node = together == per_node,
                   .whole_node = procs < 0};
    part.each.raise_to(resource::procs, together * procs);
    part.each.raise_to(resource::procs, together);
    for (const auto& [name, field] :
         {std::pair{resource::memory, task_memory}, {resource::disk, task_disk}, {resource::swap, task_swap}}) {
      part.each.add(name, std::min(fields_.size(field), largest_size / together) * together);
    }
    return {.groups = {part},
            .arch = Name{fields_.text(arch)},
            .opsys = Name{fields_.text(opsys)},
            .single_node = part.count == 1};
  }

  std::optional<DropReason> drop_reason(const TraceJob& job, const Request& asked, Instant start) {
    if (start == Instant{}) return DropReason::never_ran;
    if (job.submitted == Instant{}) return DropReason::no_submit_time;
    if (asked.procs() == 0) return DropReason::no_width;
    if (asked.procs() > max_procs_per_job) return DropReason::too_wide;
    if (duplicates_.is_duplicate(job.id, start)) return DropReason::repeated;
    return std::nullopt;
  }

  MauiFields fields_;
  DuplicateRuns duplicates_;
};

}  // namespace

std::unique_ptr<LogFormat> maui_statistics_format() { return std::make_unique<MauiFormat>(); }

}  // namespace lanai::simulate
