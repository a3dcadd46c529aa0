// Forwards to base/record.hpp.
#pragma once

#include <cstdint>

#include "base/record.hpp"
