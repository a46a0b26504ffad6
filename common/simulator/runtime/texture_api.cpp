// This file defines the calls for texture objects and surface objects.

#include "common/simulator/runtime/texture_api.hpp"

#include <fmt/format.h>

#include "common/simulator/runtime/host_checks.hpp"
#include "common/simulator/runtime/unsupported.hpp"

using namespace course::sim;

namespace {

// A texture's start and its pitch must be multiples of these sizes, in bytes.
constexpr std::size_t kTextureAlignment = 512, kTexturePitchAlignment = 32;
// A 1-D texture in linear memory may have this many texels.
constexpr std::size_t kMostLinearTexels = std::size_t{1} << 28;

cudaError_t refuse_texture(cudaError_t error, std::string description, std::string hint) {
  report_mistake(Fault::kBadCall, host_caller(), "a texture object cannot be made like this",
                 std::move(description), std::move(hint));
  return fail(error);
}

// CUDA does not compare the size with the allocation's, so only a fetch can be out of bounds.
cudaError_t attach_memory(Texture& texture, void* memory, std::size_t width, std::size_t height,
                          std::size_t pitch) {
  if (!check_transfer(memory, 1, Side::kDevice, "texture's memory", host_caller(),
                      "call of cudaCreateTextureObject"))
    return fail(cudaErrorInvalidValue);
  const auto start = reinterpret_cast<Address>(memory);
  if (const std::size_t excess = start % kTextureAlignment) {
    return refuse_texture(
        cudaErrorInvalidValue,
        fmt::format("its memory starts {} bytes past a multiple of {}", excess, kTextureAlignment),
        "start at the beginning of the allocation, and add to the index.");
  }
  if (pitch % kTexturePitchAlignment) {
    return refuse_texture(cudaErrorInvalidValue, fmt::format("its rows are {} bytes apart", pitch),
                          fmt::format("the pitch must be a multiple of {}. Use cudaMallocPitch.",
                                      kTexturePitchAlignment));
  }
  const bool has_valid_size = texture.dimensions == 1
                                  ? width <= kMostLinearTexels
                                  : width > 0 && width <= 131072 && height > 0 && height <= 65000;
  if (!has_valid_size) {
    return refuse_texture(cudaErrorInvalidValue,
                          fmt::format("it would have {} x {} texels", width, height),
                          "cudaDeviceProp has the limits, such as maxTexture2DLinear.");
  }
  const Image image{
      start, {static_cast<std::int64_t>(width), static_cast<std::int64_t>(height), 1}, pitch};
  texture.levels = {image};
  return cudaSuccess;
}

void attach_array(Texture& texture, const cudaArray& array) {
  texture.format = array.format;
  texture.dimensions = array.dimensions();
  texture.levels.push_back(array.image);
}

cudaError_t attach_resource(Texture& texture) {
  const auto& [array, mipmap, linear, pitched] =
      std::tie(texture.resource.res.array.array, texture.resource.res.mipmap.mipmap,
               texture.resource.res.linear, texture.resource.res.pitch2D);
  switch (texture.resource.resType) {
    case cudaResourceTypeArray:
      if (!check_array(array)) return fail(cudaErrorInvalidResourceHandle);
      attach_array(texture, *array);
      return cudaSuccess;
    case cudaResourceTypeMipmappedArray:
      if (!check_mipmap(mipmap)) return fail(cudaErrorInvalidResourceHandle);
      for (const cudaArray* level : mipmap->levels) attach_array(texture, *level);
      return cudaSuccess;
    case cudaResourceTypeLinear:
      if (const cudaError_t error = check_texel_format(linear.desc, texture.format)) return error;
      return attach_memory(texture, linear.devPtr, linear.sizeInBytes / texture.format.bytes(), 1,
                           0);
    case cudaResourceTypePitch2D:
      if (const cudaError_t error = check_texel_format(pitched.desc, texture.format)) return error;
      texture.dimensions = 2;
      return attach_memory(texture, pitched.devPtr, pitched.width, pitched.height,
                           pitched.pitchInBytes);
  }
  return refuse_texture(cudaErrorInvalidValue, "its resType is none of CUDA's",
                        "fill the cudaResourceDesc with zeros before you set its fields.");
}

cudaError_t check_sampling(const Texture& texture) {
  const cudaTextureDesc& sampling = texture.sampling;
  const TexelFormat& format = texture.format;
  const bool normalises = sampling.readMode == cudaReadModeNormalizedFloat;
  const bool can_normalise = !format.is_float() && format.channel_bytes < 4;
  const bool gives_floats = format.is_float() || (normalises && can_normalise);
  if (sampling.filterMode == cudaFilterModeLinear && !gives_floats) {
    return refuse_texture(cudaErrorInvalidFilterSetting, "it asks for linear filtering of integers",
                          "only floats can be filtered. cudaReadModeNormalizedFloat turns "
                          "integers of 8 or 16 bits into floats.");
  }
  if (normalises && !can_normalise) {
    return refuse_texture(cudaErrorInvalidNormSetting,
                          "cudaReadModeNormalizedFloat needs integers of 8 or 16 bits",
                          "use cudaReadModeElementType.");
  }
  if (sampling.sRGB) return refuse_unsupported("sRGB textures", host_caller());
  if (sampling.seamlessCubemap) return refuse_unsupported("seamless cubemaps", host_caller());
  return cudaSuccess;
}

Texture* check_texture_handle(std::uint64_t handle, Texture::Kind kind) {
  TextureTable& table = TextureTable::instance();
  if (Texture* const texture = table.find(handle, kind)) return texture;
  report_mistake(Fault::kBadCall, host_caller(), "a texture or surface object is not valid",
                 "this is given " + table.describe_bad_handle(handle, kind),
                 "make an object before its first use, and destroy it once, after its last.");
  return nullptr;
}

cudaError_t destroy_texture(std::uint64_t handle, Texture::Kind kind) {
  const ApiLock lock;
  if (handle == 0) return known_sticky_error();
  Texture* const texture = check_texture_handle(handle, kind);
  if (!texture) return fail(cudaErrorInvalidValue);
  texture->is_destroyed = true;
  texture->destroyed_at = host_caller();
  return known_sticky_error();
}

cudaError_t describe_resource(cudaResourceDesc* resource, std::uint64_t handle,
                              Texture::Kind kind) {
  const ApiLock lock;
  const Texture* const texture = check_texture_handle(handle, kind);
  return texture ? write_result(resource, texture->resource) : fail(cudaErrorInvalidValue);
}

}  // namespace

cudaError_t cudaCreateTextureObject(cudaTextureObject_t* handle, const cudaResourceDesc* resource,
                                    const cudaTextureDesc* sampling,
                                    const cudaResourceViewDesc* view) {
  const ApiLock lock;
  if (known_sticky_error()) return known_sticky_error();
  if (!handle || !resource || !sampling) return fail(cudaErrorInvalidValue);
  if (view) return refuse_unsupported("a texture with a cudaResourceViewDesc", host_caller());
  Texture texture{Texture::Kind::kTexture, *resource, *sampling};
  if (const cudaError_t error = attach_resource(texture)) return error;
  if (const cudaError_t error = check_sampling(texture)) return error;
  return write_result(handle, TextureTable::instance().add(std::move(texture)));
}

cudaError_t cudaCreateSurfaceObject(cudaSurfaceObject_t* handle, const cudaResourceDesc* resource) {
  const ApiLock lock;
  if (known_sticky_error()) return known_sticky_error();
  if (!handle || !resource) return fail(cudaErrorInvalidValue);
  if (resource->resType != cudaResourceTypeArray) {
    report_mistake(Fault::kBadCall, host_caller(), "a surface object cannot be made like this",
                   "its resType is not cudaResourceTypeArray",
                   "a surface needs an array from cudaMallocArray.");
    return fail(cudaErrorInvalidValue);
  }
  Texture surface{Texture::Kind::kSurface, *resource};
  if (const cudaError_t error = attach_resource(surface)) return error;
  return write_result(handle, TextureTable::instance().add(std::move(surface)));
}

cudaError_t cudaDestroyTextureObject(cudaTextureObject_t handle) {
  return destroy_texture(handle, Texture::Kind::kTexture);
}

cudaError_t cudaDestroySurfaceObject(cudaSurfaceObject_t handle) {
  return destroy_texture(handle, Texture::Kind::kSurface);
}

cudaError_t cudaGetTextureObjectResourceDesc(cudaResourceDesc* resource,
                                             cudaTextureObject_t handle) {
  return describe_resource(resource, handle, Texture::Kind::kTexture);
}

cudaError_t cudaGetSurfaceObjectResourceDesc(cudaResourceDesc* resource,
                                             cudaSurfaceObject_t handle) {
  return describe_resource(resource, handle, Texture::Kind::kSurface);
}

cudaError_t cudaGetTextureObjectTextureDesc(cudaTextureDesc* sampling, cudaTextureObject_t handle) {
  const ApiLock lock;
  const Texture* const texture = check_texture_handle(handle, Texture::Kind::kTexture);
  return texture ? write_result(sampling, texture->sampling) : fail(cudaErrorInvalidValue);
}

cudaError_t cudaDeviceGetTexture1DLinearMaxWidth(std::size_t* width,
                                                 const cudaChannelFormatDesc* /*channels*/,
                                                 int device) {
  const ApiLock lock;
  return device == 0 ? write_result(width, kMostLinearTexels) : fail(cudaErrorInvalidDevice);
}

COURSE_REFUSE(cudaGetTextureObjectResourceViewDesc)
