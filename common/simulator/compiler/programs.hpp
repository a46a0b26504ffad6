#pragma once

// This file finds NVIDIA's programs nvcc and nvdisasm. The environment variables COURSE_NVCC and
// COURSE_NVDISASM can name other copies.

#include <filesystem>

namespace course::sim {

// Both functions throw InputError if the program is missing.
std::filesystem::path find_nvcc();
std::filesystem::path find_nvdisasm();

}  // namespace course::sim
