// Whose starts a change would move: the queue is run forward with it and without.
#pragma once

#include "explain/view.hpp"
#include "offline/whatif/queue_projection.hpp"
#include "protocol/advice_report.hpp"

namespace lanai::advise {

// `ledger` is the one that goes with the View. Both futures are followed side by side for as long as `goes_on`.
WhatIfReport what_if(const View& view, const SchedulerState& state, Scenario proposed, bool by_expectation,
                     const std::function<bool()>& goes_on);

}  // namespace lanai::advise
