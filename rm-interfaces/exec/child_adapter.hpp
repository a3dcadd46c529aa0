// The daemon's side of an adapter that is a program of its own, and so can crash or hang without harm.
#pragma once

#include <unordered_map>

#include "exec/child_session.hpp"
#include "exec/protocol.hpp"

namespace lanai::child {

class ChildAdapter final : public ResourceManager {
 public:
  ChildAdapter(Path program, ManagerConfig config, Surroundings surroundings)
      : program_{std::move(program)}, config_{std::move(config)}, surroundings_{std::move(surroundings)} {}

  Capabilities capabilities() override;
  PollResult read(bool nodes_too) override;
  void recall_ended(Instant since, PollResult& reading) override;
  std::optional<Refusal> start(const Job& job, const Allocation& allocation) override {
    return order({.type = Ask::Type::start, .id = job.id, .allocation = allocation});
  }
  std::optional<Refusal> act(const Job& job, JobAction act, std::string_view why) override {
    return order({.type = Ask::type_of(act), .id = job.id, .text = std::string{why}});
  }
  std::optional<Refusal> comment(const Job& job, std::string_view text) override {
    return order({.type = Ask::Type::comment, .id = job.id, .text = std::string{text}});
  }
  std::optional<Refusal> estimate(const Job& job, std::optional<Instant> start) override {
    return order({.type = Ask::Type::estimate, .id = job.id, .time = start});
  }
  std::optional<Refusal> answer(const RmRequest& rm_request, const RmReply& reply) override {
    return order({.type = Ask::Type::answer,
                  .id = rm_request.job.id,
                  .allocation = reply.allocation,
                  .text = reply.denial,
                  .kind = rm_request.kind});
  }

 private:
  // All the lines of one answer.
  struct Answer {
    Message last;
    Snapshot::Jobs jobs;
    std::vector<Message> others;
  };

  void launch();
  Answer converse(const Ask& ask);
  Answer exchange(const Ask& ask);
  std::optional<Refusal> order(const Ask& ask);

  Path program_;
  ManagerConfig config_;
  Surroundings surroundings_;
  std::optional<ChildSession> conversation_;
  std::optional<Greeting> greeting_;
  std::shared_ptr<const NodeList> nodes_;
  std::unordered_map<std::string, std::shared_ptr<const Job>> jobs_;  // by its line, which then needs no second reading
  std::set<std::string> unknown_;
};

// One of Lanai's own: beside the running program, or where it was installed.
Path own_program(std::string_view name);

}  // namespace lanai::child
