#pragma once

// inspect_with_libjpeg() checks a JPEG before stb decodes its pixels. stb invents any missing
// pixels and does not say so, but libjpeg reports them. The same pass also finds the file's
// metadata.

#include <string>
#include <string_view>

namespace course::formats {

// A segment that holds a piece of a colour profile starts with this.
inline constexpr std::string_view kJpegProfileName("ICC_PROFILE\0", 12);

struct JpegFacts {
  int orientation = 1;  // This is the EXIF tag. See orientation.hpp.
  std::string profile;  // This is an ICC colour profile.
  bool is_cmyk = false;
  bool has_gap = false;           // Some data in the middle is damaged, and viewers show the rest.
  bool lacks_last_scans = false;  // If true, a progressive JPEG has less detail than it should.
};

// This function throws InputError if the file is truncated, damaged, too large, or of a kind that
// stb cannot read.
JpegFacts inspect_with_libjpeg(std::string_view file);

}  // namespace course::formats
