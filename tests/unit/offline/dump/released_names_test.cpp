// The names that released dumps use. Renaming a member or an enumerator would silently change them, and a sample dump
// shows only the fields that differ from their defaults. New fields need no entry here until they are released.
#include <gmock/gmock.h>

#include "base/text.hpp"
#include "offline/dump/saved_pass.hpp"

namespace lanai::test {
namespace {

void expect_names(const std::vector<std::string_view>& names, std::string_view released) {
  EXPECT_THAT(names, testing::IsSupersetOf(split(released)));
}

template <typename Record>
void expect_fields(std::string_view released) {
  expect_names(field_names_of<Record>(), released);
}

template <typename Enum>
void expect_enumerators(std::string_view released) {
  expect_names(enum_names<Enum>().identifiers, released);
}

TEST(DumpNames, RecordsKeepTheirReleasedFields) {
  expect_fields<ConfigLocation>("setting file line");
  expect_fields<Window>("start end");
  expect_fields<Setting>("name index attribute qualifier value label origin misspelling old_name part switched_off");
  expect_fields<NodeAllocation>("node resources");
  expect_fields<Credential>("kind name");
  expect_fields<Credentials>("user group account queue qos qos_granted manager project resists_requeue");
  expect_fields<NodeSetRule>("policy attribute names binding");
  expect_fields<QueueChoice>("queue hosts");
  expect_fields<JobConstraints>(
      "partitions hosts preferred_features node_set node_order other_widths generic software totals restrictions "
      "subject_to queues");
  expect_fields<TaskGroup>("count each host features max_per_node least_memory leads by_node whole_node");
  expect_fields<Request>(
      "groups arch opsys exclusive separate_nodes single_node needs_reservation reservation flags wishes");
  expect_fields<Dependency>("kind job met_by_start");
  expect_fields<ManagerHolds>("user operators system array_slot array_unfinished other");
  expect_fields<Consumption>("cpu_time memory swap");
  expect_fields<Job>(
      "id name state credentials submitter project request walltime created submitted never_offered earliest_start "
      "estimated_start started ended dependencies manager_holds allocation start_count exit_status used walltime_used "
      "rerunnable takes_comments gpu_mode comment unapplied unreadable");
  expect_fields<AccessEntry>("test credential most rule affinity");
  expect_fields<ReservationRules>(
      "name origin access flags owner priority hosts features partition task tasks least_per_node");
  expect_fields<ReservedNode>("node tasks");
  expect_fields<ReservationRecord>("key window rules held used_by released");
  expect_fields<NodeRules>("max_jobs max_jobs_per_user max_jobs_per_group no_multinode_jobs");
  expect_fields<Node>(
      "name state configured features arch opsys time_shared unaccounted_procs note manager unaccounted rules");
  expect_fields<LoadIndex>("name value");
  expect_fields<NodeLoad>("load free_swap free_disk free_memory indices");
  expect_fields<Queue>(
      "name started priority max_jobs max_jobs_per_user max_nodes_per_job max_procs_per_job features hosts manager");
  expect_fields<Dialect>("product release_user release_operator release_system start_queue has_qalter dotted_tasks");
  expect_fields<Measure>("what resource");
  expect_fields<RunLimit>("per name queue measure most origin");
  expect_fields<UnappliedRule>("kind name origin queue only_listed_jobs period nodes");
  expect_fields<ServerRules>("scheduling hides_others_jobs limits unapplied");
  expect_fields<PoolUse>("resource amount window");
  expect_fields<ManagerInfo>("manager dialect pool bookings rules pool_uses foreign_jobs");
  expect_fields<Bill>("job user account queue qos machine node_type procs nodes duration");
  expect_fields<Lien>("created since stage bill");
  expect_fields<PendingTransaction>("kind bill run cpu_rate in_doubt");
  expect_fields<Denial>("is_outage account message needed available at count");
  expect_fields<Funding>("own_account account denial");
  expect_fields<Hold>("since by reason");
  expect_fields<Deferral>("reason since until");
  expect_fields<Pause>("past since");
  expect_fields<SystemPriority>("value relative");
  expect_fields<ChosenQos>("qos granted");
  expect_fields<StartRecord>("at allocation start_count_before backfilled confirmed first_missed");
  expect_fields<StartFailures>("count races last message nodes");
  expect_fields<JobReservation>("start allocation");
  expect_fields<Intervention>("act cause at subject limit measured rule start_count progress failures refusal");
  expect_fields<JobRecord>(
      "created user_hold system_hold batch_hold deferral defer_count last_counted released admitted_as forgone_qos "
      "pause system_priority chosen_qos bypasses start failures reservation missing_since has_claim intervention "
      "suspension overusing_since node_down_since funding unwatched");
  expect_fields<NodeRecord>("last_user last_failure message rounds avoided_until busy_since");
  expect_fields<SchedulerControls>("stopped stopped_by counted_since took_over");
  expect_fields<UsageSlice>("begin end amount");
  expect_fields<RunNotes>(
      "hosts nodes_asked procs_asked procs_per_node disk swap arch opsys features flags partition reservation "
      "earliest_start credit bypasses name_hash suggested");
  expect_fields<lanai::Run>(
      "credentials asked_qos submitted started walltime procs memory equivalents speed suspended used notes "
      "missing_since counted_until start_is_estimated");
  expect_fields<JobTraits>("walltime procs name");
  expect_fields<PastRun>("traits run");
  expect_fields<WeightedMean>("work mean");
  expect_fields<RuntimeHistory>("runs surprise");
  expect_fields<SiteRuntimeHistory>("run last_end");
  expect_fields<JobStatistics>(
      "jobs successes requested dedicated used wait longest_wait expansion largest_expansion accuracy bypasses "
      "most_bypasses");
  expect_fields<StatisticsLine>("made text");
  expect_fields<dump::Heading>("lanai_dump version now time_zone");
  expect_fields<dump::JobDecision>("job state priority start nodes act");
}

TEST(DumpNames, EnumsKeepTheirReleasedIdentifiers) {
  expect_enumerators<CredentialKind>("user group account queue qos system");
  expect_enumerators<Flag>(
      "preemptor preemptee preemptee_over_soft_limit restartable dedicated in_reservation span no_queue no_backfill "
      "no_reservation always_reserved ignore_hosts");
  expect_enumerators<NodeOrder>("last_available first_available min_resource fastest max_balance cpu_load priority");
  expect_enumerators<NodeSetRule::Policy>("none one_of first_of any_of");
  expect_enumerators<NodeSetRule::Attribute>("none feature proc_speed memory");
  expect_enumerators<JobState>(
      "queued held timed staging routing stranded array_parent launching running suspended exiting finished");
  expect_enumerators<Affinity>("positive neutral negative");
  expect_enumerators<ReservationFlag>("by_name owner_preempts space_flex dedicated preemptee single_use");
  expect_enumerators<AccessEntry::Test>("credential preemptee procs overlap");
  expect_enumerators<AccessEntry::Rule>("suffices required refuses");
  expect_enumerators<NodeState>("up overloaded offline down");
  expect_enumerators<Quantity>("jobs procs nodes walltime proc_seconds equivalents resource requested_nodes");
  expect_enumerators<RunLimit::Per>("all user group project");
  expect_enumerators<UnappliedRule::Kind>("restriction preference unknown");
  expect_enumerators<Lien::Stage>("asked held in_use paused charged");
  expect_enumerators<PendingTransaction::Kind>("charge release");
  expect_enumerators<HoldReason>(
      "no_resources system_limits_exceeded policy_violation rm_failure qos_access cred_access invalid_request "
      "bank_failure no_funds");
  expect_enumerators<JobAction>("requeue suspend checkpoint resume cancel");
  expect_enumerators<Intervention::Cause>(
      "preemption walltime resource_use dead_node stuck_start no_queue command no_funds");
  expect_enumerators<Intervention::Progress>("sent done failed");
}

}  // namespace
}  // namespace lanai::test
