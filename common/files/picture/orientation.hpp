#pragma once

// These functions turn a picture upright. A camera stores pixels as its sensor saw them, and an
// EXIF tag in the file says which way is up.

#include <string_view>

#include "common/files/picture/image.hpp"

namespace course {

inline constexpr int kMirrored = 2;  // This tag means that the rows run from right to left.

// In a JPEG, and in some other files, this comes before the EXIF data.
inline constexpr std::string_view kExifName("Exif\0\0", 6);

// This function returns the tag in EXIF data, from 1 to 8. If the tag is absent or damaged, it
// returns 1, which means "as stored".
int exif_orientation(std::string_view exif);

// This function does the same for a whole WebP file.
int webp_orientation(std::string_view file);

Image make_upright(Image stored, int orientation);

}  // namespace course
