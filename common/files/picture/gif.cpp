// A GIF is a header, a palette, and a list of frames and notes, each in pieces of up to 255 bytes.
// stb decodes the first frame. It is laid on the canvas here, as stb gets the background wrong.

#include <fmt/format.h>

#include <cstring>
#include <optional>

#include "common/files/picture/fields.hpp"
#include "common/files/picture/formats.hpp"

namespace course::formats {
namespace {

using namespace std::string_view_literals;

class Reader {
 public:
  explicit Reader(std::string_view file) : rest_(file) {}

  std::string_view take(std::size_t bytes) {
    if (bytes > rest_.size()) refuse_as_truncated();
    const std::string_view taken = rest_.substr(0, bytes);
    rest_.remove_prefix(bytes);
    return taken;
  }
  std::size_t number(int bytes = 1) { return little_endian(take(bytes), 0, bytes); }
  std::string_view palette(std::size_t flags) { return take(flags & 0x80 ? 6 << (flags & 7) : 0); }
  std::string_view pieces() {  // With their sizes.
    const std::string_view before = rest_;
    while (const std::size_t size = number()) take(size);
    return before.substr(0, before.size() - rest_.size());
  }

 private:
  std::string_view rest_;
};

struct Frame {
  explicit Frame(Reader& in)
      : left(in.number(2)),
        top(in.number(2)),
        size(in.take(4)),
        flags(in.number()),
        palette(in.palette(flags)),
        index_bits(in.take(1)),
        codes(in.pieces()) {}

  std::size_t width() const { return little_endian(size, 0, 2); }
  std::size_t height() const { return little_endian(size, 2, 2); }

  std::size_t left, top;
  std::string_view size;
  std::size_t flags;
  std::string_view palette, index_bits, codes;
};

// A GIF of this frame alone, with a palette of greys. So each pixel's red is its index.
std::string in_greys(const Frame& frame) {
  constexpr std::size_t kInterlaced = 0x40;
  std::string greys;
  for (int index = 0; index < 256; ++index) greys.append(3, static_cast<char>(index));
  return fmt::format("GIF89a{0}{1}{2},{3}{0}{4}{5}{6};", frame.size, "\x87\0\0"sv, greys,
                     "\0\0\0\0"sv, static_cast<char>(frame.flags & kInterlaced), frame.index_bits,
                     frame.codes);
}

void draw(const Frame& frame, std::optional<std::size_t> transparent, Image& canvas) {
  const Image indices = decode_with_stb(in_greys(frame));
  std::memset(canvas.pixels.data(), 0, canvas.pixels.size());
  const std::byte* next = indices.pixels.data();
  for (std::size_t row = frame.top; row < frame.top + frame.height(); ++row) {
    for (std::size_t col = frame.left; col < frame.left + frame.width(); ++col, next += 4) {
      if (next[3] == std::byte{0}) refuse_as_truncated();  // The codes ended before this pixel.
      const auto index = static_cast<std::size_t>(next[0]);
      std::byte* pixel = canvas.pixels.data() + (row * canvas.width + col) * canvas.channels;
      piece(frame.palette, 3 * index, 3).copy(reinterpret_cast<char*>(pixel), 3);
      if (canvas.has_alpha() && index != transparent) pixel[3] = std::byte{255};
    }
  }
}

}  // namespace

Image read_gif(std::string_view file) {
  constexpr std::size_t kControlNote = 0xF9;
  Reader in(file);
  const std::string_view header = in.take(13), palette = in.palette(little_endian(header, 10, 1));
  std::optional<Frame> first;
  std::optional<std::size_t> transparent;
  int frames = 0;
  for (std::size_t kind = in.number(); kind != ';'; kind = in.number()) {
    if (kind == ',') {
      const Frame frame(in);
      if (++frames == 1) first = frame;
    } else if (kind == '!') {
      const std::size_t label = in.number();
      const std::string_view note = in.pieces();
      if (!first && label == kControlNote && little_endian(note, 1, 1) & 1)
        transparent = little_endian(note, 4, 1);
    } else if (kind != 0) {
      refuse_as_damaged("it has a block of an unknown kind");
    }
  }
  if (!first) refuse_as_damaged("it has no frame");
  if (first->palette.empty()) first->palette = palette;
  if (first->palette.empty()) refuse_as_damaged("it has no palette");

  const std::size_t width = std::max(little_endian(header, 6, 2), first->left + first->width());
  const std::size_t height = std::max(little_endian(header, 8, 2), first->top + first->height());
  require_size(width, height);
  require_size(first->width(), first->height());
  const bool opaque = !transparent && first->width() == width && first->height() == height;
  Image canvas(static_cast<int>(width), static_cast<int>(height), opaque ? 3 : 4);
  draw(*first, transparent, canvas);
  if (frames > 1) warn_of_animation();
  return canvas;
}

}  // namespace course::formats
