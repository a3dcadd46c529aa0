#include "explain/phrases.hpp"

#include <fmt/core.h>

#include <array>

#include "base/size.hpp"
#include "base/text.hpp"

namespace lanai {

std::string cite(const Origin& origin, std::string_view otherwise) {
  if (origin.setting.empty()) return std::string{otherwise};
  if (origin.file.empty()) return "PBS " + origin.setting.str();
  const auto file = origin.file.view();
  return fmt::format("{}:{}: {}", file.substr(file.rfind('/') + 1), origin.line, origin.setting.view());
}

std::string amount_of(Name resource, Amount amount) {
  if (resource == resource::procs) return counted(amount, "processor");
  if (resource == resource::gpus) return counted(amount, "GPU");
  if (resource::is_size(resource)) return fmt::format("{} of {}", format_size(amount), resource.view());
  return fmt::format("{} {}", amount, resource.view());
}

std::string amount_of(Quantity what, Amount amount) {
  switch (what) {
    case Quantity::jobs: return counted(amount, "job");
    case Quantity::procs: return counted(amount, "processor");
    case Quantity::nodes: return counted(amount, "node");
    case Quantity::proc_seconds: return counted(amount, "processor-second");
    case Quantity::walltime: break;
  }
  return "a walltime of " + format_duration(Seconds{amount});
}

std::string resource_noun(Name resource) {
  if (resource == resource::procs) return "processors";
  return resource == resource::gpus ? "GPUs" : resource.str();
}

std::string subject_of(const OverLimit& limit, Name user) {
  constexpr std::array<std::string_view, 5> kinds{"user", "group", "account", "class", "QOS"};
  if (limit.kind == CredentialKind::system) return "the cluster";
  const auto subject = fmt::format("{} {}", kinds.at(static_cast<std::size_t>(limit.kind)), limit.who.view());
  return limit.per_user ? fmt::format("user {} in {}", user.view(), subject) : subject;
}

std::string some_of(const std::vector<Name>& few, Amount total) {
  std::vector<std::string> words;
  words.reserve(few.size() + 1);
  for (const auto name : few) words.push_back(name.str());
  if (total > std::ssize(few)) words.push_back(fmt::format("{} more", total - std::ssize(few)));
  return join_as_list(words);
}

std::string nodes_of(const Allocation& allocation) {
  constexpr std::size_t most = 4;
  std::vector<Name> few;
  for (std::size_t place = 0; place < std::min(allocation.size(), most); ++place) few.push_back(allocation[place].node);
  return some_of(few, std::ssize(allocation));
}

std::string shell_word(std::string_view id) {
  return id.find('[') == std::string_view::npos ? std::string{id} : fmt::format("'{}'", id);
}

}  // namespace lanai
