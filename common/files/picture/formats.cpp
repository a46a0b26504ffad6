// This file has what the readers and writers of all picture formats share: the error messages, and
// the calls of the library stb.

#include "common/files/picture/formats.hpp"

#include <fmt/format.h>
#include <stb_image.h>

#include <climits>
#include <cstring>
#include <memory>

#include "common/support/error.hpp"
#include "common/support/terminal.hpp"

namespace course::formats {

void refuse_as_truncated() { throw InputError("it is truncated; check that it was copied whole"); }

void refuse_as_damaged(std::string_view reason) {
  refuse_kind(fmt::format("damaged or of a rare kind ({})", reason));
}

void refuse_kind(std::string_view kind) {
  throw NeedsImageMagick(fmt::format(
      "it is {}; to read it, install ImageMagick: sudo apt-get install imagemagick", kind));
}

void require_size(std::size_t width, std::size_t height) {
  if (width == 0 || height == 0) refuse_as_damaged("it has no pixels");
  if (static_cast<double>(width) * static_cast<double>(height) <= kMostMegapixels * 1e6) return;
  throw InputError(
      fmt::format("its {}x{} pixels are over the limit of {} megapixels; make it smaller", width,
                  height, kMostMegapixels));
}

void warn_of_animation() {
  print_warning("the picture is animated, and only its first frame is used");
}

Image decode_with_stb(std::string_view file) {
  if (file.size() > INT_MAX) refuse_kind("larger than 2 GB");
  const auto* data = reinterpret_cast<const stbi_uc*>(file.data());
  const int size = static_cast<int>(file.size());
  const bool deep = stbi_is_16_bit_from_memory(data, size);
  int width = 0, height = 0, channels = 0;
  const std::unique_ptr<void, void (*)(void*)> pixels(
      deep ? static_cast<void*>(stbi_load_16_from_memory(data, size, &width, &height, &channels, 0))
           : stbi_load_from_memory(data, size, &width, &height, &channels, 0),
      stbi_image_free);
  if (!pixels) refuse_as_damaged(stbi_failure_reason() ? stbi_failure_reason() : "no reason given");
  require_size(width, height);
  Image image(width, height, channels, deep ? 2 : 1);
  std::memcpy(image.pixels.data(), pixels.get(), image.pixels.size());
  return image;
}

void append_to_string(void* string, void* data, int size) {
  std::string& file = *static_cast<std::string*>(string);
  const char* bytes = static_cast<char*>(data);
  if (size == 1) return file.push_back(*bytes);  // stb writes a JPEG one byte at a time.
  file.append(bytes, size);
}

}  // namespace course::formats
