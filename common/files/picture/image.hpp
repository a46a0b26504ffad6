#pragma once

#include <cstddef>
#include <filesystem>
#include <string>

#include "common/support/bytes.hpp"

namespace course {

inline constexpr int kMostMegapixels = 500;

// What the numbers in a picture mean, if its file says. They are passed on, and never applied.
struct Colours {
  std::string profile;     // In ICC's format.
  std::string png_chunks;  // A PNG's own chunks on gamma, primaries and profile, as they were.
  bool is_srgb = true;     // What viewers assume, so nothing is lost by not saying it.
};

// Rows of pixels from the top, with no gaps. A pixel is grey, grey and alpha, RGB or RGBA.
struct Image {
  Image(int width, int height, int channels, int channel_bytes = 1)
      : width(width),
        height(height),
        channels(channels),
        channel_bytes(channel_bytes),
        pixels(pixel_count() * pixel_bytes()) {}

  std::size_t pixel_count() const { return static_cast<std::size_t>(width) * height; }
  int pixel_bytes() const { return channels * channel_bytes; }
  std::size_t row_bytes() const { return static_cast<std::size_t>(width) * pixel_bytes(); }
  bool has_alpha() const { return channels % 2 == 0; }

  int width, height;
  int channels;       // 1 to 4
  int channel_bytes;  // 1, or 2 in this machine's byte order
  Bytes pixels;
  Colours colours;
};

// Reads a picture, and turns it upright as a viewer would. Warns of anything that is left out.
// Throws InputError.
Image read_image(const std::filesystem::path& path);
Image decode_image(std::string_view file);  // Only PNG, JPEG, BMP, GIF, TGA or PNM: no ImageMagick.

// The extension chooses the format. Warns of anything that the format cannot hold.
void write_image(const std::filesystem::path& path, const Image& image);

// Refuses a path that write_image would refuse.
void require_image_path(const std::filesystem::path& path);

// A picture on which a transpose is easy to tell from a rotation or a flip.
Image test_card();

}  // namespace course
