// The accounting logs of TORQUE and OpenPBS: "12/25/2026 10:32:15;E;7.head;user=alice ...". A job is its E record.
#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "base/error.hpp"
#include "base/text.hpp"
#include "openpbs/select_reader.hpp"
#include "simulate/log_format.hpp"
#include "torque/request_reader.hpp"
#include "torque/slots.hpp"

namespace lanai::simulate {
namespace {

// 0 stands for any digit, and ? for any character.
constexpr std::string_view record_opening = "00/00/0000 00:00:00;?;";

bool opens_a_record(std::string_view text) {
  return std::ranges::equal(record_opening, text.substr(0, record_opening.size()), [](char wanted, char found) {
    return wanted == '0' ? is_digit(found) : wanted == '?' || wanted == found;
  });
}

// A server that dies while it writes leaves half a record, with the next one on the same line.
bool hides_a_record(std::string_view message) {
  const auto before_semicolon = record_opening.find(';');
  for (auto at = message.find(';', before_semicolon); at != std::string_view::npos; at = message.find(';', at + 1)) {
    if (opens_a_record(message.substr(at - before_semicolon))) return true;
  }
  return false;
}

// OpenPBS quotes a value that has blanks in it. TORQUE does not, so a word without = goes on with the one before.
void append_attributes(std::string_view message, std::vector<torque::Attribute>& attributes) {
  while (!message.empty()) {
    auto [word, rest] = cut(message, " \t");
    auto [key, value] = cut(word, "=");
    if (value.starts_with('"') || value.starts_with('\'')) {
      const auto quoted = message.substr(key.size() + 2);
      if (quoted.find(value.front()) != std::string_view::npos) std::tie(value, rest) = cut(quoted, value.substr(0, 1));
    }
    if (key != word) {
      const auto [name, resource] = cut(key, ".");
      attributes.push_back({std::string{name}, std::string{resource}, std::string{value}});
    } else if (!word.empty() && !attributes.empty()) {
      attributes.back().value.append(" ").append(word);
    }
    message = rest;
  }
}

// A job's name can look like quotes or like other attributes. It is not needed, and is known by what stands around it.
void read_attributes(std::string_view message, std::vector<torque::Attribute>& attributes) {
  attributes.clear();
  const auto name = message.find(" jobname=");
  const auto after_name = message.rfind(" queue=", message.rfind(" ctime="));
  if (name < after_name && after_name != std::string_view::npos) {
    append_attributes(message.substr(0, name), attributes);
    message.remove_prefix(after_name);
  }
  append_attributes(message, attributes);
}

class AccountingFormat final : public LogFormat {
 public:
  [[nodiscard]] std::string_view name() const override { return "PBS accounting log"; }
  [[nodiscard]] bool recognises(std::string_view line) override { return opens_a_record(line); }
  [[nodiscard]] bool notices_cuts() const override { return false; }

  void read(std::string_view line, TraceBuilder& builder) override {
    const auto body = line.substr(std::min(line.size(), record_opening.size()));
    if (!opens_a_record(line) || body.find(';') == std::string_view::npos) {
      throw Error{"a record begins 'DATE TIME;TYPE;JOB;', and this begins {}", quote(line)};
    }
    if (hides_a_record(body)) throw Error{"the record was cut short, and another begins inside it"};
    const auto [id, message] = cut(body, ";");
    const char type = line[record_opening.size() - 2];
    if (id.find("[]") != std::string_view::npos) return;
    if (type == 'R') requeued_.emplace(id);
    if (std::string_view{"QSDAE"}.find(type) == std::string_view::npos) return;
    auto& stage = stages_[std::string{id}];
    stage = std::max(stage, stage_after(type));
    if (type != 'E') return;
    record_.name = id;
    read_attributes(message, record_.attributes);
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
      builder.add({record_.name, job->credentials, eligible, end - *start, job->walltime, start}, job->request);
      if (requeued_.contains(record_.name)) builder.remark("had been requeued; only the last run counts", record_.name);
      if (slots_used() > job->request.procs()) {
        builder.remark("got more processors than requested; the request counts", record_.name);
      }
    }
  }

  std::optional<Job> understand(Dropped& dropped) {
    Job job{.credentials = {.user = Name{record_.get("user")},
                            .group = Name{record_.get("group")},
                            .account = Name{record_.get("account")},
                            .queue = Name{record_.get("queue")}}};
    try {
      if (const auto select = record_.get("Resource_List", "select"); !select.empty()) {
        job.request = openpbs::read_select(select, record_.get("Resource_List", "place"));
        job.walltime = torque::read_walltime(record_);
      } else {
        torque::read_request(record_, job);
        widen_if_unsized(job.request);
      }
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
    if (!record_.get("Resource_List", "nodes").empty() || request.procs() > 1) return;
    Amount procs = slots_used();
    for (const auto* const key : {"size", "mppwidth"}) {
      procs = std::max(procs, parse_integer(record_.get("Resource_List", key)).value_or(0));
    }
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
