// Builds one std::visit visitor from several lambdas.
#pragma once

namespace lanai {

template <typename... Cases>
struct Overloaded : Cases... {  // NOLINT(misc-multiple-inheritance): inheriting each lambda is the purpose
  using Cases::operator()...;
};

template <typename... Cases>
Overloaded(Cases...) -> Overloaded<Cases...>;

}  // namespace lanai
