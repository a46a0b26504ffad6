// This file decodes and encodes a PNG's pixels with the library libpng.

#include "common/files/picture/libpng.hpp"

#include <png.h>

#include <cstring>
#include <stdexcept>

#include "common/files/picture/formats.hpp"
#include "common/support/terminal.hpp"

namespace course::formats {
namespace {

// This class owns libpng's state for reading or writing one file, and keeps the message of an
// error.
class PngSession {
 public:
  explicit PngSession(decltype(png_create_read_struct)* create)
      : png(create(PNG_LIBPNG_VER_STRING, &error_message, on_error,
                   [](png_structp, png_const_charp) {})),
        info(png_create_info_struct(png)),
        reads_(create == png_create_read_struct) {
    if (!info) throw std::bad_alloc();
    png_set_user_limits(png, PNG_UINT_31_MAX, PNG_UINT_31_MAX);
    png_set_benign_errors(png, 1);
    png_set_option(png, PNG_SKIP_sRGB_CHECK_PROFILE, PNG_OPTION_ON);
  }
  ~PngSession() {
    reads_ ? png_destroy_read_struct(&png, &info, nullptr) : png_destroy_write_struct(&png, &info);
  }
  PngSession(const PngSession&) = delete;
  PngSession& operator=(const PngSession&) = delete;

  // libpng leaves `work` by longjmp if it fails, so nothing in there may need a destructor.
  template <class Work>
  bool succeeds_in(Work work) {
    if (setjmp(png_jmpbuf(png))) return false;
    work();
    return true;
  }

  std::string error_message;
  png_structp png;
  png_infop info;

 private:
  static void on_error(png_structp png, png_const_charp message) {
    *static_cast<std::string*>(png_get_error_ptr(png)) = message;
    png_longjmp(png, 1);
  }

  bool reads_;
};

void take_from_view(png_structp png, png_bytep data, std::size_t size) {
  auto& rest = *static_cast<std::string_view*>(png_get_io_ptr(png));
  if (size > rest.size()) png_error(png, "it ends too soon");
  std::memcpy(data, rest.data(), size);
  rest.remove_prefix(size);
}

void add_to_string(png_structp png, png_bytep data, std::size_t size) {
  static_cast<std::string*>(png_get_io_ptr(png))->append(reinterpret_cast<char*>(data), size);
}

}  // namespace

Image decode_with_libpng(std::string_view file) {
  PngSession s(png_create_read_struct);
  int passes = 0;
  const auto read_header = [&] {
    png_set_read_fn(s.png, &file, take_from_view);
    png_read_info(s.png, s.info);
    png_set_expand(s.png);  // Palettes, transparent colours and 1 to 4 bits become plain channels.
    png_set_swap(s.png);    // PNG's 16-bit numbers are big-endian.
    passes = png_set_interlace_handling(s.png);
    png_read_update_info(s.png, s.info);
  };
  if (!s.succeeds_in(read_header)) refuse_as_damaged(s.error_message);

  Image image(static_cast<int>(png_get_image_width(s.png, s.info)),
              static_cast<int>(png_get_image_height(s.png, s.info)),
              png_get_channels(s.png, s.info), png_get_bit_depth(s.png, s.info) / 8);
  const auto read_rows = [&] {
    for (int pass = 0; pass < passes; ++pass) {
      for (int row = 0; row < image.height; ++row) {
        png_read_row(s.png, &image.pixels.as<png_byte>()[row * image.row_bytes()], nullptr);
      }
    }
    png_read_end(s.png, nullptr);
  };
  if (!s.succeeds_in(read_rows)) refuse_as_damaged(s.error_message);

  png_charp name = nullptr;
  png_bytep profile = nullptr;
  png_uint_32 size = 0;
  if (int method = 0; png_get_iCCP(s.png, s.info, &name, &method, &profile, &size)) {
    image.colours.profile.assign(reinterpret_cast<char*>(profile), size);
  }
  return image;
}

std::string encode_with_libpng(const Image& image, const std::string& profile) {
  constexpr int kColourTypes[] = {PNG_COLOR_TYPE_GRAY, PNG_COLOR_TYPE_GA, PNG_COLOR_TYPE_RGB,
                                  PNG_COLOR_TYPE_RGBA};
  std::string file;
  PngSession s(png_create_write_struct);
  const auto write = [&] {
    png_set_write_fn(s.png, &file, add_to_string, [](png_structp) {});
    png_set_IHDR(s.png, s.info, image.width, image.height, 8 * image.channel_bytes,
                 kColourTypes[image.channels - 1], PNG_INTERLACE_NONE, PNG_COMPRESSION_TYPE_DEFAULT,
                 PNG_FILTER_TYPE_DEFAULT);
    if (!profile.empty()) {
      png_set_iCCP(s.png, s.info, "ICC profile", 0,
                   reinterpret_cast<png_const_bytep>(profile.data()), profile.size());
    }
    // Level 3 is several times faster than the default, and the file is hardly larger.
    png_set_compression_level(s.png, 3);
    png_write_info(s.png, s.info);
    png_set_swap(s.png);
    for (int row = 0; row < image.height; ++row) {
      png_write_row(s.png, &image.pixels.as<png_byte>()[row * image.row_bytes()]);
    }
    png_write_end(s.png, nullptr);
  };
  if (!s.succeeds_in(write)) throw std::runtime_error("libpng failed: " + s.error_message);
  if (!profile.empty() && !png_get_valid(s.png, s.info, PNG_INFO_iCCP)) {
    print_warning("the colour profile does not suit the picture, so it is dropped");
  }
  return file;
}

}  // namespace course::formats
