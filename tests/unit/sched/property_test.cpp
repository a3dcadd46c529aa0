// Compares the pass with a naive model, on seeded random clusters.
#include "support/property.hpp"

#include <fmt/core.h>

#include <map>

#include "base/contains.hpp"
#include "config/config.hpp"
#include "support/site.hpp"

namespace lanai::test {
namespace {

// Reserves node2 and node3 for bob.
constexpr std::string_view standing_reservation = "SRCFG[own] PERIOD=INFINITY HOSTLIST=node[23] USERLIST=bob";

struct ModelledJob {
  JobIndex job;
  Allocation allocation;
  Instant start;
  Instant end;
};

// Keeps all allocations in one list, and answers every question by scanning it.
class Model {
 public:
  // Includes the running jobs, and the pass's starts and reservations of the jobs for which `counts` is true.
  Model(const View& view, const auto& counts) : view_{view} {
    const auto now = view.plan().now;
    for (JobIndex index = 0; index < view.cluster().jobs().size(); ++index) {
      const auto& job = view.job(index);
      const auto& decision = view.decision(index);
      const auto add = [&](const Allocation& allocation, Instant start) {
        placed_jobs_.push_back({index, allocation, start, start + decision.walltime});
      };
      if (job.state == JobState::running) add(job.allocation, *job.started);
      if (!counts(index)) continue;
      if (const auto* starts = std::get_if<Starts>(&decision.verdict)) add(starts->allocation, now);
      if (const auto* reserved = std::get_if<Reserved>(&decision.verdict)) add(reserved->allocation, reserved->start);
    }
  }

  [[nodiscard]] const std::vector<ModelledJob>& placed_jobs() const { return placed_jobs_; }

  [[nodiscard]] bool suits(const Node& node, JobIndex job, const TaskGroup& group) const {
    const bool kept =
        !view_.config().standing_reservations.empty() && (node.name == Name{"node2"} || node.name == Name{"node3"});
    return node.in_service() && (group.features.empty() || !node.features.empty()) &&
           (!kept || view_.job(job).credentials.user == Name{"bob"});
  }

  // The minimum free amount of a resource on a node during a window, ignoring the job `without`.
  [[nodiscard]] Amount least_free(const Node& node, Name resource, Window window, JobIndex without) const {
    std::map<Instant, Amount> changes{{window.start, 0}};
    for (const auto& placed_job : placed_jobs_) {
      const auto share = std::ranges::find(placed_job.allocation, node.name, &NodeAllocation::node);
      if (placed_job.job == without || share == placed_job.allocation.end()) continue;
      const bool whole = resource == resource::procs && view_.job(placed_job.job).request.exclusive;
      const Amount amount = whole ? node.configured.procs() : share->resources[resource];
      changes[placed_job.start] -= amount;
      changes[placed_job.end] += amount;
    }
    Amount free = node.configured[resource];
    Amount least = free;
    for (const auto& [when, change] : changes) {
      free += change;
      if (when >= window.start && when < window.end) least = std::min(least, free);
    }
    return least;
  }

  [[nodiscard]] Amount tasks_fitting(JobIndex job, Instant start) const {
    const auto& request = view_.job(job).request;
    const auto& group = request.groups.front();
    const Window window{start, start + view_.decision(job).walltime};
    Amount all = 0;
    for (const auto& node : view_.cluster().nodes()) {
      if (!suits(node, job, group)) continue;
      if (request.exclusive && least_free(node, resource::procs, window, job) < node.configured.procs()) continue;
      const bool in_sets = group.each.procs() > 1 && std::cmp_less_equal(group.count, view_.cluster().nodes().size());
      Amount tasks = group.by_node && (view_.config().exact_node.value || in_sets) ? 1 : group.count;
      for (const auto& [resource, amount] : group.each)
        tasks = std::min(tasks, least_free(node, resource, window, job) / amount);
      all += tasks;
    }
    return all;
  }

  [[nodiscard]] Instant earliest(JobIndex job) const {
    std::vector<Instant> times{view_.plan().now};
    for (const auto& placed_job : placed_jobs_) times.push_back(placed_job.end);
    std::ranges::sort(times);
    const auto count = view_.job(job).request.groups.front().count;
    const auto found = std::ranges::find_if(times, [&](Instant start) { return tasks_fitting(job, start) >= count; });
    return found != times.end() ? *found : Instant::max();
  }

 private:
  const View& view_;
  std::vector<ModelledJob> placed_jobs_;
};

void check_no_node_is_overcommitted(const View& view, const Model& model) {
  constexpr auto nobody = static_cast<JobIndex>(-1);
  for (const auto& placed_job : model.placed_jobs()) {
    const auto& job = view.job(placed_job.job);
    RC_ASSERT(procs_of(placed_job.allocation) == job.request.procs());
    if (job.state == JobState::running) continue;
    for (const auto& share : placed_job.allocation) {
      const auto& node = view.cluster().nodes()[*view.cluster().nodes().find(share.node)];
      RC_ASSERT(model.suits(node, placed_job.job, job.request.groups.front()));
      for (const auto& entry : share.resources) {
        RC_ASSERT(model.least_free(node, entry.name, {placed_job.start, placed_job.end}, nobody) >= 0);
      }
    }
  }
}

// Also checks that the diagnosis counts as many fitting tasks as the model does.
void check_no_job_waits_that_could_start(const View& view, const Model& model) {
  for (const auto job : view.plan().queue) {
    const auto& groups = view.job(job).request.groups;
    if (groups.size() > 1 || is<Starts>(view.decision(job).verdict)) continue;
    const Amount fitting = model.tasks_fitting(job, view.plan().now);
    RC_ASSERT(view.rejection_counts(job).tasks_now == fitting);
    // Under HIGHEST a reservation moves up only once per pass, so it may start a pass after another has made way for
    // it.
    const bool kept = view.config().reservation_policy.value == ReservationPolicy::highest;
    if (!kept || !is<Reserved>(view.decision(job).verdict)) RC_ASSERT(fitting < groups.front().count);
  }
}

// Each reservation must be at exactly the time that it would have if no job of lower priority existed.
void check_no_reservation_is_delayed(const View& view) {
  if (view.config().reservation_policy.value == ReservationPolicy::highest) return;
  std::vector<JobIndex> above;
  for (const auto job : view.plan().queue) {
    const auto* reserved = std::get_if<Reserved>(&view.decision(job).verdict);
    if (reserved != nullptr && view.job(job).request.groups.size() == 1) {
      const Model model{view, [&](JobIndex other) { return contains(above, other); }};
      RC_ASSERT(to_epoch(reserved->start) == to_epoch(model.earliest(job)));
    }
    above.push_back(job);
  }
}

void check_counts_match_node_reports(const View& view) {
  for (const auto job : view.plan().queue) {
    if (is<Starts>(view.decision(job).verdict)) continue;
    const auto reports = view.node_reports(job);
    Amount counted = 0;
    for (const auto& row : view.rejection_counts(job).rows) {
      RC_ASSERT(row.nodes == std::ranges::count(reports, row.rejection, &NodeReport::rejection));
      counted += row.nodes;
    }
    RC_ASSERT(counted == std::ssize(reports));
  }
}

// `scale` multiplies the number of nodes in the cluster, and in each request.
Site random_site(int scale) {
  Site site{
      fmt::format("BACKFILLPOLICY {}\nRESERVATIONDEPTH {}\nRESERVATIONPOLICY {}\nENABLEMULTIREQJOBS TRUE\n"
                  "BACKFILLMAXSCHEDULES 50\n{}\n{}",
                  one_of({"FIRSTFIT", "BESTFIT", "GREEDY"}), pick(0, 4), one_of({"HIGHEST", "CURRENTHIGHEST"}),
                  one_of({"", "JOBNODEMATCHPOLICY EXACTNODE"}), one_of({"", std::string{standing_reservation}}))};
  site.nodes(scale, "np=4 gpus=1 status=physmem=8gb");
  for (int kinds = pick(1, 3); kinds > 0; --kinds) {
    site.nodes(scale * pick(1, 3), fmt::format("np={} gpus={} status=physmem={}gb {}", pick(1, 8), pick(0, 2),
                                               pick(4, 16), one_of({"", "", "properties=fast", "state=offline"})));
  }
  return site;
}

std::string random_request(int scale) {
  return one_of({fmt::format("procs={}", pick(1, 12 * scale)),
                 fmt::format("nodes={}:ppn={}", pick(1, 3 * scale), pick(1, 4)),
                 fmt::format("nodes={}:fast", pick(1, 3 * scale)), fmt::format("nodes={}:gpus=1", pick(1, 2 * scale)),
                 fmt::format("nodes={}:ppn=2#excl", pick(1, scale)),
                 fmt::format("nodes=1:ppn={}+{}", pick(2, 3), pick(1, 3 * scale))}) +
         one_of({"", fmt::format(",pmem={}mb", pick(500, 4000))});
}

// Jobs arrive, and end on time or early. Site also compares each pass with the pass of a new Scheduler.
void check_a_history(int scale) {
  auto site = random_site(scale);
  std::map<std::string, Instant> ends;
  for (int round = 0; round < 8; ++round) {
    for (int arrivals = pick(0, 6); arrivals > 0; --arrivals) {
      site.submit(random_request(scale), Seconds{60 * pick(1, 20)}, one_of({"", "", "euser=bob"}));
    }
    for (const auto& id : site.pass()) ends[id] = site.now() + (*site.job(id).walltime / pick(1, 2));
    const Model model{site.view(), [](JobIndex) { return true; }};
    check_no_node_is_overcommitted(site.view(), model);
    check_no_job_waits_that_could_start(site.view(), model);
    check_no_reservation_is_delayed(site.view());
    check_counts_match_node_reports(site.view());
    site.advance(Seconds{60 * pick(0, 8)});
    for (const auto& [id, end] : ends) {
      if (end <= site.now()) round % 2 == 0 ? site.finish(id) : site.remove(id);
    }
    std::erase_if(ends, [&](const auto& entry) { return entry.second <= site.now(); });
  }
}

TEST(PlannerProperty, SmallClustersAgreeWithTheModel) {
  check_property(400, [] { check_a_history(1); });
}

// These clusters fill several words of a NodeSet, and are large enough for the FullNodeCache to be used.
TEST(PlannerProperty, LargeClustersAgreeWithTheModel) {
  check_property(40, [] { check_a_history(30); });
}

}  // namespace
}  // namespace lanai::test
