// Runs seeded random clusters with every policy enabled at once, and checks invariants after each pass by naive
// counting.
#include <fmt/core.h>

#include <map>
#include <set>

#include "support/property.hpp"
#include "support/site.hpp"
#include "support/time_zone.hpp"

namespace lanai::test {
namespace {

constexpr Amount licences = 3;
constexpr Amount bobs_part = 2;                              // processors of node2 that are reserved for bob
constexpr Window closed_hour{epoch + 20min, epoch + 40min};  // when node1 is reserved for carol

// A random choice of the optional policies. The checks below repeat the numbers in config().
struct Policies {
  bool single_user = pick(0, 3) == 0;
  bool partitions = pick(0, 1) == 0;
  bool binding_sets = pick(0, 3) == 0;
  bool node_limits = pick(0, 1) == 0;
  std::string backfill = one_of({"FIRSTFIT", "BESTFIT", "GREEDY"});
  std::string preemption = one_of({"REQUEUE", "SUSPEND"});
  std::string reservations = one_of({"HIGHEST", "CURRENTHIGHEST"});

  [[nodiscard]] std::string config() const {
    return fmt::format(
        "BACKFILLPOLICY {}\nBACKFILLMAXSCHEDULES 20\nPREEMPTPOLICY {}\nRESERVATIONPOLICY {}\nRESERVATIONDEPTH "
        "{}\nNODEALLOCATIONPOLICY {}\n"
        "FSPOLICY DEDICATEDPES\nFSINTERVAL 600\nFSUSERWEIGHT 1\nXFACTORWEIGHT 3\nQOSWEIGHT 1\nBYPASSWEIGHT "
        "1\nSYSCFG[x] QLIST=hi:lo\n"
        "QOSCFG[hi] PRIORITY=999 QFLAGS=PREEMPTOR\nQOSCFG[lo] QFLAGS=PREEMPTEE\nUSERCFG[DEFAULT] FSTARGET=30 "
        "MAXJOB=2,4 MAXIJOB=3,5\n"
        "GROUPCFG[staff] MAXPROC=20 MAXGPU=3\nCLASSCFG[batch] MAXPROCPERUSER=9 MAXMEM=24gb\nNODECFG[GLOBAL] "
        "GRES=matlab:{}\n"
        "SRCFG[hour] HOSTLIST=node1 STARTTIME=8:20:00 ENDTIME=8:40:00 DEPTH=1 USERLIST=carol\n"
        "SRCFG[part] PERIOD=INFINITY HOSTLIST=node2 RESOURCES=PROCS:{} USERLIST=bob-\nNODESETPOLICY "
        "ONEOF\nNODESETATTRIBUTE FEATURE\nNODESETDELAY {}\n{}{}{}",
        backfill, preemption, reservations, pick(0, 3), one_of({"MINRESOURCE", "CPULOAD", "PRIORITY"}), licences,
        bobs_part, binding_sets ? 1 : 0, single_user ? "NODEACCESSPOLICY SINGLEUSER\n" : "",
        partitions ? "NODECFG[node5] PARTITION=b\nNODECFG[node6] PARTITION=b\n" : "",
        node_limits ? "NODECFG[DEFAULT] MAXJOB=3 MAXPROCPERUSER=3\n" : "");
  }
};

struct PlacedJob {
  const Job* job;
  Allocation allocation;
  Window window;
  bool suspended = false;

  [[nodiscard]] Name user() const { return job->credentials.user; }
  [[nodiscard]] Amount on(Name node, Name resource) const {
    const auto share = std::ranges::find(allocation, node, &NodeAllocation::node);
    return share == allocation.end() || (suspended && resource == resource::procs) ? 0 : share->resources[resource];
  }
};

// What is on the nodes after the pass's starts and resumptions, but before any preemption victim has left.
std::vector<PlacedJob> placements_of(const View& view) {
  const auto now = view.plan().now;
  std::vector<PlacedJob> placements;
  for (JobIndex index = 0; index < view.cluster().jobs().size(); ++index) {
    const auto& job = view.job(index);
    const auto& decision = view.decision(index);
    const auto* resumption = std::get_if<AwaitsResumption>(&decision.verdict);
    const auto left = decision.walltime - time_run(job, decision.record.get(), now);
    if (holds_nodes(job.state)) {
      placements.push_back({&job,
                            job.allocation,
                            {now, now + std::max(left, 1s)},
                            job.state == JobState::suspended && (resumption == nullptr || resumption->start > now)});
    }
    if (const auto* starts = std::get_if<Starts>(&decision.verdict))
      placements.push_back({&job, starts->allocation, {now, now + decision.walltime}});
  }
  return placements;
}

Amount sum_over(const std::vector<PlacedJob>& placements, const auto& amount_of) {
  Amount sum = 0;
  for (const auto& placement : placements) sum += static_cast<Amount>(amount_of(placement));
  return sum;
}

const std::array users{Name{"alice"}, Name{"bob"}, Name{"carol"}};

bool keeps_the_limits(std::vector<PlacedJob> placements) {
  if (sum_over(placements,
               [](const PlacedJob& each) { return each.job->request.constraints->generic[Name{"matlab"}]; }) > licences)
    return false;
  std::erase_if(placements, [](const PlacedJob& each) { return each.suspended; });
  const auto total = [&](Name resource) {
    return sum_over(placements, [&](const PlacedJob& each) { return each.job->request.total(resource); });
  };
  return total(resource::procs) <= 20 && total(resource::gpus) <= 3 && total(resource::memory) <= Amount{24} << 30 &&
         std::ranges::all_of(users, [&](Name user) {
           return std::ranges::count(placements, user, &PlacedJob::user) <= 4 &&
                  sum_over(placements, [&](const PlacedJob& each) {
                    return each.user() == user ? each.job->request.procs() : 0;
                  }) <= 9;
         });
}

bool suits_node(const std::vector<PlacedJob>& placements, const Node& node, const Policies& policies) {
  for (const auto& [resource, amount] : node.configured) {
    if (sum_over(placements, [&, name = resource](const PlacedJob& each) { return each.on(node.name, name); }) > amount)
      return false;
  }
  std::map<Name, Amount> procs;
  Amount jobs = 0;
  for (const auto& placement : placements) {
    const Amount here = placement.on(node.name, resource::procs);
    if (here == 0) continue;
    if (node.name == Name{"node1"} && placement.user() != Name{"carol"} && placement.window.overlaps(closed_hour))
      return false;
    procs[placement.user()] += here;
    ++jobs;
  }
  if (policies.single_user && procs.size() > 1) return false;
  if (policies.node_limits &&
      (jobs > 3 || std::ranges::any_of(procs, [](const auto& each) { return each.second > 3; })))
    return false;
  return node.name != Name{"node2"} || procs[users[0]] + procs[users[2]] <= node.configured.procs() - bobs_part;
}

bool keeps_all_rules(const std::vector<PlacedJob>& placements, const View& view, const Policies& policies) {
  const auto& nodes = view.cluster().nodes();
  const auto keeps_together = [&](const PlacedJob& placement) {
    std::set<std::pair<bool, Name>> regions;
    for (const auto& share : placement.allocation) {
      const auto node = nodes.find(share.node).value();
      regions.emplace(policies.partitions && node >= 4, policies.binding_sets ? nodes[node].features.front() : Name{});
    }
    return regions.size() == 1;
  };
  return keeps_the_limits(placements) && std::ranges::all_of(placements, keeps_together) &&
         std::ranges::all_of(nodes, [&](const Node& node) { return suits_node(placements, node, policies); });
}

// A one-task job that waits for resources must have no node on which it could run within the rules.
void check_none_waits_needlessly(const std::vector<PlacedJob>& placements, const View& view, const Policies& policies) {
  const auto holds_resources = is<Reserved, Preempts, AwaitsResumption>;
  if (std::ranges::any_of(view.plan().decisions.verdicts(), holds_resources)) return;
  for (const auto index : view.plan().queue) {
    const auto& job = view.job(index);
    if (!is<NoFreeResources>(view.decision(index).verdict) || job.request.groups.front().count > 1) continue;
    for (const auto& node : view.cluster().nodes()) {
      auto with_it = placements;
      with_it.push_back(
          {&job, {{node.name, job.request.groups.front().each}}, {view.plan().now, view.plan().now + *job.walltime}});
      const auto& each = job.request.groups.front().each;
      const bool has_it_all =
          std::ranges::all_of(each, [&](const auto& entry) { return node.configured[entry.name] > 0; });
      RC_ASSERT_FALSE(has_it_all && keeps_all_rules(with_it, view, policies));
    }
  }
}

// With the victims gone, and every preemptor and reserved job running at its planned time, each node's rules still
// hold.
void check_reservations_can_be_kept(std::vector<PlacedJob> placements, const View& view, const Policies& policies) {
  for (const auto& [index, intervention] : view.plan().interventions) {
    const auto victim = std::ranges::find(placements, &view.job(index), &PlacedJob::job);
    if (intervention.action == JobAction::suspend) victim->suspended = true;
    if (intervention.action == JobAction::requeue) placements.erase(victim);
  }
  for (const auto index : view.plan().queue) {
    const auto& decision = view.decision(index);
    const auto now = view.plan().now;
    if (const auto* preempts = std::get_if<Preempts>(&decision.verdict))
      placements.push_back({&view.job(index), preempts->allocation, {now, now + decision.walltime}});
    if (const auto* reserved = std::get_if<Reserved>(&decision.verdict))
      placements.push_back(
          {&view.job(index), reserved->allocation, {reserved->start, reserved->start + decision.walltime}});
  }
  for (const auto& placement : placements) {
    auto then = placements;
    std::erase_if(then, [&](const PlacedJob& other) { return !other.window.contains(placement.window.start); });
    for (const auto& node : view.cluster().nodes()) RC_ASSERT(suits_node(then, node, policies));
  }
}

void submit_at_random(Site& site) {
  const auto resources = one_of({fmt::format("procs={}", pick(1, 8)),
                                 fmt::format("nodes={}:ppn={}", pick(1, 2), pick(1, 3)), "nodes=1:gpus=1", "nodes=1"}) +
                         one_of({"", "", ",pmem=2gb", ",gres=matlab:2"});
  site.submit(
      resources, Seconds{60 * pick(1, 30)},
      fmt::format("euser={} x=QOS:{}", one_of({"alice", "bob", "carol"}), one_of({"hi", "lo", "lo", "DEFAULT"})));
}

void end_some(Site& site) {
  const auto view = site.view().cluster().jobs();
  for (const auto& each : view) {
    const auto& job = site.job(each->id);
    const auto& record = site.state().find(job.id, job.created);
    if (job.state == JobState::running && (time_run(job, record.get(), site.now()) >= *job.walltime || pick(0, 5) == 0))
      site.finish(job.id);
  }
}

void check_a_history_under_all_policies() {
  const Policies policies;
  const auto config = policies.config();
  RC_LOG() << config;
  auto site = Site{config};
  for (int node = 0; node < 6; ++node)
    site.nodes(
        1, fmt::format("np={} gpus={} properties={} status=physmem=8gb", pick(3, 6), pick(0, 1), one_of({"a", "b"})));
  for (int round = 0; round < 10; ++round) {
    for (int arrivals = pick(0, 5); arrivals > 0; --arrivals) submit_at_random(site);
    for (bool preempted = true; preempted;) {
      const auto preemptors = site.has_passed() ? site.view().plan().preemptors : std::vector<JobIndex>{};
      site.pass();
      const auto& view = site.view();
      for (const auto job : preemptors) RC_ASSERT(is<Starts>(view.decision(job).verdict));
      const auto placements = placements_of(view);
      RC_ASSERT(keeps_all_rules(placements, view, policies));
      check_reservations_can_be_kept(placements, view, policies);
      check_none_waits_needlessly(placements, view, policies);
      for (const auto job : view.plan().queue) RC_ASSERT_FALSE(site.why(view.job(job).id).empty());
      preempted = !view.plan().preemptors.empty();
    }
    site.advance(Seconds{60 * pick(0, 8)});
    end_some(site);
  }
}

TEST(PolicyProperty, NoLimitIsExceededNoReservationBrokenAndNoPreemptionWasted) {
  const TimeZone zone;
  check_property(300, check_a_history_under_all_policies);
}

}  // namespace
}  // namespace lanai::test
