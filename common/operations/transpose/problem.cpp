// This file gives the arrays, the test sizes and the check of the two transpose problems.

#include "common/operations/transpose/problem.hpp"

#include <cstring>

#include "common/harness/random.hpp"
#include "common/operations/transpose/reference.hpp"

namespace course {

Call Transpose::bind(std::function<Function> function) {
  return [function = std::move(function)](const Operands& x) {
    function(static_cast<const float*>(x.inputs[0]), x.result<float>(), x.shape[0], x.shape[1]);
  };
}

Extents Transpose::extents(const Shape& shape) const {
  const Extent matrix = array_of<float>(std::uint64_t{1} * shape[0] * shape[1]);
  return {{matrix}, matrix};
}

// Each shape is {rows, cols}. The sides include 1, primes, the usual tile sizes and their
// neighbours, and multiples of 4 that fit no tile.
std::vector<Shape> Transpose::ragged_shapes() const {
  return {{1, 1},   {3, 2},   {2, 5},    {1, 37},   {37, 1},   {4, 12},  {17, 15},
          {31, 33}, {32, 32}, {33, 31},  {5, 260},  {257, 8},  {36, 66}, {63, 65},
          {65, 63}, {64, 64}, {68, 132}, {131, 97}, {128, 192}};
}

// Each shape is {rows, cols}. With tiles of 32 or 64 rows, the tallest shapes need more than the
// 65535 blocks that a grid can have along y.
std::vector<Shape> Transpose::large_ragged_shapes() const {
  return {{1021, 1031}, {1028, 1540}, {2097153, 1}, {1, 2097153}, {4194305, 2}, {2, 4194305}};
}

Verdict Transpose::check(const Operands& x) const {
  return check_transposition({static_cast<const std::byte*>(x.inputs[0]),
                              static_cast<const std::byte*>(x.output), x.shape[0], x.shape[1],
                              element_bytes(x), extents(x.shape).output.as_number});
}

Call PixelTranspose::bind(std::function<Function> function) {
  return [function = std::move(function)](const Operands& x) {
    function(static_cast<const std::uint8_t*>(x.inputs[0]), x.result<std::uint8_t>(), x.shape[0],
             x.shape[1], element_bytes(x));
  };
}

// This function makes random pixels with a few runs of black ones, so that a step cannot use 0 as a
// marker.
static void with_black_pixels(Bytes& input, std::uint64_t seed) {
  // Every pixel size (1, 2, 3, 4, 6 or 8 bytes) divides 24, so each run is made of whole pixels.
  constexpr std::size_t kRun = 24, kApart = 41 * kRun;
  fill_random(input.as<std::byte>(), seed);
  for (std::size_t at = 5 * kRun; at + kRun <= input.size(); at += kApart)
    std::memset(input.data() + at, 0, kRun);
}

Extents PixelTranspose::extents(const Shape& shape) const {
  const Extent picture{std::uint64_t{1} * shape[0] * shape[1], pixel_bytes_, with_black_pixels};
  return {{picture}, picture};
}

}  // namespace course
