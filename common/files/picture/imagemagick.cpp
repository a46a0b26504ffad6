// ImageMagick gets the bytes, and never the file's name, which it would read as a command. It is
// told the format, too: left to guess, it would run a script that is dressed as a picture.

#include <fmt/format.h>

#include <sstream>

#include "common/files/picture/formats.hpp"
#include "common/files/picture/orientation.hpp"
#include "common/support/process.hpp"
#include "common/support/terminal.hpp"
#include "common/support/text.hpp"

namespace course::formats {

// Version 7 calls itself magick, and version 6 convert.
static std::string run_imagemagick(Command command, std::string_view file, const NotForStb& why) {
  command.insert(command.begin(), "");
  for (const char* name : {"magick", "convert"}) {
    command.front() = name;
    Finished finished;
    try {
      finished = filter_through(command, file);
    } catch (const InputError&) {
      continue;
    }
    if (finished.status == 0) return std::move(finished.output);
    throw InputError(fmt::format("{}, and ImageMagick cannot read it ({}); save it again as a PNG",
                                 split(why.what(), ';').front(),
                                 trim(split(split(finished.output, '\n').front(), '@').front())));
  }
  throw InputError(why.what());
}

Image read_with_imagemagick(std::string_view file, std::string_view coder, const NotForStb& why) {
  const std::string input = fmt::format("{}:-", coder);
  std::size_t width = 0, height = 0, pictures = 0;
  std::istringstream(
      run_imagemagick({"-ping", input, "-format", "%w %h %n ", "info:-"}, file, why)) >>
      width >> height >> pictures;
  require_size(width, height);

  Command convert;
  // ImageMagick only warns of damage, and makes up the pixels, so its warnings count as errors.
  // A TIFF is the exception, because each unknown tag in it causes a warning.
  if (coder != "TIFF") convert.push_back("-regard-warnings");
  convert.push_back(input + "[0]");
  // Some versions of ImageMagick overlook a WebP's orientation, so we apply that ourselves.
  const bool is_webp = coder == "WebP";
  if (!is_webp) convert.push_back("-auto-orient");
  // For a PNG, this quality means the fastest compression.
  convert.insert(convert.end(),
                 {"-quality", "10", "-define", "png:include-chunk=none,iCCP,tRNS", "png:-"});
  Image image = read_png(run_imagemagick(convert, file, why));
  if (is_webp) image = make_upright(std::move(image), webp_orientation(file));
  if (pictures > 1)
    print_warning(fmt::format("the file has {} pictures, and only the first is used", pictures));
  return image;
}

}  // namespace course::formats
