#pragma once

// This file keeps results that take seconds to make, such as compiled code, in the build's folder.

#include <functional>
#include <string>
#include <string_view>

namespace course::sim {

// A learner's answer may write to the cache of data, even when the answer is confined. So code that
// will be loaded and run has a separate cache.
enum class Cache : bool { kOfData, kOfCode };

// This function calls `make`, unless the cache has its result for the same subject and inputs. The
// cache has one file for each subject, so it does not grow as the inputs are edited.
std::string cached(const std::string& subject, std::string_view inputs,
                   const std::function<std::string()>& make, Cache cache = Cache::kOfData);

}  // namespace course::sim
