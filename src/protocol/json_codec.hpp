// Forwards to protocol/json.hpp.
#pragma once

#include <cmath>

#include "base/text.hpp"
#include "protocol/json.hpp"
