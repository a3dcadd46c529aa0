// The messages between the daemon and an adapter in a child process: one JSON object on each line. See
// docs/writing-an-adapter.md.
#pragma once

#include <set>
#include <string>
#include <string_view>
#include <variant>

#include "common/resource_manager.hpp"
#include "model/manager_config.hpp"

namespace lanai::child {

inline constexpr std::int64_t protocol_version = 1;

// From the daemon. Each type has only some of the fields.
struct Ask {
  enum class Type : std::uint8_t {
    hello,
    read,
    recall,
    start,
    requeue,
    suspend,
    checkpoint,
    resume,
    cancel,
    comment,
    estimate,
    answer
  };
  static Type type_of(JobAction act) {
    return static_cast<Type>(static_cast<int>(Type::requeue) + static_cast<int>(act));
  }
  [[nodiscard]] JobAction act() const {
    return static_cast<JobAction>(static_cast<int>(type) - static_cast<int>(Type::requeue));
  }

  Type type = Type::read;
  std::string id;
  Allocation allocation;
  std::string text;
  std::optional<Instant> time;
  RmRequest::Kind kind = RmRequest::Kind::run;
  std::int64_t protocol = 0;
  ManagerConfig config;
  bool read_only = false;
};

// From the adapter. These four end its answer.
struct Greeting {
  std::int64_t protocol = 0;
  Capabilities capabilities;
  Dialect dialect;
};
struct Done {};
struct Failure {
  std::string message;
};
// Refusal is the fourth.

struct Wake {};
struct Warning {
  std::string message;
};
struct MeasuredNode {
  Node node;
  NodeLoad load;
};
struct PoolItem {
  Name name;
  Amount amount = 0;
};

struct ServerSwitches {
  bool scheduling = true;
  bool hides_others_jobs = false;
};
struct ForeignJob {
  std::string id;
  std::string reason;
};
using Message =
    std::variant<Greeting, Done, Refusal, Failure, Wake, Warning, MeasuredNode, Queue, Job, PoolItem,
                 ManagersReservation, RmRequest, ServerSwitches, RunLimit, UnappliedRule, PoolUse, ForeignJob>;

// With the end of the line.
std::string to_line(Ask ask);
std::string to_line(Message message);
// These throw Error, naming the field. But a job that has an id is never lost: it becomes unreadable. Fields that mean
// nothing are added to `unknown`.
Ask read_ask(std::string_view line);
Message read_message(std::string_view line, std::set<std::string>& unknown);

}  // namespace lanai::child
