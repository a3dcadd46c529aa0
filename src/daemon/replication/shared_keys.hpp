// What Lanai keeps in etcd, all under /lanai/NAME/. The records are JSON. They are a stored format: a later release
// must read them, and a change that an earlier release would misread needs a higher `shared_format`.
//
//   group/leader       Leader, on the leader's lease        log/SEQUENCE       one commit; see log_entry.hpp
//   group/members/ID   Member, on that daemon's lease       parts/SEQUENCE/N   the rest of a large commit
//   group/successor    the ID that a hand-over is for       snapshots/ID/N     the bytes of the snapshot
//   group/head         Head                                 group/snapshot     SnapshotRecord
#pragma once

#include <fmt/core.h>

#include "base/record.hpp"
#include "daemon/replication/etcd.hpp"
#include "storage/state/state_store.hpp"

namespace lanai::replication {

inline constexpr std::int64_t shared_format = 2;
// The most bytes in one value. etcd takes 1.5 MB in a request.
inline constexpr std::size_t largest_part = std::size_t{512} * 1024;

// The last commit.
struct Head {
  std::int64_t format = shared_format;
  LogPosition position;
  LogPosition origin;      // at which a daemon's own lanai.db became the shared state
  std::int64_t bytes = 0;  // of all commits since the origin

  LANAI_FIELDS(format, position, origin, bytes)
};

// A term is one daemon's unbroken time as the leader.
struct Leader {
  std::int64_t term = 0;  // random
  LeaseId member = 0;
  std::string secret;  // in base64: the key with which standbys encrypt the requests that they forward

  LANAI_FIELDS(term, member, secret)
};

// What each daemon tells the others about itself.
struct Member {
  std::string address;    // host:port, for commands
  std::string dashboard;  // a URL, or empty
  std::string version;
  Named<std::string> settings;  // for each parameter that is set, a digest of its values
  CommitSequence sequence = 0;  // of the last commit in its lanai.db
  std::string obstacle;         // why it cannot lead; empty if it can
  bool manager_answers = false;

  LANAI_FIELDS(address, dashboard, version, settings, sequence, obstacle, manager_answers)

  friend bool operator==(const Member&, const Member&) = default;
};

// The latest snapshot: a StateImage, from which a daemon without the state begins.
struct SnapshotRecord {
  std::int64_t id = 0;  // random
  LogPosition position;
  std::int64_t log_bytes = 0;  // Head::bytes when it was taken
  std::int64_t stored_bytes = 0;
  std::int64_t state_bytes = 0;  // this and history_bytes are the sizes without compression
  std::int64_t history_bytes = 0;

  LANAI_FIELDS(id, position, log_bytes, stored_bytes, state_bytes, history_bytes)
};

class SharedKeys {
 public:
  explicit SharedKeys(std::string_view name) : prefix_{fmt::format("/lanai/{}/", name)} {}

  [[nodiscard]] KeyRange group() const { return KeyRange::with_prefix(prefix_ + "group/"); }
  [[nodiscard]] std::string leader() const { return prefix_ + "group/leader"; }
  [[nodiscard]] std::string members() const { return prefix_ + "group/members/"; }
  [[nodiscard]] std::string member(LeaseId id) const { return members() + std::to_string(id); }
  [[nodiscard]] std::string successor() const { return prefix_ + "group/successor"; }
  [[nodiscard]] std::string head() const { return prefix_ + "group/head"; }
  [[nodiscard]] std::string snapshot() const { return prefix_ + "group/snapshot"; }

  [[nodiscard]] std::string entry(CommitSequence sequence) const {
    return fmt::format("{}log/{:019}", prefix_, sequence);
  }
  // These two are prefixes, to which the number of a part is appended.
  [[nodiscard]] std::string entry_parts(CommitSequence sequence) const {
    return fmt::format("{}parts/{:019}/", prefix_, sequence);
  }
  [[nodiscard]] std::string snapshot_parts(std::int64_t id) const { return fmt::format("{}{:019}/", snapshots(), id); }
  [[nodiscard]] std::string snapshots() const { return prefix_ + "snapshots/"; }

 private:
  std::string prefix_;
};

}  // namespace lanai::replication
