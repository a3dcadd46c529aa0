// Interned names of users, queues, nodes, features and resources: compared and hashed as one pointer.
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
  // For words that anyone may send: all that are not yet names become one, which names nothing.
  static Name if_known(std::string_view text);

  // While one exists, the names that its thread makes come from text that anyone may send. All such new names share
  // 256 KB, and beyond that they are made as by if_known().
  class CallersText {
   public:
    CallersText();
    CallersText(const CallersText&) = delete;
    CallersText& operator=(const CallersText&) = delete;
    ~CallersText();
  };

  [[nodiscard]] std::string_view view() const { return text_ != nullptr ? std::string_view{*text_} : ""; }
  [[nodiscard]] std::string str() const { return std::string{view()}; }
  [[nodiscard]] bool empty() const { return text_ == nullptr; }
  [[nodiscard]] std::size_t hash() const { return reinterpret_cast<std::uintptr_t>(text_); }

  friend bool operator==(Name, Name) = default;
  // By text, so that no order depends on an address.
  friend bool operator<(Name left, Name right) { return left.view() < right.view(); }

 private:
  const std::string* text_ = nullptr;
};

}  // namespace lanai

template <>
struct std::hash<lanai::Name> {
  std::size_t operator()(lanai::Name name) const noexcept { return name.hash(); }
};
