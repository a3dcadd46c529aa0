// The persistent state of Lanai's dealings with the allocation manager, the outside service (such as Gold) that keeps
// the accounts' funds. A lien sets funds aside before a job starts, and a charge debits them when the job ends.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/record.hpp"
#include "base/time.hpp"
#include "model/resources.hpp"

namespace lanai {

// What the allocation manager is told about a job, for a lien or a charge.
struct Bill {
  std::string job;  // the short id
  Name user;
  Name account;  // empty for the user's default account
  Name queue;
  Name qos;
  Name machine;  // the resource manager's name; allocation managers call it the machine
  Name node_type;
  Amount procs = 0;
  Amount nodes = 0;
  Seconds duration{};

  LANAI_FIELDS(job, user, account, queue, qos, machine, node_type, procs, nodes, duration)

  friend bool operator==(const Bill&, const Bill&) = default;
};

// Funds that the allocation manager has set aside for a job, or may have.
struct Lien {
  // The numbers are stored, so new enumerators go at the end.
  enum class Stage : std::uint8_t {
    asked = 0,    // requested, and not yet answered
    held = 1,     // granted; the job has not yet been started
    in_use = 2,   // the job has been started
    paused = 3,   // released while the job is suspended
    charged = 4,  // the job vanished without an end, and was charged up to `since`; it may yet come back
  };

  Instant created;  // Job::created, which tells the job from an older one with the same id
  Instant since;    // when the lien was requested; but see Stage::charged
  Stage stage = Stage::asked;
  Bill bill;

  LANAI_FIELDS(created, since, stage, bill)

  [[nodiscard]] bool may_hold_funds() const { return stage <= Stage::in_use; }
  friend bool operator==(const Lien&, const Lien&) = default;
};
LANAI_ENUM(Lien::Stage, asked, held, in_use, paused, charged)

// A charge or a release that the allocation manager has not yet acknowledged.
struct PendingTransaction {
  // The numbers are stored, so new enumerators go at the end.
  enum class Kind : std::uint8_t { charge = 0, release = 1 };

  Kind kind = Kind::charge;
  Bill bill;
  Window run;             // the period that is charged
  double cpu_rate = 1;    // the fraction to charge: CPU time / (procs x duration) if CPU time is charged, else 1
  bool in_doubt = false;  // it was sent but not answered, so it may have been carried out

  LANAI_FIELDS(kind, bill, run, cpu_rate, in_doubt)

  friend bool operator==(const PendingTransaction&, const PendingTransaction&) = default;
};
LANAI_ENUM(PendingTransaction::Kind, charge, release)

// Why a job could not get a lien.
struct Denial {
  bool is_outage = false;  // true: the allocation manager could not be asked; false: it refused
  Name account;
  std::string message;
  std::optional<double> needed;  // this and `available` are in the allocation manager's units, if it gave them
  std::optional<double> available;
  Instant at;
  std::int64_t count = 0;  // consecutive denials

  LANAI_FIELDS(is_outage, account, message, needed, available, at, count)

  friend bool operator==(const Denial&, const Denial&) = default;
};

// Which account pays for a job, and the job's latest denial. It no longer applies once the resource manager reports
// another account for the job.
struct Funding {
  Name own_account;  // the job's account as its resource manager reports it
  Name account;      // the fallback account or the user's default, if the job was moved to one; else empty
  std::optional<Denial> denial;

  LANAI_FIELDS(own_account, account, denial)

  friend bool operator==(const Funding&, const Funding&) = default;
};

// An update to Funds. An entry whose value is nullopt removes that key.
struct FundChanges {
  std::vector<std::pair<std::string, std::optional<Lien>>> liens;
  std::vector<std::pair<std::int64_t, std::optional<PendingTransaction>>> outbox;

  [[nodiscard]] bool empty() const { return liens.empty() && outbox.empty(); }
};

struct Funds {
  std::map<std::string, Lien> liens;                  // by the job's full id
  std::map<std::int64_t, PendingTransaction> outbox;  // by sequence number, which is the order of sending

  void apply(const FundChanges& changes) {
    const auto put_all = [](auto& map, const auto& entries) {
      for (const auto& [key, value] : entries) value ? void(map.insert_or_assign(key, *value)) : void(map.erase(key));
    };
    put_all(liens, changes.liens);
    put_all(outbox, changes.outbox);
  }
};

}  // namespace lanai
