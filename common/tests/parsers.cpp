#include "common/tests/parsers.hpp"

#include <algorithm>
#include <functional>
#include <numeric>

#include "common/files/idx.hpp"
#include "common/files/npy.hpp"
#include "common/files/picture/formats.hpp"
#include "common/files/picture/orientation.hpp"
#include "common/harness/random.hpp"
#include "common/operations/convolution/problem.hpp"
#include "common/operations/gemm/problem.hpp"
#include "common/source/lexer.hpp"

namespace course::testing {
namespace {

using namespace std::string_literals;

template <class Shape>
std::uint64_t product_of(const Shape& shape) {
  return std::accumulate(shape.begin(), shape.end(), std::uint64_t{1}, std::multiplies());
}

bool orientation_is_one_of_eight(std::string_view input) {
  return exif_orientation(input) >= 1 && exif_orientation(input) <= 8;
}

bool npy_fills_its_shape(std::string_view input) {
  const Tensor tensor = decode_npy(input);
  return tensor.values.size() == product_of(tensor.shape);
}

bool idx_fills_its_shape(std::string_view input) {
  const Idx idx = decode_idx(input);
  return idx.bytes.size() == product_of(idx.shape);
}

template <class Kind, auto... kArguments>
bool size_reads_back(std::string_view input) {
  const Kind problem(kArguments...);
  const Shape shape = problem.parse_size(input);
  return std::ranges::min(shape) >= 0 && shape[0] > 0 &&
         problem.parse_size(problem.name_of(shape)) == shape;
}

bool tokens_lie_in_order(std::string_view input) {
  const char* end_of_last = input.data();
  for (const Token token : lex(input).code) {
    if (token.empty() || token.data() < end_of_last) return false;
    end_of_last = token.data() + token.size();
  }
  return end_of_last <= input.data() + input.size();
}

bool picture_is_within_limits(std::string_view input) {
  const Image image = decode_image(input);
  return image.pixel_count() > 0 && image.pixel_count() <= kMostMegapixels * std::size_t{1000000} &&
         image.channels >= 1 && image.channels <= 4;
}

std::vector<std::string> pictures() {
  Image image(5, 3, 3);
  fill_random(image.pixels.as<std::byte>(), 1);
  using namespace formats;
  return {write_png(image),
          write_jpeg(image),
          write_bmp(image),
          write_tga(image),
          write_pnm(image),
          "P4 # bits\n9 1\n\x55\x80",
          "GIF89a\2\0\2\0\x80\0\0abcdef,\0\0\0\0\2\0\2\0\0\2\3\x44\x02\x05\0;"s};
}

}  // namespace

const std::vector<Parser>& parsers() {
  static const std::vector<Parser> all = {
      {"exif", {"MM\0*\0\0\0\x08\0\1\x01\x12\0\3\0\0\0\1\0\6\0\0"s}, orientation_is_one_of_eight},
      {"npy",
       {encode_npy({2, 3}, std::vector<float>(6)),
        "\x93NUMPY\1\0\x32\0{'descr':'>f8','fortran_order':True,'shape':(1,2)}0123456789abcdef"s},
       npy_fills_its_shape},
      {"idx", {"\0\0\x08\2\0\0\0\2\0\0\0\3abcdef"s}, idx_fills_its_shape},
      {"gemm_size", {"64", "3x5×7", " 2147483647 X 1 x 1"}, size_reads_back<Gemm>},
      {"conv_size",
       {"cv9/4", "2x8x18x18x32x3x3", "1x1x5x5x1x3x3x2x1x0x1", "17"},
       size_reads_back<Convolution, Layout::kNchw>},
      {"lexer",
       {"#include \"a.cuh\"\r\n__constant__ float w[2] = {1, 2};  // é\r\n"
        "template <int N> __global__ void k(int* p) {\n  extern __shared__ int a[];\n"
        "  __shared__ __align__(16) float b[N][2], c;\n  if (!p) return;\n  asm(\"x\");\n}\n"
        "void f() { ns::k<(1 > 0)><<<1,\n 2>>>(R\"(x)\", '\"'); /* c */ }\n"},
       tokens_lie_in_order},
      {"picture", pictures(), picture_is_within_limits},
  };
  return all;
}

}  // namespace course::testing
