#include "common/attribute_table.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/contains.hpp"
#include "base/text.hpp"

namespace lanai {
namespace {

constexpr std::size_t longest_quoted_value = 200;

bool is_reported_where_set(const AttributeRow& row) {
  return row.handling == Handling::preference || row.handling == Handling::restriction;
}

bool has_effect(const AttributeRow& row, std::string_view value) {
  auto word = lower(value);
  std::erase(word, ' ');
  return !word.empty() && !contains(split(row.harmless), word);
}

std::string full_name(const rm::Attribute& attribute) {
  return attribute.resource.empty() ? attribute.name : fmt::format("{}.{}", attribute.name, attribute.resource);
}

}  // namespace

AttributeTable::AttributeTable(std::span<const AttributeRow> rows) : rows_{rows} {
  for (const auto& row : rows) {
    for (const auto name : split(row.names)) {
      by_object_[row.object].emplace(name, &row);
      if (row.object == "job" && is_reported_where_set(row)) unapplied_job_attributes_.emplace_back(name, &row);
    }
  }
}

const AttributeRow* AttributeTable::find(std::string_view object, std::string_view name) const {
  const auto rows = by_object_.find(object);
  if (rows == by_object_.end()) return nullptr;
  const auto row = rows->second.find(name);
  return row != rows->second.end() ? row->second : nullptr;
}

std::vector<std::string> AttributeTable::job_attributes() const {
  std::vector<std::string> names;
  for (const auto& row : rows_) {
    if (row.object != "job" || row.handling == Handling::no_bearing) continue;
    for (const auto name : split(row.names)) names.emplace_back(name);
  }
  return names;
}

void AttributeTable::review_job(const rm::Record& record, Job& job) const {
  for (const auto& [name, row] : unapplied_job_attributes_) {
    const auto value = record.get(name);
    if (value.empty() || value == row->harmless || !has_effect(*row, value)) continue;
    auto text = fmt::format("{}={}", name, value);
    if (row->handling == Handling::restriction) {
      note_restriction(name, std::move(text), job);
    } else {
      job.unapplied.push_back(std::move(text));
    }
  }
}

void RuleReview::review(std::string_view object, const rm::Record& record) { review(object, record, {}, {}); }

void RuleReview::review_queue(const rm::Record& record) { review("queue", record, Name{record.name}, {}); }

void RuleReview::review_node(std::string_view object, const rm::Record& record, Name node) {
  review(object, record, {}, node);
}

void RuleReview::review(std::string_view object, const rm::Record& record, Name queue, Name node) {
  using enum UnappliedRule::Kind;
  for (const auto& attribute : record.attributes) {
    const auto* row = table_->find(object, attribute.name);
    if (row != nullptr && (!is_reported_where_set(*row) || !has_effect(*row, attribute.value))) continue;
    auto kind = unknown;
    if (row != nullptr) kind = row->handling == Handling::restriction ? restriction : preference;
    const auto scope = kind == restriction ? queue : Name{};
    auto& found = attributes_[{fmt::format("{}.{}", object, full_name(attribute)), scope}];
    if (++found.count == 1) {
      found.first = unapplied_rule(kind, object, record.name, attribute);
      found.first.queue = scope;
      found.object = object;
    }
    auto& nodes = found.first.nodes;
    if (kind == restriction && !node.empty() && (nodes.empty() || nodes.back() != node)) nodes.push_back(node);
  }
}

std::vector<UnappliedRule> RuleReview::rules() const {
  auto all = rules_;
  for (const auto& [key, found] : attributes_) {
    auto& setting = all.emplace_back(found.first).origin.setting;
    if (found.count > 1)
      setting = Name{
          fmt::format("{}, and it is set on {}", setting.view(), counted(found.count - 1, "more " + found.object))};
  }
  return all;
}

ConfigLocation setting_of(std::string_view object, std::string_view name, const rm::Attribute& attribute) {
  const auto owner = object == "server" ? "the server" : fmt::format("{}{}{}", object, name.empty() ? "" : " ", name);
  return {Name{
      fmt::format("{} has {} = {}", owner, full_name(attribute), attribute.value.substr(0, longest_quoted_value))}};
}

UnappliedRule unapplied_rule(UnappliedRule::Kind kind, std::string_view object, std::string_view name,
                             const rm::Attribute& attribute) {
  return {kind, Name{fmt::format("{}.{}", object, full_name(attribute))}, setting_of(object, name, attribute)};
}

void note_restriction(std::string_view name, std::string text, Job& job) {
  job.unapplied.push_back(std::move(text));
  const Name rule{"job." + std::string{name}};
  if (!contains(job.request.constraints->restrictions, rule))
    job.request.constraints.edit().restrictions.push_back(rule);
}

}  // namespace lanai
