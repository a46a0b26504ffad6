#pragma once

// Each format has a file of its own. stb is the usual decoder, but it trusts a file too much and
// leaves out what is not pixels, so each reader looks through the file first.

#include <string>
#include <string_view>

#include "common/files/picture/image.hpp"
#include "common/support/error.hpp"

namespace course::formats {

// Our readers cannot decode this file, but ImageMagick may be able to.
class NotForStb : public InputError {
 public:
  using InputError::InputError;
};

// These throw InputError, with a message that can follow "cannot use FILE: ".
Image read_png(std::string_view file);
Image read_jpeg(std::string_view file);
Image read_bmp(std::string_view file);
Image read_gif(std::string_view file);
Image read_tga(std::string_view file);
Image read_pnm(std::string_view file);

// `coder` is ImageMagick's name for the format. Without ImageMagick, it throws `why`.
Image read_with_imagemagick(std::string_view file, std::string_view coder, const NotForStb& why);

bool looks_like_tga(std::string_view file);  // It has no signature.

// These take only the channels and the depth that write.cpp says they can hold.
std::string write_png(const Image& image);
std::string write_jpeg(const Image& image);
std::string write_bmp(const Image& image);
std::string write_tga(const Image& image);
std::string write_pnm(const Image& image);

// The readers and writers share these.

[[noreturn]] void refuse_as_truncated();
[[noreturn]] void refuse_as_damaged(std::string_view reason);
[[noreturn]] void refuse_kind(std::string_view kind);
void require_size(std::size_t width, std::size_t height);
void warn_of_animation();

Image decode_with_stb(std::string_view file);
void append_to_string(void* string, void* data, int size);  // Where stb's writers write.

}  // namespace course::formats
