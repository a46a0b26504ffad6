#pragma once

// This header declares a reader and a writer for each picture format. Each format has its own .cpp
// file. The library stb is the usual decoder. But stb does not notice every damaged file, and it
// drops all metadata, so each reader inspects the file first.

#include <string>
#include <string_view>

#include "common/files/picture/image.hpp"
#include "common/support/error.hpp"

namespace course::formats {

// This error means that our readers cannot decode the file, but ImageMagick may be able to.
class NeedsImageMagick : public InputError {
 public:
  using InputError::InputError;
};

// The readers throw InputError, with a message that can follow "cannot use FILE: ".
Image read_png(std::string_view file);
Image read_jpeg(std::string_view file);
Image read_bmp(std::string_view file);
Image read_gif(std::string_view file);
Image read_tga(std::string_view file);
Image read_pnm(std::string_view file);

// `coder` is ImageMagick's name for the format. If ImageMagick is not installed, this function
// throws the error `why`.
Image read_with_imagemagick(std::string_view file, std::string_view coder,
                            const NeedsImageMagick& why);

// A TGA file has no signature, so this function guesses.
bool looks_like_tga(std::string_view file);

// Each writer accepts only the channels and the depth that kOutputs in write.cpp lists for it.
std::string write_png(const Image& image);
std::string write_jpeg(const Image& image);
std::string write_bmp(const Image& image);
std::string write_tga(const Image& image);
std::string write_pnm(const Image& image);

// The readers and writers share the functions below.

[[noreturn]] void refuse_as_truncated();
[[noreturn]] void refuse_as_damaged(std::string_view reason);
[[noreturn]] void refuse_kind(std::string_view kind);
void require_size(std::size_t width, std::size_t height);
void warn_of_animation();

Image decode_with_stb(std::string_view file);
// stb's writers call this function with each piece of their output.
void append_to_string(void* string, void* data, int size);

}  // namespace course::formats
