// What an adapter does with each attribute that its server defines, and the report of those that it does not apply.
#pragma once

#include <map>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "model/job.hpp"
#include "model/server_rules.hpp"
#include "torque/record.hpp"

namespace lanai {

enum class Handling : std::uint8_t {
  applied,
  no_bearing,   // on scheduling
  preference,   // not applied; it is reported wherever it is set
  restriction,  // not applied; it also blocks the jobs that it covers
  conditional,  // not applied, and the adapter reports it only where other settings give it an effect
};

struct AttributeRow {
  std::string_view object;  // server, queue, node, job, ...
  Handling handling;
  std::string_view names;     // blank-separated
  std::string_view reason;    // how they are applied, why they have no bearing, or what they would do
  std::string_view harmless;  // the blank-separated values with which they ask for nothing, in lower case
};

class AttributeTable {
 public:
  explicit AttributeTable(std::span<const AttributeRow> rows);

  // Null for an attribute that is missing from the table.
  [[nodiscard]] const AttributeRow* find(std::string_view object, std::string_view name) const;
  // The attributes of jobs that the adapter must ask the server for.
  [[nodiscard]] std::vector<std::string> job_attributes() const;
  // Notes in the job those of its attributes that are set and not applied.
  void review_job(const torque::Record& record, Job& job) const;

 private:
  std::span<const AttributeRow> rows_;
  std::map<std::string_view, std::unordered_map<std::string_view, const AttributeRow*>> by_object_;
  std::vector<std::pair<std::string_view, const AttributeRow*>> unapplied_of_jobs_;
};

// Gathers the UnappliedRules of one read of a server.
class RuleReview {
 public:
  explicit RuleReview(const AttributeTable& table) : table_{&table} {}

  // For the server, or another object that bears on all jobs.
  void review(std::string_view object, const torque::Record& record);
  void review_queue(const torque::Record& record);
  // `node` is the model's node that the record is, or is a part of.
  void review_node(std::string_view object, const torque::Record& record, Name node);
  void add(UnappliedRule rule) { rules_.push_back(std::move(rule)); }

  [[nodiscard]] std::vector<UnappliedRule> rules() const;

 private:
  // One attribute, on all the objects of a kind that have it.
  struct Occurrences {
    UnappliedRule first;
    std::string object;
    std::int64_t count = 0;
  };

  void review(std::string_view object, const torque::Record& record, Name queue, Name node);

  const AttributeTable* table_;
  std::vector<UnappliedRule> rules_;
  std::map<std::pair<std::string, Name>, Occurrences> attributes_;  // by name, and by queue for a queue's restriction
};

// "the server has max_run = [u:ann=3]", "queue workq has max_run_res.ncpus = [o:PBS_ALL=8]".
ConfigLocation setting_of(std::string_view object, std::string_view name, const torque::Attribute& attribute);

// Named OBJECT.ATTRIBUTE, or OBJECT.ATTRIBUTE.RESOURCE.
UnappliedRule unapplied_rule(UnappliedRule::Kind kind, std::string_view object, std::string_view name,
                             const torque::Attribute& attribute);

// For a part of a job's own request that limits where or when it may run: `name` goes after "job.", and `text` is for
// checkjob.
void note_restriction(std::string_view name, std::string text, Job& job);

}  // namespace lanai
