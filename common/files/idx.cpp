// This file decodes IDX files. An IDX file starts with two zero bytes, a byte for the element type
// (8 means unsigned bytes) and a byte for the number of dimensions. Each dimension's size follows
// in 4 big-endian bytes, and then come the values.

#include "common/files/idx.hpp"

#include <fmt/format.h>

#include <array>
#include <memory>

#include "common/support/error.hpp"

#define ZLIB_CONST
#include <zlib.h>

namespace course {
namespace {

// A file with more than 1 GiB of values is refused.
constexpr std::uint64_t kMostBytes = 1 << 30;
// A header has at most 255 dimensions.
constexpr std::size_t kLongestHeader = 4 + 4 * 255;
// Every gzip file starts with these two bytes.
constexpr std::string_view kGzip = "\x1F\x8B";

// This function stops as soon as it has more than `enough` bytes, so that a small file cannot fill
// the memory.
std::string gunzip(std::string_view packed, std::uint64_t enough) {
  z_stream stream{};
  // Adding 16 tells zlib to expect gzip's header.
  if (inflateInit2(&stream, MAX_WBITS + 16) != Z_OK) throw std::bad_alloc();
  const std::unique_ptr<z_stream, int (*)(z_stream*)> ending(&stream, inflateEnd);
  stream.next_in = reinterpret_cast<const Bytef*>(packed.data());
  stream.avail_in = static_cast<uInt>(std::min<std::size_t>(packed.size(), UINT32_MAX));
  std::string plain;
  std::array<char, 1 << 16> chunk;
  for (int status = Z_OK; status != Z_STREAM_END && plain.size() <= enough;) {
    stream.next_out = reinterpret_cast<Bytef*>(chunk.data());
    stream.avail_out = chunk.size();
    status = inflate(&stream, Z_NO_FLUSH);
    if (status == Z_BUF_ERROR) throw InputError("is truncated; download it again");
    if (status != Z_OK && status != Z_STREAM_END) throw InputError("is damaged; download it again");
    plain.append(chunk.data(), chunk.size() - stream.avail_out);
    if (status == Z_STREAM_END && packed.substr(packed.size() - stream.avail_in).starts_with(kGzip))
      // Another gzip stream follows. `cat` and bgzip make such files.
      status = inflateReset(&stream);
  }
  return plain;
}

struct Header {
  explicit Header(std::string_view content) {
    if (content.size() < 4) throw InputError("is truncated; download it again");
    if (content[0] != 0 || content[1] != 0)
      throw InputError("is not an IDX file; check what was downloaded");
    if (content[2] != 8) throw InputError("holds other numbers than unsigned bytes; convert it");
    const auto byte = [&](std::size_t at) -> std::uint32_t {
      return static_cast<std::uint8_t>(content[at]);
    };
    length = 4 + 4 * byte(3);
    if (content.size() < length) throw InputError("is truncated; download it again");
    for (std::size_t at = 4; at < length; at += 4) {
      shape.push_back(byte(at) << 24 | byte(at + 1) << 16 | byte(at + 2) << 8 | byte(at + 3));
      values *= shape.back();
      if (values > kMostBytes)
        throw InputError("claims more than 1 GiB of values; use a smaller set");
    }
  }

  std::vector<std::uint32_t> shape;
  std::size_t length;
  std::uint64_t values = 1;
};

}  // namespace

Idx decode_idx(std::string_view content) {
  const bool packed = content.starts_with(kGzip);
  const Header header(packed ? gunzip(content, kLongestHeader) : content);
  std::string bytes =
      packed ? gunzip(content, header.length + header.values) : std::string(content);
  bytes.erase(0, header.length);
  if (bytes.size() < header.values) {
    throw InputError(fmt::format("is truncated: it has {} of its {} values; download it again",
                                 bytes.size(), header.values));
  }
  if (bytes.size() > header.values)
    throw InputError("is longer than its header says; download it again");
  return {header.shape, std::move(bytes)};
}

}  // namespace course
