// This file chooses the fastest kernel that the element, the shape and the pointers allow.

#include <algorithm>
#include <climits>
#include <type_traits>

#include "05_transpose/lib/arguments.hpp"
#include "05_transpose/lib/narrow.cuh"
#include "05_transpose/lib/ragged.cuh"
#include "05_transpose/lib/wide.cuh"
#include "common/device/check.hpp"

namespace course {
namespace {

using namespace transposing;

// This is the widest integer, up to 4 bytes, whose size divides an element's.
template <int kBytes>
using WidestPart =
    std::conditional_t<kBytes % 2 != 0, Byte,
                       std::conditional_t<kBytes % 4 != 0, std::uint16_t, std::uint32_t>>;

struct Job : TransposeOptions {
  const void* from;
  void* to;
  cudaStream_t stream;

  bool starts_at_multiple_of(std::size_t bytes) const {
    return (reinterpret_cast<std::uintptr_t>(from) | reinterpret_cast<std::uintptr_t>(to)) %
               bytes ==
           0;
  }
  bool suits_float4() const {
    return element_bytes == 4 && starts_at_multiple_of(16) && (rows | cols) % 4 == 0 &&
           std::min(rows, cols) >= 32;
  }
  // These two choose the kernels of narrow.cuh. A tile would write short rows for an input with few
  // rows, and short rows are slower to write than to read. So "few rows" has the higher limit. It
  // is lower for elements that straddle words: they take more arithmetic, which a tile does better.
  bool has_few_cols() const { return cols < rows && (cols <= 20 || cols * element_bytes <= 32); }
  bool has_few_rows() const { return rows <= (8 % element_bytes == 0 ? kMostPlanes : 48); }

  unsigned blocks(std::int64_t for_each_matrix) const {
    if (1.0 * batch * static_cast<double>(for_each_matrix) > INT_MAX)
      throw std::invalid_argument("argument batch is too large for one launch");
    return static_cast<unsigned>(batch * for_each_matrix);
  }
  unsigned tiles(int height, int width, int extra_rows = 0) const {
    return blocks(((std::int64_t{rows} + extra_rows - 1) / height + 1) * ((cols - 1) / width + 1));
  }

  template <class E>
  void launch_by_words() const {
    const auto* first = static_cast<const Byte*>(from);
    const Input in{first, first + std::size_t{1} * batch * rows * cols * E::kBytes};
    auto* out = static_cast<Byte*>(to);
    if (has_few_cols()) {
      const Stretches stretches(cols, rows, E::kBytes);
      to_planes<E><<<blocks(stretches.count), kNarrowThreads, 0, stream>>>(in, out, stretches);
    } else if (has_few_rows()) {
      const Stretches stretches(rows, cols, E::kBytes);
      from_planes<E><<<blocks(stretches.count), kNarrowThreads, 0, stream>>>(in, out, stretches);
    } else {
      using T = RaggedTile<E>;
      by_ragged_rows<E><<<tiles(T::kHeight, T::kWidth, T::kAbove), T::kThreads, 0, stream>>>(
          in, out, rows, cols);
    }
  }

  template <int kBytes>
  void launch_for_size() const {
    using Part = WidestPart<kBytes>;
    if (starts_at_multiple_of(sizeof(Part)))
      return launch_by_words<Parts<Part, kBytes / sizeof(Part)>>();
    launch_by_words<Parts<Byte, kBytes>>();
  }

  void launch() const {
    if (suits_float4()) {
      by_float4<<<tiles(kWideSide, kWideSide), kWideSquares * kWideSquares, 0, stream>>>(
          static_cast<const float*>(from), static_cast<float*>(to), rows, cols);
    } else {
      with_constant_size(element_bytes, [&](auto constant) { launch_for_size<constant()>(); });
    }
    check_launch("launching the transpose");
  }
};

}  // namespace

void transpose(const TransposeOptions& options, const void* in, void* out, cudaStream_t stream) {
  const std::size_t bytes = checked_bytes(options, in, out);
  if (bytes == 0) return;
  if (options.rows == 1 || options.cols == 1) {  // A row and a column are the same bytes.
    return check(cudaMemcpyAsync(out, in, bytes, cudaMemcpyDeviceToDevice, stream),
                 "copying a vector");
  }
  Job{options, in, out, stream}.launch();
}

}  // namespace course
