// The steps of the pass that are about jobs that have started.
#pragma once

#include "sched/planner.hpp"

namespace lanai {

// A job that is being resumed has its processors, whatever the last read said.
void book_resumptions_under_way(Planner& planner);
// Each job that the scheduler suspended resumes if its own processors are free, and otherwise has them kept for it.
void resume_suspended(Planner& planner);
// Acts on running jobs that break a rule, and on waiting ones that asked not to wait.
void enforce(Planner& planner, const JobQueue& eligible);

}  // namespace lanai
