// A JPEG is a list of segments: 0xFF, a kind, and a length that counts itself. Then come the
// pixels.

#include <stb_image_write.h>

#include <algorithm>
#include <cstring>
#include <future>

#include "common/files/picture/fields.hpp"
#include "common/files/picture/formats.hpp"
#include "common/files/picture/orientation.hpp"
#include "common/support/terminal.hpp"

namespace course::formats {
namespace {

using namespace std::string_view_literals;

enum Kind : unsigned char {
  kBaseline = 0xC0,
  kProgressive = 0xC2,
  kHuffmanTable = 0xC4,
  kLastFrameKind = 0xCF,
  kRestart = 0xD0,
  kLastRestart = 0xD7,
  kEnd = 0xD9,
  kScan = 0xDA,
  kRestartInterval = 0xDD,
  kExif = 0xE1,
  kProfile = 0xE2,
  kFill = 0xFF,
};
constexpr std::string_view kExifName = "Exif\0\0"sv, kProfileName = "ICC_PROFILE\0"sv;

// Calls `use(kind, content)` for each segment and each restart marker. Returns where the last
// scan's pixels end.
template <class Use>
std::size_t for_each_segment(std::string_view file, Use use) {
  bool in_scan = false;
  for (std::size_t at = 2, end_of_scan = 2;;) {
    const std::size_t start = file.find('\xFF', at);
    at = file.find_first_not_of('\xFF', start);
    if (at == std::string_view::npos) refuse_as_truncated();
    const auto kind = static_cast<Kind>(big_endian(file, at++, 1));
    if (in_scan) end_of_scan = start;
    if (kind == kEnd) return end_of_scan;
    if (kind >= kRestart && kind <= kLastRestart) {
      use(kRestart, "");
    } else if (kind != 0) {  // Which follows an 0xFF that is part of the pixels.
      const std::size_t length = std::max<std::size_t>(big_endian(file, at, 2), 2);
      if (at + length > file.size()) refuse_as_truncated();
      use(kind, file.substr(at + 2, length - 2));
      at += length;
      in_scan = kind == kScan;
    }
  }
}

// A file may have been cut, and given its end marker again. stb then makes up the rest in silence.
// These count what should have come.
class Scans {
 public:
  void add(Kind kind, std::string_view content) {
    if (kind >= kBaseline && kind <= kProgressive) {
      frame_ = content;
      is_progressive_ = kind == kProgressive;
    }
    if (kind == kRestartInterval) interval_ = big_endian(content, 0, 2);
    if (kind == kRestart && restarts_due_ > 0) --restarts_due_;
    if (kind != kScan) return;
    const std::size_t channels = big_endian(content, 0, 1);
    const std::string_view range = piece(content, 1 + 2 * channels);  // Of frequencies and bits.
    if (!is_progressive_ || big_endian(range, 2, 1) % 16 == 0)
      frequencies_ +=
          channels * (is_progressive_ ? big_endian(range, 1, 1) + 1 - big_endian(range, 0, 1) : 64);
    if (interval_ > 0) restarts_due_ += (units_in(content) - 1) / interval_;
  }

  void require_all() const {
    const bool lacks_some = frequencies_ < 64 * big_endian(frame_, 5, 1);
    if (restarts_due_ > 0 || (lacks_some && !is_progressive_)) refuse_as_truncated();
    if (lacks_some)
      print_warning("the JPEG seems truncated: its last scans, with the fine detail, are missing");
  }

 private:
  // A unit is a block of 8×8 samples of a scan's only channel, or else whole blocks of all of them.
  std::size_t units_in(std::string_view scan) const {
    const auto along = [&](std::size_t pixels, int shift) {
      std::size_t finest = 1, own = 1;  // Resolutions.
      for (std::size_t at = 6; at < frame_.size(); at += 3) {
        const std::size_t resolution = big_endian(frame_, at + 1, 1) >> shift & 15;
        finest = std::max(finest, resolution);
        if (big_endian(scan, 0, 1) == 1 && piece(scan, 1, 1) == piece(frame_, at, 1))
          own = resolution;
      }
      return (pixels * own + 8 * finest - 1) / (8 * finest);
    };
    return along(big_endian(frame_, 3, 2), 4) * along(big_endian(frame_, 1, 2), 0);
  }

  std::string_view frame_;
  bool is_progressive_ = false;
  std::size_t interval_ = 0, restarts_due_ = 0, frequencies_ = 0;
};

// A table is a name, the number of codes of each length, and the codes. stb has room for 256.
void require_sound_tables(std::string_view tables) {
  while (!tables.empty()) {
    std::size_t codes = 0;
    for (const unsigned char count : piece(tables, 1, 16)) codes += count;
    if (codes > 256 || 17 + codes > tables.size()) refuse_as_damaged("a table has too many codes");
    tables.remove_prefix(17 + codes);
  }
}

// If the last scan is whole, bytes that are put after it change nothing.
Image decode_if_whole(std::string_view file, std::size_t end) {
  std::future<Image> with_more =
      std::async([&] { return decode_with_stb(std::string(file).insert(end, 64, '\xA5')); });
  Image image = decode_with_stb(file);
  try {
    if (std::memcmp(with_more.get().pixels.data(), image.pixels.data(), image.pixels.size()) == 0)
      return image;
  } catch (const NotForStb&) {
  }
  refuse_as_truncated();
}

std::string two_bytes(std::size_t value) {
  return {static_cast<char>(value >> 8), static_cast<char>(value)};
}

std::string marker(int kind) { return two_bytes(kFill << 8 | kind); }

std::string segment(Kind kind, std::string_view content) {
  return marker(kind) + two_bytes(content.size() + 2).append(content);
}

// A profile is cut into numbered pieces, since a segment's length has only 16 bits.
std::string profile_segments(std::string_view profile) {
  constexpr std::size_t kPiece = 65519;
  const std::size_t count = (profile.size() + kPiece - 1) / kPiece;
  std::string segments;
  for (std::size_t i = 0; i < count; ++i) {
    segments += segment(
        kProfile, std::string(kProfileName) +
                      two_bytes((i + 1) << 8 | count).append(profile.substr(i * kPiece, kPiece)));
  }
  return segments;
}

}  // namespace

Image read_jpeg(std::string_view file) {
  int orientation = 1;
  std::size_t channels = 0;
  std::string profile;
  Scans scans;
  bool has_tables = false;
  const std::size_t end = for_each_segment(file, [&](Kind kind, std::string_view content) {
    scans.add(kind, content);
    if (kind == kExif && content.starts_with(kExifName) && orientation == 1) {
      orientation = exif_orientation(content);
    } else if (kind == kProfile && content.starts_with(kProfileName)) {
      profile += piece(content, kProfileName.size() + 2);
    } else if (kind == kHuffmanTable) {
      require_sound_tables(content);
      has_tables = true;
    } else if (kind >= kBaseline && kind <= kLastFrameKind) {
      if (kind > kProgressive || big_endian(content, 0, 1) != 8)
        refuse_kind("a lossless, arithmetic or 12-bit JPEG");
      require_size(big_endian(content, 3, 2), big_endian(content, 1, 2));
      const std::size_t blocks = big_endian(content, 3, 2) * big_endian(content, 1, 2) / 64;
      if (blocks > 8 * file.size()) refuse_as_truncated();  // Each block takes a bit at least.
      channels = big_endian(content, 5, 1);
    }
  });
  if (!has_tables) refuse_kind("a JPEG without its tables, as in a webcam's video");
  Image image = decode_if_whole(file, end);
  scans.require_all();
  if (channels == 4 && !profile.empty()) {
    print_warning("CMYK is turned into RGB without its colour profile");
  } else if (!profile.empty()) {
    image.colours = {.profile = profile, .png_chunks = {}, .is_srgb = false};
  }
  return make_upright(std::move(image), orientation);
}

std::string write_jpeg(const Image& image) {
  constexpr int kQuality = 90;  // At this quality stb halves the colours' resolution.
  std::string file;
  stbi_write_jpg_to_func(append_to_string, &file, image.width, image.height, image.channels,
                         image.pixels.data(), kQuality);
  const std::size_t after_first_segment = 4 + big_endian(file, 4, 2);
  return std::move(file.insert(after_first_segment, profile_segments(image.colours.profile)));
}

}  // namespace course::formats
