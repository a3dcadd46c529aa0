#include "gridengine/accounting.hpp"

#include <fstream>

#include "base/error.hpp"
#include "base/text.hpp"
#include "gridengine/cell.hpp"

namespace lanai::gridengine {
namespace {

// The positions of the colon-separated fields of a line; see accounting(5).
enum Column : std::uint8_t {
  queue = 0,
  host = 1,
  group = 2,
  owner = 3,
  job_name = 4,
  number = 5,
  account = 6,
  submitted = 8,
  started = 9,
  ended = 10,
  failed = 11,
  exit_status = 12,
  project = 31,
  slots = 34,
  task = 35,
  cpu = 36,
  parallel_task = 41,
};
constexpr std::int64_t rescheduled = 25;  // a value of the `failed` field
// Hosts report job ends late, so the file's lines may be out of order by this much.
constexpr std::chrono::hours max_report_delay{1};

std::optional<Job> ended_job(std::string_view line) {
  std::vector<std::string_view> fields;
  for (; !line.empty(); line = cut(line, ":").second) fields.push_back(cut(line, ":").first);
  if (fields.size() <= parallel_task || fields[parallel_task] != "NONE") return std::nullopt;
  const auto integer = [&](Column column) { return parse_integer(cut(fields[column], ".").first).value_or(0); };
  const auto charged = fields[account] == "sge" ? fields[project] : fields[account];
  const TaskGroup tasks{.count = std::clamp<Amount>(integer(slots), 1, max_procs_per_job)};
  Job job{.id = integer(task) > 0 ? fmt::format("{}[{}]", fields[number], fields[task]) : std::string{fields[number]},
          .name = std::string{fields[job_name]},
          .state = JobState::finished,
          .credentials = {Name{fields[owner]}, Name{fields[group]}, Name{charged == "NONE" ? "" : charged},
                          Name{fields[queue]}},
          .project = Name{fields[project] == "NONE" ? "" : fields[project]},
          .request = {.groups = {tasks}},
          .started = read_time(fields[started]),
          .ended = read_time(fields[ended]),
          .allocation = {{Name{fields[host]}, {{resource::procs, tasks.count}}}},
          .used = {std::clamp(Seconds{integer(cpu)}, Seconds{0}, forever)}};
  job.created = job.submitted = read_time(fields[submitted]).value_or(Instant{});
  // Death by a signal is 128 + signal in Grid Engine, and 256 + signal in Job::exit_status.
  job.exit_status = integer(exit_status) + (integer(failed) != 0 && integer(exit_status) > 128 ? 128 : 0);
  return job.started > Instant{} && job.ended && integer(failed) != rescheduled ? std::optional{std::move(job)}
                                                                                : std::nullopt;
}

}  // namespace

std::vector<Job> read_ended_jobs(const Path& file, Instant since) {
  std::ifstream stream{file, std::ios::binary | std::ios::ate};
  if (!stream && errno == ENOENT && std::filesystem::is_directory(file.parent_path())) return {};
  if (!stream) throw Error{"{} cannot be read ({})", file.string(), errno_text()};
  const std::streamoff size = stream.tellg();
  for (std::streamoff length = 65'536;; length *= 8) {
    stream.clear();
    stream.seekg(std::max<std::streamoff>(size - length, 0));
    std::string line;
    if (length < size) std::getline(stream, line);
    bool reaches_back = length >= size;
    std::vector<Job> jobs;
    while (std::getline(stream, line) && !stream.eof()) {
      auto job = ended_job(line);
      reaches_back = reaches_back || (job && job->ended < since - max_report_delay);
      if (job && job->ended >= since) jobs.push_back(std::move(*job));
    }
    if (reaches_back) return jobs;
  }
}

}  // namespace lanai::gridengine
