#include "exec/child_adapter.hpp"

#include <unordered_set>

#include "base/overloaded.hpp"
#include "base/text.hpp"
#include "common/request_limits.hpp"

namespace lanai::child {
namespace {

bool ends_an_answer(const Message& message) {
  return std::holds_alternative<Greeting>(message) || std::holds_alternative<Done>(message) ||
         std::holds_alternative<Refusal>(message) || std::holds_alternative<Failure>(message);
}

void describe_queue_limits(Queue& queue, const Dialect& dialect) {
  for (const auto& [limit, whose] : {std::pair{&queue.max_jobs, ""}, {&queue.max_jobs_per_user, " of one user"}}) {
    if (!*limit) continue;
    (*limit)->origin.setting = Name{fmt::format("{} lets queue {} run {}{}", dialect.product, queue.name.view(),
                                                counted((*limit)->value, "job"), whose)};
  }
}

void describe_run_limit(RunLimit& limit, const Dialect& dialect) {
  if (limit.origin.setting.empty()) limit.origin.setting = Name{fmt::format("a limit set in {}", dialect.product)};
}

void drop_repeated(Snapshot::Jobs& jobs, std::vector<std::string>& warnings) {
  std::unordered_set<std::string_view> seen(jobs.size());
  std::erase_if(jobs, [&](const auto& job) {
    if (seen.insert(job->id).second) return false;
    warnings.push_back(fmt::format("the adapter lists job {} twice; the first counts", job->id));
    return true;
  });
}

}  // namespace

void ChildAdapter::launch() {
  const auto program = std::filesystem::absolute(context_.home / program_);
  auto child_config = config_;
  child_config.name = config_.label();
  last_listed_.clear();
  session_.emplace(CommandLine{{program.string()}, config_.environment}, context_.wake);
  try {
    auto answer = exchange({.type = AdapterRequest::Type::hello,
                            .protocol = protocol_version,
                            .config = child_config,
                            .read_only = context_.read_only});
    if (!std::holds_alternative<Greeting>(answer.last))
      throw Error{"{} did not answer hello with hello", program_.filename().string()};
    greeting_ = std::get<Greeting>(std::move(answer.last));
  } catch (const Error&) {
    session_.reset();
    throw;
  }
}

void ChildAdapter::add_same_jobs(SameJobs same, Snapshot::Jobs& jobs) const {
  if (same.first < 0 || same.count < 0 || same.count > std::ssize(last_listed_) - same.first)
    throw Error{"its last answer to read had {}", counted(std::ssize(last_listed_), "job")};
  jobs.insert(jobs.end(), last_listed_.begin() + same.first, last_listed_.begin() + same.first + same.count);
}

ChildAdapter::Answer ChildAdapter::send_and_receive(const AdapterRequest& request) {
  const Deadline deadline{SteadyClock::now() + config_.timeout, context_.stop};
  if (!session_) throw Error{"it is not running"};
  session_->send(to_line(request), deadline);
  Answer answer;
  decltype(jobs_) listed;
  for (std::size_t number = 1;; ++number) {
    auto line = session_->receive(deadline);
    if (auto known = request.type == AdapterRequest::Type::read ? jobs_.extract(line) : decltype(jobs_)::node_type{}) {
      answer.jobs.push_back(known.mapped());
      listed.insert(std::move(known));
      continue;
    }
    try {
      answer.last = read_message(line, unknown_);
      if (const auto* same = std::get_if<SameJobs>(&answer.last)) add_same_jobs(*same, answer.jobs);
    } catch (const Error& error) {
      throw Error{"line {} of its answer: {}: {}", number, error.what(), line.substr(0, 200)};
    }
    if (ends_an_answer(answer.last)) break;
    if (auto* job = std::get_if<Job>(&answer.last)) {
      listed.emplace(std::move(line), answer.jobs.emplace_back(std::make_shared<const Job>(std::move(*job))));
    } else {
      answer.others.push_back(std::move(answer.last));
    }
  }
  if (request.type != AdapterRequest::Type::read) return answer;
  jobs_ = std::move(listed);
  if (std::holds_alternative<Done>(answer.last)) last_listed_ = answer.jobs;
  return answer;
}

// The program is killed if it misses the deadline or breaks the protocol, but not if it answers with a Failure.
ChildAdapter::Answer ChildAdapter::exchange(const AdapterRequest& request) {
  Answer answer;
  try {
    answer = send_and_receive(request);
  } catch (const Error& error) {
    session_.reset();
    throw Error{"{}: {}", program_.filename().string(), error.what()};
  }
  if (const auto* failure = std::get_if<Failure>(&answer.last)) throw Error{"{}", failure->message};
  return answer;
}

Capabilities ChildAdapter::capabilities() {
  if (!greeting_) launch();
  return greeting_ ? greeting_->capabilities : Capabilities{};
}

// Only a poll starts the program: a command must not be sent on the basis of what an earlier process reported.
PollResult ChildAdapter::read(bool /*refresh_nodes*/) {
  if (!session_) launch();
  auto answer = exchange({.type = AdapterRequest::Type::read});
  if (const auto* refusal = std::get_if<Refusal>(&answer.last)) throw ServerRefuses{"{}", refusal->message};
  PollResult poll_result;
  ManagerInfo info{.dialect = greeting_ ? greeting_->dialect : Dialect{}};
  std::vector<Node> nodes;
  std::vector<NodeLoad> loads;
  std::vector<Queue> queues;
  std::unordered_set<Name> names;
  const Overloaded take{
      [&](MeasuredNode& each) {
        if (!names.insert(each.node.name).second) throw Error{"the adapter lists node {} twice", each.node.name.view()};
        nodes.push_back(std::move(each.node));
        loads.push_back(each.load);
      },
      [&](Queue& each) { describe_queue_limits(queues.emplace_back(std::move(each)), info.dialect); },
      [&](PoolItem& each) { info.add_to_pool(each.name, each.amount); },
      [&](RmReservation& each) { info.reservation_records.push_back(each.to_record(info.dialect)); },
      [&](ServerSwitches& each) {
        info.rules.scheduling = each.scheduling;
        info.rules.hides_others_jobs = each.hides_others_jobs;
      },
      [&](RunLimit& each) { describe_run_limit(info.rules.limits.emplace_back(each), info.dialect); },
      [&](UnappliedRule& each) { info.rules.unapplied.push_back(std::move(each)); },
      [&](OrderRules& each) { info.rules.order = std::move(each); },
      [&](AdmissionRules& each) { info.admission.push_back(std::move(each)); },
      [&](PoolUse& each) { info.pool_uses.push_back(each); },
      [&](ForeignJob& each) { info.foreign_jobs.emplace(short_job_id(each.id), std::move(each.reason)); },
      [&](RmRequest& each) { poll_result.rm_requests.push_back(std::move(each)); },
      [&](Warning& each) { poll_result.warnings.push_back(std::move(each.message)); },
      [](auto& /*other*/) {}};
  for (auto& message : answer.others) std::visit(take, message);
  drop_repeated(answer.jobs, poll_result.warnings);
  if (!unknown_.empty())
    poll_result.warnings.push_back("the adapter has sent unknown fields: " +
                                   join_as_list({unknown_.begin(), unknown_.end()}));
  if (!nodes_ || !std::ranges::equal(nodes, *nodes_)) nodes_ = std::make_shared<const NodeList>(std::move(nodes));
  hold_jobs_with_too_many_parts(answer.jobs, *nodes_);
  poll_result.cluster = std::make_shared<const Snapshot>(nodes_, std::move(queues), std::move(answer.jobs),
                                                         std::move(loads), std::vector{std::move(info)});
  return poll_result;
}

// A failure is only a warning, so that an accounting log that is too long to read in time cannot stop scheduling for
// good.
void ChildAdapter::recall_ended(Instant since, PollResult& poll_result) {
  Answer answer;
  try {
    answer = exchange({.type = AdapterRequest::Type::recall, .time = since});
  } catch (const Error& error) {
    if (!session_) poll_result = read(true);
    poll_result.warnings.push_back(accounting_log_warning(error.what()));
  }
  for (const auto& job : answer.jobs) {
    if (job->state == JobState::finished) poll_result.ended.push_back(*job);
  }
  for (const auto& message : answer.others) {
    if (const auto* warning = std::get_if<Warning>(&message)) poll_result.warnings.push_back(warning->message);
  }
}

std::optional<Refusal> ChildAdapter::send_command(const AdapterRequest& request) {
  const auto answer = exchange(request);
  const auto* refusal = std::get_if<Refusal>(&answer.last);
  return refusal != nullptr ? std::optional{*refusal} : std::nullopt;
}

Path own_program(std::string_view name) {
  std::error_code ignored;
  auto beside = std::filesystem::read_symlink("/proc/self/exe", ignored).parent_path() / name;
  return std::filesystem::exists(beside, ignored) ? beside : Path{LANAI_LIBEXEC} / name;
}

}  // namespace lanai::child
