// This file reads and writes binary PNM pictures: PBM (P4), PGM (P5) and PPM (P6). A PNM starts
// with a few numbers in text. The samples follow, and each has one bit, one byte, or two bytes with
// the high byte first.

#include <fmt/format.h>

#include <charconv>
#include <cstring>

#include "common/files/picture/fields.hpp"
#include "common/files/picture/formats.hpp"

namespace course::formats {
namespace {

// This function removes a number from the front of `text`. It also removes the spaces and comments
// before the number, and one space after it.
std::size_t take_number(std::string_view& text) {
  constexpr std::string_view kSpace = " \t\r\n\v\f";
  while ((text = piece(text, text.find_first_not_of(kSpace))).starts_with('#')) {
    text = piece(text, text.find_first_of("\r\n"));
  }
  if (text.empty()) refuse_as_truncated();
  std::size_t value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc()) refuse_as_damaged("its header lacks a number");
  text.remove_prefix(end - text.data());
  text = piece(piece(text, text.starts_with('#') ? text.find_first_of("\r\n") : 0), 1);
  return value;
}

// This function scales the samples, so that the file's maximum, `white`, becomes the largest value
// of a Channel.
template <class Channel>
void rescale_samples(std::string_view samples, std::size_t white, std::span<Channel> out) {
  constexpr std::size_t kWhite = std::numeric_limits<Channel>::max();
  if (white == 255) {
    std::memcpy(out.data(), samples.data(), out.size());
    return;
  }
  for (std::size_t i = 0; i < out.size(); ++i) {
    const std::size_t value = big_endian(samples, i * sizeof(Channel), sizeof(Channel));
    if (value > white) refuse_as_damaged("a sample is above the maximum");
    out[i] = static_cast<Channel>((value * kWhite + white / 2) / white);
  }
}

}  // namespace

Image read_pnm(std::string_view file) {
  const bool in_bits = file[1] == '4';
  const int channels = file[1] == '6' ? 3 : 1;
  file.remove_prefix(2);
  const std::size_t width = take_number(file), height = take_number(file),
                    white = in_bits ? 1 : take_number(file);
  require_size(width, height);
  if (white == 0 || white > 65535) refuse_as_damaged("its maximum is not from 1 to 65535");
  const int bytes = white > 255 ? 2 : 1;
  const std::size_t row = in_bits ? (width + 7) / 8 : width * channels * bytes;
  if (row * height > file.size()) refuse_as_truncated();

  Image image(static_cast<int>(width), static_cast<int>(height), channels, bytes);
  if (in_bits) {
    for (std::size_t i = 0; i < width * height; ++i) {
      const bool black =
          big_endian(file, i / width * row + i % width / 8, 1) & 0x80 >> i % width % 8;
      image.pixels.as<std::uint8_t>()[i] = black ? 0 : 255;
    }
  } else if (bytes == 1) {
    rescale_samples(file, white, image.pixels.as<std::uint8_t>());
  } else {
    rescale_samples(file, white, image.pixels.as<std::uint16_t>());
  }
  return image;
}

std::string write_pnm(const Image& image) {
  std::string file = fmt::format("P{}\n{} {}\n{}\n", image.channels == 1 ? 5 : 6, image.width,
                                 image.height, image.channel_bytes == 1 ? 255 : 65535);
  const std::size_t header = file.size();
  file.append(image.pixels.as<char>().data(), image.pixels.size());
  if (image.channel_bytes == 2) {
    for (std::size_t i = header; i < file.size(); i += 2) std::swap(file[i], file[i + 1]);
  }
  return file;
}

}  // namespace course::formats
