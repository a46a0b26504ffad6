#include <algorithm>
#include <regex>

#include "05_transpose/tests/picture_file.hpp"

using namespace course;
using namespace course::testing;

TEST_CASE("a phone's photo is transposed as a viewer shows it") {
  const std::filesystem::path photo = outside_data("pictures/exif/Landscape_6.jpg");
  if (photo.empty()) return;
  CHECK(read_image(photo).width == 1800);
  check_file(photo);
}

TEST_CASE("a picture from anywhere comes back whole after two transposes, or is refused") {
  const std::filesystem::path pictures = outside_data("pictures");
  if (pictures.empty()) return;
  const TemporaryFolder folder;
  const std::string out = folder / "out.png";
  // These are refused, or read only where ImageMagick is installed. Every other file must be read.
  const std::regex may_be_refused(
      R"(SOURCES\.md|(licences|hdr|unsupported)/.*|bmp/.*rle\.bmp|pnm/.*_plain\.pgm)");
  int taken = 0;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(pictures)) {
    if (!entry.is_regular_file()) continue;
    INFO(entry.path().string());
    const Finished first = run("05_transpose", {entry.path(), out, "--step", "cpu_tuned"});
    if (first.status != 0) {
      check_refusal(first, "ImageMagick");
      CHECK(std::regex_match(entry.path().lexically_relative(pictures).string(), may_be_refused));
      continue;
    }
    REQUIRE(run("05_transpose", {out, out, "--step", "cpu_tuned"}).status == 0);
    const Image before = read_image(entry.path()), after = read_image(out);
    CHECK(std::ranges::equal(before.pixels.as<char>(), after.pixels.as<char>()));
    CHECK(before.colours.profile == after.colours.profile);
    ++taken;
  }
  CHECK(taken >= 222);
}
