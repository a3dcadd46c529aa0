// The messages between the daemon and an adapter that runs as a child process: one JSON object on each line. The daemon
// sends an AdapterRequest, and the adapter answers with one or more Messages. See docs/writing-an-adapter.md.
#pragma once

#include <set>
#include <string>
#include <string_view>
#include <variant>

#include "common/resource_manager.hpp"
#include "model/manager_config.hpp"

namespace lanai::child {

inline constexpr std::int64_t protocol_version = 1;

// From the daemon to the adapter. Each type uses only some of the members.
struct AdapterRequest {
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
    extend,
    accrue,
    answer
  };
  static Type type_of(JobAction action);
  // Throws Error unless `type` is one of those that type_of() returns.
  [[nodiscard]] JobAction job_action() const;

  Type type = Type::read;
  std::string id;                   // of the job
  Allocation allocation;            // for start and answer
  std::int64_t option = 0;          // for answer; see RmReply
  std::vector<Allocation> later;    // for answer; see RmReply
  std::string text;                 // a comment, the reason for an action, or the denial in an answer
  std::optional<Instant> time;      // for recall: since when; for estimate and answer: the start
  std::optional<Seconds> walltime;  // for start: that chosen for a shrink-to-fit job; for extend: the soft walltime
  bool accrues = false;             // for accrue: whether the job accrues eligible time
  RmRequest::Kind kind = RmRequest::Kind::run;  // for answer: the kind of RmRequest that is answered
  std::int64_t protocol = 0;                    // the protocol_version; this and the rest are for hello
  ManagerConfig config;
  bool read_only = false;
};
LANAI_ENUM(AdapterRequest::Type, hello, read, recall, start, requeue, suspend, checkpoint, resume, cancel, comment,
           estimate, extend, accrue, answer)

// From the adapter. An answer ends with a Greeting (to hello), Done, Failure or Refusal (model/refusal.hpp). A Refusal
// of `read` means that the server does not accept Lanai as its scheduler.
struct Greeting {
  std::int64_t protocol = 0;
  Capabilities capabilities;
  Dialect dialect;
};
struct Done {};
// The adapter could not tell whether the request succeeded, or could not reach the resource manager.
struct Failure {
  std::string message;
};

// May come at any time: asks the daemon to poll soon.
struct Wake {};
// This and the following structs are the parts of an answer to read or recall.
struct Warning {
  std::string message;
};
struct MeasuredNode {
  Node node;
  NodeLoad load;
};
// The total of a resource that is counted for the whole cluster, such as licences.
struct PoolItem {
  Name name;
  Amount amount = 0;
};

// See ServerRules.
struct ServerSwitches {
  bool scheduling = true;
  bool hides_others_jobs = false;
};
// A job that belongs to another scheduler.
struct ForeignJob {
  std::string id;
  std::string reason;
};
// Stands for `count` consecutive jobs of the last answer to read that ended with Done, from the one at index `first`.
struct SameJobs {
  std::int64_t first = 0;
  std::int64_t count = 0;
};
using Message = std::variant<Greeting, Done, Refusal, Failure, Wake, Warning, MeasuredNode, Queue, Job, PoolItem,
                             RmReservation, RmRequest, ServerSwitches, RunLimit, UnappliedRule, PoolUse, OrderRules,
                             ForeignJob, SameJobs, AdmissionRules>;

// The line includes its newline.
std::string to_line(AdapterRequest request);
std::string to_line(Message message);
// These throw Error, naming the bad field. But a job message with a valid id is returned despite a bad field, with
// Job::unreadable set, so that the job is listed and never started. The names of fields that the protocol does not have
// are added to `unknown`.
AdapterRequest read_adapter_request(std::string_view line);
Message read_message(std::string_view line, std::set<std::string>& unknown);

}  // namespace lanai::child
