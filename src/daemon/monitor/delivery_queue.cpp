#include "daemon/monitor/delivery_queue.hpp"

#include "base/os/deadline_call.hpp"
#include "base/text.hpp"
#include "daemon/monitor/archive.hpp"
#include "storage/history/schema.hpp"

namespace lanai {
namespace {

using namespace std::chrono_literals;

constexpr Seconds longest_pause = 1min;
constexpr Seconds letter_lifetime = 24h;
constexpr std::int64_t runs_at_once = 500;

std::string letter_in_words(const alerts::Notification& letter) {
  return letter.is_mail ? fmt::format("the mail '{}' to {}", letter.subject, letter.address)
                        : fmt::format("the webhook for '{}'", letter.subject);
}

std::string archive_in_words(const std::string& fault) {
  return fault.empty() ? "the archive answers again" : "the archive fails, and its runs are kept for it: " + fault;
}

}  // namespace

void DeliveryQueue::Route::note(std::string outcome) {
  is_busy = false;
  fault = std::move(outcome);
  pause = fault.empty() ? 0s : std::clamp<Seconds>(2 * pause, 1s, longest_pause);
  retry = SteadyClock::now() + pause;
}

void DeliveryQueue::work(const sqlite::Database& database, const Config& config, Instant now, SteadyTime steady_now) {
  send_letters(database, config, now, steady_now);
  last_archived_ = unlimited;
  unarchived_ = 0;
  if (config.monitor.archive.is_on() && config.mode.value == ServerMode::normal) {
    send_runs(database, config.monitor.archive, steady_now);
  } else if (!archive_.is_busy) {
    archive_ = {};
  }
}

SteadyTime DeliveryQueue::next_due() const {
  const auto due_of = [](const Route& route) {
    return route.is_busy || route.fault.empty() ? SteadyTime::max() : route.retry;
  };
  auto due = due_of(archive_);
  for (const auto& [address, route] : addresses_) due = std::min(due, due_of(route));
  return due;
}

std::string DeliveryQueue::letter_fault() const {
  const auto failing = std::ranges::find_if(addresses_, [](const auto& entry) { return !entry.second.fault.empty(); });
  return failing != addresses_.end() ? failing->second.fault : "";
}

void DeliveryQueue::forget() {
  ++era_;
  addresses_.clear();
  archive_ = {};
}

void DeliveryQueue::send_letters(const sqlite::Database& database, const Config& config, Instant now,
                                 SteadyTime steady_now) {
  for (auto& [address, route] : addresses_) {
    if (route.delivered) alerts::drop_letter(database, *route.delivered);
    route.delivered.reset();
  }
  auto earlier = std::exchange(addresses_, {});
  for (const auto& letter : alerts::next_letters(database)) {
    auto& route = addresses_[letter.address] = earlier[letter.address];
    if (route.is_busy || steady_now < route.retry) continue;
    route.is_busy = true;
    postmen_.post([this, letter, era = era_, is_old = now > letter.made + letter_lifetime, how = config.monitor.alerts,
                   timeout = config.programs.timeout] {
      auto delivery = alerts::deliver(letter, how, {SteadyClock::now() + timeout, &stop_});
      delivery.is_final = delivery.is_final || is_old;
      task_queue_.post([this, letter, era, delivery] {
        if (era == era_) take_delivery(letter, delivery);
      });
    });
  }
}

void DeliveryQueue::take_delivery(const alerts::Notification& letter, const alerts::Delivery& delivery) {
  auto& route = addresses_[letter.address];
  const auto& fault = delivery.fault;
  if (!fault.empty() && (delivery.is_final || fault != route.fault)) {
    log_(LogLevel::warning, fmt::format("{} has failed, and is {}: {}", letter_in_words(letter),
                                        delivery.is_final ? "given up" : "tried again for a day", fault));
  }
  route.note(delivery.is_final ? "" : fault);
  if (route.fault.empty()) route.delivered = letter.number;
}

void DeliveryQueue::send_runs(const sqlite::Database& database, const ArchiveConfig& config, SteadyTime steady_now) {
  if (archive_.delivered) history::set_mark(database, archive_mark_, *archive_.delivered);
  archive_.delivered.reset();
  last_archived_ = history::mark(database, history::archive_mark(config));
  unarchived_ = std::max<std::int64_t>(database.query_integer("SELECT max(number) FROM runs") - last_archived_, 0);
  if (archive_.is_busy || steady_now < archive_.retry) return;
  // Its first call is made even without runs, so that a wrong password shows at once.
  if (unarchived_ == 0 && archive_.fault.empty() && archive_mark_ == history::archive_mark(config)) return;
  archive_mark_ = history::archive_mark(config);
  archive_.is_busy = true;
  archivist_.post([this, config, era = era_, runs = runs_after(database, "runs", last_archived_, runs_at_once)] {
    std::string fault;
    try {
      call_before({SteadyTime::max(), &stop_}, [config, runs] { history::send_to_archive(config, runs); });
    } catch (const Error& error) {
      fault = printable(error.what());
    }
    task_queue_.post([this, era, fault, last = runs.empty() ? 0 : runs.back().number] {
      if (era != era_) return;
      if (fault != archive_.fault) log_(fault.empty() ? LogLevel::notice : LogLevel::warning, archive_in_words(fault));
      archive_.note(fault);
      if (fault.empty() && last > 0) archive_.delivered = last;
    });
  });
}

}  // namespace lanai
