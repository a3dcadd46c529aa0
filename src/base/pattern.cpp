#include "base/pattern.hpp"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

#include <algorithm>
#include <array>
#include <cstdint>

#include "base/error.hpp"
#include "base/text.hpp"

namespace lanai {
namespace {

// Bounds backtracking to about 100 microseconds of work, which is ample for any sensible pattern on a name.
constexpr std::uint32_t match_limit = 10'000;

PCRE2_SPTR as_bytes(std::string_view text) { return reinterpret_cast<PCRE2_SPTR>(text.empty() ? "" : text.data()); }

std::string describe(int code) {
  std::array<PCRE2_UCHAR, 256> text{};
  const int length = pcre2_get_error_message(code, text.data(), text.size());
  return {text.begin(), text.begin() + std::max(length, 0)};
}

// Whether the expression has a ^ or $ that is not escaped and is outside [...].
bool writes_own_anchor(std::string_view expression) {
  bool in_class = false;
  for (std::size_t at = 0; at < expression.size(); ++at) {
    const char character = expression[at];
    if (character == '\\') ++at;
    if (character == '[' || character == ']') in_class = character == '[';
    if (!in_class && (character == '^' || character == '$')) return true;
  }
  return false;
}

// The lower-case text with which every match must begin, or "" if none can be derived.
std::string literal_prefix(std::string_view expression, bool anchored) {
  if (equal_ignoring_case(expression, "ALL") || expression.find('|') != std::string_view::npos) return "";
  if (expression.starts_with('^')) {
    expression.remove_prefix(1);
  } else if (!anchored || writes_own_anchor(expression)) {
    return "";
  }
  auto prefix = lower(expression);
  const auto end = prefix.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789-_");
  if (end == std::string::npos) return prefix;
  // Any other operator, such as ? or *, may make the last letter optional.
  const bool last_is_sure = end == 0 || prefix[end] == '.' || prefix[end] == '[' || prefix[end] == '$';
  return prefix.substr(0, last_is_sure ? end : end - 1);
}

}  // namespace

Pattern::Pattern(std::string_view expression, Options options) : expression_{expression} {
  const std::uint32_t flags =
      (options.whole ? PCRE2_ANCHORED | PCRE2_ENDANCHORED : 0U) | (options.ignore_case ? PCRE2_CASELESS : 0U);
  int fault = 0;
  PCRE2_SIZE offset = 0;
  code_ = {pcre2_compile(as_bytes(expression), expression.size(), flags, &fault, &offset, nullptr), pcre2_code_free};
  if (!code_) throw Error{"'{}' is not a valid pattern: {} at character {}", expression, describe(fault), offset};
}

bool Pattern::matches(std::string_view text) const {
  thread_local const std::unique_ptr<pcre2_match_data, void (*)(pcre2_match_data*)> data{
      pcre2_match_data_create(1, nullptr), pcre2_match_data_free};
  thread_local const std::unique_ptr<pcre2_match_context, void (*)(pcre2_match_context*)> context{
      pcre2_match_context_create(nullptr), pcre2_match_context_free};
  pcre2_set_match_limit(context.get(), match_limit);
  const int result = pcre2_match(code_.get(), as_bytes(text), text.size(), 0, 0, data.get(), context.get());
  if (result < PCRE2_ERROR_NOMATCH) throw Error{"the pattern '{}' is too costly: {}", expression_, describe(result)};
  return result != PCRE2_ERROR_NOMATCH;
}

std::string_view short_host_name(std::string_view host) {
  return host.find_first_not_of("0123456789.") == std::string_view::npos ? host : cut(host, ".").first;
}

bool same_host(std::string_view left, std::string_view right) {
  return equal_ignoring_case(left, right) || equal_ignoring_case(short_host_name(left), right) ||
         equal_ignoring_case(left, short_host_name(right));
}

NodeExpression::NodeExpression(std::string_view expression, bool anchored)
    : text_{expression}, prefix_{literal_prefix(expression, anchored)} {
  if (!prefix_.empty() && prefix_.size() == expression.size()) return;
  pattern_.emplace(equal_ignoring_case(expression, "ALL") ? ".*" : expression,
                   Pattern::Options{.whole = anchored && !writes_own_anchor(expression), .ignore_case = true});
}

bool NodeExpression::matches(std::string_view node) const {
  return same_host(text_, node) || (pattern_ && (pattern_->matches(node) || pattern_->matches(short_host_name(node))));
}

}  // namespace lanai
