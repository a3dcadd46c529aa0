#include "daemon/loop/rm_request_handler.hpp"

#include <algorithm>
#include <utility>

#include "daemon/loop/rm_reservations.hpp"
#include "explain/wording/phrases.hpp"
#include "sched/policy/interventions.hpp"

namespace lanai {
namespace {

constexpr std::size_t denials_kept = 100;

// Whether the job was suspended by somebody other than Lanai, and its processors are free.
bool may_resume(const std::string& id, const View& view, const SchedulerState& state) {
  const auto index = view.cluster().find_job(id);
  if (!index) return false;
  const auto& record = view.record(*index);
  const auto& last = record.intervention;
  const bool is_suspended_by_lanai =
      last && last->explains_suspension() &&
      (last->action == JobAction::suspend || last->cause != Intervention::Cause::command);
  if (is_suspended_by_lanai || !may_intervene(record, view.plan().now)) return false;
  try {
    prepare({view.cluster().jobs()[*index], JobAction::resume}, view, state, view.plan().now);
    return true;
  } catch (const Error&) {
    return false;
  }
}

}  // namespace

bool RmRequestHandler::handle(RmSession& session, std::vector<RmRequest> requests, Moment now) {
  auto& timer = session.poller.timer;
  const bool is_turn_of_request = !std::exchange(session.is_turn_of_pass, false) && session.commands.empty();
  if (requests.empty()) return false;
  if (!is_turn_of_request) {
    timer.poll_by(now.steady + Seconds{1});
    return false;
  }
  cluster_.observe(now.wall);
  const auto& view = *cluster_.view();
  const auto first = std::ranges::find_if(requests, [&](const RmRequest& each) {
    return each.kind != RmRequest::Kind::resume || may_resume(each.job.id, view, context_.state());
  });
  if (first == requests.end()) return false;
  const auto request = std::make_shared<const RmRequest>(std::move(*first));
  const auto job = view.cluster().find_job(request->job.id);
  if (request->kind == RmRequest::Kind::reserve) {
    session.reply = {request, decide_reservation(request->job, now.wall)};
  } else if (!job) {
    session.reply = {request, {"the scheduler cannot locate the job"}};
  } else if (request->kind == RmRequest::Kind::resume) {
    session.commands.add({view.cluster().jobs()[*job], JobAction::resume, {"qsig"}}, timer.began(),
                         [](const JobCommandResult& /*result*/) {});
  } else {
    session.commands.add(
        {view.cluster().jobs()[*job], ManualStart{.ignores_policies = true}, {"qrun"}}, timer.began(),
        [&session, request](JobCommandResult result) { session.reply = {request, {std::move(result.error)}}; });
  }
  timer.poll_by(now.steady);
  session.is_turn_of_pass = true;
  return true;
}

RmReply RmRequestHandler::decide_reservation(const Job& wanted, Instant now) {
  auto reply = place_rm_reservation(wanted, *cluster_.view());
  const auto outcome = reply.denial.empty() ? "confirmed on " + nodes_of(reply.allocation) : "denied: " + reply.denial;
  const std::string id{wanted.short_id()};
  context_.committer.try_commit(
      {.audit_records = {{now, wanted.credentials.user.str(), "",
                          fmt::format("asked for reservation {}, which is {}", id, outcome)}}});
  if (!reply.denial.empty()) {
    auto denied = *denied_;
    if (denied.size() == denials_kept) denied.erase(denied.begin());
    denied.push_back({id, wanted.credentials.user, now, reply.denial});
    denied_ = std::make_shared<const std::vector<DeniedReservation>>(std::move(denied));
  }
  return reply;
}

}  // namespace lanai
