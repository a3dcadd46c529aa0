// What the daemon needs of a resource manager. One thread makes all calls to it, and every call has a deadline.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/error.hpp"
#include "base/os/file.hpp"
#include "model/intervention.hpp"
#include "model/refusal.hpp"
#include "model/rm_request.hpp"
#include "model/snapshot.hpp"

namespace lanai {

class StopFlag;

struct PollResult {
  std::shared_ptr<const Snapshot> cluster;
  std::vector<std::string> warnings;  // about how the manager is set up
  std::vector<Job> ended;             // where they were asked for
  std::vector<RmRequest> rm_requests;
};

// Thrown by a read that has reached its server, which will not have Lanai as its scheduler.
class ServerRefuses : public Error {
 public:
  using Error::Error;
};

// What an adapter is given besides its RMCFG line.
struct Surroundings {
  Path home;
  bool read_only = false;              // it must leave no mark on the manager, nor take its scheduler's place
  const StopFlag* stop = nullptr;      // raising it ends any call at once
  std::function<void()> wake = [] {};  // there may be work; for any thread to call
};

class ResourceManager {
 public:
  ResourceManager() = default;
  ResourceManager(const ResourceManager&) = delete;
  ResourceManager& operator=(const ResourceManager&) = delete;
  virtual ~ResourceManager() = default;

  // It does not ask the server, and nothing else is asked of an adapter than what it declares here. Throws Error.
  virtual Capabilities capabilities() = 0;

  // Every job and queue, as of now. Without `nodes_too`, an earlier read of the nodes may be reused. Throws Error.
  virtual PollResult read(bool nodes_too) = 0;
  // Adds the jobs that the manager's own log shows to have ended since then. Where it cannot, it adds a warning.
  virtual void recall_ended(Instant /*since*/, PollResult& /*reading*/) {}

  // These return the manager's refusal, if it refuses. They throw Error when it is unknown whether they took effect.
  virtual std::optional<Refusal> start(const Job& job, const Allocation& allocation) = 0;
  // `why` is for the job's owner.
  virtual std::optional<Refusal> act(const Job& job, JobAction act, std::string_view why) = 0;
  virtual std::optional<Refusal> comment(const Job& /*job*/, std::string_view /*text*/) { return unable(); }
  // Without a time, it takes the estimate away.
  virtual std::optional<Refusal> estimate(const Job& /*job*/, std::optional<Instant> /*start*/) { return unable(); }
  virtual std::optional<Refusal> answer(const RmRequest& /*petition*/, const RmReply& /*ruling*/) { return unable(); }

 protected:
  static Refusal unable() { return {.message = "its adapter cannot do that"}; }
  static std::string unseen_ends_warning(std::string_view cause) {
    return std::string{"jobs that ended unseen are charged to their last sighting, as "}.append(cause).append(
        "; RMCFG ACCOUNTINGDIR names the server's logs");
  }
};

}  // namespace lanai
