// The Loop's side of the commands that change something.
#include <unordered_set>
#include <utility>

#include "loop/loop.hpp"
#include "policy/chosen_qos.hpp"
#include "policy/statistics.hpp"

namespace lanai {

void Loop::commit_or_throw(const LedgerChanges& changes) {
  if (try_commit(changes)) return;
  services_.publish(status_);
  throw NotSaved{"the change could not be saved, and is not made: {}", status_.store_fault};
}

// The View has it at once, and the next poll acts on it.
void Loop::show_change(Moment now) {
  timer_.poll_by(now.steady);
  refresh_view(now);
  services_.publish(status_);
}

std::shared_ptr<const View> Loop::amend(const Amendment& amendment, Moment now) {
  const auto changes = amendment(ledger_, *status_.view);
  commit_or_throw(changes);
  cluster_ = with_chosen_qos(as_read_, ledger_);
  std::unordered_set<std::string_view> changed;
  for (const auto& [id, record] : changes.jobs) changed.insert(id);
  changes.bookings ? withdraw_all() : withdraw_starts_of(changed);
  show_change(now);
  return status_.view;
}

void Loop::reconfigure(std::shared_ptr<const Config> config, Moment now) {
  scheduler_ = Scheduler{config};
  accountant_ = Accountant{*config, Accountant::Purpose::statistics};
  status_.config = config_ = std::move(config);
  withdraw_all();
  timer_.read_nodes_next();
  show_change(now);
}

std::vector<std::string> Loop::change_holds(const HoldChange& change, std::span<const Job* const> jobs, Deed deed,
                                            Moment now) {
  auto changes = lanai::change_holds(change, jobs, ledger_, now.wall);
  changes.deeds.push_back(std::move(deed));
  commit_or_throw(changes);
  std::unordered_set<std::string> unsent;
  // A preemptor that is held has no more need of its victims.
  withdraw([&](const Call& call) {
    const auto* start = std::get_if<StartJob>(&call);
    if (start == nullptr) return true;
    const auto& record = ledger_.find(start->job->id, start->job->created);
    return record && record->held() && unsent.insert(start->job->id).second;
  });
  std::vector<std::string> too_late;
  for (const auto* job : jobs) {
    const auto& record = ledger_.find(job->id, job->created);
    const bool sent = record && record->start && !unsent.contains(job->id);
    if (!change.release && (sent || !is_waiting(job->state))) too_late.push_back(job->id);
  }
  show_change(now);
  return too_late;
}

void Loop::note(const Deed& deed) { commit_or_throw({.deeds = {deed}}); }

void Loop::place(Order order) {
  if (order.takes_room()) timer_.look_at_nodes_too();
  if (order.is_cancellation()) withdraw_starts_of({order.job->id});
  orders_.push_back(std::move(order));
  if (!acts()) refuse_orders("the scheduler is in TEST mode");
  if (!status_.manager_fault.empty()) refuse_orders("the resource manager fails: " + status_.manager_fault);
}

void Loop::withdraw_starts_of(const std::unordered_set<std::string_view>& ids) {
  withdraw([&](const Call& call) {
    const auto* start = std::get_if<StartJob>(&call);
    return start != nullptr && ids.contains(start->job->id);
  });
}

// The pass does not know of orders.
void Loop::withdraw_starts_to_be_cancelled() {
  std::unordered_set<std::string_view> ids;
  for (const auto& order : orders_) {
    if (order.is_cancellation()) ids.insert(order.job->id);
  }
  withdraw_starts_of(ids);
}

void Loop::refuse_orders(std::string_view why) {
  for (const auto& order : std::exchange(orders_, {})) order.done({fmt::format("nothing was sent, as {}", why)});
}

void Loop::abandon_orders(std::string_view why) {
  finish_order({fmt::format("it is not known whether the request took effect, as {}", why)});
  refuse_orders(why);
}

bool Loop::is_ready(const Order& order) const { return !order.takes_room() || status_.read_at >= order.given; }

std::optional<Call> Loop::choose_order(Moment now) {
  const bool read_is_overdue = now.steady >= std::max(timer_.due(), timer_.rested() + Seconds{1});
  while (!read_is_overdue && !orders_.empty() && is_ready(orders_.front())) {
    order_sent_ = std::move(orders_.front());
    orders_.pop_front();
    try {
      if (now.steady > order_sent_->given + order_lifetime)
        throw Error{"nothing was sent, as the resource manager is too busy; try again"};
      if (order_sent_->takes_room()) refresh_view(now);
      auto [call, changes] = prepare(*order_sent_, *status_.view, ledger_, now.wall);
      commit_or_throw(changes);
      timer_.poll_by(now.steady);
      return std::move(call);
    } catch (const Error& error) {
      finish_order({error.what()});
    }
  }
  return std::nullopt;
}

void Loop::finish_order(OrderResult result) {
  if (const auto order = std::exchange(order_sent_, std::nullopt)) order->done(std::move(result));
}

void Loop::set_controls(const Controls& controls, const Deed& deed, Moment now) {
  commit_or_throw({.controls = controls, .deeds = {deed}});
  passes_to_stop_.reset();
  withdraw_all();
  show_change(now);
}

void Loop::stop_after(std::int64_t passes, const Deed& deed, Moment now) {
  auto controls = ledger_.controls;
  controls.stopped = passes > 0 ? Window{} : Window{now.wall, end_of_time};
  controls.stopped_by = Name{deed.user};
  set_controls(controls, deed, now);
  if (passes > 0) passes_to_stop_ = passes;
}

// The starts of the last pass are still sent.
void Loop::count_down(Moment now) {
  if (!passes_to_stop_ || --*passes_to_stop_ > 0) return;
  auto controls = ledger_.controls;
  controls.stopped = {now.wall, end_of_time};
  if (try_commit({.controls = controls})) passes_to_stop_.reset();
}

void Loop::resume_after(Seconds delay, const Deed& deed, Moment now) {
  auto controls = ledger_.controls;
  controls.stopped =
      controls.is_stopped(now.wall) && delay > Seconds{0} ? Window{controls.stopped.start, now.wall + delay} : Window{};
  set_controls(controls, deed, now);
}

void Loop::reset_statistics(const Deed& deed, Moment now) {
  auto changes = reset_tallies(ledger_, now.wall);
  changes.deeds.push_back(deed);
  commit_or_throw(changes);
  status_.vitals.reset(now.wall);
  services_.publish(status_);
}

void Loop::note_effort(SteadyClock::duration effort) {
  status_.vitals.effort = effort;
  services_.publish(status_);
}

}  // namespace lanai
