// This file recognises a picture's format by its signature, the fixed bytes near its start. It then
// calls that format's reader.

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "common/files/picture/fields.hpp"
#include "common/files/picture/formats.hpp"
#include "common/support/error.hpp"
#include "common/support/files.hpp"

namespace course {
namespace {

using namespace formats;
using namespace std::string_view_literals;

struct Format {
  std::string_view name, signature;
  Image (*read)(std::string_view file) = nullptr;
  // The signature starts at this offset in the file.
  std::size_t at = 0;
};

// ImageMagick reads the formats that have no `read` function. It knows them by the same names.
constexpr auto kFormats = std::to_array<Format>({
    {.name = "PNG", .signature = "\x89PNG", .read = read_png},
    {.name = "JPEG", .signature = "\xFF\xD8", .read = read_jpeg},
    {.name = "BMP", .signature = "BM", .read = read_bmp},
    {.name = "GIF", .signature = "GIF8", .read = read_gif},
    {.name = "PBM", .signature = "P4", .read = read_pnm},
    {.name = "PGM", .signature = "P5", .read = read_pnm},
    {.name = "PPM", .signature = "P6", .read = read_pnm},
    {.name = "PBM", .signature = "P1"},
    {.name = "PGM", .signature = "P2"},
    {.name = "PPM", .signature = "P3"},
    {.name = "PAM", .signature = "P7"},
    {.name = "WebP", .signature = "WEBP", .at = 8},
    {.name = "AVIF", .signature = "ftypavi", .at = 4},
    {.name = "HEIC", .signature = "ftyphe", .at = 4},
    {.name = "HEIC", .signature = "ftypmif", .at = 4},
    {.name = "HEIC", .signature = "ftypmsf", .at = 4},
    {.name = "JXL", .signature = "\xFF\x0A"},
    {.name = "JXL", .signature = "JXL ", .at = 4},
    {.name = "TIFF", .signature = "II*\0"sv},
    {.name = "TIFF", .signature = "MM\0*"sv},
    {.name = "ICO", .signature = "\0\0\1\0"sv},
    {.name = "PSD", .signature = "8BPS"},
});

// These formats are recognised only to tell the user that they must be converted first.
constexpr auto kWithoutPlainPixels = std::to_array<Format>({
    {.name = "a video", .signature = "ftyp", .at = 4},
    {.name = "PDF", .signature = "%PDF"},
    {.name = "SVG", .signature = "<svg"},
    {.name = "Radiance HDR, whose floats would be lost", .signature = "#?R"},
});

Format format_of(std::string_view file) {
  if (file.empty()) throw InputError("the file is empty; check that it was copied whole");
  const auto fits = [&](const Format& format) {
    return piece(file, format.at).starts_with(format.signature);
  };
  if (const auto* format = std::ranges::find_if(kFormats, fits); format != kFormats.end())
    return *format;
  const auto* other = std::ranges::find_if(kWithoutPlainPixels, fits);
  if (other == kWithoutPlainPixels.end() && looks_like_tga(file)) return {"TGA", "", read_tga};
  throw InputError(fmt::format(
      "it is {}; convert it first, with ImageMagick's `convert FILE picture.png`",
      other != kWithoutPlainPixels.end() ? other->name
                                         : "not PNG, JPEG or any picture that is known here"));
}

}  // namespace

Image decode_image(std::string_view file) {
  const Format format = format_of(file);
  if (!format.read) refuse_kind(format.name);
  return format.read(file);
}

Image read_image(const std::filesystem::path& path) {
  const std::string file = read_file(path);
  try {
    try {
      return decode_image(file);
    } catch (const NeedsImageMagick& refusal) {
      return read_with_imagemagick(file, format_of(file).name, refusal);
    }
  } catch (const InputError& error) {
    throw InputError(fmt::format("cannot use '{}': {}", path.string(), error.what()));
  }
}

}  // namespace course
