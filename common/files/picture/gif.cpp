// This file reads the first frame of a GIF. A GIF has a canvas and a list of frames. A frame's
// pixels are indices into a palette.
//
// The library giflib decodes the indices. stb cannot be used here: it paints missing pixels with
// the background colour, which would hide that a frame was cut short.

#include <gif_lib.h>

#include <algorithm>
#include <cstring>
#include <memory>
#include <optional>
#include <vector>

#include "common/files/picture/formats.hpp"

namespace course::formats {
namespace {

struct GifFrame {
  int left, top, width, height;
  std::vector<GifColorType> palette;
  Bytes indices;  // Each pixel has one index, in rows from the top.
};

// This function lists a frame's rows in the order in which the file stores them. An interlaced
// frame stores every eighth row first, and then fills the gaps.
std::vector<int> rows_in_file_order(int height, bool is_interlaced) {
  struct Pass {
    int first_row, step;
  };
  const std::vector<Pass> in_order = {{0, 1}}, interlaced = {{0, 8}, {4, 8}, {2, 4}, {1, 2}};
  std::vector<int> rows;
  for (const Pass& pass : is_interlaced ? interlaced : in_order) {
    for (int row = pass.first_row; row < height; row += pass.step) rows.push_back(row);
  }
  return rows;
}

// This class reads a file's records one after another, and turns giflib's errors into exceptions.
class GifReader {
 public:
  explicit GifReader(std::string_view file) : unread_(file) {
    int error = D_GIF_SUCCEEDED;
    gif_.reset(DGifOpen(this, supply_bytes, &error));
    if (!gif_) refuse(error);
  }

  int canvas_width() const { return gif_->SWidth; }
  int canvas_height() const { return gif_->SHeight; }

  GifRecordType next_record() {
    // Some programs pad their records with zeros, which viewers skip.
    while (unread_.starts_with('\0')) unread_.remove_prefix(1);
    GifRecordType record = UNDEFINED_RECORD_TYPE;
    check(DGifGetRecordType(gif_.get(), &record));
    return record;
  }

  // This function reads an extension record. If the record makes an index transparent in the next
  // frame, the function returns that index.
  std::optional<int> read_extension() {
    int kind = 0;
    GifByteType* block = nullptr;  // A block's first byte is its length.
    check(DGifGetExtension(gif_.get(), &kind, &block));
    GraphicsControlBlock control{};
    const bool names_index = kind == GRAPHICS_EXT_FUNC_CODE && block &&
                             DGifExtensionToGCB(block[0], block + 1, &control) == GIF_OK &&
                             control.TransparentColor != NO_TRANSPARENT_COLOR;
    while (block) check(DGifGetExtensionNext(gif_.get(), &block));
    return names_index ? std::optional(control.TransparentColor) : std::nullopt;
  }

  GifFrame read_frame() {
    check(DGifGetImageDesc(gif_.get()));
    const GifImageDesc& header = gif_->Image;
    require_size(header.Width, header.Height);
    const ColorMapObject* palette = header.ColorMap ? header.ColorMap : gif_->SColorMap;
    if (!palette) refuse_as_damaged("it has no palette");

    const std::size_t row_bytes = header.Width;
    GifFrame frame{.left = header.Left,
                   .top = header.Top,
                   .width = header.Width,
                   .height = header.Height,
                   .palette = {palette->Colors, palette->Colors + palette->ColorCount},
                   .indices = Bytes(row_bytes * header.Height)};
    frame.palette.resize(256);  // An index past the end of the palette shows as black.
    for (const int row : rows_in_file_order(frame.height, header.Interlace)) {
      check(
          DGifGetLine(gif_.get(), &frame.indices.as<GifPixelType>()[row * row_bytes], frame.width));
    }
    return frame;
  }

  void skip_frame() {
    check(DGifGetImageDesc(gif_.get()));
    int code_bits = 0;
    GifByteType* block = nullptr;
    check(DGifGetCode(gif_.get(), &code_bits, &block));
    while (block) check(DGifGetCodeNext(gif_.get(), &block));
  }

 private:
  struct Close {
    void operator()(GifFileType* gif) const { DGifCloseFile(gif, nullptr); }
  };

  static int supply_bytes(GifFileType* gif, GifByteType* to, int wanted) {
    GifReader& reader = *static_cast<GifReader*>(gif->UserData);
    const std::size_t given = reader.unread_.copy(reinterpret_cast<char*>(to), wanted);
    reader.unread_.remove_prefix(given);
    if (given < static_cast<std::size_t>(wanted)) reader.ran_out_ = true;
    return static_cast<int>(given);
  }

  void check(int status) const {
    if (status == GIF_ERROR) refuse(gif_->Error);
  }

  [[noreturn]] void refuse(int error) const {
    if (ran_out_ || error == D_GIF_ERR_EOF_TOO_SOON) refuse_as_truncated();
    // This error is a plain InputError, so that ImageMagick is not tried. It would invent the
    // missing pixels.
    if (error == D_GIF_ERR_IMAGE_DEFECT)
      throw InputError("its first frame is truncated or damaged; check that it was copied whole");
    const char* reason = GifErrorString(error);
    refuse_as_damaged(reason ? reason : "no reason given");
  }

  std::string_view unread_;
  bool ran_out_ = false;
  std::unique_ptr<GifFileType, Close> gif_;
};

// This function draws a frame on the canvas. As in a viewer, the canvas grows to hold the frame,
// and is transparent around it.
Image on_canvas(const GifFrame& frame, std::optional<int> transparent, int width, int height) {
  width = std::max(width, frame.left + frame.width);
  height = std::max(height, frame.top + frame.height);
  require_size(width, height);
  const bool is_opaque = !transparent && frame.width == width && frame.height == height;
  Image canvas(width, height, is_opaque ? 3 : 4);
  std::memset(canvas.pixels.data(), 0, canvas.pixels.size());

  const GifPixelType* index = frame.indices.as<GifPixelType>().data();
  for (int row = frame.top; row < frame.top + frame.height; ++row) {
    std::byte* pixels = canvas.pixels.data() + row * canvas.row_bytes();
    for (std::ptrdiff_t col = frame.left; col < frame.left + frame.width; ++col, ++index) {
      const GifColorType& colour = frame.palette[*index];
      const GifByteType alpha = transparent == int{*index} ? 0 : 255;
      const GifByteType rgba[] = {colour.Red, colour.Green, colour.Blue, alpha};
      std::memcpy(pixels + col * canvas.channels, rgba, canvas.channels);
    }
  }
  return canvas;
}

}  // namespace

Image read_gif(std::string_view file) {
  GifReader reader(file);
  std::optional<GifFrame> first;
  std::optional<int> transparent;
  bool is_animated = false;
  for (GifRecordType record = reader.next_record(); record != TERMINATE_RECORD_TYPE;
       record = reader.next_record()) {
    if (record == EXTENSION_RECORD_TYPE) {
      const std::optional<int> index = reader.read_extension();
      if (index && !first) transparent = index;
    } else if (!first) {
      first = reader.read_frame();
    } else {
      reader.skip_frame();
      is_animated = true;
    }
  }
  if (!first) refuse_as_damaged("it has no frame");
  Image image = on_canvas(*first, transparent, reader.canvas_width(), reader.canvas_height());
  if (is_animated) warn_of_animation();
  return image;
}

}  // namespace course::formats
