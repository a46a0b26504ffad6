#pragma once

// This file gives the tests the answers that doublers.cu defines.

#include <map>
#include <string>

namespace course::testing {

using Doubler = void(const float* in, float* out, int n);

const std::map<std::string, Doubler*>& doublers();  // doublers() returns the answers by name.

}  // namespace course::testing
