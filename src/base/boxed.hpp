// A value that is usually its type's default, and then takes no room. Copies share it until one is edited.
#pragma once

#include <memory>

namespace lanai {

template <typename Value>
class Boxed {
 public:
  const Value& operator*() const { return value_ ? *value_ : blank; }
  const Value* operator->() const { return &**this; }

  Value& edit() {
    if (value_.use_count() != 1) value_ = std::make_shared<Value>(**this);
    return *value_;
  }

  friend bool operator==(const Boxed& left, const Boxed& right) {
    return left.value_ == right.value_ || *left == *right;
  }

 private:
  static inline const Value blank{};
  std::shared_ptr<Value> value_;
};

}  // namespace lanai
