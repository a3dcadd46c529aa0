#include "base/name.hpp"

#include <mutex>
#include <unordered_set>

namespace lanai {
namespace {

struct TextHash {
  using is_transparent = void;
  std::size_t operator()(std::string_view text) const { return std::hash<std::string_view>{}(text); }
};

constexpr std::string_view unknown_name = "[UNKNOWN]";
constexpr std::size_t untrusted_budget_bytes = std::size_t{256} << 10U;
constexpr std::size_t overhead_bytes_per_name = 64;

thread_local bool reads_untrusted_text = false;  // NOLINT(cppcoreguidelines-avoid-non-const-global-variables)

// Returns the one shared copy of the text. Returns null if there is none yet and `may_add` is false.
const std::string* intern(std::string_view text, bool may_add) {
  static std::mutex mutex;
  static std::unordered_set<std::string, TextHash, std::equal_to<>> pool;
  const std::scoped_lock lock{mutex};
  if (const auto known = pool.find(text); known != pool.end()) return &*known;
  if (!may_add) return nullptr;
  static std::size_t untrusted_bytes = 0;
  if (reads_untrusted_text && untrusted_bytes > untrusted_budget_bytes) return &*pool.emplace(unknown_name).first;
  if (reads_untrusted_text) untrusted_bytes += text.size() + overhead_bytes_per_name;
  return &*pool.emplace(text).first;
}

}  // namespace

Name::Name(std::string_view text) : text_{text.empty() ? nullptr : intern(text, true)} {}

Name Name::if_known(std::string_view text) {
  return text.empty() || intern(text, false) != nullptr ? Name{text} : Name{unknown_name};
}

Name::UntrustedText::UntrustedText() { reads_untrusted_text = true; }
Name::UntrustedText::~UntrustedText() { reads_untrusted_text = false; }

}  // namespace lanai
