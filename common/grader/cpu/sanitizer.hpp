#pragma once

// AddressSanitizer does for a CPU answer what the simulator does for a kernel. Its library has to
// be the first in the examiner, so the grader starts a second examiner for it.

#include <filesystem>

#include "common/grader/kind.hpp"
#include "common/grader/marks.hpp"

namespace course {

// The same step. At its first bad access, the sheet gets a mark that names the array and the line
// of `source`, and the examiner ends.
Step under_sanitizer(Step step, const Kind& kind, const std::filesystem::path& source,
                     MarkSheet& sheet);

}  // namespace course
