// What Maui saved when it last ran here, and what that becomes in the SchedulerState.
#pragma once

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "base/os/file.hpp"
#include "config/config.hpp"
#include "model/scheduler_state.hpp"
#include "model/snapshot.hpp"

namespace lanai::migrate {

struct SavedJob {
  std::string id;  // without its server
  Instant written;
  bool user_hold = false;
  bool system_hold = false;
  bool batch_hold = false;
  bool deferred = false;
  std::optional<SystemPriority> priority;
  Name qos;                       // the job's own request, or that of setqos
  std::optional<Seconds> credit;  // as of the last iteration in which it was eligible
  Seconds suspended{};

  [[nodiscard]] bool held() const { return user_hold || system_hold || batch_hold; }
};

struct SavedReservation {
  std::string id;
  Window window;
  ReservationRules rules;
  std::string hosts;      // one expression, which is all that Maui saves of the nodes but their number
  Amount node_count = 0;  // 0 if it is not known
  Amount most_tasks = 0;  // 0 for no limit
};

struct SavedWindow {
  Window charged;  // ends early if Maui stopped within the window
  std::vector<std::pair<Credential, double>> usage;
};

struct MauiState {
  std::vector<SavedJob> jobs;
  std::vector<SavedReservation> reservations;  // past ones too
  std::vector<SavedWindow> windows;            // oldest first
  bool has_whole_checkpoint = false;           // so that a reservation that is not here has been released
  Instant charged_until;                       // up to which Maui has accounted for what ran
  Instant saved;                               // when the newest of the files was written
  // As "FILE:LINE: why".
  std::vector<std::string> lost;  // holds and coming reservations that cannot be read, or not carried over as they were
  std::vector<std::string> warnings;
};

// Reads the files that were written after `since`, and changes none. Nothing if there are no such files. Throws Error,
// naming the file, if one that exists cannot be read.
std::optional<MauiState> read_legacy(const Path& checkpoint, const Path& statistics_folder, const Config& config,
                                     Instant since, Instant now);

// "3 holds, 1 priority, 2 reservations and 8 fairshare windows"
std::string describe(const MauiState& legacy);

struct MauiImport {
  StateUpdate changes;
  std::vector<std::string> report;  // a line for each thing that is taken or left
};

// `cluster` is the first read, with which the ledger has been neither charged nor settled.
MauiImport inherit(const MauiState& legacy, const Snapshot& cluster, const Config& config, const SchedulerState& state,
                   Instant now);

}  // namespace lanai::migrate
