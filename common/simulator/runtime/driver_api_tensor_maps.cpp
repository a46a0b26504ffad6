// This file defines the driver's functions that make tensor maps, which describe arrays to TMA. The
// functions accept what NVIDIA's driver accepts. That driver only says "invalid argument" about the
// rest, so here a warning names the cause.

#include <cuda.h>
#include <fmt/format.h>

#include <algorithm>
#include <stdexcept>

#include "common/simulator/checks/findings.hpp"
#include "common/simulator/memory/tensor_map.hpp"
#include "common/simulator/runtime/device.hpp"
#include "common/simulator/runtime/entry.hpp"

namespace course::sim {
namespace {

class InvalidTensorMap : public std::invalid_argument {
  using std::invalid_argument::invalid_argument;
};

void require_in_range(std::string_view name, std::int64_t value, std::int64_t least,
                      std::int64_t most) {
  if (value < least || value > most)
    throw InvalidTensorMap(
        fmt::format("`{}` is {}, and must be from {} to {}", name, value, least, most));
}

void require_pointer(std::string_view name, const void* pointer) {
  if (!pointer) throw InvalidTensorMap(fmt::format("`{}` is null", name));
}

template <class Enumeration>
Enumeration checked_choice(std::string_view name, int value, Enumeration last) {
  require_in_range(name, value, 0, static_cast<int>(last));
  return static_cast<Enumeration>(value);
}

Address checked_tensor_start(const void* pointer, Address alignment) {
  const auto start = reinterpret_cast<Address>(pointer);
  if (start >> 57) throw InvalidTensorMap("`globalAddress` is beyond all memory");
  if (const Address excess = start % alignment) {
    throw InvalidTensorMap(
        fmt::format("`globalAddress` is {} bytes past a multiple of {}", excess, alignment));
  }
  return start;
}

// Tiled maps and im2col maps have these arguments in common.
struct TensorArguments {
  int type;
  cuuint32_t rank;
  const void* start;
  const cuuint64_t *sizes, *strides;
  const cuuint32_t* element_strides;
  int interleave, swizzle, promotion, fill;
  bool is_im2col;
};

TensorMap checked_tensor(const TensorArguments& arguments) {
  TensorMap map{
      .element = checked_choice("tensorDataType", arguments.type, TensorElement::kTf32Ftz),
      .interleave = checked_choice("interleave", arguments.interleave, Interleave::k32Bytes),
      .swizzle = checked_choice("swizzle", arguments.swizzle, Swizzle::k128Bytes),
      .fills_with_nan = checked_choice("oobFill", arguments.fill, true),
      .is_im2col = arguments.is_im2col};
  require_in_range("l2Promotion", arguments.promotion, 0, CU_TENSOR_MAP_L2_PROMOTION_L2_256B);
  if (map.fills_with_nan && !is_floating_point(map.element))
    throw InvalidTensorMap("`oobFill` asks for NaNs, but the elements are integers");
  require_in_range("tensorRank", arguments.rank, map.is_im2col || map.is_interleaved() ? 3 : 1,
                   kMostTensorRank);
  map.rank = static_cast<int>(arguments.rank);

  const Address alignment = map.interleave == Interleave::k32Bytes ? 32 : 16;
  map.start = checked_tensor_start(arguments.start, alignment);
  require_pointer("globalDim", arguments.sizes);
  require_pointer("globalStrides", arguments.strides);
  require_pointer("elementStrides", arguments.element_strides);
  for (int i = 0; i < map.rank; ++i) {
    map.sizes[i] = arguments.sizes[i];
    require_in_range(fmt::format("globalDim[{}]", i), map.sizes[i], 1, std::int64_t{1} << 32);
    map.element_strides[i] = arguments.element_strides[i];
    require_in_range(fmt::format("elementStrides[{}]", i), map.element_strides[i], 1, 8);
    if (i == 0) continue;
    map.strides[i] = arguments.strides[i - 1];
    const std::string name = fmt::format("globalStrides[{}]", i - 1);
    require_in_range(name, map.strides[i], 0, (std::int64_t{1} << 40) - 1);
    if (map.strides[i] % alignment != 0) {
      throw InvalidTensorMap(fmt::format("`{}` is {}, and must be a multiple of {} bytes", name,
                                         map.strides[i], alignment));
    }
  }
  return map;
}

void check_box_bytes(const TensorMap& map, std::uint64_t rows) {
  const std::uint32_t row_bytes = map.box[0] * bytes_of(map.element);
  if (row_bytes % 16 != 0) {
    throw InvalidTensorMap(
        fmt::format("a row of the box has {} bytes, which is no multiple of 16", row_bytes));
  }
  if (map.swizzle != Swizzle::kNone && !map.is_interleaved() &&
      row_bytes > row_bytes_of(map.swizzle)) {
    throw InvalidTensorMap(fmt::format("a row of the box has {} bytes, and its swizzle allows {}",
                                       row_bytes, row_bytes_of(map.swizzle)));
  }
  // An SM of Hopper has this much shared memory.
  constexpr std::uint64_t kMostBoxBytes = 228 * 1024;
  if (rows * row_bytes > kMostBoxBytes) {
    throw InvalidTensorMap(
        fmt::format("the box has {} bytes, which is more than shared memory", rows * row_bytes));
  }
}

void set_tiled_box(TensorMap& map, const cuuint32_t* box) {
  require_pointer("boxDim", box);
  std::uint64_t rows = 1;
  for (int i = 0; i < map.rank; ++i) {
    require_in_range(fmt::format("boxDim[{}]", i), box[i], 1, 256);
    map.box[i] = box[i];
    if (i > 0) rows *= box[i] / map.element_strides[i];  // The driver rounds down here.
  }
  check_box_bytes(map, rows);
}

void set_bounding_box(TensorMap& map, const int* lower_corner, const int* upper_corner) {
  require_pointer("pixelBoxLowerCorner", lower_corner);
  require_pointer("pixelBoxUpperCorner", upper_corner);
  const int limit = 1 << (16 / map.image_axes() - 1);  // The axes share 16 bits.
  for (int axis = 0; axis < map.image_axes(); ++axis) {
    const int lower = lower_corner[axis], upper = upper_corner[axis];
    require_in_range(fmt::format("pixelBoxLowerCorner[{}]", axis), lower, -limit, limit - 1);
    require_in_range(fmt::format("pixelBoxUpperCorner[{}]", axis), upper, -limit, limit - 1);
    if (static_cast<std::int32_t>(map.sizes[map.image_dimension(axis)] + upper) <= lower)
      throw InvalidTensorMap(fmt::format("the bounding box is empty along axis {}", axis));
    map.lower_corner[axis] = lower;
    map.upper_corner[axis] = upper;
  }
}

// This function writes the map that `make` returns. If `make` throws, it reports the cause.
template <class Function>
CUresult encode_tensor_map(CUtensorMap* place, const char* call, Function make) {
  const ApiLock lock;
  constexpr int kFirstWithTma = 90;  // TMA came with compute capability 9.0.
  if (current_gpu().architecture < kFirstWithTma) return CUDA_ERROR_NOT_SUPPORTED;
  try {
    require_pointer("tensorMap", place);
    write_tensor_map(make(), reinterpret_cast<std::byte*>(place));
    return CUDA_SUCCESS;
  } catch (const InvalidTensorMap& error) {
    const Code code = host_caller();
    flag({Fault::kDubious, code}, [&] {
      return Finding{Fault::kDubious,
                     fmt::format("{} fails with CUDA_ERROR_INVALID_VALUE", call),
                     {note_at(code, error.what())},
                     "no map has been made. Sizes are in elements and strides in bytes, and both "
                     "start with the innermost dimension that has one."};
    });
    return CUDA_ERROR_INVALID_VALUE;
  }
}

}  // namespace
}  // namespace course::sim

CUresult cuTensorMapEncodeTiled(CUtensorMap* place, CUtensorMapDataType type, cuuint32_t rank,
                                void* start, const cuuint64_t* sizes, const cuuint64_t* strides,
                                const cuuint32_t* box, const cuuint32_t* element_strides,
                                CUtensorMapInterleave interleave, CUtensorMapSwizzle swizzle,
                                CUtensorMapL2promotion promotion, CUtensorMapFloatOOBfill fill) {
  using namespace course::sim;
  return encode_tensor_map(place, "cuTensorMapEncodeTiled", [&] {
    TensorMap map = checked_tensor({type, rank, start, sizes, strides, element_strides, interleave,
                                    swizzle, promotion, fill, false});
    set_tiled_box(map, box);
    return map;
  });
}

CUresult cuTensorMapEncodeIm2col(CUtensorMap* place, CUtensorMapDataType type, cuuint32_t rank,
                                 void* start, const cuuint64_t* sizes, const cuuint64_t* strides,
                                 const int* lower_corner, const int* upper_corner,
                                 cuuint32_t channels, cuuint32_t pixels,
                                 const cuuint32_t* element_strides,
                                 CUtensorMapInterleave interleave, CUtensorMapSwizzle swizzle,
                                 CUtensorMapL2promotion promotion, CUtensorMapFloatOOBfill fill) {
  using namespace course::sim;
  return encode_tensor_map(place, "cuTensorMapEncodeIm2col", [&] {
    TensorMap map = checked_tensor({type, rank, start, sizes, strides, element_strides, interleave,
                                    swizzle, promotion, fill, true});
    set_bounding_box(map, lower_corner, upper_corner);
    require_in_range("channelsPerPixel", channels, 1, 256);
    require_in_range("pixelsPerColumn", pixels, 1, 1024);
    map.box[0] = channels;
    map.box[1] = pixels;
    check_box_bytes(map, pixels);
    return map;
  });
}

CUresult cuTensorMapReplaceAddress(CUtensorMap* place, void* start) {
  using namespace course::sim;
  return encode_tensor_map(place, "cuTensorMapReplaceAddress", [&] {
    std::optional<TensorMap> map = read_tensor_map(reinterpret_cast<const std::byte*>(place));
    if (!map) throw InvalidTensorMap("`tensorMap` has not been encoded");
    require_pointer("globalAddress", start);
    map->start = checked_tensor_start(start, 16);
    return *map;
  });
}
