#include "common/files/picture/image.hpp"

#include <algorithm>

#include "common/files/picture/formats.hpp"
#include "common/files/picture/libjpeg.hpp"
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

std::string low_byte_first(std::size_t value, int bytes) {
  std::string text;
  for (int i = 0; i < bytes; ++i) text += static_cast<char>(value >> (8 * i));
  return text;
}

// A BMP of one row. `before_pixels` is what follows the plain header: masks, a palette or a gap.
std::string bmp_row(int width, int bits, const std::string& before_pixels, const std::string& row,
                    bool has_masks = false) {
  return "BM" + std::string(8, 0) + low_byte_first(54 + before_pixels.size(), 4) +
         low_byte_first(40, 4) + low_byte_first(width, 4) + low_byte_first(1, 4) +
         low_byte_first(1, 2) + low_byte_first(bits, 2) + low_byte_first(has_masks ? 3 : 0, 4) +
         std::string(20, 0) + before_pixels + row;
}

std::string jpeg_segment(char marker, const std::string& content) {
  std::string length = low_byte_first(content.size() + 2, 2);
  std::ranges::reverse(length);
  return "\xFF"s + marker + length + content;
}

// The start of a grey JPEG with three channels. Each block of 8×8 takes two zero bits, so "\0" is
// four blocks. `size` is the height and the width, and `sampling` is that of every channel.
std::string flat_jpeg(const std::string& size, char sampling = '\x11') {
  const std::string one_code = "\1" + std::string(16, 0);
  std::string frame = "\x08" + size + "\3";
  for (const char channel : {'\1', '\2', '\3'}) frame += {channel, sampling, 0};
  return "\xFF\xD8" + jpeg_segment('\xDB', '\0' + std::string(64, 1)) +
         jpeg_segment('\xC0', frame) + jpeg_segment('\xC4', '\0' + one_code + '\x10' + one_code);
}

std::string jpeg_scan(const std::string& channels, const std::string& data) {
  std::string header(1, static_cast<char>(channels.size()));
  for (const char channel : channels) header += {channel, 0};
  return jpeg_segment('\xDA', header + "\0\x3F\0"s) + data;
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
}

TEST_CASE("a GIF's first frame lies on its canvas, and must be whole") {
  const std::string palette = "\x80\1\0abcdef"s, codes = "\2\3\x44\x02\x05\0"s;  // 0, 1, 1, 0.
  const auto gif = [&](const std::string& canvas, const std::string& records) {
    return bytes_of(decode_image("GIF89a" + canvas + palette + records + ";"));
  };
  const std::string square = "\2\0\2\0"s, frame = ",\0\0\0\0"s + square + '\0' + codes;
  CHECK(gif(square, frame) == "abcdefdefabc");
  CHECK(gif("\0\0\0\0"s, '\0' + frame + '\0') == "abcdefdefabc");  // No canvas, and padding.
  CHECK(gif(square, "!\xF9\4\1\0\0\1\0"s + frame) == "abc\377def\0def\0abc\377"s);
  // This frame is interlaced, so its indices 0, 0 and 1 are for rows 0, 2 and 1.
  CHECK(gif("\1\0\3\0"s, ",\0\0\0\0\1\0\3\0\x40\2\2\x04\x02\0"s) == "abcdefabc");
  CHECK(gif("\5\0\1\0"s, ",\1\0\0\0\4\0\1\0\0"s + codes) ==
        "\0\0\0\0abc\377def\377def\377abc\377"s);
  CHECK_THROWS_WITH(gif(square, ",\0\0\0\0\2\0\3\0\0"s + codes), doctest::Contains("truncated"));
  CHECK_THROWS_WITH(gif(square, frame + frame.substr(0, 12)), doctest::Contains("truncated"));
  CHECK_THROWS_WITH(gif(square, ""), doctest::Contains("no frame"));
}

TEST_CASE("a BMP may have a short palette, an unused one, or a gap") {
  const auto pixels = [](const std::string& file) { return bytes_of(decode_image(file)); };
  CHECK(pixels(bmp_row(3, 8, "cba\0fed\0"s, "\1\0\7"s)) == "defabc\0\0\0"s);
  CHECK(pixels(bmp_row(3, 4, "cba\0fed\0"s, "\x10\x10")) == "defabcdef");
  CHECK(pixels(bmp_row(3, 1, "cba\0fed\0gap"s, "\x60")) == "abcdefdef");
  for (const std::string gap : {"", "unused palette"}) {
    CAPTURE(gap);
    CHECK(pixels(bmp_row(2, 24, gap, "cbafed")) == "abcdef");
    CHECK(pixels(bmp_row(2, 32, gap, "cba\0fed\0"s)) == "abc\377def\377");
    CHECK(pixels(bmp_row(2, 32, gap, "cba\0fedA"s)) == "abc\0defA"s);
    CHECK(pixels(bmp_row(1, 16, gap, "\x10\x7C")) == "\xFF\0\x84"s);
    const std::string masks_565 = "\0\xF8\0\0\xE0\7\0\0\x1F\0\0\0"s;
    CHECK(pixels(bmp_row(1, 16, masks_565 + gap, "\x1F\x04", true)) == "\0\x82\xFF"s);
    CHECK_THROWS_WITH(pixels(bmp_row(2, 24, gap, "cbafe")), doctest::Contains("truncated"));
  }
  const std::string os2_header = "BM\0\0\0\0\0\0\0\0\x20\0\0\0\x0C\0\0\0\1\0\2\0\1\0\1\0"s;
  CHECK(pixels(os2_header + "cbafed" + "\x80\0\0\0\0\0\0\0"s) == "abcdef");  // From the bottom.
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

TEST_CASE("a PNG's tag is applied, whether it comes before the pixels or after them") {
  const std::string whole = formats::write_png(noise(3));
  const std::string chunk =
      "\0\0\0\x16"s + "eXIf" + exif_segment(6, true).substr(10) + "\x39\x2F\xA3\x52";
  for (const char* next_chunk : {"IDAT", "IEND"})
    CHECK(decode_image(std::string(whole).insert(whole.find(next_chunk) - 4, chunk)).width == 7);
}

TEST_CASE("a WebP's tag is found after a chunk of odd length, with or without its name") {
  const std::string start = "RIFF....WEBPVP8L\3\0\0\0abc\0"s;
  CHECK(webp_orientation(start) == 1);
  for (const std::size_t left_out : {4, 10}) {
    const std::string exif = exif_segment(6, false).substr(left_out);
    const std::string header = "EXIF" + low_byte_first(exif.size(), 4);
    CHECK(webp_orientation(std::string(start).append(header).append(exif)) == 6);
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

TEST_CASE("a JPEG that was cut between two scans, or at a restart marker, is refused") {
  const std::string start = flat_jpeg("\0\x20\0\x20"s), end = "\xFF\xD9";  // 16 blocks a channel.
  const std::string blocks(4, 0), two_scans = jpeg_scan("\1", blocks) + jpeg_scan("\2", blocks);
  CHECK(decode_image(start + two_scans + jpeg_scan("\3", blocks) + end).width == 32);
  CHECK_THROWS_WITH(decode_image(start + two_scans + end), doctest::Contains("truncated"));
  CHECK_THROWS_WITH(decode_image(start + end), doctest::Contains("truncated"));

  const std::string half(6, 0);
  const std::string first_half =
      start + jpeg_segment('\xDD', "\0\x08"s) + jpeg_scan("\1\2\3", half);
  CHECK(decode_image(first_half + "\xFF\xD0" + half + end).width == 32);
  CHECK(decode_image(first_half + "\xFF\xD5" + half + end).width == 32);  // Wrongly numbered.
  CHECK_THROWS_WITH(decode_image(first_half + end), doctest::Contains("truncated"));

  const std::string with_gap =
      first_half.substr(0, first_half.size() - 3) + "\xFF\xD0" + half + end;
  CHECK(formats::inspect_with_libjpeg(with_gap).has_gap);
}

TEST_CASE("a JPEG that libjpeg finds odd is still read") {
  const std::string end = "\xFF\xD9", whole = formats::write_jpeg(noise(3));
  const std::string pixels = bytes_of(decode_image(whole));
  CHECK(bytes_of(decode_image(std::string(whole).insert(whole.find("\xFF\xDB"), "stray"))) ==
        pixels);
  CHECK(bytes_of(decode_image(std::string(whole).insert(whole.size() - 2, 20, '\0'))) == pixels);

  const std::string widest =
      flat_jpeg("\0\x08\xFF\xFF"s) + jpeg_scan("\1\2\3", std::string(6144, 0));
  CHECK(decode_image(widest + end).width == 65535);
  CHECK_THROWS_WITH(decode_image(widest.substr(0, 5000) + end), doctest::Contains("truncated"));

  const std::string twelve_blocks =
      flat_jpeg("\0\x10\0\x10"s, '\x22') + jpeg_scan("\1\2\3", "\0\0\0"s);
  CHECK(decode_image(twelve_blocks + end).width == 16);
  CHECK_THROWS_WITH(decode_image(twelve_blocks), doctest::Contains("truncated"));
}

TEST_CASE("a JPEG's tables are checked before stb gets them") {
  const std::string whole = formats::write_jpeg(noise(3));
  const std::size_t tables = whole.find("\xFF\xC4");
  CHECK_THROWS_WITH(decode_image(std::string(whole).replace(tables + 19, 2, "\xFF\xFF")),
                    doctest::Contains("Huffman table"));
  CHECK_THROWS_WITH(decode_image(std::string(whole).replace(tables, 2, "\xFF\xFE")),
                    doctest::Contains("without its tables"));
}
