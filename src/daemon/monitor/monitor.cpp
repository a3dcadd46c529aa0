#include "daemon/monitor/monitor.hpp"

#include "base/text.hpp"
#include "storage/backup/backup.hpp"
#include "storage/history/schema.hpp"

namespace lanai {
namespace {

using namespace std::chrono_literals;

constexpr Seconds pause_after_fault = 5s;
constexpr Seconds longest_search = 15s;
// When the thread falls behind, the Views that wait may have so many jobs in all. Beyond that the newest replaces the
// one before it, which costs only the states that a job entered and left again between the two.
constexpr std::size_t most_jobs_waiting = 200'000;
constexpr std::size_t most_scenes = 64;

}  // namespace

Monitor::Monitor(Path state_folder, StateMarks marks, const StatusPublisher& publisher, Services services)
    : state_folder_{std::move(state_folder)},
      publisher_{publisher},
      services_{std::move(services)},
      query_log_{services_.log},
      marks_{marks},
      delivery_queue_{task_queue_, services_.log} {}

Monitor::~Monitor() { task_queue_.close(); }

void Monitor::start() {
  thread_ = std::jthread{[this] {
    give_way(10);
    while (task_queue_.run_one(next_due_)) work();
  }};
}

void Monitor::notice(const Status& status, std::int64_t last_run) {
  history::Scene scene{status.view, {}, last_run};  // what it replaces is freed after the lock
  const std::scoped_lock lock{mutex_};
  if (!status.view || (!last_view_.owner_before(status.view) && !status.view.owner_before(last_view_))) return;
  last_view_ = status.view;
  for (const auto& manager : status.managers) scene.is_read.push_back(manager.read_at.has_value());
  if (scenes_.empty()) task_queue_.post([] {});
  const bool is_full = scenes_.size() >= most_scenes || !health_.history_fault.empty() ||
                       scenes_.size() * status.view->cluster().jobs().size() > most_jobs_waiting;
  if (scenes_.empty() || !is_full) scenes_.emplace_back();
  std::swap(scenes_.back(), scene);
}

Observation Monitor::observe() const {
  const auto now = SteadyClock::now();
  return {publisher_.get(), load_.totals(now), health(), started_, wall_clock_now(), now};
}

MonitorHealth Monitor::health() const {
  const std::scoped_lock lock{mutex_};
  return health_;
}

void Monitor::await_history(SteadyTime until) const {
  std::unique_lock lock{mutex_};
  const auto round = ++rounds_asked_;
  if (round == rounds_served_ + 1) task_queue_.post([] {});
  caught_up_.wait_until(lock, until, [&] { return rounds_served_ >= round; });
}

sqlite::Database Monitor::open_history() const {
  auto database = history::open_for_reading(history::file_in(state_folder_));
  database.give_up_at(SteadyClock::now() + longest_search);
  return database;
}

void Monitor::note_web_fault(std::string fault) {
  const std::scoped_lock lock{mutex_};
  health_.web_fault = std::move(fault);
}

void Monitor::restore_history() {
  task_queue_.ask([this] {
    recorder_.reset();
    fallback_.reset();
    delivery_queue_.forget();
    next_due_ = {};
    history::restore_history(state_folder_);
  });
}

void Monitor::work() {
  std::unique_lock lock{mutex_};
  const auto round = rounds_asked_;
  const bool rests = !recorder_ && SteadyClock::now() < next_due_;
  std::vector<history::Scene> scenes;
  if (!rests) std::ranges::move(std::exchange(scenes_, {}), std::back_inserter(scenes));
  lock.unlock();
  if (!rests) record(scenes);
  lock.lock();
  rounds_served_ = round;
  if (rounds_asked_ > round) task_queue_.post([] {});
  caught_up_.notify_all();
}

void Monitor::record(std::span<const history::Scene> scenes) {
  auto observation = observe();
  const auto& config = *observation.status.config;
  try {
    if (fallback_) {
      const auto made = history::open_for_writing(history::file_in(state_folder_));
      fallback_->hand_back();
    }
    auto& recorder = recorder_ ? *recorder_ : recorder_.emplace(state_folder_, marks_);
    marks_.reset();
    delivery_queue_.work(recorder.database(), config, observation.now, observation.steady_now);
    observation.health.unarchived = delivery_queue_.unarchived();
    auto [submissions, programs] = recorder.record(scenes, observation);
    fallback_.reset();
    services_.runs_taken(recorder.last_run());
    load_.count(Count::submissions, SteadyClock::now(), submissions);
    for (auto& call : programs) services_.run(std::move(call));
    delivery_queue_.work(recorder.database(), config, observation.now, observation.steady_now);
    observation.steady_now = SteadyClock::now();
    recorder.prune(observation, delivery_queue_.last_archived());
    services_.audit_records_expired(recorder.last_expired_audit_record());
    next_due_ = std::min(recorder.next_due(observation.status), delivery_queue_.next_due());
    note_health(config, "");
  } catch (const std::exception& error) {
    alert_without_history(observation, printable(error.what()));
    recorder_.reset();
    next_due_ = SteadyClock::now() + pause_after_fault;
    note_health(config, printable(error.what()));
    const std::scoped_lock lock{mutex_};
    if (scenes_.empty() && !scenes.empty()) scenes_.push_back(scenes.back());
  }
}

void Monitor::alert_without_history(Observation observation, const std::string& fault) {
  observation.health.history_fault = fault;
  try {
    auto& fallback = fallback_ ? *fallback_ : fallback_.emplace(history::file_in(state_folder_));
    for (auto& call : fallback.review(observation)) services_.run(std::move(call));
    delivery_queue_.send_letters(fallback.database(), *observation.status.config, observation.now,
                                 observation.steady_now);
  } catch (const Error& error) {
    fallback_.reset();
    services_.log(LogLevel::error, fmt::format("no alert can be raised: {}", error.what()));
  }
}

void Monitor::note_health(const Config& config, std::string fault) {
  MonitorHealth health{std::move(fault), delivery_queue_.archive_fault(), delivery_queue_.letter_fault(), "",
                       delivery_queue_.unarchived()};
  if (recorder_) health.episodes = recorder_->episodes(config.monitor.alerts);
  if (fallback_) health.episodes = fallback_->episodes(config.monitor.alerts);
  const auto& news = health.history_fault;
  if (news != this->health().history_fault) {
    services_.log(news.empty() ? LogLevel::notice : LogLevel::error,
                  news.empty() ? "the history is written again"
                               : "scheduling and alerts go on, but the history cannot be written: " + news);
  }
  const std::scoped_lock lock{mutex_};
  health.web_fault = health_.web_fault;
  std::swap(health_, health);
}

}  // namespace lanai
