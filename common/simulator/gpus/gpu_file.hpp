#pragma once

// This file reads the description of a GPU, which is a text of `key = value` lines. The course's
// own descriptions are in data/, and docs/estimate.md lists the keys.

#include "common/simulator/gpus/gpus.hpp"

namespace course::sim {

// A mistake in the text throws an InputError that names the file and the line. The result points
// into `name` and `text`, so both must outlive it.
Gpu read_gpu_file(std::string_view name, std::string_view text);

}  // namespace course::sim
