// Tells the jobs, nodes and queues of a resource manager after the first from those of the others.
#pragma once

#include <unordered_map>

#include "resource_manager.hpp"

namespace lanai {

class Tagged final : public ResourceManager {
 public:
  Tagged(Name tag, std::shared_ptr<ResourceManager> inner) : tag_{tag}, inner_{std::move(inner)} {}

  Abilities abilities() override { return inner_->abilities(); }
  Reading read(bool nodes_too) override;
  void recall_ended(Instant since, Reading& reading) override;
  std::optional<Refusal> start(const Job& job, const Allocation& allocation) override {
    return inner_->start(own(job), allocation);
  }
  std::optional<Refusal> act(const Job& job, Act act, std::string_view why) override {
    return inner_->act(own(job), act, why);
  }
  std::optional<Refusal> comment(const Job& job, std::string_view text) override {
    return inner_->comment(own(job), text);
  }
  std::optional<Refusal> estimate(const Job& job, std::optional<Instant> start) override {
    return inner_->estimate(own(job), start);
  }
  std::optional<Refusal> answer(const Petition& petition, const Ruling& ruling) override {
    return inner_->answer({petition.kind, own(petition.job)}, ruling);
  }

 private:
  [[nodiscard]] Job marked(Job job) const;
  [[nodiscard]] Management marked(const Management& management) const;
  [[nodiscard]] Job own(Job job) const;
  void follow_nodes(const std::shared_ptr<const NodeList>& nodes);

  Name tag_;
  std::shared_ptr<ResourceManager> inner_;
  Management management_;  // as the manager has it
  // What the manager shares between reads stays shared.
  std::shared_ptr<const NodeList> own_nodes_;
  std::shared_ptr<const NodeList> nodes_;
  std::unordered_map<std::shared_ptr<const Job>, std::shared_ptr<const Job>> jobs_;
};

}  // namespace lanai
