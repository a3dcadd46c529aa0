#include "daemon/api.hpp"

#include <algorithm>
#include <set>

#include "base/error.hpp"
#include "base/text.hpp"
#include "daemon/access.hpp"
#include "daemon/job_expression.hpp"
#include "daemon/reservation_order.hpp"
#include "explain/json.hpp"
#include "explain/reporter.hpp"

namespace lanai {
namespace {

using namespace std::chrono_literals;

constexpr auto wait_for_first_read = 2s;
constexpr auto wait_for_new_job = 500ms;
// A request to the resource manager that has been unanswered for this long is worth mentioning.
constexpr auto slow_answer = 1s;

enum class Http : std::uint16_t {
  bad_request = 400,
  forbidden = 403,
  not_found = 404,
  wrong_method = 405,
  unavailable = 503
};

class Rejection : public Error {
 public:
  template <typename... Args>
  Rejection(Http code, fmt::format_string<Args...> format, Args&&... args)
      : Error{format, std::forward<Args>(args)...}, status{code} {}
  Http status;
};

void expect(const ApiRequest& request, std::string_view method, std::string_view parameter = "") {
  if (request.method != method) throw Rejection{Http::wrong_method, "{} takes {}", request.path, method};
  for (const auto& [name, value] : request.query) {
    if (name != parameter) throw Rejection{Http::bad_request, "{} has no parameter '{}'", request.path, name};
  }
}

std::string_view parameter(const ApiRequest& request, std::string_view name) {
  const auto found = request.query.find(name);
  return found != request.query.end() ? std::string_view{found->second} : "";
}

HoldChange change_of(const HoldRequest& request, const Caller& caller) {
  if (request.action != "set" && request.action != "release") throw Error{"the action must be set or release"};
  if (request.holds.empty() || request.jobs.empty()) throw Error{"neither the holds nor the jobs may be empty"};
  HoldChange change{.release = request.action == "release", .by = Name{caller.name()}};
  for (const auto& kind : request.holds) {
    if (kind == "all")
      change.kinds = all_holds;
    else if (kind == "user")
      change.kinds.user = true;
    else if (kind == "system")
      change.kinds.system = true;
    else if (kind == "batch")
      change.kinds.batch = true;
    else
      throw Error{"'{}' is not a hold; they are user, system, batch and all", kind};
  }
  return change;
}

// An owner's plain releasehold is enough where a user hold is all that there is.
void authorise(HoldChange& change, const Caller& caller, const View& view, const std::set<JobIndex>& jobs) {
  if (caller.may_manage()) return;
  const auto has_more = [&](JobIndex index) {
    const auto& record = view.record(index);
    return record.system_hold || record.batch_hold || record.deferral;
  };
  if (change.release && change.kinds == all_holds && std::ranges::none_of(jobs, has_more))
    change.kinds = {.user = true};
  if (change.kinds == HoldKinds{.user = true}) return;
  throw Rejection{Http::forbidden,
                  "request not authorized: {} is not in ADMIN1 or ADMIN2, and may change only user holds (-u) on "
                  "their own jobs",
                  caller.name()};
}

// A pattern picks among the jobs that the caller may change. A job that is named must be one of them.
void add_jobs(const View& view, const std::string& expression, const Caller& caller, std::set<JobIndex>& chosen) {
  auto [jobs, by_id, unknown] = select_jobs(view.cluster(), expression, view.config().unanchored_job_patterns);
  const auto is_foreign = [&](JobIndex index) { return !caller.may_manage() && !caller.owns(view.job(index)); };
  for (const auto index : jobs) {
    const auto id = view.job(index).short_id();
    if (by_id && is_foreign(index))
      throw Rejection{Http::forbidden, "request not authorized: job {} is not {}'s", id, caller.name()};
    if (view.job(index).state == JobState::finished) throw Rejection{Http::not_found, "job {} has finished", id};
  }
  std::erase_if(jobs, is_foreign);
  if (jobs.empty() && expression != "ALL") {
    throw Rejection{Http::not_found, "invalid job expression received ({}): {} matches no job{}, so nothing is changed",
                    expression, unknown.empty() ? "it" : unknown,
                    caller.may_manage() ? "" : " of " + caller.name() + "'s"};
  }
  chosen.insert(jobs.begin(), jobs.end());
}

void require_manager(const Caller& caller, std::string_view deed) {
  if (caller.may_manage()) return;
  throw Rejection{Http::forbidden, "user {} is not authorized to {}; that takes ADMIN1 or ADMIN2", caller.name(), deed};
}

std::vector<std::string> jobs_running_into(const Reservation& reservation, const View& view) {
  std::set<Name> nodes;
  for (const auto& holding : reservation.nodes) nodes.insert(holding.node);
  std::vector<std::string> ids;
  for (JobIndex index = 0; index < view.cluster().jobs().size(); ++index) {
    const auto& job = view.job(index);
    const auto* allocation = present_allocation(job, &view.record(index));
    const auto end =
        expected_end(job, &view.record(index), view.decision(index).walltime, view.config(), view.plan().now);
    if (allocation == nullptr || end <= reservation.window.start) continue;
    if (std::ranges::any_of(*allocation, [&](const Share& share) { return nodes.contains(share.node); }))
      ids.emplace_back(job.short_id());
  }
  return ids;
}

std::string some_ids(std::vector<std::string> ids) {
  constexpr std::size_t most = 5;
  const auto count = ids.size();
  if (count > most) {
    ids.resize(most);
    ids.push_back(fmt::format("{} more", count - most));
  }
  return printable(fmt::format("{} {}", count == 1 ? "job" : "jobs", join_as_list(ids)));
}

}  // namespace

ApiResponse Api::handle(const ApiRequest& request) const {
  const auto failure = [](Http status, const std::exception& error) {
    return ApiResponse{static_cast<unsigned>(status), to_json(Failure{printable(error.what())})};
  };
  try {
    return {.body = route(request)};
  } catch (const Rejection& rejection) {
    return failure(rejection.status, rejection);
  } catch (const NotSaved& error) {
    return failure(Http::unavailable, error);
  } catch (const Error& error) {
    return failure(Http::bad_request, error);
  } catch (const std::exception& error) {
    return failure(Http::unavailable, error);
  }
}

std::string Api::route(const ApiRequest& request) const {
  constexpr std::string_view job_prefix = "/v1/jobs/";
  if (request.path == "/v1/jobs") return list_jobs(request);
  if (request.path.starts_with(job_prefix))
    return show_job(request, std::string_view{request.path}.substr(job_prefix.size()));
  if (request.path == "/v1/holds") return change_holds(request);
  if (request.path == "/v1/priorities") return set_priority(request);
  if (request.path == "/v1/reservations/release") return release(request);
  if (request.path == "/v1/reservations" && request.method != "GET") return reserve(request);
  if (request.path == "/v1/reservations") {
    expect(request, "GET");
    const auto status = current_status();
    return to_json(Answer<ReservationReport>{circumstances(status), Reporter{*status.view}.reservations()});
  }
  if (request.path != "/v1/wake") throw Rejection{Http::not_found, "there is no route {}", request.path};
  expect(request, "POST");
  services_.wake();
  return "{}";
}

std::string Api::list_jobs(const ApiRequest& request) const {
  expect(request, "GET", "user");
  const auto status = current_status();
  return to_json(Answer<QueueReport>{circumstances(status), Reporter{*status.view}.queue(parameter(request, "user"))});
}

std::string Api::show_job(const ApiRequest& request, std::string_view id) const {
  expect(request, "GET", "nodes");
  const auto status = status_knowing([&](const View& view) { return view.cluster().find_job(id).has_value(); });
  const auto& view = *status.view;
  const auto index = view.cluster().find_job(id);
  if (!index) {
    const auto elements = id.find_first_not_of("0123456789[]") == std::string_view::npos
                              ? select_jobs(view.cluster(), fmt::format("{}[]", cut(id, "[").first), false).jobs
                              : std::vector<JobIndex>{};
    const auto hint =
        elements.empty() ? "" : fmt::format("; its array has jobs such as '{}'", view.job(elements[0]).short_id());
    throw Rejection{Http::not_found, "cannot locate job '{}'{}{}", id, hint, age_remark(status)};
  }
  if (!Caller{request.user, view.config(), daemon_user_}.may_inspect(view.job(*index))) {
    throw Rejection{Http::forbidden, "user {} is not authorized to check status of job '{}'", request.user, id};
  }
  return to_json(
      Answer<JobDetail>{circumstances(status), Reporter{view}.detail(*index, request.query.contains("nodes"))});
}

std::string Api::change_holds(const ApiRequest& request) const {
  expect(request, "POST");
  const auto wanted = from_json<HoldRequest>(request.body);
  const auto status = status_knowing_jobs(wanted.jobs);
  const auto& view = *status.view;
  const Caller caller{request.user, view.config(), daemon_user_};
  auto change = change_of(wanted, caller);
  std::set<JobIndex> chosen;
  for (const auto& expression : wanted.jobs) add_jobs(view, expression, caller, chosen);
  authorise(change, caller, view, chosen);

  Answer<HoldResult> answer{circumstances(status)};
  std::vector<const Job*> jobs;
  std::vector<std::string> held_in_manager;
  for (const auto index : chosen) {
    jobs.push_back(&view.job(index));
    answer.report.jobs.push_back(printable(jobs.back()->id));
    if (change.release && jobs.back()->state == JobState::held) held_in_manager.push_back(jobs.back()->id);
  }
  auto& notices = answer.circumstances.notices;
  try {
    if (const auto too_late = services_.change_holds(change, jobs); !too_late.empty()) {
      notices.push_back(some_ids(too_late) + " had been started already; a hold does not stop a running job");
    }
  } catch (const Error& error) {
    throw Rejection{Http::unavailable, "{}", error.what()};
  }
  if (!held_in_manager.empty())
    notices.push_back("PBS itself still holds " + some_ids(held_in_manager) + "; see checkjob");
  return to_json(answer);
}

std::string Api::set_priority(const ApiRequest& request) const {
  constexpr std::int64_t highest = 1000;
  constexpr std::int64_t widest_change = 1'000'000'000;
  expect(request, "POST");
  const auto wanted = from_json<PriorityRequest>(request.body);
  const auto status = status_knowing_jobs(wanted.jobs);
  const Caller caller{request.user, status.view->config(), daemon_user_};
  require_manager(caller, "set priorities");
  const auto [least, most] =
      wanted.relative ? std::pair{-widest_change, widest_change} : std::pair{std::int64_t{0}, highest};
  if (wanted.priority < least || wanted.priority > most)
    throw Error{"system priority must be in the range {} - {}", least, most};
  std::set<JobIndex> chosen;
  for (const auto& expression : wanted.jobs) add_jobs(*status.view, expression, caller, chosen);
  Answer<HoldResult> answer{circumstances(status)};
  std::vector<const Job*> jobs;
  for (const auto index : chosen)
    answer.report.jobs.push_back(printable(jobs.emplace_back(&status.view->job(index))->id));
  services_.amend([&](const Ledger& ledger, const View&) {
    return set_system_priority({wanted.priority, wanted.relative}, jobs, ledger);
  });
  services_.log(fmt::format("{} set the {} priority {} on: {}", caller.name(), wanted.relative ? "relative" : "system",
                            wanted.priority, join(answer.report.jobs, " ")));
  return to_json(answer);
}

std::string Api::reserve(const ApiRequest& request) const {
  expect(request, "POST");
  const auto status = current_status();
  const Caller caller{request.user, status.view->config(), daemon_user_};
  if (!status.view->config().anyone_reserves) require_manager(caller, "create reservations");
  const auto order = order_of(from_json<ReservationRequest>(request.body), caller.name(), services_.clock().wall);
  if (order.rules.flags.has(ReservationFlag::owner_preempts)) require_manager(caller, "preempt");
  std::string id;
  const auto view = services_.amend([&](const Ledger& ledger, const View& latest) {
    auto bookings = book_reservation(order, latest.cluster(), latest.config(), latest.plan(), ledger.bookings);
    id = bookings.back().key;
    return LedgerChanges{.bookings = std::move(bookings)};
  });
  services_.log(fmt::format("{} made reservation {}", caller.name(), id));
  const auto& made = find_reservation(*view->plan().reservations, id);
  Answer<ReservationReport> answer{circumstances(status),
                                   {view->idle_reserved_procs(), {Reporter{*view}.summary(made)}}};
  if (auto running = jobs_running_into(made, *view); !running.empty()) {
    answer.circumstances.notices.push_back(some_ids(std::move(running)) +
                                           " may still be on its nodes when it begins, and will be left alone");
  }
  return to_json(answer);
}

// All of them or none.
std::string Api::release(const ApiRequest& request) const {
  expect(request, "POST");
  const auto wanted = from_json<ReleaseRequest>(request.body);
  Answer<ReservationReport> answer{circumstances(current_status())};
  services_.amend([&](const Ledger& ledger, const View& view) {
    const Caller caller{request.user, view.config(), daemon_user_};
    auto bookings = ledger.bookings;
    for (const auto& id : wanted.reservations) {
      const auto& found = find_reservation(*view.plan().reservations, id);
      if (found.standing || !found.rules.owner || found.rules.owner->name.view() != caller.name())
        require_manager(caller, "release reservations of others");
      bookings = release_reservation(found, std::move(bookings));
      answer.report.reservations.push_back(Reporter{view}.summary(found));
    }
    return LedgerChanges{.bookings = std::move(bookings)};
  });
  for (const auto& each : answer.report.reservations)
    services_.log(fmt::format("{} released reservation {}", request.user, each.id));
  return to_json(answer);
}

Status Api::status_knowing_jobs(const std::vector<std::string>& expressions) const {
  return status_knowing([&](const View& view) {
    return std::ranges::none_of(expressions, [&](const std::string& expression) {
      return select_jobs(view.cluster(), expression, view.config().unanchored_job_patterns).jobs.empty();
    });
  });
}

Status Api::current_status() const {
  auto status = board_.await_read_after({}, wait_for_first_read);
  if (status.view) return status;
  throw Rejection{Http::unavailable, "the scheduler has not yet been able to read the resource manager: {}",
                  status.manager_fault.empty() ? "it has not answered" : status.manager_fault};
}

// A job that was submitted a moment ago is worth one read.
Status Api::status_knowing(const std::function<bool(const View&)>& knows) const {
  auto status = current_status();
  if (knows(*status.view) || is_stale(status)) return status;
  const auto asked = services_.clock().steady;
  services_.look();
  return board_.await_read_after(asked, wait_for_new_job);
}

bool Api::is_stale(const Status& status) const {
  return !status.manager_fault.empty() ||
         (status.waiting_since && services_.clock().steady - *status.waiting_since > slow_answer);
}

std::string Api::age_remark(const Status& status) const {
  return is_stale(status) ? "; " + circumstances(status).notices.front() : "";
}

Circumstances Api::circumstances(const Status& status) const {
  const auto now = services_.clock();
  const auto age = std::chrono::floor<Seconds>(now.steady - status.read_at);
  Circumstances result{to_epoch(now.wall), age.count()};
  if (is_stale(status)) {
    const auto cause =
        status.manager_fault.empty() ? "has not yet answered" : fmt::format("fails ({})", status.manager_fault);
    result.notices.push_back(printable(fmt::format("this view of the cluster is {} old, as the resource manager {}",
                                                   counted(age.count(), "second"), cause)));
  }
  if (!status.store_fault.empty()) {
    result.notices.push_back(printable("nothing is started while the state cannot be saved: " + status.store_fault));
  }
  if (status.view->config().mode.value == ServerMode::test) {
    result.notices.emplace_back("the scheduler is in TEST mode: this is what it would do, and it starts nothing");
  }
  return result;
}

}  // namespace lanai
