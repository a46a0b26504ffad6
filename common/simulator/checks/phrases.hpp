#pragma once

// The pieces that findings are put together from.

#include "common/simulator/diagnosis/explain.hpp"

namespace course::sim::phrases {

std::string thread_name(unsigned thread);                    // "(1,0)"
Note in_block(const Culprit& who, const std::string& deed);  // "thread (1,0) of block 2 " + deed
Note in_same_block(const Culprit& who, const std::string& deed);  // "thread (1,0) " + deed
std::string verb(const Culprit& who);
std::string element(const Target& what);  // "tile[1][0]"
std::string array(const Target& what);    // "shared array `tile`"
Note access(const Culprit& who, const Target& what, const std::string& remark = "");

}  // namespace course::sim::phrases
