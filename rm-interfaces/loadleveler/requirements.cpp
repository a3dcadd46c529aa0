#include "loadleveler/requirements.hpp"

#include "base/size.hpp"
#include "base/text.hpp"
#include "common/attribute_table.hpp"

namespace lanai::loadleveler {
namespace {

// The position of the first `wanted` outside all parentheses and quotes, or npos.
std::size_t find_outside(std::string_view text, std::string_view wanted) {
  int depth = 0;
  bool quoted = false;
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (text[at] == '"') quoted = !quoted;
    if (!quoted && text[at] == '(') ++depth;
    if (!quoted && text[at] == ')') --depth;
    if (!quoted && depth == 0 && text.substr(at).starts_with(wanted)) return at;
  }
  return std::string_view::npos;
}

bool apply_comparison(std::string_view term, Request& request) {
  const auto sign = std::min(term.find_first_of("=<>!"), term.size());
  const auto name = lower(trim(term.substr(0, sign)));
  const auto rest = std::min(term.find_first_not_of("=<>!", sign), term.size());
  const auto relation = term.substr(sign, rest - sign);
  const auto values = split(term.substr(rest), "{}\" \t");
  if (values.empty() || term.find("||") != std::string_view::npos) return false;
  if (const auto megabytes = parse_integer(values[0]); name == "memory" && megabytes && relation.starts_with('>')) {
    const Amount least = std::clamp<Amount>(*megabytes, 0, largest_size / megabyte) + (relation == ">" ? 1 : 0);
    for (auto& group : request.groups) group.least_memory = least * megabyte;
    return true;
  }
  if (relation != "==") return false;
  if (name == "machine" && request.constraints->hosts.empty()) {
    for (const auto host : values) request.constraints.edit().hosts.emplace_back(host);
    return true;
  }
  if (values.size() > 1) return false;
  if (name == "arch" || name == "opsys") (name == "arch" ? request.arch : request.opsys) = Name{values[0]};
  for (auto& group : request.groups) {
    if (name == "feature") group.features.emplace_back(values[0]);
  }
  return name == "arch" || name == "opsys" || name == "feature";
}

}  // namespace

void apply_requirements(std::string_view expression, Job& job) {
  for (std::vector terms{expression}; !terms.empty();) {
    const auto term = trim(terms.back());
    terms.pop_back();
    const auto conjunction =
        find_outside(term, "||") == std::string_view::npos ? find_outside(term, "&&") : std::string_view::npos;
    if (conjunction != std::string_view::npos) {
      terms.insert(terms.end(), {term.substr(conjunction + 2), term.substr(0, conjunction)});
    } else if (term.starts_with('(') && find_outside(term, ")") == term.size() - 1) {
      terms.push_back(term.substr(1, term.size() - 2));
    } else if (!term.empty() && !apply_comparison(term, job.request)) {
      note_restriction("requirements", "requirement " + std::string{term}, job);
    }
  }
}

}  // namespace lanai::loadleveler
