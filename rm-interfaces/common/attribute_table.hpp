// An adapter's AttributeTable lists every attribute that its server defines, and says whether Lanai applies it.
// RuleReview checks the server's records against that table, and reports the settings that Lanai does not apply.
#pragma once

#include <map>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "common/rm_record.hpp"
#include "model/job.hpp"
#include "model/server_rules.hpp"

namespace lanai {

// What Lanai does with an attribute.
enum class Handling : std::uint8_t {
  applied,      // Lanai schedules by it
  no_bearing,   // irrelevant to scheduling
  preference,   // not applied; reported wherever it is set
  restriction,  // not applied; reported, and blocks the jobs that it covers until ACCEPTUNAPPLIED names it
  conditional,  // not applied; the adapter reports it only where other settings give it an effect
};

// A set of attributes that belong to one kind of object and are handled alike.
struct AttributeRow {
  std::string_view object;  // the kind of object: "server", "queue", "node", "job", ...
  Handling handling;
  std::string_view names;     // the attribute names, separated by spaces
  std::string_view reason;    // how the attributes are applied, why they are irrelevant, or what they would do
  std::string_view harmless;  // values that have no effect and are not reported; lower case, separated by spaces
};

class AttributeTable {
 public:
  // `rows` must outlive the table.
  explicit AttributeTable(std::span<const AttributeRow> rows);

  // Null for an attribute that is missing from the table.
  [[nodiscard]] const AttributeRow* find(std::string_view object, std::string_view name) const;
  // The names of the job attributes that the adapter must request from the server: all but the `no_bearing` ones.
  [[nodiscard]] std::vector<std::string> job_attributes() const;
  // Adds to Job::unapplied each `preference` or `restriction` that the job's record sets to other than a harmless
  // value. A restriction also blocks the job; see note_restriction().
  void review_job(const rm::Record& record, Job& job) const;

 private:
  std::span<const AttributeRow> rows_;
  std::map<std::string_view, std::unordered_map<std::string_view, const AttributeRow*>> by_object_;
  std::vector<std::pair<std::string_view, const AttributeRow*>> unapplied_job_attributes_;
};

// Collects the UnappliedRules found in one poll of a server.
class RuleReview {
 public:
  explicit RuleReview(const AttributeTable& table) : table_{&table} {}

  // Each of these reports the attributes of `record` that are set but not applied, or are missing from the table (which
  // blocks no job). `object` is the kind of object, as in AttributeRow. A restriction found by review() covers all
  // jobs, and one found by review_queue() covers the jobs of that queue.
  void review(std::string_view object, const rm::Record& record);
  void review_queue(const rm::Record& record);
  // A restriction found here only keeps jobs off `node`: the Node that the record describes, or that its vnode is part
  // of.
  void review_node(std::string_view object, const rm::Record& record, Name node);
  // Adds a rule that the adapter has found without the table.
  void add(UnappliedRule rule) { rules_.push_back(std::move(rule)); }

  // All rules so far. An attribute that is set on several objects gives one rule, which says on how many. But a
  // restriction on queues gives one rule for each queue.
  [[nodiscard]] std::vector<UnappliedRule> rules() const;

 private:
  // The occurrences of one attribute across all objects of one kind.
  struct Occurrences {
    UnappliedRule first;
    std::string object;
    std::int64_t count = 0;
  };

  void review(std::string_view object, const rm::Record& record, Name queue, Name node);

  const AttributeTable* table_;
  std::vector<UnappliedRule> rules_;
  std::map<std::pair<std::string, Name>, Occurrences> attributes_;
};

// Words a setting for messages: "the server has max_run = [u:ann=3]", "queue workq has max_run_res.ncpus = 8". `object`
// is the kind of object, and `name` is the object's name.
ConfigLocation setting_of(std::string_view object, std::string_view name, const rm::Attribute& attribute);

// Makes the rule that reports `attribute`. The rule is named OBJECT.ATTRIBUTE or OBJECT.ATTRIBUTE.RESOURCE.
UnappliedRule unapplied_rule(UnappliedRule::Kind kind, std::string_view object, std::string_view name,
                             const rm::Attribute& attribute);

// Records that part of a job's request limits where or when the job may run, and that Lanai does not apply that part.
// The job is blocked until ACCEPTUNAPPLIED lists "job.<name>". checkjob shows `text`.
void note_restriction(std::string_view name, std::string text, Job& job);

}  // namespace lanai
