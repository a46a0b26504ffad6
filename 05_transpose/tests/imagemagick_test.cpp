#include <algorithm>

#include "common/files/picture/image.hpp"
#include "common/testing/testing.hpp"

using namespace course;
using namespace course::testing;

static bool convert(Command words) {
  words.insert(words.begin(), {"env", "convert"});
  if (capture_program(words).status == 0) return true;
  skip("ImageMagick is not installed, or cannot write this format");
  return false;
}

static bool are_alike(const Image& a, const Image& b) {
  return a.width == b.width && std::ranges::equal(a.pixels.as<char>(), b.pixels.as<char>());
}

TEST_CASE("what stb cannot read goes through ImageMagick, whatever its name") {
  const TemporaryFolder folder;
  const std::filesystem::path png = folder / "in.png", odd = folder / "text:a[1] %d.png";
  if (!convert({"-size", "37x20", "-seed", "1", "plasma:", "-depth", "8", "png24:" + png.string()}))
    return;
  for (const std::string format : {"tiff", "webp", "pam"}) {
    if (!convert(
            {png, "-define", "webp:lossless=true", format + ":" + (folder / "other").string()}))
      return;
    std::filesystem::rename(folder / "other", odd);
    CHECK_MESSAGE(are_alike(read_image(odd), read_image(png)), format);
    write_file(folder / "cut", read_file(odd).substr(0, 500));
    check_refusal(run("05_transpose", {folder / "cut", folder / "out.png"}),
                  "ImageMagick cannot read it");
  }
  check_refusal(
      capture_program({"env", "PATH=/absent", program("05_transpose"), odd, folder / "out.png"}),
      "install ImageMagick");
}

TEST_CASE("a TIFF and a WebP come upright by their tag, and are turned only once") {
  using namespace std::string_literals;
  const TemporaryFolder folder;
  const std::filesystem::path png = folder / "upright.png", tiff = folder / "turned.tif",
                              webp = folder / "turned.webp";
  if (!convert(
          {"-size", "37x20", "-seed", "1", "plasma:", "-depth", "8", "png24:" + png.string()}) ||
      !convert({png, "-rotate", "-90", "-orient", "right-top", tiff}) ||
      !convert({png, "-rotate", "-90", "-strip", "-define", "webp:lossless=true", webp}))
    return;
  CHECK(are_alike(read_image(tiff), read_image(png)));

  // ImageMagick does not write a WebP's tag. The first chunk announces it, and gives the size.
  const std::string announcement = "VP8X\x0A\0\0\0\x08\0\0\0\x13\0\0\x24\0\0"s;
  const std::string tag = "EXIF\x1A\0\0\0MM\0*\0\0\0\x08\0\1\x01\x12\0\3\0\0\0\1\0\6\0\0\0\0\0\0"s;
  const std::string content = "WEBP" + announcement + read_file(webp).substr(12) + tag;
  const std::string length = {static_cast<char>(content.size() % 256),
                              static_cast<char>(content.size() / 256), 0, 0};
  write_file(webp, "RIFF" + length + content);
  CHECK(are_alike(read_image(webp), read_image(png)));
}

TEST_CASE("a progressive JPEG that was cut between two scans gets a warning") {
  const TemporaryFolder folder;
  const std::filesystem::path file = folder / "in.jpg";
  if (!convert({"-size", "64x48", "-seed", "1", "plasma:", "-interlace", "JPEG", file})) return;
  const auto transpose = [&] { return run("05_transpose", {file, folder / "out.png"}).output; };
  CHECK_FALSE(contains(transpose(), "truncated"));
  const std::string whole = read_file(file);
  write_file(file, whole.substr(0, whole.rfind("\xFF\xDA")) + "\xFF\xD9");
  CHECK(contains(transpose(), "seems truncated"));
}
