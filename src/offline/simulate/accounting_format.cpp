// The accounting logs of TORQUE and OpenPBS: "12/25/2026 10:32:15;E;7.head;user=alice ...". A job is its E record.
#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "base/error.hpp"
#include "base/text.hpp"
#include "common/request_limits.hpp"
#include "offline/simulate/log_format.hpp"
#include "openpbs/select_reader.hpp"
#include "torque/accounting.hpp"
#include "torque/request_reader.hpp"
#include "torque/slots.hpp"

namespace lanai::simulate {
namespace {

class AccountingFormat final : public LogFormat {
 public:
  [[nodiscard]] std::string_view name() const override { return "PBS accounting log"; }
  [[nodiscard]] bool recognises(std::string_view line) override { return torque::opens_a_record(line); }
  [[nodiscard]] bool notices_cuts() const override { return false; }

  void read(std::string_view line, TraceBuilder& builder) override {
    const auto parts = torque::split_log_line(line);
    if (!parts) throw Error{"a record begins 'DATE TIME;TYPE;JOB;', and this begins {}", quote(line)};
    const auto [type, id, message, hides_another] = *parts;
    if (hides_another) throw Error{"the record was cut short, and another begins inside it"};
    if (id.find("[]") != std::string_view::npos) return;
    if (type == 'R') requeued_.emplace(id);
    if (std::string_view{"QSDAE"}.find(type) == std::string_view::npos) return;
    auto& stage = stages_[std::string{id}];
    stage = std::max(stage, stage_after(type));
    if (type != 'E') return;
    record_.name = id;
    torque::read_log_attributes(message, record_.attributes);
    read_end(builder);
  }

  void finish(TraceBuilder& builder) override {
    for (const auto& [id, stage] : stages_) {
      if (stage == Stage::ended) continue;
      builder.trace().dropped.add_job(stage == Stage::deleted ? Drop::never_ran : Drop::unfinished, id);
    }
  }

 private:
  // The furthest that the log shows a job to have come.
  enum class Stage : std::uint8_t { queued, deleted, started, ended };

  static Stage stage_after(char type) {
    switch (type) {
      case 'Q': return Stage::queued;
      case 'S': return Stage::started;
      case 'E': return Stage::ended;
      default: return Stage::deleted;
    }
  }

  // None where the server writes 0 or nothing.
  [[nodiscard]] std::optional<Instant> time(std::string_view key) const {
    const auto text = record_.get(key);
    if (text.empty() || text == "0" || text == "-1") return std::nullopt;
    if (const auto instant = parse_epoch(text)) return instant;
    throw Error{"{} is {}, and not a time", key, quote(text)};
  }

  void read_end(TraceBuilder& builder) {
    auto& dropped = builder.trace().dropped;
    if (record_.get("end").empty()) throw Error{"the E record has no end=; was it cut short?"};
    const auto start = time("start");
    const auto end = time("end").value_or(Instant{});
    const auto queued = std::max(time("qtime"), time("ctime"));
    // A clock that is set back can put an end before its start, but not by half of all time.
    for (const auto& [key, instant] : {std::pair{"end", end}, {"qtime", queued.value_or(end)}}) {
      if (start && to_epoch(instant) < to_epoch(*start) / 2) {
        throw Error{"{}={} is not a time; was it cut short?", key, to_epoch(instant)};
      }
    }
    if (!start || !queued) {
      dropped.add_job(start ? Drop::no_submit_time : Drop::never_ran, record_.name);
    } else if (repeats_.is_repeat(record_.name, *start)) {
      dropped.add_job(Drop::repeated, record_.name);
    } else if (const auto job = understand(dropped)) {
      // What a hold or a dependency cost the job is none of the scheduler's doing.
      const auto eligible = std::max(*queued, std::min(time("etime").value_or(*queued), *start));
      builder.add({record_.name, job->credentials, eligible, end - *start, job->walltime, start, 0,
                   std::string{record_.get("jobname")}},
                  job->request);
      if (requeued_.contains(record_.name)) builder.remark("had been requeued; only the last run counts", record_.name);
      if (slots_used() > job->request.procs()) {
        builder.remark("got more processors than requested; the request counts", record_.name);
      }
    }
  }

  std::optional<Job> understand(Dropped& dropped) {
    Job job{.credentials = torque::logged_credentials(record_)};
    try {
      job.credentials.project = Name{record_.get("project")};
      if (!record_.get("Resource_List", "select").empty()) {
        job.request = openpbs::read_select(record_);
        job.walltime = torque::read_walltime(record_);
      } else {
        torque::read_request(record_, job);
        widen_if_unsized(job.request);
      }
      require_within_limits(job);
    } catch (const Error& error) {
      dropped.add(Drop::unknown_request, fmt::format("job {}: {}", record_.name, error.what()));
      return std::nullopt;
    }
    return job;
  }

  // 0 where the record does not say, or says it as OpenPBS does.
  [[nodiscard]] Amount slots_used() const {
    if (const auto slots = parse_integer(record_.get("total_execution_slots"))) return *slots;
    try {
      return procs_of(torque::read_allocation(record_.get("exec_host"), "", {}));
    } catch (const Error&) {
      return 0;
    }
  }

  // Resource_List says nothing of a request that was made with -L, and a Cray's jobs give their size in its own words.
  void widen_if_unsized(Request& request) const {
    if (!record_.get("Resource_List", "nodes").empty()) return;
    // TORQUE's ncpus are on one node, but OpenPBS's are a sum over all.
    if (parse_integer(record_.get("Resource_List", "nodect")) > 1)
      request = {.groups = {TaskGroup{.count = request.procs()}}};
    if (request.procs() > 1) return;
    const Amount procs = std::max(slots_used(), parse_integer(record_.get("Resource_List", "size")).value_or(0));
    if (procs > 1 && procs <= max_procs_per_job) request = {.groups = {TaskGroup{.count = procs}}};
  }

  torque::Record record_;
  std::map<std::string, Stage> stages_;
  std::set<std::string> requeued_;
  Repeats repeats_;
};

}  // namespace

std::unique_ptr<LogFormat> pbs_accounting_format() { return std::make_unique<AccountingFormat>(); }

}  // namespace lanai::simulate
