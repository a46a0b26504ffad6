#pragma once

// Where NVIDIA's two programs are. COURSE_NVCC and COURSE_NVDISASM can name others.

#include <filesystem>

namespace course::sim {

// Both throw InputError if there is none.
std::filesystem::path find_nvcc();
std::filesystem::path find_nvdisasm();

}  // namespace course::sim
