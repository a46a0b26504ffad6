#pragma once

// A camera stores pixels as its sensor saw them, and notes in an EXIF tag which way is up.

#include <string_view>

#include "common/files/picture/image.hpp"

namespace course {

inline constexpr int kMirrored = 2;  // The tag of a picture that is stored from right to left.

// In a JPEG, and in some other files, this comes before the EXIF data.
inline constexpr std::string_view kExifName("Exif\0\0", 6);

// The tag in a file's EXIF data, from 1 to 8. It is 1, "as stored", if it is absent or damaged.
int exif_orientation(std::string_view exif);

// The same for a whole WebP file.
int webp_orientation(std::string_view file);

Image make_upright(Image stored, int orientation);

}  // namespace course
