#include "explain/wording/why.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <ranges>

#include "base/text.hpp"
#include "explain/advice_margin.hpp"
#include "explain/wording/adaptive.hpp"
#include "explain/wording/calendar.hpp"
#include "explain/wording/funds.hpp"
#include "explain/wording/held_by_rm.hpp"
#include "explain/wording/holds.hpp"
#include "explain/wording/interventions.hpp"
#include "explain/wording/licences.hpp"
#include "explain/wording/limits.hpp"
#include "explain/wording/order.hpp"
#include "explain/wording/phrases.hpp"
#include "explain/wording/resources.hpp"
#include "explain/wording/share_tree.hpp"
#include "explain/wording/unapplied_rules.hpp"
#include "sched/policy/grants.hpp"

namespace lanai {
namespace {

std::string cite_all(const std::vector<ConfigLocation>& origins) {
  std::vector<std::string> lines;
  std::ranges::transform(origins, std::back_inserter(lines), [](const ConfigLocation& origin) { return cite(origin); });
  return join(lines, "; ");
}

// Builds the explanation of one job, a sentence at a time. There is one overload of cause() for each kind of Verdict.
class Paragraph {
 public:
  Paragraph(const View& view, JobIndex index)
      : view_{view},
        index_{index},
        config_{view.config()},
        job_{view.job(index)},
        decision_{view.decision(index)},
        record_{view.record(index)},
        id_{shell_word(job_.short_id())} {}

  std::string write() && {
    std::visit([&](const auto& verdict) { cause(verdict); }, decision_.verdict);
    if (const auto* last = view_.intervention(index_))
      say("{}", describe(as_shown_to(job_.credentials.user.view(), view_.cluster(), *last), view_.plan().now));
    if (job_.state != JobState::finished) {
      for (const auto& sentence : describe_deferral_and_holds(view_, index_)) say("{}", sentence);
    }
    if (const auto& funding = *record_.funding; !funding.own_account.empty() && funding.account == decision_.account)
      say("It is charged to the fallback account {}, as the allocation manager refused account {}.",
          funding.account.view(), funding.own_account.view());
    if (const auto words = describe_adaptive(view_, index_); !words.empty()) say("{}", words);
    if (const auto words = describe_walltimes(view_, index_); !words.empty()) say("{}", words);
    if (is_waiting(job_.state)) remarks();
    if (is_waiting(job_.state) && view_.is_stopped())
      say("No job starts while scheduling is stopped; 'schedctl -r' resumes it.");
    if (is_waiting(job_.state) && !view_.cluster().manager_info(job_.credentials.manager).rules.scheduling) {
      say("No job starts while {} has scheduling = false; an administrator's \"qmgr -c 'set server scheduling = "
          "true'\" changes that.",
          view_.dialect(index_).product);
    }
    return std::move(text_);
  }

 private:
  template <typename... Args>
  void say(fmt::format_string<Args...> sentence, Args&&... args) {
    if (!text_.empty()) text_ += ' ';
    fmt::format_to(std::back_inserter(text_), sentence, std::forward<Args>(args)...);
  }

  [[nodiscard]] std::string time(Instant instant) const { return format_time_near(instant, view_.plan().now); }

  // Returns `words` if the job's resource manager has a qalter command, and otherwise nothing.
  [[nodiscard]] std::string_view by_qalter(std::string_view words) const {
    return view_.dialect(index_).has_qalter ? words : "";
  }

  [[nodiscard]] ConfigLocation origin_of(Flag flag) const {
    return lanai::origin_of(flag, config_, view_.granted(index_));
  }

  [[nodiscard]] bool any_node_is(RejectReason reason) const {
    return std::ranges::any_of(view_.rejection_counts(index_).rows,
                               [&](const auto& row) { return row.rejection.reason == reason; });
  }

  void cause(NotWaiting /*unused*/) {
    const auto nodes = nodes_of(job_.allocation);
    const auto end = job_.started.value_or(view_.plan().now) + decision_.walltime + record_.suspension.past;
    if (job_.state == JobState::finished) {
      ending();
    } else if (job_.state == JobState::launching) {
      say("The server is launching it on its nodes{}.", nodes.empty() ? "" : ", " + nodes);
    } else if (job_.state == JobState::suspended) {
      suspension();
    } else if (job_.state == JobState::exiting) {
      say("It is ending on {}.", nodes);
    } else if (!job_.walltime) {
      say("It is running on {}, and requested no walltime.", nodes);
    } else {
      say("It is running on {}. Its walltime {} at {}.", nodes, end > view_.plan().now ? "ends" : "ended", time(end));
    }
    if (holds_nodes(job_.state)) dead_nodes();
  }

  [[nodiscard]] std::string_view what_it_keeps() const {
    return job_.keeps_while_suspended(resource::memory) ? ", where it keeps its memory" : "";
  }

  void suspension() {
    const auto* last = view_.intervention(index_);
    const bool is_preempted = job_.ranking->preempted || (last != nullptr && last->explains_suspension() &&
                                                          last->cause == Intervention::Cause::preemption);
    say("It is suspended on {}{}.", nodes_of(job_.allocation), what_it_keeps());
    if (is_preempted && !record_.held()) {
      say("It resumes when its nodes have room at its turn.");
    } else {
      say("'mjobctl -r {}' resumes it if its nodes have room.", id_);
    }
  }

  void ending() {
    if (job_.started) {
      say("It {}{}.", was_removed(job_) ? "was removed while it ran" : "has finished",
          job_.exit_status ? fmt::format(", with exit status {}", *job_.exit_status) : "");
      return;
    }
    say("It was deleted before it ran.");
    for (const auto& dependency : job_.dependencies | std::views::take(4)) {
      say("It depended on job {} ({}); {} deletes a job whose dependency can no longer be met.", dependency.job,
          dependency.kind, view_.dialect(index_).product);
    }
  }

  void dead_nodes() {
    Allocation dead;
    std::ranges::copy_if(job_.allocation, std::back_inserter(dead), [&](const NodeAllocation& share) {
      const auto node = view_.cluster().nodes().find(share.node);
      return node && view_.cluster().nodes()[*node].state == NodeState::down;
    });
    if (dead.empty()) return;
    say("But {} {} down, so the job may be making no progress. It stays listed until {}.", nodes_of(dead),
        dead.size() == 1 ? "is" : "are",
        config_.enforcement.max_start_time
            ? fmt::format("the node returns or Lanai cancels it ({})", cite(config_.enforcement.max_start_time->origin))
            : "the node returns or an administrator requeues or deletes it");
  }

  void cause(SchedulingOff /*unused*/) {}

  void cause(const RuleNotApplied& rule) { say("{}", describe_unapplied_rule(job_, rule)); }

  void cause(NotPreemptible /*unused*/) {
    say("It must be preemptible ({}), and jobs are preempted by requeueing, but it is not rerunnable (qsub -r n, or "
        "-I). Make it rerunnable{}, or ask an administrator for a NORERUNPREEMPTPOLICY.",
        cite(origin_of(Flag::preemptee), "it asks for FLAGS:PREEMPTEE"), by_qalter(" with qalter -r y"));
  }

  // For a preemptor that lacks resources: names the running jobs that it cannot preempt.
  void unpreemptible_jobs() {
    if (!view_.flags(index_).has(Flag::preemptor)) return;
    const std::span jobs{view_.unpreemptible_jobs()};
    if (jobs.empty()) return;
    say("It cannot preempt {}: PREEMPTPOLICY is REQUEUE, and {} not rerunnable (qsub -r n, or -I). "
        "NORERUNPREEMPTPOLICY names another way to preempt such jobs.",
        some_jobs(view_.cluster(), job_, jobs.first(std::min<std::size_t>(jobs.size(), 4)), jobs.size()),
        jobs.size() == 1 ? "that job is" : "those jobs are");
  }

  [[nodiscard]] std::string_view what_must_end() const {
    using enum RejectReason;
    const auto any_of = [&](std::initializer_list<RejectReason> reasons) {
      return std::ranges::any_of(reasons, [&](RejectReason each) { return any_node_is(each); });
    };
    if (!any_of({reserved, partly_reserved})) return "other jobs have made room";
    return any_of({monopolised, shared, busy, promised, other_user, node_limit}) ||
                   view_.rejection_counts(index_).licence
               ? "other jobs and the reservation have left room"
               : "no reservation is in the way for as long as it would run";
  }

  void cause(StartSent /*unused*/) {
    say("Its start{} has been sent, and the server has not yet confirmed it.",
        record_.start ? " on " + nodes_of(record_.start->allocation) : "");
  }

  void cause(const Starts& start) {
    if (view_.is_stopped()) {
      say("There is room for it on {}.", nodes_of(start.allocation));
    } else if (start.awaits == Starts::Awaits::funds) {
      say("There is room for it on {}. It starts when the allocation manager has set its funds aside.",
          nodes_of(start.allocation));
    } else if (view_.start(index_) == nullptr) {
      say("There is room for it on {}. It starts at the next poll that the server answers.",
          nodes_of(start.allocation));
    } else {
      say("Chosen to start now on {}{}.", nodes_of(start.allocation),
          start.backfilled ? ", as backfill that delays no reservation" : "");
    }
  }

  void cause(const OutsidePeriod& /*unused*/) { say("{}", describe_calendar(view_, index_)); }

  void cause(const CrossesPeriod& /*unused*/) { say("{}", describe_calendar(view_, index_)); }

  void cause(const Reserved& reserved) {
    const auto rule =
        reserved.limit ? describe_limit(view_, index_, *reserved.limit) : describe_calendar(view_, index_);
    say("{}", rule.empty() ? describe_fit(view_, index_) : rule);
    say("Reserved for {} on {}{}.", time(reserved.start), nodes_of(reserved.allocation),
        describe_awaited_job(view_, job_, reserved));
    say("{}", reserved.is_firm ? "No waiting job can delay that reservation."
                               : "That is an estimate: a job of higher priority can take the reservation over.");
    unpreemptible_jobs();
  }

  void cause(NoFreeResources no_room) {
    if (const auto own = name_awaited_reservation(view_, index_); !own.empty()) {
      say("It waits for its {}.", own);
      return;
    }
    say("{}", describe_fit(view_, index_));
    unpreemptible_jobs();
    if (view_.rejection_counts(index_).is_undecided) return;
    if (no_room.cause == NoFreeResources::Cause::unforeseeable) {
      const bool is_restricted = std::ranges::any_of(view_.rejection_counts(index_).rows, [](const auto& row) {
        return row.rejection.origin != nullptr || row.rejection.reason == RejectReason::outside_period;
      });
      say("It has no reservation, as {}.",
          is_restricted ? "no time can be foreseen at which it fits; 'showres' lists what is reserved"
                        : "it is not known when its nodes will be free; 'pbsnodes' shows what is using them");
      return;
    }
    lack_of_reservation(no_room.cause);
    say("It starts when {}.", what_must_end());
    if (config_.backfill.policy.value == BackfillPolicy::none ||
        !(any_node_is(RejectReason::promised) || any_node_is(RejectReason::reserved)))
      return;
    const auto gap = view_.longest_to_start_now(index_);
    const auto advised = std::chrono::floor<std::chrono::minutes>(gap - time_to_follow_advice(config_));
    if (advised > Seconds{0}) {
      say("With a walltime of at most {}, it would fit now, provided that the change is made by {}.",
          format_duration(advised), time(view_.plan().now + gap - advised - config_.poll_interval));
    }
  }

  void lack_of_reservation(NoFreeResources::Cause why) {
    const auto bucket = bucket_of(config_, decision_.qos);
    if (config_.backfill.policy.value == BackfillPolicy::none) {
      say("Jobs start strictly in order of priority ({}).", cite(config_.backfill.policy.origin));
    } else if (!config_.makes_reservations()) {
      const bool never = config_.reservation_policy.value == ReservationPolicy::never;
      say("No job gets a reservation ({}).",
          cite(never ? config_.reservation_policy.origin : config_.backfill.policy.origin));
    } else if (const auto words = describe_servers_refusal_to_reserve(view_, index_, why); !words.empty()) {
      say("{}", words);
    } else if (why == NoFreeResources::Cause::forbidden) {
      say("It may not have a reservation ({}).", cite(origin_of(Flag::no_reservation), "it may not wait in the queue"));
    } else if (why == NoFreeResources::Cause::threshold) {
      say("It gets no reservation until it is above the threshold of {} ({}).", config_.threshold_value,
          cite(config_.threshold.origin));
    } else if (bucket) {
      const auto& [number, depth, qos] = config_.buckets[*bucket];
      say("It has no reservation, as only {}{} can have one ({}).", counted(depth.value, "job"),
          config_.buckets.size() > 1 ? fmt::format(" in bucket {}", number) : "",
          cite(depth.origin, "the default RESERVATIONDEPTH"));
    } else {
      say("It can have no reservation, as no RESERVATIONQOSLIST names its QOS, {}.", decision_.qos.view());
    }
  }

  void cause(const Preempts& preempts) {
    const auto examples = std::span{preempts.victims}.first(std::min<std::size_t>(preempts.victims.size(), 4));
    say("It preempts {}{}, and starts on {} as soon as the server reports that their resources are free.",
        some_jobs(view_.cluster(), job_, examples, preempts.victims.size()),
        preempts.awaits_funds ? " when the allocation manager has set its funds aside" : "",
        nodes_of(preempts.allocation));
  }

  void cause(AwaitsResumption awaits) {
    say("It is suspended on {}{}, and {}.", nodes_of(job_.allocation), what_it_keeps(),
        awaits.start > view_.plan().now
            ? "resumes when its processors there are free, by " + time(awaits.start) + " if no job preempts them"
            : "resumes now");
  }

  void cause(NotBackfilled /*unused*/) {
    say("There is room for it, but jobs of higher priority wait, and it is never backfilled ({}).",
        cite(origin_of(Flag::no_backfill)));
  }

  void cause(AwaitsChunk awaits) {
    say("There is room for it, but until {} free processors are kept for {}, which is larger ({}).", time(awaits.until),
        name_job(view_.cluster(), job_, awaits.job), cite(config_.backfill.chunk_size.origin));
  }

  void cause(NoPartition /*unused*/) {
    const auto allowed = allowed_partitions(config_, view_.granted(index_));
    const auto& asked = job_.request.constraints->partitions;
    if (!asked.empty()) say("It asks for partition {}.", some_of(asked, std::ssize(asked)));
    if (allowed.all) {
      say("No node is in that partition.");
    } else if (allowed.names.empty()) {
      say("No partition is open to it ({}); one must be added to a PLIST.", cite_all(allowed.origins));
    } else {
      say("It may use only partition {} ({}), {}.", some_of(allowed.names, std::ssize(allowed.names)),
          cite_all(allowed.origins), asked.empty() ? "which has no nodes" : "so it must ask for that");
    }
  }

  void cause(const LicenceUnavailable& licence) { say("{}", describe_unavailable(view_, index_, licence)); }
  void cause(const OverShare& over) { say("{}", describe_cap(over)); }

  void cause(const BelowThreshold& below) {
    say("The formula that sorts jobs gives it {:g}, and a job runs only above {:g} ({}). 'diagnose -p -v' shows the "
        "terms.",
        below.value, below.threshold, cite(below.origin));
  }

  void cause(const BehindJob& behind) {
    say("There is room for it, but {} has priority and is still waiting, and backfill is off ({}). It starts after "
        "that job.",
        name_job(view_.cluster(), job_, behind.job), cite(behind.origin));
  }

  void cause(BeyondBackfillDepth /*unused*/) {
    say("There is room for it, but jobs of higher priority used up the backfill depth ({}). It is tried again in the "
        "next iteration.",
        cite(config_.backfill.depth.origin, "BACKFILLDEPTH"));
  }

  void cause(NeverFits never) {
    say("{}", describe_fit(view_, index_));
    if (never.fits_with_nodes_back) {
      say("It waits for nodes that are down or offline to return{}.",
          any_node_is(RejectReason::down) ? ", and those that are down may yet prove too small or of the wrong kind"
                                          : "");
    } else if (any_node_is(RejectReason::standing_reservation)) {
      say("It cannot run as it is: ask for access to the reserved nodes, or for less or other nodes{}.",
          by_qalter(" with qalter"));
    } else {
      say("It cannot run as it is: ask for less or for other nodes, {}in a new job.", by_qalter("with qalter or "));
    }
  }

  void cause(NeedsReservation /*unused*/) {
    if (const auto rule = origin_of(Flag::in_reservation); !rule.setting.empty()) {
      say("It may run only inside a reservation ({}), and there is none that admits it.", cite(rule));
      return;
    }
    const auto name = job_.request.reservation;
    say("It asks to run inside {}, and there is none that admits it. It waits until such a reservation exists, unless "
        "it is submitted again without ADVRES.",
        name.empty() ? "a reservation" : "a reservation named " + name.str());
  }

  [[nodiscard]] bool lacks_resources() const {
    const auto& counts = view_.rejection_counts(index_);
    return counts.layout != nullptr && (counts.licence || counts.tasks_now < counts.layout->chunks[counts.chunk].count);
  }

  void cause(const OverLimit& over) {
    say("{}", describe_limit(view_, index_, over));
    if (record_.deferral) say("It lost its reservation, as it was over this limit when the reservation began.");
    if (job_.state == JobState::queued && lacks_resources()) say("It also lacks room. {}", describe_fit(view_, index_));
  }

  void cause(const OverBound& over) {
    say("It asks for {}, and one job may have at most {} ({}). Ask for less, {}in a new job.",
        amount_of(over.measure, over.wanted), amount_of(over.measure, over.limit), cite(over.origin),
        by_qalter("with qalter or "));
  }

  void cause(SeveralParts /*unused*/) {
    say("It asks for {} differently shaped sets of nodes, which needs ENABLEMULTIREQJOBS TRUE ({}).",
        job_.request.numbered_parts(), cite(config_.multi_part_jobs.origin, "it is FALSE by default"));
  }

  void cause(RunsAsOtherUser /*unused*/) {
    say("It was submitted by {} to run as {}, which an administrator must approve.", job_.submitter.view(),
        job_.credentials.user.view());
  }

  void cause(QosDenied /*unused*/) {
    auto [allowed, origins, all, preferred] = allowed_qos(config_, view_.granted(index_));
    if (std::ranges::count(allowed, default_name) == 0) allowed.push_back(default_name);
    say("It asks for QOS {}, but may use only {} ({}). After this deferral it runs with QOS {}; to have {}, that must "
        "be added to a QLIST.",
        job_.credentials.qos.view(), some_of(allowed, std::ssize(allowed)),
        origins.empty() ? "no QLIST applies to it" : cite_all(origins), decision_.qos.view(),
        job_.credentials.qos.view());
  }

  void cause(StartFailed failed) {
    const auto& failures = record_.failures;
    say("Its start failed at {}{}: {}.", time(failures.last),
        failures.count > 1 ? fmt::format(", making {} failures in a row", failures.count) : "", failures.message);
    if (!failures.nodes.empty()) {
      const std::vector examples(failures.nodes.begin(),
                                 failures.nodes.begin() + std::min<std::ptrdiff_t>(std::ssize(failures.nodes), 4));
      say("It was tried on {}, and will prefer other nodes.", some_of(examples, std::ssize(failures.nodes)));
    }
    if (!record_.held()) say("It is tried again by {}.", time(failed.retry));
  }

  void cause(LacksFunds lacks) {
    const auto denial = record_.funding->denial.value_or(Denial{});
    say("It has no funds. At {}, {}.", time(denial.at), name_denial(denial));
    if (denial.is_outage)
      say("It may not start without funds ({}).", cite(config_.allocation_manager.on_failure.origin, "JFACTION"));
    if (!denial.is_outage && !config_.allocation_manager.fallback_account.empty())
      say("The fallback account was refused too.");
    if (!denial.is_outage) say("A deposit, another account or a shorter walltime would help.");
    if (!record_.held())
      say("The allocation manager is asked again by {}.", time(std::max(lacks.retry, view_.plan().now)));
  }

  void cause(Unreadable /*unused*/) {
    say("It is held because Lanai cannot understand it: {}. Correct that{} submit it again.", job_.unreadable,
        view_.dialect(index_).has_qalter ? " with qalter, or" : ", and");
  }

  void cause(Held /*unused*/) {}

  void cause(NotOffered /*unused*/) { say("{}", describe_rm_hold(view_, index_)); }

  void cause(QueueStopped /*unused*/) {
    say("Its queue, {}, is stopped.", job_.credentials.queue.view());
    if (const auto& command = view_.dialect(index_).start_queue; !command.empty())
      say("An administrator's '{} {}' lets it run.", command, job_.credentials.queue.view());
  }

  void cause(NegativePriority /*unused*/) {
    say("Its priority is {}, and jobs of negative priority are not run ({}).", decision_.priority,
        cite(config_.priority.reject_negative.origin));
  }

  void cause(AwaitsJob awaits) {
    const auto& dependency = job_.dependencies[awaits.dependency];
    say("It depends on job {} ({}), which has not yet {}.", dependency.job, dependency.kind,
        dependency.met_by_start ? "started" : "ended");
  }

  // Facts about a waiting job that hold whatever its verdict: its QOS, its priority, and ignored parts of its request.
  void remarks() {
    const auto asked = job_.credentials.qos;
    if (const auto if_rerunnable = job_.rerunnable ? decision_.qos : grant(config_, job_.credentials).qos;
        if_rerunnable != decision_.qos) {
      say("It has QOS {}, since {} is only for jobs that can be preempted, and it is not rerunnable (qsub -r n, or "
          "-I).",
          decision_.qos.view(), if_rerunnable.view());
    } else if (!asked.empty() && asked != decision_.qos && !is<QosDenied>(decision_.verdict)) {
      say("It has QOS {}, since {} is {}.", decision_.qos.view(), asked.view(),
          config_.known_qos.contains(asked) ? "not open to it" : "not a QOS of this cluster");
    }
    if (!job_.walltime && !job_.min_walltime && !job_.soft_walltime &&
        is<NoFreeResources, Reserved, CrossesPeriod>(decision_.verdict)) {
      say("It requests no walltime, so it is planned for {}.", format_duration(decision_.walltime));
    }
    if (const auto words = describe_rank(view_, index_); !words.empty()) say("{}", words);
    if (record_.chosen_qos) say("Its QOS was chosen with setqos.");
    if (const auto& priority = record_.system_priority) {
      say("An administrator has {} (setspri).",
          priority->relative ? fmt::format("changed its priority by {}", priority->value) : "put it first");
    }
    for (const auto describe : {describe_shares, describe_tree_rank, describe_owners_order}) {
      if (const auto words = is_eligible(decision_.verdict) ? describe(view_, index_) : ""; !words.empty())
        say("{}", words);
    }
    if (const auto* rule = std::get_if<RuleNotApplied>(&decision_.verdict); rule != nullptr && rule->setting.empty())
      return;
    auto unapplied = job_.unapplied;
    for (const auto& [name, count] : job_.request.constraints->generic) {
      const auto declares = [&, wanted = name](const NodePolicy& policy) { return policy.resources.contains(wanted); };
      if (name == job_.request.constraints->software || view_.inventory().resources().scope_of(name) ||
          config_.nodes.any_policy(declares))
        continue;
      unapplied.push_back(fmt::format("gres={}, which no NODECFG declares", name.view()));
    }
    if (!unapplied.empty()) say("Lanai does not apply its {}.", join_as_list(unapplied));
  }

  const View& view_;
  JobIndex index_;
  const Config& config_;
  const Job& job_;
  Decision decision_;
  const JobRecord& record_;
  std::string id_;
  std::string text_;
};

}  // namespace

std::string why(const View& view, JobIndex index) { return Paragraph{view, index}.write(); }

}  // namespace lanai
