// This file reads and writes JPEG pictures. A JPEG is a list of segments. Each segment starts with
// a marker of two bytes, and a length that includes the length's own two bytes.

#include <stb_image_write.h>

#include "common/files/picture/fields.hpp"
#include "common/files/picture/formats.hpp"
#include "common/files/picture/libjpeg.hpp"
#include "common/files/picture/orientation.hpp"
#include "common/support/terminal.hpp"

namespace course::formats {
namespace {

std::string two_bytes(std::size_t high, std::size_t low) {
  return {static_cast<char>(high), static_cast<char>(low)};
}

// This function stores a colour profile in segments. A segment's length has only 16 bits, so the
// profile is cut into numbered pieces.
std::string profile_segments(std::string_view profile) {
  constexpr std::string_view kMarker = "\xFF\xE2";
  // Each segment also holds its length, the name, the piece's number and the count of pieces.
  constexpr std::size_t kOverhead = 2 + kJpegProfileName.size() + 2;
  constexpr std::size_t kLongestPiece = 0xFFFF - kOverhead;
  const std::size_t count = (profile.size() + kLongestPiece - 1) / kLongestPiece;
  std::string segments;
  for (std::size_t i = 0; i < count; ++i) {
    const std::string_view content = profile.substr(i * kLongestPiece, kLongestPiece);
    const std::size_t length = kOverhead + content.size();
    segments.append(kMarker).append(two_bytes(length / 256, length % 256));
    segments.append(kJpegProfileName).append(two_bytes(i + 1, count)).append(content);
  }
  return segments;
}

}  // namespace

Image read_jpeg(std::string_view file) {
  const JpegFacts facts = inspect_with_libjpeg(file);
  Image image = decode_with_stb(file);
  if (facts.has_gap) print_warning("the JPEG is damaged, so some of its pixels are made up");
  if (facts.lacks_last_scans)
    print_warning("the JPEG seems truncated: its last scans, with the fine detail, are missing");
  if (facts.is_cmyk && !facts.profile.empty()) {
    print_warning("CMYK is turned into RGB without its colour profile");
  } else if (!facts.profile.empty()) {
    image.colours = {.profile = facts.profile, .png_chunks = {}, .is_srgb = false};
  }
  return make_upright(std::move(image), facts.orientation);
}

std::string write_jpeg(const Image& image) {
  constexpr int kQuality = 90;  // At this quality stb halves the colours' resolution.
  std::string file;
  stbi_write_jpg_to_func(append_to_string, &file, image.width, image.height, image.channels,
                         image.pixels.data(), kQuality);
  const std::size_t after_first_segment = 4 + big_endian(file, 4, 2);
  return std::move(file.insert(after_first_segment, profile_segments(image.colours.profile)));
}

}  // namespace course::formats
