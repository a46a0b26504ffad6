#pragma once

// This file defines a picture in memory, and the functions that read and write one in any format.

#include <cstddef>
#include <filesystem>
#include <string>

#include "common/support/bytes.hpp"

namespace course {

// A larger picture is refused.
inline constexpr int kMostMegapixels = 500;

// Colours holds what a file says about its colour space. The course passes this on to the output
// file, and never applies it to the pixels.
struct Colours {
  std::string profile;  // This is an ICC colour profile.
  // These are a PNG's own chunks on gamma, primaries and profile, unchanged.
  std::string png_chunks;
  bool is_srgb = true;  // Viewers assume sRGB, so a file that does not say so loses nothing.
};

// An Image stores rows of pixels from the top, with no gaps. A pixel is grey, grey and alpha, RGB
// or RGBA.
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
  int channels;       // A pixel has 1 to 4 channels.
  int channel_bytes;  // A channel has 1 byte, or 2 in this machine's byte order.
  Bytes pixels;
  Colours colours;
};

// This function reads a picture, and turns it upright as a viewer would. It warns of anything that
// it leaves out, and throws InputError for a file that it cannot use.
Image read_image(const std::filesystem::path& path);
// This function reads only PNG, JPEG, BMP, GIF, TGA and PNM. It never calls ImageMagick.
Image decode_image(std::string_view file);

// The path's extension chooses the format. The function warns of anything that the format cannot
// hold.
void write_image(const std::filesystem::path& path, const Image& image);

// This function refuses a path that write_image() would refuse.
void require_image_path(const std::filesystem::path& path);

// The test card is a picture on which a transpose is easy to tell from a rotation or a flip.
Image test_card();

}  // namespace course
