// The pass against a naive model, on seeded random clusters.
#include <fmt/core.h>
#include <rapidcheck.h>

#include <map>

#include "support/site.hpp"

namespace lanai::test {
namespace {

int pick(int least, int most) { return *rc::gen::resize(rc::kNominalSize, rc::gen::inRange(least, most + 1)); }
std::string one_of(const std::vector<std::string>& choices) { return *rc::gen::elementOf(choices); }

struct Booking {
  JobIndex job;
  Allocation allocation;
  Instant start;
  Instant end;
};

// Everything as a list, and every question answered by going through all of it.
class Model {
 public:
  explicit Model(const View& view) : view_{view} {
    const auto now = view.plan().now;
    for (JobIndex index = 0; index < view.cluster().jobs().size(); ++index) {
      const auto& job = view.job(index);
      const auto& decision = view.decision(index);
      const auto book = [&](const Allocation& allocation, Instant start) {
        bookings_.push_back({index, allocation, start, start + decision.walltime});
      };
      if (job.state == JobState::running) book(job.allocation, *job.started);
      if (const auto* starts = std::get_if<Starts>(&decision.verdict)) book(starts->allocation, now);
      if (const auto* reserved = std::get_if<Reserved>(&decision.verdict)) book(reserved->allocation, reserved->start);
    }
  }

  [[nodiscard]] const std::vector<Booking>& bookings() const { return bookings_; }

  [[nodiscard]] Amount free_at(const Node& node, Name resource, Instant when, JobIndex without) const {
    Amount free = node.configured[resource];
    for (const auto& booking : bookings_) {
      if (booking.job == without || when < booking.start || when >= booking.end) continue;
      for (const auto& share : booking.allocation) free -= share.node == node.name ? share.resources[resource] : 0;
    }
    return free;
  }

  [[nodiscard]] bool could_start(JobIndex job, Instant start) const {
    const auto& group = view_.job(job).request.groups.front();
    Amount tasks = 0;
    for (const auto& node : view_.cluster().nodes()) {
      if (!node.in_service() || (!group.features.empty() && node.features.empty())) continue;
      tasks += room(node, group, job, start);
    }
    return tasks >= group.count;
  }

 private:
  [[nodiscard]] Amount room(const Node& node, const TaskGroup& group, JobIndex job, Instant start) const {
    Amount tasks = view_.config().exact_node.value && group.by_node ? 1 : group.count;
    for (const auto& [resource, amount] : group.each) {
      tasks = std::min(tasks, free_at(node, resource, start, job) / amount);
      for (const auto& booking : bookings_) {
        if (booking.start <= start || booking.start >= start + view_.decision(job).walltime) continue;
        tasks = std::min(tasks, free_at(node, resource, booking.start, job) / amount);
      }
    }
    return tasks;
  }

  const View& view_;
  std::vector<Booking> bookings_;
};

void check_bookings(const View& view, const Model& model) {
  constexpr auto nobody = static_cast<JobIndex>(-1);
  for (const auto& booking : model.bookings()) {
    RC_ASSERT(procs_of(booking.allocation) == view.job(booking.job).request.procs());
    for (const auto& share : booking.allocation) {
      const auto& node = view.cluster().nodes()[*view.cluster().nodes().find(share.node)];
      RC_ASSERT(node.in_service());
      for (const auto& entry : share.resources) {
        RC_ASSERT(model.free_at(node, entry.name, std::max(booking.start, view.plan().now), nobody) >= 0);
      }
    }
  }
}

void check_nothing_waits_needlessly(const View& view, const Model& model) {
  for (const auto job : view.plan().queue) {
    const auto& verdict = view.decision(job).verdict;
    if (view.job(job).request.groups.size() > 1 || is<Starts>(verdict)) continue;
    const auto* reserved = std::get_if<Reserved>(&verdict);
    if (reserved != nullptr && view.config().reservation_policy.value == ReservationPolicy::highest) continue;
    RC_ASSERT(!model.could_start(job, view.plan().now));
    for (const auto& booking : model.bookings()) {
      if (reserved != nullptr && booking.end < reserved->start) RC_ASSERT(!model.could_start(job, booking.end));
    }
  }
}

Site random_site() {
  Site site{fmt::format("BACKFILLPOLICY {}\nRESERVATIONDEPTH {}\nRESERVATIONPOLICY {}\nENABLEMULTIREQJOBS TRUE\n{}",
                        one_of({"FIRSTFIT", "BESTFIT", "GREEDY"}), pick(0, 4), one_of({"HIGHEST", "CURRENTHIGHEST"}),
                        one_of({"", "JOBNODEMATCHPOLICY EXACTNODE"}))};
  site.nodes(1, "np=4 gpus=1 status=physmem=8gb");
  for (int kinds = pick(1, 3); kinds > 0; --kinds) {
    site.nodes(pick(1, 3), fmt::format("np={} gpus={} status=physmem={}gb {}", pick(1, 8), pick(0, 2), pick(4, 16),
                                       one_of({"", "", "properties=fast", "state=offline"})));
  }
  return site;
}

std::string random_request() {
  return one_of({fmt::format("procs={}", pick(1, 12)), fmt::format("nodes={}:ppn={}", pick(1, 3), pick(1, 4)),
                 fmt::format("nodes={}:fast", pick(1, 3)), fmt::format("nodes={}:gpus=1", pick(1, 2)),
                 fmt::format("nodes=1:ppn={}+{}", pick(2, 3), pick(1, 3))}) +
         one_of({"", fmt::format(",pmem={}gb", pick(1, 4))});
}

void check_a_history() {
  auto site = random_site();
  std::map<std::string, Instant> ends;
  for (int round = 0; round < 8; ++round) {
    for (int arrivals = pick(0, 6); arrivals > 0; --arrivals) site.submit(random_request(), Seconds{60 * pick(1, 20)});
    for (const auto& id : site.pass()) ends[id] = site.now() + *site.job(id).walltime;
    const Model model{site.view()};
    check_bookings(site.view(), model);
    check_nothing_waits_needlessly(site.view(), model);
    site.advance(Seconds{60 * pick(0, 8)});
    for (const auto& [id, end] : ends) {
      if (end <= site.now()) site.finish(id);
    }
  }
}

TEST(PlannerProperty, NoNodeIsOvercommittedAndNoJobWaitsLongerThanItMust) {
  rc::detail::TestParams runs;
  runs.seed = 1;
  runs.maxSuccess = 400;
  const auto result = rc::detail::checkTestable(check_a_history, rc::detail::TestMetadata{}, runs);
  std::ostringstream report;
  rc::detail::printResultMessage(result, report);
  EXPECT_TRUE(result.is<rc::detail::SuccessResult>()) << report.str();
}

}  // namespace
}  // namespace lanai::test
