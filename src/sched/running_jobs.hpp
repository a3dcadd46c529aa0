// The steps of the scheduling pass that resume suspended jobs, enforce the limits on running jobs, and cancel the
// waiting jobs that may not stay queued.
#pragma once

#include "sched/planner.hpp"

namespace lanai {

// Takes the processors of each job whose resumption has been sent, though the last poll still shows it suspended.
void occupy_for_pending_resumptions(Planner& planner);
// Resumes each job that the scheduler suspended if its processors are free, and otherwise reserves them for it, highest
// priority first. A job stays suspended if a command suspended it, it has a hold, or it would exceed a hard limit.
void resume_suspended(Planner& planner);
// Plans actions against running jobs that break a rule. Also cancels waiting jobs that have Flag::no_queue and did not
// start, and under AMCFG JFACTION=CANCEL those that lack funds.
void enforce(Planner& planner, const JobQueue& eligible);

}  // namespace lanai
