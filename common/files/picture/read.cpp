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
  std::size_t at = 0;
};

// Each name is also ImageMagick's, which reads those that have no reader here.
// clang-format off
constexpr auto kFormats = std::to_array<Format>({
    {"PNG", "\x89PNG", read_png}, {"JPEG", "\xFF\xD8", read_jpeg}, {"BMP", "BM", read_bmp}, {"GIF", "GIF8", read_gif},
    {"PBM", "P4", read_pnm}, {"PGM", "P5", read_pnm}, {"PPM", "P6", read_pnm},
    {"PBM", "P1"}, {"PGM", "P2"}, {"PPM", "P3"}, {"PAM", "P7"},
    {"WebP", "WEBP", nullptr, 8}, {"AVIF", "ftypavi", nullptr, 4}, {"HEIC", "ftyphe", nullptr, 4},
    {"HEIC", "ftypmif", nullptr, 4}, {"HEIC", "ftypmsf", nullptr, 4},
    {"JXL", "\xFF\x0A"}, {"JXL", "JXL ", nullptr, 4}, {"TIFF", "II*\0"sv}, {"TIFF", "MM\0*"sv},
    {"ICO", "\0\0\1\0"sv}, {"PSD", "8BPS"},
});
constexpr auto kWithoutPlainPixels = std::to_array<Format>({
    {"a video", "ftyp", nullptr, 4}, {"PDF", "%PDF"}, {"SVG", "<svg"},
    {"Radiance HDR, whose floats would be lost", "#?R"},
});
// clang-format on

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
    } catch (const NotForStb& refusal) {
      return read_with_imagemagick(file, format_of(file).name, refusal);
    }
  } catch (const InputError& error) {
    throw InputError(fmt::format("cannot use '{}': {}", path.string(), error.what()));
  }
}

}  // namespace course
