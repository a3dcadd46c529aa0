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

void name_limits(Queue& queue, const Dialect& dialect) {
  for (const auto& [limit, whose] : {std::pair{&queue.max_jobs, ""}, {&queue.max_jobs_per_user, " of one user"}}) {
    if (!*limit) continue;
    (*limit)->origin.setting = Name{fmt::format("{} lets queue {} run {}{}", dialect.product, queue.name.view(),
                                                counted((*limit)->value, "job"), whose)};
  }
}

void name_limit(RunLimit& limit, const Dialect& dialect) {
  if (limit.origin.setting.empty()) limit.origin.setting = Name{fmt::format("a limit set in {}", dialect.product)};
}

void drop_repeated(Snapshot::Jobs& jobs, std::vector<std::string>& warnings) {
  std::unordered_set<std::string_view> seen;
  std::erase_if(jobs, [&](const auto& job) {
    if (seen.insert(job->id).second) return false;
    warnings.push_back(fmt::format("the adapter lists job {} twice; the first counts", job->id));
    return true;
  });
}

}  // namespace

void ChildAdapter::launch() {
  const auto program = std::filesystem::absolute(surroundings_.home / program_);
  auto told = config_;
  told.name = config_.label();
  conversation_.emplace(CommandLine{{program.string()}, config_.environment}, surroundings_.wake);
  try {
    auto answer = exchange(
        {.type = Ask::Type::hello, .protocol = protocol_version, .config = told, .read_only = surroundings_.read_only});
    if (!std::holds_alternative<Greeting>(answer.last))
      throw Error{"{} did not answer hello with hello", program_.filename().string()};
    greeting_ = std::get<Greeting>(std::move(answer.last));
  } catch (const Error&) {
    conversation_.reset();
    throw;
  }
}

ChildAdapter::Answer ChildAdapter::converse(const Ask& ask) {
  const Deadline deadline{SteadyClock::now() + config_.timeout, surroundings_.stop};
  if (!conversation_) throw Error{"it is not running"};
  conversation_->send(to_line(ask), deadline);
  Answer answer;
  decltype(jobs_) listed;
  for (std::size_t number = 1;; ++number) {
    auto line = conversation_->receive(deadline);
    if (auto known = ask.type == Ask::Type::read ? jobs_.extract(line) : decltype(jobs_)::node_type{}) {
      answer.jobs.push_back(known.mapped());
      listed.insert(std::move(known));
      continue;
    }
    try {
      answer.last = read_message(line, unknown_);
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
  if (ask.type == Ask::Type::read) jobs_ = std::move(listed);
  return answer;
}

// A program that is late or out of step is killed. One that says that it has failed is not.
ChildAdapter::Answer ChildAdapter::exchange(const Ask& ask) {
  Answer answer;
  try {
    answer = converse(ask);
  } catch (const Error& error) {
    conversation_.reset();
    throw Error{"{}: {}", program_.filename().string(), error.what()};
  }
  if (const auto* failure = std::get_if<Failure>(&answer.last)) throw Error{"{}", failure->message};
  return answer;
}

Capabilities ChildAdapter::capabilities() {
  if (!greeting_) launch();
  return greeting_ ? greeting_->capabilities : Capabilities{};
}

// Only a read starts the program: an action must not be sent on the strength of what another run of it said.
PollResult ChildAdapter::read(bool /*nodes_too*/) {
  if (!conversation_) launch();
  auto answer = exchange({.type = Ask::Type::read});
  if (const auto* refusal = std::get_if<Refusal>(&answer.last)) throw ServerRefuses{"{}", refusal->message};
  PollResult reading;
  ManagerInfo management{.dialect = greeting_ ? greeting_->dialect : Dialect{}};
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
      [&](Queue& each) { name_limits(queues.emplace_back(std::move(each)), management.dialect); },
      [&](PoolItem& each) { management.add_to_pool(each.name, each.amount); },
      [&](ManagersReservation& each) { management.reservation_records.push_back(each.booking(management.dialect)); },
      [&](ServerSwitches& each) {
        management.rules.scheduling = each.scheduling;
        management.rules.hides_others_jobs = each.hides_others_jobs;
      },
      [&](RunLimit& each) { name_limit(management.rules.limits.emplace_back(each), management.dialect); },
      [&](UnappliedRule& each) { management.rules.unapplied.push_back(std::move(each)); },
      [&](PoolUse& each) { management.pool_uses.push_back(each); },
      [&](ForeignJob& each) { management.foreign_jobs.emplace(short_job_id(each.id), std::move(each.reason)); },
      [&](RmRequest& each) { reading.rm_requests.push_back(std::move(each)); },
      [&](Warning& each) { reading.warnings.push_back(std::move(each.message)); },
      [](auto& /*other*/) {}};
  for (auto& message : answer.others) std::visit(take, message);
  drop_repeated(answer.jobs, reading.warnings);
  if (!unknown_.empty())
    reading.warnings.push_back("the adapter has sent fields that mean nothing: " +
                               join_as_list({unknown_.begin(), unknown_.end()}));
  if (!nodes_ || !std::ranges::equal(nodes, *nodes_)) nodes_ = std::make_shared<const NodeList>(std::move(nodes));
  hold_jobs_with_too_many_parts(answer.jobs, *nodes_);
  reading.cluster = std::make_shared<const Snapshot>(nodes_, std::move(queues), std::move(answer.jobs),
                                                     std::move(loads), std::vector{std::move(management)});
  return reading;
}

// A log that is too long to read in time must not stop scheduling for good.
void ChildAdapter::recall_ended(Instant since, PollResult& reading) {
  Answer answer;
  try {
    answer = exchange({.type = Ask::Type::recall, .time = since});
  } catch (const Error& error) {
    if (!conversation_) reading = read(true);
    reading.warnings.push_back(unseen_ends_warning(error.what()));
  }
  for (const auto& job : answer.jobs) {
    if (job->state == JobState::finished) reading.ended.push_back(*job);
  }
  for (const auto& message : answer.others) {
    if (const auto* warning = std::get_if<Warning>(&message)) reading.warnings.push_back(warning->message);
  }
}

std::optional<Refusal> ChildAdapter::order(const Ask& ask) {
  const auto answer = exchange(ask);
  const auto* refusal = std::get_if<Refusal>(&answer.last);
  return refusal != nullptr ? std::optional{*refusal} : std::nullopt;
}

Path own_program(std::string_view name) {
  std::error_code ignored;
  auto beside = std::filesystem::read_symlink("/proc/self/exe", ignored).parent_path() / name;
  return std::filesystem::exists(beside, ignored) ? beside : Path{LANAI_LIBEXEC} / name;
}

}  // namespace lanai::child
