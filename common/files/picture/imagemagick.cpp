// This file reads other picture formats by asking the program ImageMagick to convert them to PNG.
//
// ImageMagick gets the file's bytes and never its name, because it can read a name as a command. It
// is also told the format. If it had to guess, it could run a script that pretends to be a picture.

#include <fmt/format.h>

#include <sstream>

#include "common/files/picture/formats.hpp"
#include "common/files/picture/orientation.hpp"
#include "common/support/process.hpp"
#include "common/support/terminal.hpp"
#include "common/support/text.hpp"

namespace course::formats {

// ImageMagick's command is `magick` in version 7, and `convert` in version 6.
static std::string run_imagemagick(Command command, std::string_view file,
                                   const NeedsImageMagick& why) {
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

Image read_with_imagemagick(std::string_view file, std::string_view coder,
                            const NeedsImageMagick& why) {
  const std::string input = fmt::format("{}:-", coder);
  std::size_t width = 0, height = 0, pictures = 0;
  std::istringstream(
      run_imagemagick({"-ping", input, "-format", "%w %h %n ", "info:-"}, file, why)) >>
      width >> height >> pictures;
  require_size(width, height);

  Command convert;
  // ImageMagick only warns of damage, and makes up the pixels, so its warnings count as errors.
  // A TIFF is the exception, because each unknown tag in it causes a warning.
  if (coder != "TIFF") convert.emplace_back("-regard-warnings");
  convert.push_back(input + "[0]");
  // Some versions of ImageMagick overlook a WebP's orientation, so we apply that ourselves.
  const bool is_webp = coder == "WebP";
  if (!is_webp) convert.emplace_back("-auto-orient");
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
