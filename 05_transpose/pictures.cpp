#include "05_transpose/pictures.hpp"

#include <fmt/format.h>

#include "05_transpose/problems/transposed_picture.hpp"
#include "common/device/device.hpp"
#include "common/runner/own_data.hpp"
#include "common/support/error.hpp"
#include "common/support/terminal.hpp"

using namespace course;

namespace {

int transpose_file(const Chapter& chapter, const Options& options) {
  const std::string &in = options.given.at("IN"), &out = options.given.at("OUT");
  require_image_path(out);
  Image image = [&] {
    const Progress progress("reading " + in);
    return read_image(in);
  }();

  const bool on_gpu = !options.steps.empty() || has_gpu();
  if (!on_gpu && !kSimulated) print_warning("no GPU can be used, so the CPU does the work");
  const Step& step = choose_step(chapter, options, on_gpu ? "tuned" : "cpu_tuned").step;
  const std::optional<Image> result =
      transposed(std::move(image), step, chapter.name + "/" + step.name);
  if (!result) return kWrongResult;

  write_image(out, *result);
  print_wrapped(fmt::format("Wrote {}: {}x{} pixels turned into {}x{}, by step {} on {}.", out,
                            result->height, result->width, result->width, result->height, step.name,
                            device_of(step)));
  return kSuccess;
}

}  // namespace

int transpose_test_card(const Chapter& chapter) {
  Options options{};
  options.given = {{"IN", "test_card.png"}, {"OUT", "test_card_transposed.png"}};
  write_image(options.given["IN"], test_card());
  print_heading("A picture", options.given["IN"] + ". For your own, give IN and OUT.");
  return transpose_file(chapter, options);
}

Mode own_pictures() {
  return {"Your own picture",
          {{"IN", "FILE",
            "A picture: PNG, JPEG, BMP, GIF, TGA or PNM; with ImageMagick, HEIC and more"},
           {"OUT", "FILE", "Where to write its transpose: .png, .jpg, .bmp, .tga, .ppm or .pgm"}},
          transpose_file};
}
