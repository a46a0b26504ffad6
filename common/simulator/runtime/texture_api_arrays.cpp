// This file defines the calls that make, describe and free CUDA arrays.

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "common/simulator/runtime/host_checks.hpp"
#include "common/simulator/runtime/texture_api.hpp"
#include "common/simulator/runtime/unsupported.hpp"

using namespace course::sim;

namespace {

// For each handle, this has the call that freed it, if any. A freed handle stays in the map, so
// that a later use is noticed.
using FreeCalls = std::map<const void*, std::optional<Code>>;

struct ArrayRegistry {
  std::deque<cudaArray> arrays;
  std::deque<cudaMipmappedArray> mipmaps;
  FreeCalls array_free_calls, mipmap_free_calls;
};

ArrayRegistry& array_registry() {
  static auto& registry = *new ArrayRegistry;
  return registry;
}

bool check_array_handle(const FreeCalls& free_calls, const void* handle, std::string_view maker) {
  const auto entry = free_calls.find(handle);
  if (entry == free_calls.end()) {
    return report_mistake(Fault::kBadCall, host_caller(), "a CUDA array is needed here",
                          fmt::format("this is given {}, which {} did not make", handle, maker),
                          "memory from cudaMalloc is not a CUDA array.");
  }
  if (!entry->second) return true;
  return report_mistake(Fault::kUseAfterFree, host_caller(),
                        "use of a CUDA array after it was freed",
                        "it was freed at " + to_string(line_of(*entry->second)),
                        "free an array once, after its last use.");
}

bool is_valid_extent(const cudaExtent& extent, unsigned flags) {
  const auto [width, height, depth] = extent;
  if (width == 0) return false;
  if (flags & cudaArrayCubemap) {
    const bool has_whole_cubes = flags & cudaArrayLayered ? depth % 6 == 0 : depth == 6;
    return width == height && width <= 32768 && has_whole_cubes && depth > 0 && depth <= 2046;
  }
  if (flags & cudaArrayLayered)
    return width <= 32768 && height <= 32768 && depth > 0 && depth <= 2048;
  if (depth == 0) return width <= 131072 && height <= 65536;
  // A narrow box may be twice as deep.
  const std::size_t side = std::max(width, height);
  return height > 0 && side <= 16384 && depth <= (side <= 8192 ? 32768 : 16384);
}

cudaExtent extent_of_next_level(const cudaExtent& extent, unsigned flags) {
  const auto halved = [](std::size_t length) { return length > 1 ? length / 2 : length; };
  const bool keeps_depth = flags & (cudaArrayLayered | cudaArrayCubemap);
  return {halved(extent.width), halved(extent.height),
          keeps_depth ? extent.depth : halved(extent.depth)};
}

cudaError_t free_array(cudaArray& array) {
  array_registry().array_free_calls[&array] = host_caller();
  return cudaFree(reinterpret_cast<void*>(array.image.start));
}

}  // namespace

cudaError_t course::sim::check_texel_format(const cudaChannelFormatDesc& channels,
                                            TexelFormat& answer) {
  const auto [x, y, z, w, kind] = channels;
  if (kind > cudaChannelFormatKindNone)
    return refuse_unsupported("video, packed or compressed texel formats", host_caller());
  const int count = 1 + (y != 0) + (z != 0) + (w != 0);
  const bool are_alike = y == (count > 1 ? x : 0) && z == (count > 2 ? x : 0) && w == z;
  const bool has_type = x == 32 || x == 16 || (x == 8 && kind != cudaChannelFormatKindFloat);
  if (!are_alike || !has_type || kind == cudaChannelFormatKindNone) {
    report_mistake(
        Fault::kBadCall, host_caller(), "no texel has this format",
        fmt::format("its channels have {}, {}, {} and {} bits", x, y, z, w),
        "a texel has 1, 2 or 4 channels of one size: 8, 16 or 32 bits. Use float4 for float3.");
    return fail(cudaErrorInvalidChannelDescriptor);
  }
  answer = {kind, x / 8, count};
  return cudaSuccess;
}

bool course::sim::check_array(const cudaArray* array) {
  return check_array_handle(array_registry().array_free_calls, array, "cudaMallocArray");
}

bool course::sim::check_mipmap(const cudaMipmappedArray* mipmap) {
  return check_array_handle(array_registry().mipmap_free_calls, mipmap, "cudaMallocMipmappedArray");
}

void course::sim::reset_textures() {
  const Code code = host_caller();
  TextureTable::instance().destroy_all(code);
  for (FreeCalls* free_calls :
       {&array_registry().array_free_calls, &array_registry().mipmap_free_calls}) {
    for (auto& [handle, freed_at] : *free_calls) freed_at = freed_at.value_or(code);
  }
}

cudaChannelFormatDesc cudaCreateChannelDesc(int x, int y, int z, int w,
                                            cudaChannelFormatKind kind) {
  return {x, y, z, w, kind};
}

cudaError_t cudaMalloc3DArray(cudaArray_t* array, const cudaChannelFormatDesc* channels,
                              cudaExtent extent, unsigned flags) {
  const ApiLock lock;
  if (!array || !channels) return fail(cudaErrorInvalidValue);
  if (flags & (cudaArraySparse | cudaArrayDeferredMapping))
    return refuse_unsupported("CUDA arrays whose memory is mapped later", host_caller());
  TexelFormat format;
  if (const cudaError_t error = check_texel_format(*channels, format)) return error;
  if (!is_valid_extent(extent, flags)) {
    report_mistake(
        Fault::kBadCall, host_caller(), "no CUDA array has this size",
        fmt::format("this asks for {} x {} x {} texels", extent.width, extent.height, extent.depth),
        "the width counts texels, not bytes. cudaDeviceProp has the limits, such as "
        "maxTexture2D. A cubemap has square faces, and a depth of 6 for each cube.");
    return fail(cudaErrorInvalidValue);
  }

  const auto length = [](std::size_t given) { return std::max<std::int64_t>(given, 1); };
  Image image{.size = {length(extent.width), length(extent.height), length(extent.depth)},
              .pitch = extent.width * format.bytes()};
  void* memory = nullptr;
  if (const cudaError_t error = cudaMalloc(&memory, image.pitch * image.size[1] * image.size[2]))
    return error;
  image.start = reinterpret_cast<Address>(memory);
  *array =
      &array_registry().arrays.emplace_back(cudaArray{*channels, extent, flags, format, image});
  array_registry().array_free_calls[*array] = std::nullopt;
  return cudaSuccess;
}

cudaError_t cudaMallocArray(cudaArray_t* array, const cudaChannelFormatDesc* channels,
                            std::size_t width, std::size_t height, unsigned flags) {
  return cudaMalloc3DArray(array, channels, {width, height, 0}, flags);
}

cudaError_t cudaFreeArray(cudaArray_t array) {
  const ApiLock lock;
  if (!array) return known_sticky_error();
  if (!check_array(array)) return fail(cudaErrorInvalidValue);
  // A level belongs to its mipmap, and is freed with it.
  return array->is_level_of_mipmap ? known_sticky_error() : free_array(*array);
}

cudaError_t cudaMallocMipmappedArray(cudaMipmappedArray_t* mipmap,
                                     const cudaChannelFormatDesc* channels, cudaExtent extent,
                                     unsigned level_count, unsigned flags) {
  const ApiLock lock;
  if (!mipmap) return fail(cudaErrorInvalidValue);
  std::vector<cudaArray*> levels;
  // A mipmap has at least one level. Its last possible level has a single texel.
  while (true) {
    cudaArray* level = nullptr;
    if (const cudaError_t error = cudaMalloc3DArray(&level, channels, extent, flags)) {
      for (cudaArray* made : levels) free_array(*made);
      return error;
    }
    level->is_level_of_mipmap = true;
    levels.push_back(level);
    const cudaExtent next = extent_of_next_level(extent, flags);
    const bool shrinks =
        next.width < extent.width || next.height < extent.height || next.depth < extent.depth;
    if (levels.size() >= level_count || !shrinks) break;
    extent = next;
  }
  *mipmap = &array_registry().mipmaps.emplace_back(cudaMipmappedArray{std::move(levels)});
  array_registry().mipmap_free_calls[*mipmap] = std::nullopt;
  return cudaSuccess;
}

cudaError_t cudaGetMipmappedArrayLevel(cudaArray_t* array, cudaMipmappedArray_const_t mipmap,
                                       unsigned level) {
  const ApiLock lock;
  if (!check_mipmap(mipmap)) return fail(cudaErrorInvalidResourceHandle);
  if (level >= mipmap->levels.size()) return fail(cudaErrorInvalidValue);
  return write_result(array, mipmap->levels[level]);
}

cudaError_t cudaFreeMipmappedArray(cudaMipmappedArray_t mipmap) {
  const ApiLock lock;
  if (!mipmap) return known_sticky_error();
  if (!check_mipmap(mipmap)) return fail(cudaErrorInvalidValue);
  array_registry().mipmap_free_calls[mipmap] = host_caller();
  for (cudaArray* level : mipmap->levels) free_array(*level);
  return known_sticky_error();
}

cudaError_t cudaArrayGetInfo(cudaChannelFormatDesc* channels, cudaExtent* extent, unsigned* flags,
                             cudaArray_t array) {
  const ApiLock lock;
  if (!check_array(array)) return fail(cudaErrorInvalidResourceHandle);
  if (channels) *channels = array->channels;
  if (extent) *extent = array->extent;
  if (flags) *flags = array->flags;
  return cudaSuccess;
}

cudaError_t cudaGetChannelDesc(cudaChannelFormatDesc* channels, cudaArray_const_t array) {
  const ApiLock lock;
  if (!check_array(array)) return fail(cudaErrorInvalidResourceHandle);
  return write_result(channels, array->channels);
}

COURSE_REFUSE(cudaArrayGetMemoryRequirements)
COURSE_REFUSE(cudaArrayGetPlane)
COURSE_REFUSE(cudaArrayGetSparseProperties)
COURSE_REFUSE(cudaMipmappedArrayGetMemoryRequirements)
COURSE_REFUSE(cudaMipmappedArrayGetSparseProperties)
