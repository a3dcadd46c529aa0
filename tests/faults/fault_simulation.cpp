#include "faults/fault_simulation.hpp"

#include "daemon/api/api.hpp"
#include "daemon/loop/loop.hpp"
#include "daemon/replication/snapshots.hpp"
#include "explain/wording/phrases.hpp"
#include "faults/audit.hpp"
#include "faults/head_node.hpp"
#include "faults/invariants.hpp"
#include "offline/dump/saved_pass.hpp"
#include "storage/state/sqlite_state_store.hpp"

namespace lanai::test {
namespace {

constexpr Millis time_out = 9s;
// A server that is running again takes no longer than this over a request that it has received.
constexpr Millis longest_lag = 2500ms;

// No std::exception, so that nothing in the daemon catches it.
struct Crash {
  HeadNode* host;
};

const replication::SharedKeys shared_keys{"test"};
constexpr Seconds lease_length{5};

constexpr std::string_view licence_and_power_lines =
    "LICENSECFG[flex] COMMAND=lmstat RESOURCES=matlab INTERVAL=5\nNODECFG[DEFAULT] POWERPOLICY=GREEN\n"
    "NODEIDLEPOWERTHRESHOLD 3\nNODEBOOTTIME 20\nNODEPOWERTIMEOUT 600\nPOWEROFFPROGRAM off\nPOWERONPROGRAM on\n";

std::string policies(World& world) {
  using Lines = std::vector<std::string_view>;
  std::string text =
      "ADMIN1 root\nRMPOLLINTERVAL 10\nDEFERTIME 60\nDEFERCOUNT 0\nFSPOLICY DEDICATEDPS\nQOSWEIGHT 1\n"
      "SYSCFG[x] QLIST=hi\nQOSCFG[hi] PRIORITY=99 QFLAGS=PREEMPTOR\n";
  for (const auto& choices :
       {Lines{"", "QOSCFG[DEFAULT] QFLAGS=PREEMPTEE", "QOSCFG[DEFAULT] QFLAGS=PREEMPTEE\nPREEMPTPOLICY SUSPEND"},
        Lines{"", "RESERVATIONDEPTH 3", "RESERVATIONPOLICY HIGHEST"},
        Lines{"", "BACKFILLPOLICY BESTFIT", "BACKFILLPOLICY ADAPTIVE", "BACKFILLPOLICY NONE"},
        Lines{"", "USERCFG[DEFAULT] MAXJOB=2,3", "FSWEIGHT 1\nFSUSERWEIGHT 10\nUSERCFG[DEFAULT] FSTARGET=30"},
        Lines{"", "AMCFG[b] TYPE=FILE CHARGEPOLICY=DEBITALLWC",
              "AMCFG[b] TYPE=FILE CHARGEPOLICY=DEBITALLWC JFACTION=NONE"}})
    text += fmt::format("{}\n", world.pick(choices));
  return text;
}

std::string in_words(const AmCall& call) {
  if (const auto* request = std::get_if<ReserveFunds>(&call))
    return "the allocation manager is to set funds aside for job " + request->id;
  const auto& [number, transaction, only_check] = std::get<SendTransaction>(call);
  const auto* const verb = transaction.kind == PendingTransaction::Kind::charge ? "charge" : "release";
  return fmt::format("the allocation manager is to {}{} job {} ({} to {})", only_check ? "say whether it did " : "",
                     verb, transaction.bill.job, (transaction.run.start - epoch).count(),
                     (transaction.run.end - epoch).count());
}

class FaultSimulation {
 public:
  explicit FaultSimulation(const SimulationPlan& plan)
      : plan_{plan},
        world_{plan.seed},
        policies_{policies(world_).append(plan.has_licences_and_power ? licence_and_power_lines : "")},
        config_{config_of(policies_ + (lists_checkouts() ? "" : "LICENSECFG[flex] FORMAT=MOAB\n"))},
        server_{world_, world_.chance(70) ? 300s : 0s} {
    for (unsigned kind = 0; kind < (plan.has_standby ? fault_kinds_of_pair : fault_kinds); ++kind) {
      if (world_.chance(50)) world_.faults.add(static_cast<Fault>(kind));
    }
    world_.note(policies_);
    for (const auto* const name : plan.has_standby ? std::vector{"head1", "head2"} : std::vector{"the daemon"}) {
      auto& host = hosts_.emplace_back(world_, etcd_, [this] { return now(); }, name);
      host.on_commit = [this, &host](const StateUpdate& update) { return commit(host, update); };
      host.link.after_write = [this, &host] { crash_by_chance(host); };
    }
    etcd_.on_put = [this](const replication::KeyValue& put) { note_shared_commit(put); };
    allocation_manager_.balances["usual"] = 1e15;
    server_.has_stored_run = [this](const std::string& id) { return expected_state_.accounts.runs.contains(id); };
    server_.on_start = [this](const Job& job) {
      const auto held = invariants_.held.find(job.id);
      world_.require(held == invariants_.held.end() || !held->second || invariants_.too_late.contains(job.id),
                     fmt::format("held job {} starts, and nobody was warned", job.id));
      ++starts_;
    };
  }

  SimulationReport run() && {
    for (auto& host : hosts_) boot(host);
    if (plan_.has_licences_and_power) count_licences();
    for (int step = 0; step < plan_.steps; ++step) {
      world_.after(0ms, [this] { inject_faults(); });
      world_.after(0ms, [this] { let_users_act(); });
      pass_time(world_.random_between(1ms, world_.chance(40) ? 10ms : 6s));
    }
    stop_faults_and_drain();
    if (world_.violations.empty())
      audit(world_, server_,
            {expected_state_, lines_, config_->allocation_manager.is_on() ? &allocation_manager_ : nullptr});
    return {std::move(world_.violations), std::move(world_.trace), world_.occurred, commits_, starts_, terms_};
  }

 private:
  void crash_by_chance(HeadNode& host, bool is_planned = false) {
    if (is_planned || world_.occurs(Fault::crashes, 1)) throw Crash{&host};  // NOLINT(hicpp-exception-baseclass)
  }

  CommitSequence commit(HeadNode& host, const StateUpdate& update) {
    if (world_.elapsed < disk_full_until_) throw Error{"the disk is full"};
    ++commits_;
    const auto crash_if_due = [&](bool is_after) {
      crash_by_chance(host, plan_.crash && plan_.crash->commit == commits_ && plan_.crash->is_after == is_after);
    };
    crash_if_due(false);
    const auto& state = host.loop->state();
    if (!is_taking_an_answer_ || state.controls.is_stopped(now().wall))
      Invariants::check_reservations_untouched(world_, state, update, server_);
    const auto previous = host.last_sequence();
    if (const auto term = host.election ? host.election->term() : std::nullopt)
      proposed_[{previous + 1, term->id}] = update;
    const auto sequence = host.real_store().commit(update);
    world_.require(sequence == previous + 1, "a commit does not have the next sequence number");
    if (!host.replica) note_commit(update);
    crash_if_due(true);
    return sequence;
  }

  void note_commit(const StateUpdate& update) {
    expected_state_.apply(update);
    lines_.insert(lines_.end(), update.lines.begin(), update.lines.end());
  }

  // A commit of a pair counts once etcd has it, whatever its daemon has learnt.
  void note_shared_commit(const replication::KeyValue& put) {
    if (put.key != shared_keys.head()) return;
    const auto head = from_json<replication::Head>(put.value);
    world_.require(
        head.position == head.origin ? shared_sequence_ == 0 : head.position.sequence == shared_sequence_ + 1,
        "etcd's commits are not in sequence");
    shared_sequence_ = head.position.sequence;
    if (auto update = proposed_.extract({head.position.sequence, head.position.term})) note_commit(update.mapped());
  }

  [[nodiscard]] Moment now() const { return {world_.daemon_time(), SteadyTime{1h + world_.elapsed}}; }

  [[nodiscard]] bool lists_checkouts() const { return !plan_.has_licences_and_power || plan_.seed % 4 < 2; }

  // Starting, crashing and running the daemon.

  void require_expected(const SchedulerState& state) {
    world_.require(dump::write(state) == dump::write(expected_state_) && state.power == expected_state_.power,
                   "the store has not kept what was committed");
  }

  void boot(HeadNode& host) {
    world_.note(host.name + " starts");
    auto state = host.load();
    const Log log = [this, &host](LogLevel /*level*/, std::string_view line) {
      world_.note(plan_.has_standby ? fmt::format("{}: {}", host.name, line) : std::string{line});
    };
    if (!plan_.has_standby) require_expected(state);
    host.loop = std::make_unique<Loop>(
        config_, host, std::move(state),
        Loop::Services{.publish = [&host](const Status& status) { host.publisher.post(status); },
                       .log = log,
                       .run_program = [this, &host](const ProgramCall& call) { run_power_program(host, call); }});
    if (plan_.has_standby) join_group(host, log);
  }

  void crash(HeadNode& host) {
    world_.note(host.name + " crashes");
    host.loop.reset();
    host.replica.reset();
    host.election.reset();
    is_taking_an_answer_ = false;
    host.publisher.post({});
    host.frozen_until = {};
    ++host.incarnation;
    if (world_.occurs(Fault::wiped_disks, 50)) {
      world_.note(host.name + " loses its disk");
      host.disk = std::make_unique<SqliteStateStore>(sqlite::in_memory);
    }
    world_.after(world_.random_between(1ms, world_.chance(70) ? 1s : 60s), [this, &host] { boot(host); });
  }

  [[nodiscard]] bool runs(const HeadNode& host) const { return host.loop && world_.elapsed >= host.frozen_until; }

  // An event of a daemon waits while that is frozen, and is lost if it has died since.
  void on_host(HeadNode& host, Millis delay, std::function<void()> event) {
    world_.after(delay, [this, &host, incarnation = host.incarnation, event = std::move(event)] {
      if (incarnation != host.incarnation) return;
      runs(host) ? event() : on_host(host, host.frozen_until - world_.elapsed + world_.random_between(0ms, 5ms), event);
    });
  }

  // A daemon that takes itself for the leader, rightly or not. Null if there is none.
  HeadNode* some_leader() {
    std::vector<HeadNode*> leaders;
    for (auto& host : hosts_) {
      if (runs(host) && host.claims_lead()) leaders.push_back(&host);
    }
    if (leaders.size() > 1) return world_.pick(leaders);
    return leaders.empty() ? nullptr : leaders.front();
  }

  // A pair of daemons.

  replication::EtcdSession session_of(HeadNode& host) {
    return {host.link, shared_keys, [this] { return now().steady; },
            [this] { return world_.random_between(1, std::int64_t{1} << 50U); }, lease_length};
  }

  static StateImage image_of(const HeadNode& host) { return {host.disk->shared_position(), host.disk->image()}; }

  void join_group(HeadNode& host, const Log& log) {
    const auto lead = [this, &host] {
      ++terms_;
      require_expected(host.load());
      require_expected(host.loop->state());
      host.loop->lead(now());
    };
    host.election = std::make_unique<replication::Election>(session_of(host), lease_length);
    host.replica = std::make_unique<replication::Replica>(
        *host.disk, session_of(host), *host.election, replication::Replica::Origin{.may_be_blank = true},
        replication::Replica::Services{.log = log,
                                       .lead = lead,
                                       .stand_by = [&host] { host.loop->stand_by(); },
                                       .follow = [&host](const StateUpdate& update) { host.loop->follow(update); },
                                       .reload_state = [&host] { host.loop->replace_state(host.load()); },
                                       .copy_state = [&host] { return image_of(host); },
                                       .adopt_history = [](const StateImage&) {}});
    host.loop->stand_by();
    run_round(host);
  }

  // In the daemon, the rounds, the Replica and the snapshots have a thread each, so each comes some time after the
  // last.
  void run_round(HeadNode& host) {
    on_host(host, world_.random_between(100ms, 1200ms), [this, &host] {
      run_round(host);
      host.election->set_member({.address = host.name, .sequence = host.last_sequence()});
      host.election->run_round();
      world_.require(!std::ranges::all_of(hosts_, [](const HeadNode& each) { return each.election && each.may_act(); }),
                     "both daemons may act");
      on_host(host, world_.random_between(1ms, 300ms), [this, &host] {
        while (host.replica->advance()) world_.note(host.name + " copies more");
        take_snapshot_if_due(host);
      });
    });
  }

  void take_snapshot_if_due(HeadNode& host) {
    const auto term = host.election->term();
    const auto group = host.election->group();
    try {
      if (term && host.replica->leads() && replication::is_snapshot_due(group, 40))
        replication::store_snapshot(session_of(host), *term, group, image_of(host));
    } catch (const Error& error) {
      world_.note(fmt::format("a snapshot fails: {}", error.what()));
    }
  }

  void inject_faults_of_pair(HeadNode& host) {
    if (world_.occurs(Fault::etcd_loses_majority, 1)) {
      world_.note("etcd loses its majority");
      etcd_.lose_majority(world_.random_between(1ms, 20s));
    }
    if (world_.occurs(Fault::cut_off_from_etcd, 3)) {
      world_.note(host.name + " is cut off from etcd");
      host.link.cut_until = world_.elapsed + world_.random_between(1ms, 30s);
    }
    if (!runs(host)) return;
    if (host.claims_lead() && world_.occurs(Fault::hand_overs, 5)) {
      world_.note(host.name + " hands over");
      const auto group = host.election->group();
      const auto other =
          std::ranges::find_if(group.members, [&](const auto& each) { return each.first != group.self; });
      host.loop->withdraw_unsent();
      host.replica->hand_over(other != group.members.end() ? other->first : 0);
    }
    if (world_.occurs(Fault::daemon_freezes, 3)) freeze(host);
  }

  void freeze(HeadNode& host) {
    world_.note(host.name + " freezes");
    host.frozen_until = world_.elapsed + world_.random_between(1ms, 15s);
  }

  void pass_time(Millis time) {
    const auto end = world_.elapsed + time;
    while (world_.elapsed < end && world_.violations.empty()) {
      try {
        auto latest = end;
        for (auto& host : hosts_) {
          if (runs(host)) latest = std::min(latest, make_calls(host, end));
          if (host.frozen_until > world_.elapsed) latest = std::min(latest, host.frozen_until);
        }
        world_.advance(latest)();
      } catch (const Crash& crashed) {
        crash(*crashed.host);
      }
    }
    invariants_.check_kept(world_, server_, expected_state_);
  }

  // Calls.

  // Returns when the loop next has work, or `end`. A daemon may freeze with a call in its hands.
  Millis make_calls(HeadNode& host, Millis end) {
    const auto send_soon = [&](const auto& call) {
      if (!world_.occurs(Fault::daemon_freezes, 1)) return send(host, call);
      freeze(host);
      on_host(host, 0ms, [this, &host, call] { send(host, call); });
    };
    if (const auto call = host.loop->next_rm_call(now())) send_soon(*call);
    if (const auto call = runs(host) ? host.loop->next_am_call(now()) : std::nullopt) send_soon(*call);
    if (!runs(host)) return end;
    const auto rest = std::min<SteadyClock::duration>(host.loop->next_due() - now().steady, end - world_.elapsed);
    world_.require(rest > 0s, "the loop would spin");
    return world_.elapsed + std::chrono::ceil<Millis>(rest);
  }

  void answer(HeadNode& host, Millis delay, auto outcome) {
    on_host(host, delay, [this, &host, outcome = std::move(outcome)] {
      is_taking_an_answer_ = true;
      host.loop->complete(outcome, now());
      is_taking_an_answer_ = false;
    });
  }

  void send(HeadNode& host, const RmCall& call) {
    if (!host.may_act() && !std::holds_alternative<PollCluster>(call)) {
      answer(host, 1ms, RmOutcome{.fault = "the daemon may not act"});
      return;
    }
    const auto* start = std::get_if<StartJob>(&call);
    const auto* act = std::get_if<ActOnJob>(&call);
    if (start != nullptr) {
      world_.note(fmt::format("the start of job {} on {} is sent", start->job->id, nodes_of(start->allocation)));
      invariants_.check_start(world_, *start);
    }
    if (act != nullptr) check_grounds(*act);
    const auto fail = [&](Millis delay, const std::string& fault) { answer(host, delay, RmOutcome{.fault = fault}); };
    if (world_.elapsed < server_down_until_) {
      fail(1ms, "the connection is refused");
    } else if (world_.occurs(Fault::lost_requests, 5)) {
      fail(world_.chance(50) ? time_out : 1ms, "the request is lost");
    } else if ((start != nullptr || act != nullptr) && world_.occurs(Fault::refusals, 10)) {
      answer(host, 1ms, RmOutcome{.refusal = Refusal{static_cast<Refusal::Blame>(world_.random_between(0, 2)), "no"}});
    } else {
      deliver(host, call, start != nullptr ? &server_.entry(start->job->id) : nullptr);
    }
  }

  // A server that restarts forgets the requests that it has not got to. One that is working on a job lists it.
  void deliver(HeadNode& host, const RmCall& call, FaultyServer::Entry* subject) {
    auto delay = std::max(frozen_until_ - world_.elapsed, 0ms) + world_.random_between(1ms, 20ms);
    if (world_.occurs(Fault::late_requests, 8)) {
      frozen_until_ = std::max(frozen_until_, world_.elapsed + time_out);
      delay = frozen_until_ - world_.elapsed + world_.random_between(1ms, longest_lag);
    }
    const bool is_answered = delay < time_out && !world_.occurs(Fault::lost_replies, 8);
    if (!is_answered) answer(host, time_out, RmOutcome{.fault = "there is no answer in time"});
    if (subject != nullptr) subject->may_be_left_out = false;
    world_.after(delay, [=, this, &host, incarnation = host.incarnation, restarts = server_restarts_] {
      if (subject != nullptr) subject->may_be_left_out = true;
      auto outcome = restarts == server_restarts_ ? perform(server_, call) : RmOutcome{.fault = "the server has gone"};
      if (is_answered && incarnation == host.incarnation) answer(host, 1ms, std::move(outcome));
    });
  }

  void check_grounds(const ActOnJob& act) {
    const auto& entry = server_.entry(act.job->id);
    if (act.intervention.cause != Intervention::Cause::walltime) return;
    world_.require(server_.time_run(entry) > entry.job.walltime,
                   fmt::format("job {} is cancelled within its walltime", entry.job.id));
  }

  void send(HeadNode& host, const AmCall& call) {
    if (!host.may_act()) {
      answer(host, 1ms, AmOutcome{.fault = "the daemon may not act"});
      return;
    }
    const bool is_lost = world_.occurs(Fault::am_failures, 10);
    const bool is_late =
        !is_lost && std::holds_alternative<SendTransaction>(call) && world_.occurs(Fault::am_failures, 10);
    const bool is_answered = !is_lost && !is_late && !world_.occurs(Fault::am_failures, 10);
    if (!is_answered) answer(host, time_out, AmOutcome{.fault = "the allocation manager does not answer"});
    if (is_lost) return;
    if (const auto* sent = std::get_if<SendTransaction>(&call);
        is_late && sent->transaction.kind == PendingTransaction::Kind::charge) {
      charge_slowly(*sent);
      return;
    }
    world_.after(is_late ? world_.random_between(time_out, 60s) : world_.random_between(1ms, 200ms),
                 [=, this, &host, incarnation = host.incarnation] {
                   world_.note(in_words(call));
                   auto outcome = perform(allocation_manager_, call);
                   if (is_answered && incarnation == host.incarnation) answer(host, 1ms, std::move(outcome));
                 });
  }

  // The allocation manager says that it does not have the charge, and then takes up to half an hour to make it.
  void charge_slowly(const SendTransaction& sent) {
    const auto& charge = sent.transaction;
    if (sent.only_check || allocation_manager_.may_be_charging(charge) || allocation_manager_.has_charged(charge))
      return;
    allocation_manager_.under_way.insert(charge.bill.job);
    world_.after(world_.random_between(time_out, 30min), [this, sent] {
      world_.note(in_words(sent));
      allocation_manager_.under_way.erase(sent.transaction.bill.job);
      allocation_manager_.post(sent.transaction);
    });
  }

  // The site's programs. One that has not yet run dies with the daemon.

  void run_power_program(HeadNode& host, const ProgramCall& call) {
    if (world_.occurs(Fault::lost_requests, 10)) return;
    on_host(host, world_.random_between(1ms, 200ms), [this, call] {
      for (const auto& node : call.arguments)
        call.program.filename() == "off" ? server_.switch_off(Name{node}) : server_.switch_on(Name{node});
    });
  }

  void count_licences() {
    auto& host = hosts_.front();
    LicenceCount count{now().wall, server_.count_licences(), world_.occurs(Fault::lost_replies, 20) ? "it failed" : ""};
    world_.after(world_.random_between(1ms, 3s),
                 [this, &host, count = std::move(count), incarnation = host.incarnation] {
                   world_.after(5s, [this] { count_licences(); });
                   if (host.loop && incarnation == host.incarnation)
                     host.loop->note_licence_count("flex", count, now());
                 });
  }

  // Faults that are not tied to a call.

  void inject_faults() {
    if (world_.occurs(Fault::dying_nodes, 3)) server_.kill_a_node();
    if (world_.occurs(Fault::full_disk, 3)) disk_full_until_ = world_.elapsed + world_.random_between(1ms, 20s);
    if (world_.occurs(Fault::server_freezes, 2))
      frozen_until_ = std::max(frozen_until_, world_.elapsed + world_.random_between(1s, 40s));
    if (world_.occurs(Fault::server_restarts, 2)) {
      world_.note("the server restarts");
      ++server_restarts_;
      const auto time = world_.random_between(1ms, 30s);
      server_down_until_ = world_.elapsed + time;
      world_.after(time, [this] { server_.recover(); });
    }
    if (world_.occurs(Fault::clock_jumps, 3)) jump_clock();
    for (auto& host : hosts_) {
      if (host.loop && world_.occurs(Fault::crashes, 2)) crash(host);
      if (plan_.has_standby) inject_faults_of_pair(host);
    }
  }

  // Where they share a host, the server's clock goes with the daemon's.
  void jump_clock() {
    const auto most = world_.pick(std::array<Seconds, 4>{10s, 5min, 3h, std::chrono::days{400}});
    const auto jump =
        world_.chance(30) ? -world_.daemon_offset : Seconds{world_.random_between(-most.count(), most.count())};
    world_.daemon_offset += jump;
    if (plan_.seed % 2 == 0) world_.server_offset += jump;
    world_.note(fmt::format("the clock jumps by {}", format_duration(jump)));
  }

  // The users.

  void let_users_act() {
    if (world_.chance(plan_.has_licences_and_power ? 12 : 30)) submit();  // fewer jobs leave nodes idle
    asked_ = some_leader();
    if (asked_ == nullptr) return;
    if (world_.chance(30)) asked_->loop->wake(now());
    const auto view = asked_->publisher.get().view;
    if (!view) return;
    if (world_.chance(3)) reserve();
    if (world_.chance(invariants_.stopped == true ? 30 : 1)) stop_or_resume(invariants_.stopped != true);
    if (view->cluster().jobs().empty()) return;
    const auto& job = world_.pick(view->cluster().jobs());
    if (job->state == JobState::finished) return;
    if (world_.chance(25)) hold(*job, !invariants_.held.contains(job->id) || !invariants_.held.at(job->id));
    if (is_waiting(job->state) && world_.chance(5)) set_priority(job->id);
    if (world_.chance(3))
      asked_->loop->submit({job, JobAction::cancel, {"root"}}, [](const JobCommandResult&) {}, now());
    if (world_.chance(3)) {
      invariants_.run_by_command.insert(job->id);
      asked_->loop->submit({job, ManualStart{}, {"root"}}, [](const JobCommandResult&) {}, now());
    }
  }

  void submit() {
    const auto walltime = world_.random_between(5, 60);
    auto shape = world_.chance(50) ? fmt::format("procs={}", world_.random_between(1, 8))
                                   : fmt::format("nodes=1:ppn={}", world_.random_between(1, 4));
    if (plan_.has_licences_and_power && world_.chance(50))
      shape += fmt::format(",gres=matlab:{}", world_.random_between(1, 3));
    const auto memory = world_.random_between(1, 2);
    auto attributes = fmt::format("euser=user{}", world_.random_between(1, 3));
    if (world_.chance(25)) attributes += " x=QOS:hi";
    if (world_.chance(15)) attributes += " Rerunable=False";
    server_.submit(fmt::format("{},pmem={}gb,walltime={}", shape, memory, walltime), attributes,
                   world_.random_between(1ms, Seconds{walltime}));
  }

  bool post(const std::string& path, const std::string& body) {
    const auto response = asked_->api.handle({"root", "POST", path, {}, body});
    world_.note(fmt::format("{} {}: {}", path, body, static_cast<int>(response.status)));
    return response.status == Http::ok;
  }

  void hold(const Job& job, bool is_held) {
    world_.note(fmt::format("job {} is {}", job.id, is_held ? "held" : "released"));
    auto before = invariants_.held.extract(job.id);
    try {
      const ChangeHolds command{{!is_held, {.system = true}, Name{"root"}}, {std::make_shared<const Job>(job)}};
      const auto warned = asked_->loop->execute({{"root"}, command}, now()).already_started;
      invariants_.held[job.id] = is_held;
      warned.empty() ? void(invariants_.too_late.erase(job.id)) : void(invariants_.too_late.insert(job.id));
    } catch (const NotSaved& error) {
      if (!std::string_view{error.what()}.starts_with("it is not known")) invariants_.held.insert(std::move(before));
    }
  }

  void set_priority(const std::string& id) {
    const auto value = world_.random_between(1, 1000);
    invariants_.priorities.erase(id);
    if (post("/v1/priorities", fmt::format(R"({{"priority":{},"relative":false,"jobs":["{}"]}})", value, id)))
      invariants_.priorities[id] = value;
  }

  void reserve() {
    const auto start = now().wall + Seconds{world_.random_between(0, 60)};
    const Invariants::Maintenance maintenance{
        fmt::format("work{}", ++reservations_),
        Name{fmt::format("node{}", world_.random_between(1, FaultyServer::node_count))},
        {start, start + 30s}};
    if (post("/v1/reservations",
             fmt::format(R"({{"name":"{}","nodes":"{}","start":{},"end":{}}})", maintenance.name,
                         maintenance.node.view(), to_epoch(start), to_epoch(maintenance.window.end))))
      invariants_.maintenance.push_back(maintenance);
  }

  void stop_or_resume(bool stops) {
    invariants_.stopped.reset();
    if (post("/v1/scheduler", fmt::format(R"({{"action":"{}"}})", stops ? "stop" : "resume")))
      invariants_.stopped = stops;
  }

  // Only what users have done is undone. Whatever the faults have left behind must clear by itself.
  void stop_faults_and_drain() {
    world_.note("the faults stop");
    world_.faults_have_stopped = true;
    const auto is_settled = [&] { return server_.is_idle() && expected_state_.funds.outbox.empty(); };
    for (auto waited = 0min; waited < 90min && !is_settled(); ++waited) {
      world_.after(0ms, [this] { undo_commands(); });
      pass_time(1min);
    }
    pass_time(2min);
    for (const auto& entry : server_.entries()) {
      if (!entry.ended && world_.violations.empty())
        world_.require(false, fmt::format("job {} never runs: {}", entry.job.id, why(entry.job.id)));
    }
  }

  void undo_commands() {
    asked_ = some_leader();
    const auto view = asked_ != nullptr ? asked_->publisher.get().view : nullptr;
    if (!view) return;
    if (expected_state_.controls.is_stopped(now().wall)) stop_or_resume(false);
    for (const auto& job : view->cluster().jobs()) {
      if (expected_state_.draft(job->id, job->created).system_hold) hold(*job, false);
    }
  }

  std::string why(const std::string& id) {
    const auto* leader = some_leader();
    return leader != nullptr ? leader->api.handle({"root", "GET", "/v1/jobs/" + id}).text() : "no daemon leads";
  }

  SimulationPlan plan_;
  World world_;
  std::string policies_;
  std::shared_ptr<const Config> config_;
  FaultyServer server_;
  FakeAllocationManager allocation_manager_;
  FakeEtcd etcd_{world_};
  std::map<std::pair<CommitSequence, std::int64_t>, StateUpdate> proposed_;  // to etcd, by sequence and term
  CommitSequence shared_sequence_ = 0;
  SchedulerState expected_state_;  // what the store should hold
  std::vector<StatisticsLine> lines_;
  bool is_taking_an_answer_ = false;  // a pass that acts runs only while the loop handles an answer
  Invariants invariants_;
  std::deque<HeadNode> hosts_;
  HeadNode* asked_ = nullptr;  // the daemon that the users' present commands go to
  int terms_ = 0;
  int commits_ = 0;
  int starts_ = 0;
  int server_restarts_ = 0;
  int reservations_ = 0;
  Millis disk_full_until_{};
  Millis frozen_until_{};
  Millis server_down_until_{};
};

}  // namespace

SimulationReport run_fault_simulation(const SimulationPlan& plan) { return FaultSimulation{plan}.run(); }

}  // namespace lanai::test
