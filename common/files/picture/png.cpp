// This file reads and writes the metadata of PNG pictures, and leaves the pixels to libpng.cpp. A
// PNG is a signature and a list of chunks. Each chunk has a length, a name, the content and a
// checksum.

#include "common/files/picture/fields.hpp"
#include "common/files/picture/formats.hpp"
#include "common/files/picture/libpng.hpp"
#include "common/files/picture/orientation.hpp"

namespace course::formats {

// These are sizes in bytes: the signature, a chunk without its content, and the content of the
// first chunk, IHDR.
constexpr std::size_t kSignatureBytes = 8, kChunkOverhead = 12, kIhdrBytes = 13;

Image read_png(std::string_view file) {
  if (file.size() < kSignatureBytes + kChunkOverhead + kIhdrBytes) refuse_as_truncated();
  if (piece(file, kSignatureBytes + 4, 4) != "IHDR") refuse_as_damaged("it has no header");
  require_size(big_endian(file, kSignatureBytes + 8, 4), big_endian(file, kSignatureBytes + 12, 4));

  int orientation = 1;
  bool says_srgb = false;
  std::string colour_chunks;
  std::string_view name;
  for (std::size_t at = kSignatureBytes; name != "IEND";) {
    const std::size_t length = big_endian(file, at, 4);
    if (at + kChunkOverhead + length > file.size()) refuse_as_truncated();
    name = file.substr(at + 4, 4);
    const std::string_view content = file.substr(at + 8, length);
    if (name == "eXIf") orientation = exif_orientation(content);
    if (name == "acTL" && big_endian(content, 0, 4) > 1) warn_of_animation();
    if (name == "sRGB") says_srgb = true;
    if (name == "sRGB" || name == "gAMA" || name == "cHRM" || name == "iCCP" || name == "cICP") {
      colour_chunks += file.substr(at, kChunkOverhead + length);
    }
    at += kChunkOverhead + length;
  }

  Image image = decode_with_libpng(file);
  image.colours.is_srgb = says_srgb || colour_chunks.empty();
  image.colours.png_chunks = colour_chunks;
  return make_upright(std::move(image), orientation);
}

std::string write_png(const Image& image) {
  const Colours& colours = image.colours;
  std::string file = encode_with_libpng(image, colours.png_chunks.empty() ? colours.profile : "");
  return std::move(file.insert(kSignatureBytes + kChunkOverhead + kIhdrBytes, colours.png_chunks));
}

}  // namespace course::formats
