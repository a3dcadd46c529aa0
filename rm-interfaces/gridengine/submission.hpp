// Parses the details of a submitted job that Grid Engine's `qstat -xml -j` prints. All tasks of an array job share one
// Submission.
#pragma once

#include "gridengine/cell.hpp"

namespace lanai::gridengine {

// Grid Engine has no job comment, so Lanai stores its comment in this variable of the job's context (qalter -ac).
inline constexpr std::string_view comment_variable = "lanai";

// Escapes text for a context variable, where a comma would begin another variable and a quote would begin a string.
// Replaces each with a Unicode look-alike, which Submission converts back.
std::string escape_for_context(std::string_view text);

struct Submission {
  // Never throws: if the job cannot be understood, job.unreadable says why.
  Submission(pugi::xml_node element, const Cell& cell);

  Job job;                // what all its tasks share; each task's id, state, queue and holds are added later
  Resources per_slot;     // the node resources that each slot uses
  bool is_gated = false;  // the job requests its own lanai_pass, so Lanai controls its start (see gate.hpp)
  bool leaves_rerun_to_queue = false;       // the queue's `rerun` setting decides whether the job is rerunnable
  Amount max_running_tasks = 0;             // how many of its array tasks may run at once; 0 for no limit
  Words qselect_command;                    // the qselect command that lists the queue instances that suit the job
  std::map<std::string, Consumption> used;  // resources used so far, by task number

 private:
  using Amounts = std::map<std::string, double, std::less<>>;  // the requested amount of each consumable

  Words read_resources(pugi::xml_node element, const Cell& cell, Amounts& amounts);
  void read_request(pugi::xml_node element, const Cell& cell);
  void add_consumable(const Consumable& consumable, double amount, Amount slots);
};

}  // namespace lanai::gridengine
