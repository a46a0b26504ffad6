// This file reads the EXIF orientation of a picture, and turns or flips the picture to match it.

#include "common/files/picture/orientation.hpp"

#include <algorithm>
#include <cstring>

#include "common/files/picture/fields.hpp"

namespace course {

// EXIF data is a small TIFF file: a byte order, then the place of a list of 12-byte entries.
int exif_orientation(std::string_view exif) {
  constexpr std::size_t kOrientationTag = 0x0112, kLongType = 4;
  if (exif.starts_with("Exif")) exif = piece(exif, kExifName.size());
  const auto field = [&](std::size_t at, int bytes) {
    return number(exif, at, bytes, exif.starts_with("MM"));
  };
  const std::size_t list = field(4, 4);
  for (std::size_t i = 0; i < field(list, 2); ++i) {
    const std::size_t entry = list + 2 + 12 * i;
    if (field(entry, 2) != kOrientationTag) continue;
    const std::size_t value = field(entry + 8, field(entry + 2, 2) == kLongType ? 4 : 2);
    return value >= 1 && value <= 8 ? static_cast<int>(value) : 1;
  }
  return 1;
}

// After its header, a WebP is a list of chunks: a name, a length, and content of an even size.
int webp_orientation(std::string_view file) {
  constexpr std::size_t kFileHeader = 12, kChunkHeader = 8;
  for (std::size_t at = kFileHeader; at < file.size();) {
    const std::size_t length = little_endian(file, at + 4, 4);
    if (piece(file, at, 4) == "EXIF")
      return exif_orientation(piece(file, at + kChunkHeader, length));
    at += kChunkHeader + length + length % 2;
  }
  return 1;
}

Image make_upright(Image stored, int orientation) {
  if (orientation == 1) return stored;
  // The tags 5 to 8 swap the rows and the columns. Each tag may also reverse the stored columns,
  // the stored rows, or both.
  const bool sideways = orientation >= 5;
  const bool from_right = orientation == 2 || orientation == 3 || orientation >= 7;
  const bool from_bottom =
      orientation == 3 || orientation == 4 || orientation == 6 || orientation == 7;
  Image upright(sideways ? stored.height : stored.width, sideways ? stored.width : stored.height,
                stored.channels, stored.channel_bytes);
  upright.colours = stored.colours;

  // The loop copies this many columns at a time, so that their source stays in the cache. Chapter
  // 05 explains why.
  constexpr int kBand = 32;
  const std::size_t bytes = stored.pixel_bytes();
#pragma omp parallel for
  for (int band = 0; band < upright.width; band += kBand) {
    for (int y = 0; y < upright.height; ++y) {
      for (int x = band; x < std::min(band + kBand, upright.width); ++x) {
        const int across = sideways ? y : x, down = sideways ? x : y;
        const std::size_t row = from_bottom ? stored.height - 1 - down : down;
        const std::size_t col = from_right ? stored.width - 1 - across : across;
        std::memcpy(
            upright.pixels.data() + (static_cast<std::size_t>(y) * upright.width + x) * bytes,
            stored.pixels.data() + (row * stored.width + col) * bytes, bytes);
      }
    }
  }
  return upright;
}

}  // namespace course
