// A request to the resource manager as a value, so that the loop can ask for one without making it.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <variant>

#include "common/resource_manager.hpp"

namespace lanai {

struct ReadCluster {
  bool nodes_too = true;
  std::optional<Instant> ended_since;  // asks for the manager's log as well
};

struct StartJob {
  std::shared_ptr<const Job> job;
  Allocation allocation;
};

struct ActOnJob {
  std::shared_ptr<const Job> job;
  Intervention intervention;
  std::string why;
  std::optional<Intervention> earlier;  // to go back to, if this is never sent
};

ActOnJob act_on(std::shared_ptr<const Job> job, const Intervention& intervention, std::optional<Intervention> earlier);

struct CommentOnJob {
  std::shared_ptr<const Job> job;
  std::string text;
};

struct EstimateStart {
  std::shared_ptr<const Job> job;
  std::optional<Instant> start;
};

struct AnswerRmRequest {
  std::shared_ptr<const RmRequest> rm_request;
  RmReply reply;
};

using RmCall = std::variant<ReadCluster, StartJob, ActOnJob, CommentOnJob, EstimateStart, AnswerRmRequest>;

struct RmOutcome {
  PollResult reading;
  Capabilities capabilities;  // with a reading
  std::optional<Refusal> refusal;
  std::string fault;  // if not empty, nothing is known of the call's effect
};

// "jobstart", and the like.
std::string name_of(const RmCall& call);
RmOutcome perform(ResourceManager& manager, const RmCall& call);

}  // namespace lanai
