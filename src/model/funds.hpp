// What Lanai must not forget of its dealings with the allocation manager.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/time.hpp"
#include "model/resources.hpp"

namespace lanai {

// What the allocation manager is told of a job.
struct Bill {
  std::string job;  // its short id
  Name user;
  Name account;  // empty for the user's default
  Name queue;
  Name qos;
  Name machine;  // the resource manager's name
  Name node_type;
  Amount procs = 0;
  Amount nodes = 0;
  Seconds duration{};

  friend bool operator==(const Bill&, const Bill&) = default;
};

// Funds that the allocation manager has set aside for a job, or may have.
struct Lien {
  // The numbers of these enums' members are stored, so new ones go at the end.
  enum class Stage : std::uint8_t {
    asked,    // and not answered
    held,     // for a start
    in_use,   // the job has been started
    paused,   // released while the job is suspended
    charged,  // up to `since`, when the job vanished without an end; it may yet come back
  };

  Instant created;  // of the job
  Instant since;
  Stage stage = Stage::asked;
  Bill bill;

  [[nodiscard]] bool may_hold_funds() const { return stage <= Stage::in_use; }
  friend bool operator==(const Lien&, const Lien&) = default;
};

// A charge or a release that the allocation manager has not yet acknowledged.
struct PendingTransaction {
  enum class Kind : std::uint8_t { charge, release };

  Kind kind = Kind::charge;
  Bill bill;
  Window run;
  double cpu_rate = 1;    // the part of its processors' time that counts
  bool in_doubt = false;  // it has been sent, and may have been carried out

  friend bool operator==(const PendingTransaction&, const PendingTransaction&) = default;
};

// Why a job has no funds.
struct Denial {
  bool is_outage = false;  // else the allocation manager said no
  Name account;
  std::string message;
  std::optional<double> needed;
  std::optional<double> available;
  Instant at;
  std::int64_t count = 0;  // in a row

  friend bool operator==(const Denial&, const Denial&) = default;
};

// A job's standing with the allocation manager. It lapses when the job is given another account.
struct Funding {
  Name own_account;  // as its resource manager has it
  Name account;      // the fallback or the user's default, if the job has moved to one
  std::optional<Denial> denial;

  friend bool operator==(const Funding&, const Funding&) = default;
};

struct FundChanges {
  std::vector<std::pair<std::string, std::optional<Lien>>> earmarks;               // none removes it
  std::vector<std::pair<std::int64_t, std::optional<PendingTransaction>>> outbox;  // likewise

  [[nodiscard]] bool empty() const { return earmarks.empty() && outbox.empty(); }
};

struct Funds {
  std::map<std::string, Lien> earmarks;               // by the job's full id
  std::map<std::int64_t, PendingTransaction> outbox;  // in order

  void apply(const FundChanges& changes) {
    const auto put_all = [](auto& map, const auto& entries) {
      for (const auto& [key, value] : entries) value ? void(map.insert_or_assign(key, *value)) : void(map.erase(key));
    };
    put_all(earmarks, changes.earmarks);
    put_all(outbox, changes.outbox);
  }
};

}  // namespace lanai
