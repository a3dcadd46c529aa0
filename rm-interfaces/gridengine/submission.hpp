// What qstat -xml -j says of a job, and so of each of its tasks.
#pragma once

#include "gridengine/cell.hpp"

namespace lanai::gridengine {

// The variable of a job's context that holds Lanai's comment.
inline constexpr std::string_view comment_variable = "lanai";

// A comma would begin another variable, and a quote a string, so each gives way to a likeness that is read back as it.
std::string as_context(std::string_view text);

struct Submission {
  // Never fails: what cannot be understood makes the job unreadable.
  Submission(pugi::xml_node element, const Cell& cell);

  Job job;  // but for its id and state
  Resources per_slot;
  bool is_gated = false;
  bool leaves_rerun_to_queue = false;
  Amount most_running = 0;                  // of its tasks; 0 for no bound
  Words selection;                          // for qselect, which knows the queues that suit it
  std::map<std::string, Consumption> used;  // by task number

 private:
  using Amounts = std::map<std::string, double, std::less<>>;  // of the consumables

  Words read_resources(pugi::xml_node element, const Cell& cell, Amounts& amounts);
  void read_request(pugi::xml_node element, const Cell& cell);
  void take(const Consumable& consumable, double amount, Amount slots);
};

}  // namespace lanai::gridengine
