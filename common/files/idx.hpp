#pragma once

// decode_idx() reads IDX, the file format of MNIST and Fashion-MNIST. Such a file holds one array
// of bytes, and may be compressed with gzip.

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace course {

struct Idx {
  std::vector<std::uint32_t> shape;
  std::string bytes;
};

// This function throws InputError. The message is written to follow the file's name.
Idx decode_idx(std::string_view content);

}  // namespace course
