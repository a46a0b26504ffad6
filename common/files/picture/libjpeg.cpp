// This file runs libjpeg over a JPEG, to find damage and to collect the metadata. A scan is one
// pass of compressed data over the picture. A progressive JPEG has several scans, each with more
// detail.

#include "common/files/picture/libjpeg.hpp"

#include <algorithm>
#include <csetjmp>
#include <cstdio>
#include <map>
#include <span>

// libjpeg's headers need <cstdio> before them.
#include <jpeglib.h>
// jerror.h depends on the settings in jpeglib.h.
#include <jerror.h>

#include "common/files/picture/fields.hpp"
#include "common/files/picture/formats.hpp"
#include "common/files/picture/orientation.hpp"
#include "common/support/terminal.hpp"

namespace course::formats {
namespace {

// The segments that hold metadata are known by a marker, and by a name at their start.
constexpr int kExifMarker = JPEG_APP0 + 1, kProfileMarker = JPEG_APP0 + 2;

bool is_restart(int marker) { return marker >= JPEG_RST0 && marker < JPEG_RST0 + 8; }

// This class owns libjpeg's decompressor. It sets the decompressor up to stop at an error, or where
// the file was cut short.
class JpegSession {
 public:
  JpegSession() {
    jpeg.err = jpeg_std_error(&errors_);
    jpeg.client_data = this;
    errors_.error_exit = on_error;
    errors_.emit_message = on_warning;
  }
  ~JpegSession() { jpeg_destroy_decompress(&jpeg); }
  JpegSession(const JpegSession&) = delete;
  JpegSession& operator=(const JpegSession&) = delete;

  // libjpeg leaves `work` by longjmp if it fails, so nothing in there may need a destructor.
  template <class Work>
  void run(Work work) {
    if (setjmp(on_failure_)) refuse();
    work();
  }

  j_common_ptr common() { return reinterpret_cast<j_common_ptr>(&jpeg); }

  jpeg_decompress_struct jpeg{};
  bool has_gap = false;  // Data is missing in the middle of the file.

 private:
  static bool means_truncation(int code) {
    return code == JWRN_JPEG_EOF ||     // The file ends without its end marker,
           code == JWRN_HIT_MARKER ||   // or a scan ends before its last block,
           code == JWRN_MUST_RESYNC ||  // or before its last restart marker,
           code == JERR_SOF_NO_SOS;     // or there is no scan at all.
  }

  // The result is true if more pixels follow the marker at which libjpeg has stopped.
  bool pixels_go_on() const {
    constexpr int kHuffmanTable = 0xC4, kScan = 0xDA;
    const int marker = jpeg.unread_marker;
    return is_restart(marker) ||
           (jpeg.progressive_mode && (marker == kHuffmanTable || marker == kScan));
  }

  static void on_error(j_common_ptr jpeg) {
    // libjpeg complains of a side above 65,500 pixels, but can still go on. JPEG allows 65,535.
    if (jpeg->err->msg_code == JERR_IMAGE_TOO_BIG) return;
    std::longjmp(static_cast<JpegSession*>(jpeg->client_data)->on_failure_, 1);
  }

  // The other warnings are about harmless oddities, such as stray bytes between two segments.
  static void on_warning(j_common_ptr jpeg, int /*level*/) {
    JpegSession& session = *static_cast<JpegSession*>(jpeg->client_data);
    const int code = jpeg->err->msg_code;
    if (code == JWRN_HIT_MARKER && session.pixels_go_on()) {
      session.has_gap = true;
    } else if (means_truncation(code)) {
      on_error(jpeg);
    }
  }

  [[noreturn]] void refuse() {
    const int code = errors_.msg_code;
    if (means_truncation(code)) refuse_as_truncated();
    if (code == JERR_SOF_UNSUPPORTED || code == JERR_BAD_PRECISION)
      refuse_kind("a lossless or 12-bit JPEG");
    char message[JMSG_LENGTH_MAX] = {};
    errors_.format_message(common(), message);
    refuse_as_damaged(message);
  }

  jpeg_error_mgr errors_{};
  std::jmp_buf on_failure_{};
};

// libjpeg calls this when a restart marker is not the one that it expects. stb does not mind how
// they are numbered, so any of the eight will do. Another kind of marker means that the scan ended.
boolean accept_any_restart(j_decompress_ptr jpeg, int wanted) {
  if (!is_restart(jpeg->unread_marker)) return jpeg_resync_to_restart(jpeg, wanted);
  jpeg->unread_marker = 0;
  return TRUE;
}

void require_kind_for_stb(const jpeg_decompress_struct& jpeg) {
  if (jpeg.arith_code || jpeg.data_precision != 8) refuse_kind("an arithmetic or 12-bit JPEG");
  if (std::ranges::count(jpeg.dc_huff_tbl_ptrs, nullptr) == NUM_HUFF_TBLS)
    refuse_kind("a JPEG without its tables, as in a webcam's video");
  require_size(jpeg.image_width, jpeg.image_height);
}

// This function reads all the compressed data. The pixels are not needed, so it asks for the
// cheapest picture: an eighth of the size, and grey if libjpeg can do that.
void read_to_the_end(JpegSession& session) {
  jpeg_decompress_struct& jpeg = session.jpeg;
  jpeg.scale_denom = 8;
  jpeg.do_block_smoothing = FALSE;
  if (jpeg.jpeg_color_space == JCS_YCbCr) jpeg.out_color_space = JCS_GRAYSCALE;
  jpeg_start_decompress(&jpeg);
  JSAMPARRAY row = jpeg.mem->alloc_sarray(session.common(), JPOOL_IMAGE,
                                          jpeg.output_width * jpeg.output_components, 1);
  while (jpeg.output_scanline < jpeg.output_height) jpeg_read_scanlines(&jpeg, row, 1);
  while (!jpeg_input_complete(&jpeg)) jpeg_consume_input(&jpeg);
}

// libjpeg gives no warning for a file that was cut between two scans. But it records what each scan
// delivered, so this function can tell.
bool has_every_scan(const jpeg_decompress_struct& jpeg) {
  for (int i = 0; i < jpeg.num_components; ++i) {
    // A channel gets this table at its first scan.
    if (!jpeg.comp_info[i].quant_table) return false;
    // coef_bits has the number of bits that each frequency still lacks.
    if (jpeg.progressive_mode && std::ranges::count(jpeg.coef_bits[i], 0) < DCTSIZE2) return false;
  }
  return true;
}

// A scan interleaves its channels in small groups of blocks, called MCUs.
int blocks_in_mcu(const jpeg_decompress_struct& jpeg) {
  if (jpeg.comps_in_scan == 1) return 1;
  int blocks = 0;
  for (const jpeg_component_info* channel : std::span(jpeg.cur_comp_info, jpeg.comps_in_scan))
    blocks += channel->h_samp_factor * channel->v_samp_factor;
  return blocks;
}

// This function makes the few checks that are possible when libjpeg cannot read the scans. It
// refuses a later Huffman table, because a damaged table would overflow stb's arrays.
void require_plain_end(std::string_view scans) {
  constexpr std::string_view kEndMarker = "\xFF\xD9", kTableMarker = "\xFF\xC4";
  if (scans.find(kEndMarker) == std::string_view::npos) refuse_as_truncated();
  if (scans.find(kTableMarker) != std::string_view::npos)
    refuse_as_damaged("its MCUs are too large");
  print_warning("the JPEG's MCUs are too large for libjpeg, so missing pixels would go unnoticed");
}

JpegFacts metadata_of(const jpeg_decompress_struct& jpeg) {
  JpegFacts facts;
  // Each piece begins with its number.
  std::multimap<std::size_t, std::string_view> profile_pieces;
  for (jpeg_saved_marker_ptr segment = jpeg.marker_list; segment; segment = segment->next) {
    const std::string_view content(reinterpret_cast<char*>(segment->data), segment->data_length);
    if (segment->marker == kExifMarker && content.starts_with(kExifName)) {
      if (facts.orientation == 1) facts.orientation = exif_orientation(content);
    } else if (segment->marker == kProfileMarker && content.starts_with(kJpegProfileName)) {
      const std::string_view numbered = content.substr(kJpegProfileName.size());
      profile_pieces.emplace(big_endian(numbered, 0, 1), piece(numbered, 2));
    }
  }
  for (const auto& [place, content] : profile_pieces) facts.profile += content;
  facts.is_cmyk = jpeg.num_components == 4;
  return facts;
}

}  // namespace

JpegFacts inspect_with_libjpeg(std::string_view file) {
  constexpr unsigned kWholeSegment = 0xFFFF;
  JpegSession session;
  jpeg_decompress_struct& jpeg = session.jpeg;
  session.run([&] {
    jpeg_create_decompress(&jpeg);
    jpeg_mem_src(&jpeg, reinterpret_cast<const unsigned char*>(file.data()), file.size());
    jpeg.src->resync_to_restart = accept_any_restart;
    jpeg_save_markers(&jpeg, kExifMarker, kWholeSegment);
    jpeg_save_markers(&jpeg, kProfileMarker, kWholeSegment);
    jpeg_read_header(&jpeg, TRUE);
  });
  require_kind_for_stb(jpeg);
  // Such a file breaks the standard, but stb can read it.
  if (blocks_in_mcu(jpeg) > D_MAX_BLOCKS_IN_MCU) {
    require_plain_end(file.substr(file.size() - jpeg.src->bytes_in_buffer));
    return metadata_of(jpeg);
  }
  session.run([&] { read_to_the_end(session); });

  JpegFacts facts = metadata_of(jpeg);
  facts.has_gap = session.has_gap;
  facts.lacks_last_scans = !has_every_scan(jpeg);
  if (facts.lacks_last_scans && !jpeg.progressive_mode) refuse_as_truncated();
  return facts;
}

}  // namespace course::formats
