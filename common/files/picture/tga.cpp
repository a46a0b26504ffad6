// This file reads and writes TGA pictures. A TGA has a header, a comment, a palette, and pixels
// that may be run-length encoded.
//
// The header's fields are at these offsets: 0 is the comment's length, 1 says whether there is a
// palette, 2 is the kind of picture, 3 is the palette's first index, 5 is its length, 7 is the bits
// of each entry, 12 is the width, 14 is the height, 16 is the bits of a pixel, and 17 has flags.

#include <stb_image_write.h>

#include "common/files/picture/fields.hpp"
#include "common/files/picture/formats.hpp"
#include "common/files/picture/orientation.hpp"

namespace course::formats {

// The header has 18 bytes. kRunLengthEncoded is a bit of the kind, and kRightToLeft is one of the
// flags.
constexpr std::size_t kTgaHeader = 18, kRunLengthEncoded = 8, kRightToLeft = 0x10;

bool looks_like_tga(std::string_view file) {
  const auto field = [&](std::size_t at) { return little_endian(file, at, 1); };
  const std::size_t kind = field(2) & ~kRunLengthEncoded, bits = field(16);
  return kind >= 1 && kind <= 3 && field(1) == (kind == 1 ? 1 : 0) &&
         (bits == 8 || bits == 15 || bits == 16 || bits == 24 || bits == 32);
}

Image read_tga(std::string_view file) {
  const auto field = [&](std::size_t at, int bytes = 1) { return little_endian(file, at, bytes); };
  require_size(field(12, 2), field(14, 2));
  if (field(1) && field(3, 2) != 0) refuse_kind("a TGA whose palette does not start at 0");
  const std::size_t pixels = field(12, 2) * field(14, 2), pixel = (field(16) + 7) / 8;

  std::size_t end = kTgaHeader + field(0) + field(1) * field(5, 2) * ((field(7) + 7) / 8);
  if (field(2) & kRunLengthEncoded) {
    // Each packet starts with a byte that counts its pixels. If that byte's high bit is set, one
    // pixel follows and is repeated.
    for (std::size_t seen = 0; seen < pixels && end <= file.size();) {
      const std::size_t run = field(end) % 128 + 1;
      seen += run;
      end += 1 + (field(end) >= 128 ? 1 : run) * pixel;
    }
  } else {
    end += pixels * pixel;
  }
  if (end > file.size()) refuse_as_truncated();
  return make_upright(decode_with_stb(file), field(17) & kRightToLeft ? kMirrored : 1);
}

std::string write_tga(const Image& image) {
  std::string file;
  stbi_write_tga_to_func(append_to_string, &file, image.width, image.height, image.channels,
                         image.pixels.data());
  return file;
}

}  // namespace course::formats
