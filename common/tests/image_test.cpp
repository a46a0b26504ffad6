#include "common/files/picture/image.hpp"

#include <algorithm>

#include "common/files/picture/formats.hpp"
#include "common/files/picture/orientation.hpp"
#include "common/harness/random.hpp"
#include "common/testing/testing.hpp"

using namespace course;
using namespace std::string_literals;

namespace {

Image noise(int channels, int channel_bytes = 1) {
  Image image(13, 7, channels, channel_bytes);
  fill_random(image.pixels.as<std::byte>(), channels);
  return image;
}

std::string bytes_of(const Image& image) {
  return {reinterpret_cast<const char*>(image.pixels.data()), image.pixels.size()};
}

std::string exif_segment(char orientation, bool big_endian) {
  return "\xFF\xE1\0\x1E"
         "Exif\0\0"s +
         (big_endian ? "MM\0*\0\0\0\x08\0\1\x01\x12\0\3\0\0\0\1\0"s + orientation + "\0\0"s
                     : "II*\0\x08\0\0\0\1\0\x12\x01\3\0\1\0\0\0"s + orientation + "\0\0\0"s);
}

Image written_and_read(const Image& image, const char* name) {
  const TemporaryFolder folder;
  write_image(folder / name, image);
  return read_image(folder / name);
}

}  // namespace

TEST_CASE("lossless formats keep every pixel") {
  const auto survives = [&](const Image& image, const char* name) {
    const Image again = written_and_read(image, name);
    return again.width == image.width && bytes_of(again) == bytes_of(image);
  };
  for (int channels = 1; channels <= 4; ++channels) {
    CHECK(survives(noise(channels), "a picture é.PNG"));
    CHECK(survives(noise(channels), "a.Tga"));
    if (channels >= 3) CHECK(survives(noise(channels), "a.bmp"));
    CHECK(survives(noise(channels, 2), "deep.png"));
  }
  for (const int bytes : {1, 2}) {
    CHECK(survives(noise(1, bytes), "a.pgm"));
    CHECK(survives(noise(3, bytes), "a.ppm"));
  }
}

TEST_CASE("a JPEG is close to its picture") {
  const Image card = test_card(), again = written_and_read(card, "card.jpg");
  REQUIRE(again.pixels.size() == card.pixels.size());
  double off = 0;
  for (std::size_t i = 0; i < card.pixels.size(); ++i)
    off += std::abs(card.pixels.as<std::uint8_t>()[i] - again.pixels.as<std::uint8_t>()[i]);
  CHECK(off / static_cast<double>(card.pixels.size()) < 2);
}

TEST_CASE("a profile stays with a JPEG, and gamma with a PNG") {
  Image image = noise(3);
  image.colours.profile = bytes_of(test_card()).substr(0, 100000);  // More than one segment.
  CHECK(written_and_read(image, "a.jpg").colours.profile == image.colours.profile);
  image.colours = {"", "\0\0\0\4gAMA\0\1\x86\xA0\x31\xE8\x96\x5F"s, false};
  CHECK(written_and_read(image, "a.png").colours.png_chunks == image.colours.png_chunks);
}

TEST_CASE("small files, decoded by hand") {
  CHECK(bytes_of(decode_image("P5 3 1 15\n\0\5\x0F"s)) == "\0\x55\xFF"s);
  CHECK(bytes_of(decode_image("P5 # ten bits\n2 1 1023\n\3\xFF\0\1"s)) == "\xFF\xFF\x40\0"s);
  CHECK(bytes_of(decode_image("P4 2 1\n\x80")) == "\0\xFF"s);
  CHECK(bytes_of(decode_image("\0\0\3\0\0\0\0\0\0\0\0\0\3\0\1\0\x08\x10xyz"s)) ==
        "zyx");  // From the right.
  CHECK(bytes_of(
            decode_image("GIF89a\2\0\2\0\x80\0\0abcdef,\0\0\0\0\2\0\2\0\0\2\3\x44\x02\x05\0;"s)) ==
        "abcdefdefabc");
}

TEST_CASE("each of the eight orientations comes upright") {
  const std::vector<std::string> upright = {"abcdef", "cbafed", "fedcba", "defabc",
                                            "adbecf", "daebfc", "fcebda", "cfbead"};
  for (int orientation = 1; orientation <= 8; ++orientation) {
    Image stored(3, 2, 1);
    std::copy_n("abcdef", 6, stored.pixels.as<char>().begin());
    const Image image = make_upright(std::move(stored), orientation);
    CHECK(bytes_of(image) == upright[orientation - 1]);
    CHECK(image.width == (orientation < 5 ? 3 : 2));
  }
}

TEST_CASE("a JPEG's tag is read in either byte order, and ignored if damaged") {
  const auto width_with = [](const std::string& segment) {
    return decode_image(formats::write_jpeg(noise(3)).insert(2, segment)).width;
  };
  CHECK(width_with("") == 13);
  for (const bool big_endian : {false, true}) {
    CHECK(width_with(exif_segment(6, big_endian)) == 7);
    CHECK(width_with(exif_segment(9, big_endian)) == 13);
  }
}

TEST_CASE("truncated, huge and foreign files are refused by name") {
  const TemporaryFolder folder;
  for (const std::string name : {"a.png", "a.bmp", "a.jpg", "a.tga", "a.ppm"}) {
    write_image(folder / name, test_card());
    const std::string whole = read_file(folder / name);
    write_file(folder / name, whole.substr(0, whole.size() / 2));
    CHECK_THROWS_WITH(read_image(folder / name),
                      doctest::Contains((name + "': it is truncated").c_str()));
  }
  CHECK_THROWS_WITH(decode_image("P6 30000 20000 255\n"), doctest::Contains("500 megapixels"));
  CHECK_THROWS_WITH(decode_image(formats::write_png(noise(1)).replace(16, 8, "\0\1\0\0\0\1\0\0"s)),
                    doctest::Contains("500 megapixels"));
  CHECK_THROWS_WITH(decode_image("RIFF1234WEBPVP8 "), doctest::Contains("it is WebP"));
  CHECK_THROWS_WITH(decode_image("#?RADIANCE\n"), doctest::Contains("HDR"));
}

TEST_CASE("a JPEG that was cut is refused, even with its end marker") {
  const std::string whole = formats::write_jpeg(test_card());
  for (const std::size_t kept : {whole.size() / 4, whole.size() / 2, whole.size() - 20})
    CHECK_THROWS_AS(decode_image(whole.substr(0, kept) + "\xFF\xD9"), InputError);
  CHECK(decode_image(whole + "a phone's notes").width == test_card().width);
}

TEST_CASE("a JPEG's tables are checked before stb gets them") {
  const std::string whole = formats::write_jpeg(noise(3));
  const std::size_t tables = whole.find("\xFF\xC4");
  CHECK_THROWS_WITH(decode_image(std::string(whole).replace(tables + 19, 2, "\xFF\xFF")),
                    doctest::Contains("too many codes"));
  CHECK_THROWS_WITH(decode_image(std::string(whole).replace(tables, 2, "\xFF\xFE")),
                    doctest::Contains("without its tables"));
}
