#include "gridengine/attributes.hpp"

#include <array>

namespace lanai::gridengine {
namespace {

using enum Handling;

constexpr std::string_view found_by_qselect = "qselect takes these into account, in the hosts that it gives for a job";
constexpr std::string_view checked_at_each_start =
    "Grid Engine checks this at each start, but Lanai does not plan for it";

constexpr auto attribute_rows = std::to_array<AttributeRow>({
    {"server", applied, "jsv_url jsv_allowed_mod", "whether jobs come through the gate"},
    {"server", preference, "max_aj_instances", checked_at_each_start, "0 2000"},
    {"server", no_bearing,
     "min_uid min_gid user_lists xuser_lists projects xprojects enforce_project enforce_user max_aj_tasks max_u_jobs "
     "max_jobs max_advance_reservations auto_user_oticket auto_user_fshare auto_user_default_project "
     "auto_user_delete_time",
     "the master applies these itself, when a job is submitted"},
    {"server", no_bearing,
     "execd_spool_dir mailer xterm load_sensor prolog epilog shell_start_mode login_shells load_report_time "
     "max_unheard "
     "reschedule_unknown loglevel administrator_mail set_token_cmd pag_cmd token_extend_time shepherd_cmd "
     "qmaster_params "
     "execd_params reporting_params finished_jobs gid_range qlogin_command qlogin_daemon rlogin_command rlogin_daemon "
     "rsh_command rsh_daemon delegated_file_staging reprioritize libjvm_path additional_jvm_args",
     "how the daemons launch, watch and report jobs"},

    {"scheduler", applied, "maxujobs", "a limit on each user's running jobs"},
    {"scheduler", preference, "weight_tickets_functional weight_tickets_share max_reservation",
     "the order of jobs, and reservations for them; maui.cfg decides those", "0"},
    {"scheduler", no_bearing,
     "algorithm schedule_interval queue_sort_method job_load_adjustments load_adjustment_decay_time load_formula "
     "schedd_job_info flush_submit_sec flush_finish_sec params reprioritize_interval halftime usage_weight_list "
     "compensation_factor weight_user weight_project weight_department weight_job share_override_tickets "
     "share_functional_shares max_functional_jobs_to_schedule report_pjob_tickets max_pending_tasks_per_job "
     "halflife_decay_list policy_hierarchy weight_ticket weight_waiting_time weight_deadline weight_urgency "
     "weight_priority default_duration",
     "Grid Engine's scheduler is offered one job on fixed hosts at a time, so it has nothing to order or to choose"},

    {"queue", applied, "qname hostlist slots seq_no rerun s_rt h_rt", "the queue's hosts, slots and rank among queues"},
    {"queue", applied, "load_thresholds suspend_thresholds calendar subordinate_list initial_state",
     "their effect is in the states of the queue's instances"},
    {"queue", applied,
     "qtype pe_list ckpt_list user_lists xuser_lists s_cpu h_cpu s_fsize h_fsize s_data h_data s_stack h_stack s_core "
     "h_core s_rss h_rss s_vmem h_vmem",
     found_by_qselect},
    {"queue", preference, "complex_values projects xprojects", checked_at_each_start, "none"},
    {"queue", no_bearing,
     "nsuspend suspend_interval priority min_cpu_interval processors tmpdir shell prolog epilog shell_start_mode "
     "starter_method suspend_method resume_method terminate_method notify owner_list",
     "how the queue's jobs are run, and who may suspend the queue"},

    {"host", applied, "hostname complex_values load_values load_scaling processors", "the host's resources"},
    {"host", applied, "user_lists xuser_lists", found_by_qselect},
    {"host", preference, "projects xprojects", checked_at_each_start, "none"},
    {"host", no_bearing, "usage_scaling report_variables", "what Grid Engine reports about the host"},

    {"pe", applied, "pe_name allocation_rule", "how a job's slots are distributed over hosts"},
    {"pe", applied, "slots user_lists xuser_lists",
     "if these refuse a start, the job is shown as held, with Grid Engine's reason"},
    {"pe", no_bearing,
     "start_proc_args stop_proc_args control_slaves job_is_first_task urgency_slots accounting_summary qsort_args",
     "how a parallel job is run"},
});

}  // namespace

const AttributeTable& attribute_table() {
  static const AttributeTable table{attribute_rows};
  return table;
}

}  // namespace lanai::gridengine
