#pragma once

// The chapters whose steps multiply matrices share this mode, which works on the user's own files.

#include <string>

#include "common/runner/chapter.hpp"

namespace course {

// The mode's options are --a A.npy --b B.npy --out C.npy. It runs `usual_step`, unless --step names
// another.
Mode own_matrices(const std::string& usual_step);

}  // namespace course
