// What a job could have if it were submitted now: the processors that are free for it, and for how long.
#pragma once

#include <memory>
#include <vector>

#include "sched/plan_replay.hpp"

namespace lanai {

// So many processors, for so long at most. `forever` is no bound.
struct Vacancy {
  Amount procs = 0;
  Seconds length{};
};

struct NodeVacancies {
  NodeIndex node = 0;
  std::vector<Vacancy> vacancies;  // each has fewer processors than the one before, and lasts longer
};

// `probe` is a queued job of one task. Only the nodes that could take it are listed.
std::vector<NodeVacancies> find_vacancies(PlanReplay& stage, const std::shared_ptr<const Job>& probe);

// What the nodes have together, as far as the limits on the probe's credentials allow. The stage's usage is charged.
// The limits on one job are judged for `width` processors.
std::vector<Vacancy> sum_vacancies(PlanReplay& stage, const Job& probe, Amount width,
                                   std::span<const NodeVacancies> nodes);

}  // namespace lanai
