#pragma once

// These functions read and write NumPy's .npy files of floating-point numbers.

#include <cstdint>
#include <filesystem>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace course {

struct Tensor {
  std::vector<std::int64_t> shape;
  std::vector<float> values;  // The values are in C order, whichever order the file had.
  bool was_float64 = false;
};

// decode_npy() accepts float32 or float64, of either byte order, in C or Fortran order. It throws
// InputError for anything else.
Tensor decode_npy(std::string_view content);
std::string encode_npy(const std::vector<std::int64_t>& shape, std::span<const float> values);

// read_npy() prints a warning when it rounds float64 to float32.
Tensor read_npy(const std::filesystem::path& path);
void write_npy(const std::filesystem::path& path, const std::vector<std::int64_t>& shape,
               std::span<const float> values);

}  // namespace course
