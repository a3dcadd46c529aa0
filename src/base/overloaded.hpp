// Builds one std::visit visitor from several lambdas.
#pragma once

namespace lanai {

template <typename... Cases>
struct Overloaded : Cases... {
  using Cases::operator()...;
};

template <typename... Cases>
Overloaded(Cases...) -> Overloaded<Cases...>;

}  // namespace lanai
