// Name: an interned string, for the names of users, classes, nodes, features and resources. Equal names share one copy
// of the text, so a Name is copied, compared for equality and hashed as one pointer.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>
#include <string_view>

namespace lanai {

// Interned text is never freed, so a Name is for words that recur, not for job ids or messages.
class Name {
 public:
  Name() = default;
  explicit Name(std::string_view text);
  // For text from a client, which must not make the pool of names grow. Text that is not interned yet gives the name
  // "[UNKNOWN]", which belongs to no user, node or resource.
  static Name if_known(std::string_view text);

  // A scope guard for parsing a client's text that may need new names. While it exists, names that this thread interns
  // count against a budget of 256 KB for the life of the process. Once that is spent, Name(text) acts as if_known().
  // Guards must not be nested.
  class UntrustedText {
   public:
    UntrustedText();
    UntrustedText(const UntrustedText&) = delete;
    UntrustedText& operator=(const UntrustedText&) = delete;
    ~UntrustedText();
  };

  [[nodiscard]] std::string_view view() const { return text_ != nullptr ? std::string_view{*text_} : ""; }
  [[nodiscard]] std::string str() const { return std::string{view()}; }
  [[nodiscard]] bool empty() const { return text_ == nullptr; }
  [[nodiscard]] std::size_t hash() const { return reinterpret_cast<std::uintptr_t>(text_); }

  friend bool operator==(Name, Name) = default;
  // Orders by text, so that no order depends on an address.
  friend bool operator<(Name left, Name right) { return left.view() < right.view(); }

 private:
  const std::string* text_ = nullptr;  // null for the empty name
};

}  // namespace lanai

template <>
struct std::hash<lanai::Name> {
  std::size_t operator()(lanai::Name name) const noexcept { return name.hash(); }
};
