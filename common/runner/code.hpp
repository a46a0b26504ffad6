#pragma once

#include <filesystem>

#include "common/runner/chapter.hpp"

namespace course {

// Of sources and all that they include. It changes with their code, but not with comments or
// layout.
std::string fingerprint_of(const std::vector<std::filesystem::path>& sources);

// That of a step. It is empty for another's library, and where the source cannot be found.
std::string code_of(const Chapter& chapter, const Step& step);

}  // namespace course
