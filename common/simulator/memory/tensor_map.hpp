#pragma once

// A tensor map tells the Tensor Memory Accelerator (TMA) how a tensor lies in global memory, and
// what shape of box each copy moves. A program sees it as the 128 opaque bytes of a CUtensorMap.

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>

#include "common/simulator/memory/region.hpp"
#include "common/simulator/memory/swizzle.hpp"

namespace course::sim {

inline constexpr int kTensorMapBytes = 128, kTensorMapAlignment = 64, kMostTensorRank = 5;

// A load may repeat these bits beyond a tensor's edges. They make a NaN in each format.
inline constexpr std::uint16_t kOutOfBoundsNan = 0x7ff7;

// These are in the order of CUtensorMapDataType.
enum class TensorElement : std::uint8_t {
  kU8,
  kU16,
  kU32,
  kS32,
  kU64,
  kS64,
  kF16,
  kF32,
  kF64,
  kBf16,
  kF32Ftz,
  kTf32,
  kTf32Ftz,
};

int bytes_of(TensorElement element);
bool is_floating_point(TensorElement element);

enum class Interleave : std::uint8_t { kNone, k16Bytes, k32Bytes };

// Dimension 0 is the innermost one.
struct TensorMap {
  template <class T>
  using ForDimensions = std::array<T, kMostTensorRank>;

  Address start = 0;
  int rank = 0;
  TensorElement element = TensorElement::kU8;
  Interleave interleave = Interleave::kNone;
  Swizzle swizzle = Swizzle::kNone;
  // This is what a load gives beyond the tensor's edges, instead of zero.
  bool fills_with_nan = false;

  ForDimensions<std::uint64_t> sizes = {1, 1, 1, 1, 1};  // They count elements.
  ForDimensions<std::uint64_t> strides = {};  // They count bytes. The first one is not used.
  ForDimensions<std::uint32_t> box = {1, 1, 1, 1, 1};
  // A copy takes one element in every so many.
  ForDimensions<std::uint32_t> element_strides = {1, 1, 1, 1, 1};

  // An im2col copy moves box[0] channels of each of box[1] pixels. It walks through a bounding box,
  // whose corners lie so far from the image's first and last pixels.
  bool is_im2col = false;
  std::array<int, 3> lower_corner = {}, upper_corner = {};

  // An interleaved tensor is like NCHW, but with a group of channels in place of each element.
  // Otherwise the channels come first, as in NHWC. The batch is always the last dimension.
  bool is_interleaved() const { return interleave != Interleave::kNone; }
  int channel_dimension() const { return is_interleaved() ? rank - 2 : 0; }
  int image_dimension(int axis) const { return is_interleaved() ? axis : axis + 1; }
  int image_axes() const { return rank - 2; }
};

// This gives nothing if the bytes are not those of a tensor map.
std::optional<TensorMap> read_tensor_map(const std::byte* bytes);
void write_tensor_map(const TensorMap& map, std::byte* bytes);

}  // namespace course::sim
