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

// Ones, primes, each usual tile size and its neighbours, and multiples of 4 that fit no tile.
std::vector<Shape> Transpose::ragged_shapes() const {
  return {{1, 1},   {3, 2},   {2, 5},    {1, 37},   {37, 1},   {4, 12},  {17, 15},
          {31, 33}, {32, 32}, {33, 31},  {5, 260},  {257, 8},  {36, 66}, {63, 65},
          {65, 63}, {64, 64}, {68, 132}, {131, 97}, {128, 192}};
}

// With tiles of 32, the tall ones need more blocks than a grid has along y.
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

static void with_black_pixels(Bytes& input, std::uint64_t seed) {
  constexpr std::size_t kRun = 24, kApart = 41 * kRun;  // Whole pixels, of any of their sizes.
  fill_random(input.as<std::byte>(), seed);
  for (std::size_t at = 5 * kRun; at + kRun <= input.size(); at += kApart)
    std::memset(input.data() + at, 0, kRun);
}

Extents PixelTranspose::extents(const Shape& shape) const {
  const Extent picture{std::uint64_t{1} * shape[0] * shape[1], pixel_bytes_, with_black_pixels};
  return {{picture}, picture};
}

}  // namespace course
