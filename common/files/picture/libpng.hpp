#pragma once

// These functions read and write PNG with libpng, and not with stb. Unlike stb, libpng tests
// checksums, writes 16-bit channels, and has no limit of 1 GB.

#include "common/files/picture/image.hpp"

namespace course::formats {

Image decode_with_libpng(std::string_view file);
std::string encode_with_libpng(const Image& image, const std::string& profile);

}  // namespace course::formats
