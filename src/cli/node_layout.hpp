// Maui's ways of showing a node's fields.
#pragma once

#include "cli/layout.hpp"
#include "protocol/node_report.hpp"

namespace lanai::commands {

inline bool is_up(const NodeSummary& node) { return node.state != "Down" && node.state != "Drained"; }
inline bool has_work(const NodeSummary& node) { return is_up(node) && node.state != "Idle"; }

// [batch 2:4], with `separator` for the blank: how many of its processors each class is not using.
inline std::string classes_in_words(const NodeSummary& node, char separator) {
  const auto all = value_named(node.configured, "procs");
  std::vector<std::string> words;
  for (const auto& [name, used] : node.classes)
    words.push_back(name + separator + std::to_string(std::max<std::int64_t>(all - used, 0)) + ':' +
                    std::to_string(all));
  return bracketed(words);
}

}  // namespace lanai::commands
