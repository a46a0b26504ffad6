// This file decodes and encodes NumPy's .npy format. A file has a signature, a version, the length
// of its header, the header as text, and then the values.

#include "common/files/npy.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cctype>
#include <charconv>

#include "common/support/error.hpp"
#include "common/support/files.hpp"
#include "common/support/terminal.hpp"
#include "common/support/text.hpp"

namespace course {
namespace {

static_assert(std::endian::native == std::endian::little);

constexpr std::string_view kMagic = "\x93NUMPY";

[[noreturn]] void damaged(std::string_view how) {
  throw InputError(fmt::format("{}; save it again with numpy.save", how));
}

std::string_view take(std::string_view& content, std::size_t bytes) {
  if (bytes > content.size()) damaged("it is truncated");
  const std::string_view taken = content.substr(0, bytes);
  content.remove_prefix(bytes);
  return taken;
}

// The header is a Python dict: {'descr': '<f4', 'fortran_order': False, 'shape': (2, 3), }
std::string take_header(std::string_view& content) {
  if (content.starts_with("PK")) damaged("it is an .npz archive, not a single array");
  if (!content.starts_with(kMagic)) damaged("it is not an .npy file");
  const char version = take(content, kMagic.size() + 2)[kMagic.size()];
  if (version < 1 || version > 3) damaged("its format version is unknown");
  const std::string_view length_bytes = take(content, version == 1 ? 2 : 4);
  std::size_t length = 0;
  for (std::size_t i = 0; i < length_bytes.size(); ++i) {
    length |= std::size_t{static_cast<unsigned char>(length_bytes[i])} << 8 * i;
  }
  std::string header(take(content, length));
  std::replace(header.begin(), header.end(), '"', '\'');
  std::erase(header, ' ');
  return header;
}

std::string between(const std::string& header, std::string_view opener, std::string_view closers) {
  const std::size_t start = header.find(opener);
  if (start == std::string::npos) damaged("its header is damaged, or describes records");
  const std::string rest = header.substr(start + opener.size());
  return rest.substr(0, rest.find_first_of(closers));
}

std::vector<std::int64_t> parse_shape(const std::string& header) {
  std::vector<std::int64_t> shape;
  for (const std::string& text : split(between(header, "'shape':(", ")"), ',')) {
    if (text.empty()) continue;  // A tuple of one number is written as (3,).
    std::int64_t extent = -1;
    const char* end = std::from_chars(text.data(), text.data() + text.size(), extent).ptr;
    if (extent < 0 || (*end && *end != 'L')) damaged("its shape is damaged");
    shape.push_back(extent);
  }
  return shape;
}

template <class Number>
float number_at(std::string_view data, std::size_t index, bool big_endian) {
  std::array<char, sizeof(Number)> bytes;
  std::copy_n(data.data() + index * sizeof(Number), sizeof(Number), bytes.begin());
  if (big_endian) std::reverse(bytes.begin(), bytes.end());
  return static_cast<float>(std::bit_cast<Number>(bytes));
}

// This function converts an index in C order, where the last axis changes fastest, to one in
// Fortran order, where the first axis does.
std::size_t fortran_index(std::size_t index, const std::vector<std::int64_t>& shape) {
  std::size_t place = 0;
  for (std::size_t axis = shape.size(); axis-- > 0;) {
    place = place * shape[axis] + index % shape[axis];
    index /= shape[axis];
  }
  return place;
}

}  // namespace

Tensor decode_npy(std::string_view content) {
  const std::string header = take_header(content);
  const std::string type = between(header, "'descr':'", "'");
  if (type != "<f4" && type != ">f4" && type != "<f8" && type != ">f8") {
    if (std::ranges::any_of(type, [](unsigned char c) { return !std::isprint(c); }))
      damaged("its header is damaged");
    throw InputError(
        fmt::format("it holds '{}', not float32 or float64; convert it with "
                    ".astype('float32')",
                    type.substr(0, 16)));
  }
  const std::string order = between(header, "'fortran_order':", ",}");
  if (order != "True" && order != "False") damaged("its header is damaged");
  const bool big_endian = type[0] == '>', fortran = order == "True";
  Tensor tensor{parse_shape(header), {}, type[2] == '8'};

  const std::size_t number_bytes = tensor.was_float64 ? 8 : 4;
  std::size_t bytes = number_bytes;
  for (const std::int64_t extent : tensor.shape) {
    if (__builtin_mul_overflow(bytes, extent, &bytes)) damaged("its shape is damaged");
  }
  const std::string_view data = take(content, bytes);
  tensor.values.resize(bytes / number_bytes);
  for (std::size_t i = 0; i < tensor.values.size(); ++i) {
    const std::size_t from = fortran ? fortran_index(i, tensor.shape) : i;
    tensor.values[i] = tensor.was_float64 ? number_at<double>(data, from, big_endian)
                                          : number_at<float>(data, from, big_endian);
  }
  return tensor;
}

std::string encode_npy(const std::vector<std::int64_t>& shape, std::span<const float> values) {
  std::string header = "{'descr': '<f4', 'fortran_order': False, 'shape': (";
  for (const std::int64_t extent : shape) header += fmt::format("{}, ", extent);
  header += ")}";
  // The version and the header's length take 2 bytes each.
  const std::size_t before = kMagic.size() + 4;
  // Spaces pad the header, so that the values start at a multiple of 64 bytes.
  header.resize((before + header.size()) / 64 * 64 + 63 - before, ' ');
  header += '\n';

  std::string content(kMagic);
  content += {1, 0, static_cast<char>(header.size() % 256), static_cast<char>(header.size() / 256)};
  content += header;
  return content.append(reinterpret_cast<const char*>(values.data()), values.size_bytes());
}

Tensor read_npy(const std::filesystem::path& path) {
  const std::string content = read_file(path);
  try {
    Tensor tensor = decode_npy(content);
    if (tensor.was_float64) {
      print_warning(
          fmt::format("'{}' holds float64, which is converted to float32", path.string()));
    }
    return tensor;
  } catch (const InputError& error) {
    throw InputError(fmt::format("cannot use '{}': {}", path.string(), error.what()));
  }
}

void write_npy(const std::filesystem::path& path, const std::vector<std::int64_t>& shape,
               std::span<const float> values) {
  write_file(path, encode_npy(shape, values));
}

}  // namespace course
