#pragma once

// stb decodes a JPEG's pixels, but it makes up any that are missing and does not say so. libjpeg
// does say so. It therefore looks through each file first, which also finds the file's metadata.

#include <string>
#include <string_view>

namespace course::formats {

// A segment that holds a piece of a colour profile starts with this.
inline constexpr std::string_view kJpegProfileName("ICC_PROFILE\0", 12);

struct JpegFacts {
  int orientation = 1;  // The EXIF tag.
  std::string profile;  // In ICC's format.
  bool is_cmyk = false;
  bool has_gap = false;           // Some data in the middle is damaged, and viewers show the rest.
  bool lacks_last_scans = false;  // A progressive JPEG then has all its pixels, but less detail.
};

// Throws InputError if the file is truncated, damaged, too large, or of a kind that stb cannot
// read.
JpegFacts inspect_with_libjpeg(std::string_view file);

}  // namespace course::formats
