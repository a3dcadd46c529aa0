// Builds the report of `lanai whatif`: whose jobs would start sooner or later after a change of configuration, a
// maintenance reservation or an outage. The present queue is simulated twice, with the change and without it.
#pragma once

#include "explain/view.hpp"
#include "offline/whatif/queue_projection.hpp"
#include "protocol/advice_report.hpp"

namespace lanai::advise {

// `state` is the SchedulerState that belongs to the View (the record of the daemon's latest pass). Jobs run for their
// predicted times if `by_expectation` is true, and otherwise for their walltimes. The two simulations advance together
// until no more jobs can start or `keep_going` returns false; the report says how far they got.
WhatIfReport what_if(const View& view, const SchedulerState& state, Scenario proposed, bool by_expectation,
                     const std::function<bool()>& keep_going);

}  // namespace lanai::advise
