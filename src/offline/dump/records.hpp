// What a dump calls each part of the model. The names are the format: they stay when a member is renamed.
#pragma once

#include "config/setting.hpp"
#include "offline/dump/codec.hpp"
#include "offline/dump/saved_pass.hpp"

namespace lanai::dump {

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types and names

LANAI_RECORD(ConfigLocation, setting, file, line);
LANAI_RECORD(Window, start, end);
LANAI_RECORD(NodeAllocation, node, resources);
LANAI_ENUM(CredentialKind, user, group, account, queue, qos, system);
LANAI_RECORD(Credential, kind, name);
LANAI_RECORD(Credentials, user, group, account, queue, qos, qos_granted, manager, project, resists_requeue);

// The configuration.
LANAI_ENUM(Setting::Part, whole, soft, hard, on_off);
LANAI_RECORD(Setting, name, index, attribute, qualifier, value, label, origin, misspelling, old_name, part,
             switched_off);

// Jobs.
LANAI_ENUM(Flag, preemptor, preemptee, preemptee_over_soft_limit, restartable, dedicated, in_reservation, span,
           no_queue, no_backfill, no_reservation, always_reserved, ignore_hosts);
LANAI_ENUM(NodeOrder, last_available, first_available, min_resource, fastest, max_balance, cpu_load, priority);
LANAI_ENUM(NodeSetRule::Policy, none, one_of, first_of, any_of);
LANAI_ENUM(NodeSetRule::Attribute, none, feature, proc_speed, memory);
LANAI_RECORD(NodeSetRule, policy, attribute, names, binding);
LANAI_RECORD(QueueChoice, queue, hosts);
LANAI_RECORD(JobConstraints, partitions, hosts, preferred_features, node_set, node_order, other_widths, generic,
             software, totals, restrictions, subject_to, queues);
LANAI_RECORD(TaskGroup, count, each, host, features, max_per_node, least_memory, leads, by_node, whole_node);
LANAI_RECORD(Request, groups, arch, opsys, exclusive, separate_nodes, single_node, needs_reservation, reservation,
             flags, wishes);
LANAI_ENUM(JobState, queued, held, timed, staging, routing, stranded, array_parent, launching, running, suspended,
           exiting, finished);
LANAI_RECORD(Dependency, kind, job, met_by_start);
LANAI_RECORD(ManagerHolds, user, operators, system, array_slot, array_unfinished, other);
LANAI_RECORD(Consumption, cpu_time, memory, swap);
LANAI_RECORD(Job, id, name, state, credentials, submitter, project, request, walltime, created, submitted,
             never_offered, earliest_start, estimated_start, started, ended, dependencies, manager_holds, allocation,
             start_count, exit_status, used, walltime_used, rerunnable, takes_comments, gpu_mode, comment, unapplied,
             unreadable);

// Reservations.
LANAI_ENUM(Affinity, positive, neutral, negative);
LANAI_ENUM(ReservationFlag, by_name, owner_preempts, space_flex, dedicated, preemptee, single_use);
LANAI_ENUM(AccessEntry::Test, credential, preemptee, procs, overlap);
LANAI_ENUM(AccessEntry::Rule, suffices, required, refuses);
LANAI_RECORD(AccessEntry, test, credential, most, rule, affinity);
LANAI_RECORD(ReservationRules, name, origin, access, flags, owner, priority, hosts, features, partition, task, tasks,
             least_per_node);
LANAI_RECORD(Holding, node, tasks);
LANAI_RECORD(ReservationRecord, key, window, rules, held, used_by, released);

// The rest of a Snapshot.
LANAI_ENUM(NodeState, up, overloaded, offline, down);
LANAI_RECORD(NodeRules, max_jobs, max_jobs_per_user, max_jobs_per_group, no_multinode_jobs);
LANAI_RECORD(Node, name, state, configured, features, arch, opsys, time_shared, unaccounted_procs, note, manager,
             unaccounted, rules);
LANAI_RECORD(LoadIndex, name, value);
LANAI_RECORD(NodeLoad, load, free_swap, free_disk, free_memory, indices);
LANAI_RECORD(Queue, name, started, priority, max_jobs, max_jobs_per_user, max_nodes_per_job, max_procs_per_job,
             features, hosts, manager);
LANAI_RECORD(Dialect, product, release_user, release_operator, release_system, start_queue, has_qalter, dotted_tasks);
LANAI_ENUM(Quantity, jobs, procs, nodes, walltime, proc_seconds, equivalents, resource, requested_nodes);
LANAI_RECORD(Measure, what, resource);
LANAI_ENUM(RunLimit::Per, all, user, group, project);
LANAI_RECORD(RunLimit, per, name, queue, measure, most, origin);
LANAI_ENUM(UnappliedRule::Kind, restriction, preference, unknown);
LANAI_RECORD(UnappliedRule, kind, name, origin, queue, only_listed_jobs, period, nodes);
LANAI_RECORD(ServerRules, scheduling, hides_others_jobs, limits, unapplied);
LANAI_RECORD(PoolUse, resource, amount, window);
LANAI_RECORD(ManagerInfo, manager, dialect, pool, bookings, rules, pool_uses, foreign_jobs);

// Funds.
LANAI_RECORD(Bill, job, user, account, queue, qos, machine, node_type, procs, nodes, duration);
LANAI_ENUM(Lien::Stage, asked, held, in_use, paused, charged);
LANAI_RECORD(Lien, created, since, stage, bill);
LANAI_ENUM(PendingTransaction::Kind, charge, release);
LANAI_RECORD(PendingTransaction, kind, bill, run, cpu_rate, in_doubt);
LANAI_RECORD(Denial, is_outage, account, message, needed, available, at, count);
LANAI_RECORD(Funding, own_account, account, denial);

// The SchedulerState's records.
LANAI_ENUM(Reason, no_resources, system_limits_exceeded, policy_violation, rm_failure, qos_access, cred_access,
           invalid_request, bank_failure, no_funds);
LANAI_RECORD(Hold, since, by, reason);
LANAI_RECORD(Deferral, reason, since, until);
LANAI_RECORD(Pause, past, since);
LANAI_RECORD(SystemPriority, value, relative);
LANAI_RECORD(ChosenQos, qos, granted);
LANAI_RECORD(StartRecord, at, allocation, start_count_before, backfilled, confirmed, first_missed);
LANAI_RECORD(Failures, count, races, last, message, nodes);
LANAI_RECORD(JobReservation, start, allocation);
LANAI_ENUM(JobAction, requeue, suspend, checkpoint, resume, cancel);
LANAI_ENUM(Intervention::Cause, preemption, walltime, resource_use, dead_node, stuck_start, no_queue, command,
           no_funds);
LANAI_ENUM(Intervention::Progress, sent, done, failed);
LANAI_RECORD(Intervention, act, cause, at, subject, limit, measured, rule, start_count, progress, failures, refusal);
LANAI_RECORD(JobRecord, created, user_hold, system_hold, batch_hold, deferral, defer_count, last_counted, released,
             admitted_as, forgone_qos, pause, system_priority, chosen_qos, bypasses, start, failures, reservation,
             missing_since, has_claim, intervention, suspension, overusing_since, node_down_since, funding, unwatched);
LANAI_RECORD(NodeRecord, last_user, last_failure, message, rounds, avoided_until, busy_since);
LANAI_RECORD(Controls, stopped, stopped_by, counted_since, took_over);

// Usage, and what has been learnt from it.
LANAI_RECORD(UsageSlice, begin, end, amount);
LANAI_RECORD(RunNotes, hosts, nodes_asked, procs_asked, procs_per_node, disk, swap, arch, opsys, features, flags,
             partition, reservation, earliest_start, credit, bypasses, name_hash, suggested);
LANAI_RECORD(Run, credentials, asked_qos, submitted, started, walltime, procs, memory, equivalents, speed, suspended,
             used, notes, missing_since, counted_until, start_is_estimated);
LANAI_RECORD(Traits, walltime, procs, name);
LANAI_RECORD(PastRun, traits, run);
LANAI_RECORD(WorkMean, work, mean);
LANAI_RECORD(RuntimeHistory, runs, surprise);
LANAI_RECORD(SiteRuntimeHistory, run, last_end);
LANAI_RECORD(JobStatistics, jobs, successes, requested, dedicated, used, wait, longest_wait, expansion,
             largest_expansion, accuracy, bypasses, most_bypasses);
LANAI_RECORD(StatisticsLine, made, text);

// The dump's own.
LANAI_RECORD(Heading, lanai_dump, version, now, time_zone);
LANAI_RECORD(Decided, job, state, priority, start, nodes, act);

// NOLINTEND(bugprone-macro-parentheses)

}  // namespace lanai::dump
