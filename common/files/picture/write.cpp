// This file writes a picture. It chooses the format by the path's extension, and reduces the
// picture to what that format can hold.

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <climits>
#include <cstdint>

#include "common/files/picture/formats.hpp"
#include "common/support/error.hpp"
#include "common/support/files.hpp"
#include "common/support/terminal.hpp"
#include "common/support/text.hpp"

namespace course {
namespace {

using namespace formats;

struct Output {
  std::string_view extension;
  std::string (*write)(const Image& image);
  // These are the channels that are written for grey, grey and alpha, RGB and RGBA.
  std::array<int, 4> channels;
  int channel_bytes = 1;  // The format holds at most this many bytes in a channel.
  int longest_side = INT_MAX;
};

constexpr auto kOutputs = std::to_array<Output>({
    {.extension = ".png", .write = write_png, .channels = {1, 2, 3, 4}, .channel_bytes = 2},
    {.extension = ".jpg", .write = write_jpeg, .channels = {1, 1, 3, 3}, .longest_side = 65500},
    {.extension = ".jpeg", .write = write_jpeg, .channels = {1, 1, 3, 3}, .longest_side = 65500},
    {.extension = ".bmp", .write = write_bmp, .channels = {1, 4, 3, 4}},
    {.extension = ".tga", .write = write_tga, .channels = {1, 2, 3, 4}, .longest_side = 65535},
    {.extension = ".pnm", .write = write_pnm, .channels = {1, 1, 3, 3}, .channel_bytes = 2},
    {.extension = ".ppm", .write = write_pnm, .channels = {3, 3, 3, 3}, .channel_bytes = 2},
    {.extension = ".pgm", .write = write_pnm, .channels = {1, 1, 1, 1}, .channel_bytes = 2},
});

const Output& format_of(const std::filesystem::path& path) {
  const auto format =
      std::ranges::find(kOutputs, lower_case(path.extension().string()), &Output::extension);
  if (format != kOutputs.end()) return *format;
  throw InputError(
      fmt::format("cannot tell which format to write '{}' in; end its name in .png, "
                  ".jpg, .bmp, .tga, .ppm or .pgm",
                  path.string()));
}

// This function converts a picture to other channels or another depth. It warns of each kind of
// information that is really lost.
Image reduced(const Image& image, int channels, int channel_bytes) {
  Image result(image.width, image.height, channels, channel_bytes);
  result.colours = image.colours;
  // The conversion works in 16 bits. Multiplying by kStep widens an 8-bit value.
  constexpr unsigned kFull = 65535, kStep = kFull / 255;
  const int colours = channels - result.has_alpha();
  bool lost_alpha = false, lost_colour = false, lost_depth = false;
#pragma omp parallel for reduction(|| : lost_alpha, lost_colour, lost_depth)
  for (std::size_t pixel = 0; pixel < image.pixel_count(); ++pixel) {
    const auto get = [&](int channel) -> unsigned {
      const std::size_t i = pixel * image.channels + channel;
      return image.channel_bytes == 2 ? image.pixels.as<std::uint16_t>()[i]
                                      : image.pixels.as<std::uint8_t>()[i] * kStep;
    };
    const auto set = [&](int channel, unsigned value) {
      const std::size_t i = pixel * channels + channel;
      if (channel_bytes == 2) {
        result.pixels.as<std::uint16_t>()[i] = value;
      } else {
        result.pixels.as<std::uint8_t>()[i] = (value + kStep / 2) / kStep;
      }
      lost_depth = lost_depth || (channel_bytes < image.channel_bytes && value % kStep != 0);
    };
    const bool grey = image.channels < 3;
    const unsigned red = get(0), green = get(grey ? 0 : 1), blue = get(grey ? 0 : 2);
    const unsigned alpha = image.has_alpha() ? get(image.channels - 1) : kFull;
    if (colours == 1) {
      // These are the standard weights of brightness (ITU-R BT.601), in thousandths.
      set(0, (299 * red + 587 * green + 114 * blue + 500) / 1000);
    } else {
      set(0, red);
      set(1, green);
      set(2, blue);
    }
    if (result.has_alpha()) set(colours, alpha);
    lost_colour = lost_colour || (colours == 1 && (red != green || green != blue));
    lost_alpha = lost_alpha || (!result.has_alpha() && alpha != kFull);
  }
  if (lost_alpha) print_warning("this format has no alpha, so it is dropped; .png keeps it");
  if (lost_colour)
    print_warning("this format is grey, so the colours are dropped; .ppm keeps them");
  if (lost_depth)
    print_warning("16 bits a channel are cut to 8 in this format; .png and .pnm keep them");
  return result;
}

}  // namespace

void require_image_path(const std::filesystem::path& path) {
  require_writable(path);
  format_of(path);
}

void write_image(const std::filesystem::path& path, const Image& image) {
  const Output& format = format_of(path);
  if (std::max(image.width, image.height) > format.longest_side) {
    throw InputError(
        fmt::format("cannot write '{}': a side is over its format's limit of {} pixels; use .png",
                    path.string(), format.longest_side));
  }
  const bool keeps_colours =
      format.write == write_png || (format.write == write_jpeg && !image.colours.profile.empty());
  if (!keeps_colours && !image.colours.is_srgb) {
    print_warning("the colour profile or gamma is dropped in this format; .png keeps it");
  }
  const int channels = format.channels.at(image.channels - 1),
            bytes = std::min(image.channel_bytes, format.channel_bytes);
  const bool fits = channels == image.channels && bytes == image.channel_bytes;
  write_file(path, fits ? format.write(image) : format.write(reduced(image, channels, bytes)));
}

}  // namespace course
