// contains(items, item): whether a range holds an item. Stands for std::ranges::contains, which C++20 lacks.
#pragma once

#include <algorithm>

namespace lanai {

bool contains(const auto& items, const auto& item) { return std::ranges::find(items, item) != items.end(); }

}  // namespace lanai
