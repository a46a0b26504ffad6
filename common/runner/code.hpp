#pragma once

// A fingerprint is a hash of source code. Each published time is stored with the fingerprint of its
// step, and is shown only while the step's code is unchanged.

#include <filesystem>

#include "common/runner/chapter.hpp"

namespace course {

// The fingerprint covers these sources and all that they include. Comments and spacing do not
// change it.
std::string fingerprint_of(const std::vector<std::filesystem::path>& sources);

// This function returns a step's fingerprint. The result is empty for a vendor's library, and when
// the source files cannot be found.
std::string code_of(const Chapter& chapter, const Step& step);

}  // namespace course
