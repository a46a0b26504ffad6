// This file reads and writes BMP pictures. A BMP has a header, a palette, and rows that are padded
// to a multiple of 4 bytes.
//
// The library stb reads the usual layout. It misreads the others, such as a file with a short or an
// unused palette, so this file unpacks their rows itself.

#include <stb_image_write.h>

#include <array>
#include <bit>
#include <cstdlib>
#include <cstring>

#include "common/files/picture/fields.hpp"
#include "common/files/picture/formats.hpp"
#include "common/support/terminal.hpp"

namespace course::formats {
namespace {

// A file header of 14 bytes is followed by an info header, whose size tells its version.
constexpr std::size_t kFileHeader = 14;
enum InfoSize : std::size_t { kOs2 = 12, kV1 = 40, kV2 = 52, kV3 = 56, kV4 = 108, kV5 = 124 };
enum Compression : std::size_t { kPlain = 0, kRle8 = 1, kRle4 = 2, kBitFields = 3 };

using Rgba = std::array<std::uint8_t, 4>;

struct BmpHeader {
  std::size_t info_size = 0, compression = kPlain;
  std::size_t width = 0, height = 0, pixel_bits = 0;
  bool is_top_down = false;
  // These select a pixel's red, green, blue and alpha bits.
  std::array<std::uint32_t, 4> masks = {};
  std::size_t palette_start = 0, pixels_start = 0;

  bool has_palette() const { return pixel_bits <= 8; }
  std::size_t palette_entry_bytes() const { return info_size == kOs2 ? 3 : 4; }
  std::size_t row_bytes() const { return (width * pixel_bits + 31) / 32 * 4; }
};

// The numbers below are the fields' offsets in the file, and their sizes in bytes.
BmpHeader read_bmp_header(std::string_view file) {
  const auto field = [&](std::size_t at, int bytes) { return little_endian(file, at, bytes); };
  BmpHeader header{.info_size = field(kFileHeader, 4), .pixels_start = field(10, 4)};
  header.palette_start = kFileHeader + header.info_size;
  if (file.size() < std::max(header.palette_start, kFileHeader + kOs2)) refuse_as_truncated();
  if (header.info_size == kOs2) {
    header.width = field(18, 2);
    header.height = field(20, 2);
    header.pixel_bits = field(24, 2);
  } else {
    const auto signed_height = static_cast<std::int32_t>(field(22, 4));
    header.width = field(18, 4);
    header.height = std::llabs(signed_height);
    header.is_top_down = signed_height < 0;
    header.pixel_bits = field(28, 2);
    header.compression = field(30, 4);
  }

  if (header.compression == kBitFields) {
    const std::size_t count = header.info_size >= kV3 ? 4 : 3;
    for (std::size_t i = 0; i < count; ++i) header.masks.at(i) = field(54 + 4 * i, 4);
    // In version 1, the masks follow the info header.
    if (header.info_size == kV1) header.palette_start += 4 * count;
  } else if (header.pixel_bits == 16) {
    header.masks = {0x7C00, 0x03E0, 0x001F, 0};
  } else {
    header.masks = {0xFF0000, 0x00FF00, 0x0000FF, header.pixel_bits == 32 ? 0xFF000000 : 0};
  }
  return header;
}

void require_readable(const BmpHeader& header, std::size_t file_size) {
  const auto is_among = [](std::size_t value, std::initializer_list<std::size_t> known) {
    return std::ranges::count(known, value) > 0;
  };
  if (!is_among(header.info_size, {kOs2, kV1, kV2, kV3, kV4, kV5}))
    refuse_as_damaged("its header has an unknown size");
  if (is_among(header.compression, {kRle8, kRle4})) refuse_kind("a BMP with RLE compression");
  const bool is_plain =
      header.compression == kPlain && is_among(header.pixel_bits, {1, 4, 8, 16, 24, 32});
  const bool has_fields = header.compression == kBitFields && is_among(header.pixel_bits, {16, 32});
  if (!is_plain && !has_fields) refuse_as_damaged("its pixels are stored in an unknown way");
  for (const std::uint32_t mask : header.masks) {
    if (std::popcount(mask) > 8) refuse_kind("a BMP with more than 8 bits in a channel");
  }

  require_size(header.width, header.height);
  if (header.pixels_start < header.palette_start)
    refuse_as_damaged("its pixels start inside its header");
  if (header.has_palette() && header.pixels_start == header.palette_start)
    refuse_as_damaged("it has no palette");
  // The last row needs no padding.
  const std::size_t last_row = (header.width * header.pixel_bits + 7) / 8;
  if (header.pixels_start + (header.height - 1) * header.row_bytes() + last_row > file_size)
    refuse_as_truncated();
}

// In the usual layout, stb knows the header's version well, and the pixels follow a full palette or
// none.
bool has_usual_layout(const BmpHeader& header) {
  const std::size_t palette_bytes = header.has_palette() ? 4 << header.pixel_bits : 0;
  return (header.info_size == kV1 || header.info_size >= kV4) &&
         header.pixels_start == header.palette_start + palette_bytes;
}

// This function extracts one channel from a pixel. If the channel has fewer than 8 bits, they are
// repeated until there are 8, so that white stays white.
std::uint8_t channel_of(std::uint32_t pixel, std::uint32_t mask) {
  if (mask == 0) return 0;
  const int bits = std::popcount(mask);
  std::uint32_t value = (pixel & mask) >> std::countr_zero(mask) << (8 - bits);
  for (int filled = bits; filled < 8; filled *= 2) value |= value >> filled;
  return static_cast<std::uint8_t>(value);
}

Rgba colour_at(std::size_t col, std::string_view row, std::string_view palette,
               const BmpHeader& header) {
  const std::size_t bits = header.pixel_bits, first_bit = col * bits;
  std::size_t pixel = little_endian(row, first_bit / 8, static_cast<int>(bits + 7) / 8);
  if (header.has_palette()) {
    // A byte's leftmost pixel is in its highest bits. An entry is stored like a 24-bit pixel.
    const std::size_t index = (pixel >> (8 - bits - first_bit % 8)) % (std::size_t{1} << bits);
    pixel = little_endian(palette, index * header.palette_entry_bytes(), 3);
  }
  Rgba colour{};
  for (std::size_t i = 0; i < colour.size(); ++i) colour[i] = channel_of(pixel, header.masks[i]);
  return colour;
}

Image unpack_rows(std::string_view file, const BmpHeader& header) {
  const std::string_view palette = piece(file.substr(0, header.pixels_start), header.palette_start);
  Image image(static_cast<int>(header.width), static_cast<int>(header.height),
              header.masks.back() != 0 ? 4 : 3);
  std::byte* next = image.pixels.data();
  bool is_alpha_used = false;
  for (std::size_t y = 0; y < header.height; ++y) {
    const std::size_t stored_y = header.is_top_down ? y : header.height - 1 - y;
    const std::string_view row = file.substr(header.pixels_start + stored_y * header.row_bytes());
    for (std::size_t x = 0; x < header.width; ++x, next += image.channels) {
      const Rgba colour = colour_at(x, row, palette, header);
      std::memcpy(next, colour.data(), image.channels);
      is_alpha_used = is_alpha_used || colour.back() != 0;
    }
  }
  // Many programs leave the fourth byte of a plain pixel at 0, and do not mean it as alpha.
  if (image.has_alpha() && !is_alpha_used && header.compression == kPlain) {
    for (std::size_t i = 3; i < image.pixels.size(); i += 4)
      image.pixels.as<std::uint8_t>()[i] = 255;
  }
  return image;
}

}  // namespace

Image read_bmp(std::string_view file) {
  const BmpHeader header = read_bmp_header(file);
  require_readable(header, file.size());
  // The field that names the colour space says "MBED", backwards, if the file embeds a profile.
  if (header.info_size >= kV4 && piece(file, 70, 4) == "DEBM")
    print_warning("a BMP's colour profile is dropped");
  return has_usual_layout(header) ? decode_with_stb(file) : unpack_rows(file, header);
}

std::string write_bmp(const Image& image) {
  std::string file;
  stbi_write_bmp_to_func(append_to_string, &file, image.width, image.height, image.channels,
                         image.pixels.data());
  return file;
}

}  // namespace course::formats
