#include "daemon/bank/gold.hpp"

#include <poll.h>
#include <unistd.h>

#include <array>
#include <charconv>

#include "base/contains.hpp"
#include "base/os/host.hpp"
#include "daemon/bank/sssrmap.hpp"

namespace lanai {
namespace {

// How long Gold is assumed to keep working on a charge when Lanai cannot see the request end.
constexpr std::chrono::hours longest_charge{24};
constexpr int bad_signature = 424;
constexpr int insufficient_funds = 782;
// 314: the job lacks a property that Gold requires. 740: something that the job names is unknown or inactive.
constexpr std::array refusals{insufficient_funds, 314, 740};

std::optional<double> credits(const std::string& text) {
  double amount = 0;
  return std::from_chars(text.data(), text.data() + text.size(), amount).ec == std::errc{} ? std::optional{amount}
                                                                                           : std::nullopt;
}

}  // namespace

Gold::Gold(AmConfig config, const StopFlag* stop)
    : config_{std::move(config)}, stop_{stop}, actor_{user_name(::geteuid())} {}

sssrmap::Response Gold::ask(const sssrmap::Request& request, Failures expected) const {
  try {
    auto response = exchange(request, config_, stop_);
    if (response.code == bad_signature) throw Error{"it does not accept the key of CLIENTCFG CSKEY"};
    if (!response.succeeded && expected == Failures::refusals && !contains(refusals, response.code))
      throw Error{"{} (code {})", response.message, response.code};
    return response;
  } catch (const Error& error) {
    throw Error{"Gold at {}:{}: {}", config_.host.empty() ? "localhost" : config_.host, config_.port, error.what()};
  }
}

sssrmap::Request Gold::job_request(const char* action, const Bill& bill) const {
  sssrmap::Request request{"Job", action, actor_};
  request.job("JobId", bill.job).job("UserId", bill.user.view()).job("ProjectId", account_name_for(bill, config_));
  request.job("MachineName", bill.machine.view())
      .job("Queue", bill.queue.view())
      .job("QualityOfService", bill.qos.view());
  request.job("NodeType", bill.node_type.view())
      .job("Processors", std::to_string(bill.procs))
      .job("Nodes", std::to_string(bill.nodes));
  request.job("WallDuration", std::to_string(bill.duration.count()));
  return request;
}

Name Gold::default_account(Name user) {
  return Name{
      ask(sssrmap::Request{"User", "Query", actor_}.with("Get", "DefaultProject").with("Where", "Name", user.view()))
          .value("DefaultProject")};
}

std::optional<Denial> Gold::reserve(const Bill& bill) {
  const auto response = ask(job_request("Reserve", bill).with("Option", "Replace", "True"));
  if (response.succeeded) return std::nullopt;
  Denial denial{.account = bill.account, .message = response.message};
  if (response.code == insufficient_funds) measure_shortfall(bill, denial);
  return denial;
}

// Adds the job's cost and the account's balance to the denial. The denial stands even if Gold will not give them.
void Gold::measure_shortfall(const Bill& bill, Denial& denial) const {
  sssrmap::Request balance{"Account", "Balance", actor_};
  if (!bill.account.empty()) balance.with("Option", "Project", account_name_for(bill, config_));
  balance.with("Option", "User", bill.user.view())
      .with("Option", "Machine", bill.machine.view())
      .with("Option", "ShowAvailableCredit", "True");
  try {
    denial.needed = credits(ask(job_request("Quote", bill).with("Option", "CostOnly", "True")).value("Amount"));
    denial.available = credits(ask(balance).value("Balance"));
  } catch (const Error&) {
    denial.needed.reset();
  }
}

std::string Gold::key_of(const PendingTransaction& charge) {
  return fmt::format("{} {} {}", charge.bill.job, charge.bill.machine.view(), to_epoch(charge.run.start));
}

bool Gold::may_be_charging(const PendingTransaction& charge) {
  const auto now = SteadyClock::now();
  const auto& attempt =
      attempts_.try_emplace(key_of(charge), Attempt{.not_before = charge.in_doubt ? now + longest_charge : now})
          .first->second;
  return now < attempt.not_before ||
         (attempt.request.valid() && attempt.request.wait_for(Seconds{0}) != std::future_status::ready);
}

// The request stays open after TIMEOUT, so that may_be_charging() can tell when Gold has finished with it.
sssrmap::Response Gold::send_charge(const PendingTransaction& charge, sssrmap::Request request) {
  const auto response = std::make_shared<std::optional<sssrmap::Response>>();
  const auto done = std::make_shared<const StopFlag>();
  auto without_timeout = config_;
  without_timeout.timeout = forever;
  auto& sent = attempts_[key_of(charge)].request;
  sent = std::async(std::launch::async, [this, request = std::move(request), without_timeout, response, done] {
    const std::unique_ptr<const StopFlag, void (*)(const StopFlag*)> raise_on_exit{
        done.get(), [](const StopFlag* flag) { flag->raise(); }};
    response->emplace(exchange(request, without_timeout, &closing_));
  });
  try {
    wait_for(done->descriptor(), POLLIN,
             {SteadyClock::now() + std::min<Seconds>(config_.timeout, longest_charge), stop_});
    sent.get();
  } catch (const Error& error) {
    throw Error{"Gold at {}:{}: {}", config_.host.empty() ? "localhost" : config_.host, config_.port, error.what()};
  }
  auto answer = std::move(*response);
  if (!answer) throw Error{"Gold gave no answer to a charge"};
  return std::move(*answer);
}

// In Gold, a run is identified by its job id, its machine (Gold's word for the cluster) and its start time.
bool Gold::has_charged(const PendingTransaction& charge) {
  sssrmap::Request query{"Job", "Query", actor_};
  query.with("Get", "Id").with("Where", "JobId", charge.bill.job).with("Where", "Machine", charge.bill.machine.view());
  query.with("Where", "StartTime", std::to_string(to_epoch(charge.run.start))).with("Where", "Stage", "Charge");
  const auto response = ask(query);
  if (!response.succeeded) throw Error{"Gold will not say what it has charged: {}", response.message};
  if (response.value("Id").empty()) return false;
  // Erasing the future of a request that is still open would block until the request ends.
  if (!attempts_[key_of(charge)].request.valid() ||
      attempts_[key_of(charge)].request.wait_for(Seconds{0}) == std::future_status::ready)
    attempts_.erase(key_of(charge));
  return true;
}

// If Gold rejects a transaction but still answers a query, the fault lies with that transaction. It is then returned as
// a refusal, so that it does not hold up the transactions behind it.
std::optional<std::string> Gold::post(const PendingTransaction& transaction) {
  const auto& bill = transaction.bill;
  const bool is_charge = transaction.kind == PendingTransaction::Kind::charge;
  auto request = is_charge ? job_request("Charge", bill) : sssrmap::Request{"Reservation", "Delete", actor_};
  if (is_charge) {
    request.job("StartTime", std::to_string(to_epoch(transaction.run.start)));
    request.job("EndTime", std::to_string(to_epoch(transaction.run.end))).job("Type", "Normal");
  } else {
    request.with("Where", "Name", bill.job).with("Where", "Machine", bill.machine.view());
  }
  const auto response = is_charge ? send_charge(transaction, std::move(request)) : ask(request, Failures::any);
  if (is_charge) attempts_.erase(key_of(transaction));
  if (response.succeeded) return std::nullopt;
  const bool was_made = has_charged(transaction) && is_charge;
  return was_made ? std::nullopt : std::optional{response.message};
}

}  // namespace lanai
