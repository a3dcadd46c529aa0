#include "base/name.hpp"

#include <mutex>
#include <unordered_set>

namespace lanai {
namespace {

struct TextHash {
  using is_transparent = void;
  std::size_t operator()(std::string_view text) const { return std::hash<std::string_view>{}(text); }
};

const std::string* intern(std::string_view text, bool may_add) {
  static std::mutex mutex;
  static std::unordered_set<std::string, TextHash, std::equal_to<>> pool;
  const std::lock_guard lock{mutex};
  if (const auto known = pool.find(text); known != pool.end()) return &*known;
  return may_add ? &*pool.emplace(text).first : nullptr;
}

}  // namespace

Name::Name(std::string_view text) : text_{text.empty() ? nullptr : intern(text, true)} {}

Name Name::if_known(std::string_view text) {
  return text.empty() || intern(text, false) != nullptr ? Name{text} : Name{"[UNKNOWN]"};
}

}  // namespace lanai
