#pragma once

// These answers should each double the elements of an array. Most are right, and differ in how they
// go about it.

#include <map>
#include <string>

namespace course::testing {

using Doubler = void(const float* in, float* out, int n);

const std::map<std::string, Doubler*>& doublers();  // By name.

}  // namespace course::testing
