#include "base/name.hpp"

#include <mutex>
#include <unordered_set>

namespace lanai {
namespace {

struct TextHash {
  using is_transparent = void;
  std::size_t operator()(std::string_view text) const { return std::hash<std::string_view>{}(text); }
};

const std::string* intern(std::string_view text) {
  static std::mutex mutex;
  static std::unordered_set<std::string, TextHash, std::equal_to<>> pool;
  const std::lock_guard lock{mutex};
  const auto known = pool.find(text);
  return known != pool.end() ? &*known : &*pool.emplace(text).first;
}

}  // namespace

Name::Name(std::string_view text) : text_{text.empty() ? nullptr : intern(text)} {}

}  // namespace lanai
