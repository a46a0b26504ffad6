// Fetches from textures of every kind, at seeded random places and at edge values.

#include <algorithm>
#include <cmath>
#include <cstring>

#include "recorded_values.cuh"

// clang-format off
enum Fetch {
  k1d, k2d, k3d, kLayered1d, kLayered2d, kCube, kLayeredCube, kIndex1d, kIndex2d, kIndex3d,
  kLevel1d, kLevel2d, kLevel3d, kLevelLayered2d, kGatherR, kGatherG, kGatherA, kQuery,
};
constexpr const char* kFetchNames[] = {
  "1d", "2d", "3d", "a1d", "a2d", "cube", "acube", "1d.s32", "2d.s32", "3d.s32",
  "level.1d", "level.2d", "level.3d", "level.a2d", "tld4.r", "tld4.g", "tld4.a", "txq",
};

// The fourth coordinate is the level of detail, or else the layer.
__global__ void fetch(Fetch how, cudaTextureObject_t texture, const float4* places, float4* out) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  const auto [x, y, z, w] = places[i];
  const int layer = static_cast<int>(w);
  float4 r = {};
#define WITH_INDICES(text)                                             \
  asm volatile(text : "+f"(r.x), "+f"(r.y), "+f"(r.z), "+f"(r.w)       \
               : "l"(texture), "r"(int(x)), "r"(int(y)), "r"(int(z)))
  switch (how) {
    case k1d: r = tex1D<float4>(texture, x); break;
    case k2d: r = tex2D<float4>(texture, x, y); break;
    case k3d: r = tex3D<float4>(texture, x, y, z); break;
    case kLayered1d: r = tex1DLayered<float4>(texture, x, layer); break;
    case kLayered2d: r = tex2DLayered<float4>(texture, x, y, layer); break;
    case kCube: r = texCubemap<float4>(texture, x, y, z); break;
    case kLayeredCube: r = texCubemapLayered<float4>(texture, x, y, z, layer); break;
    case kIndex1d: r = tex1Dfetch<float4>(texture, static_cast<int>(x)); break;
    case kIndex2d: WITH_INDICES("tex.2d.v4.f32.s32 {%0, %1, %2, %3}, [%4, {%5, %6}];"); break;
    case kIndex3d: WITH_INDICES("tex.3d.v4.f32.s32 {%0, %1, %2, %3}, [%4, {%5, %6, %7, %7}];"); break;
    case kLevel1d: r = tex1DLod<float4>(texture, x, w); break;
    case kLevel2d: r = tex2DLod<float4>(texture, x, y, w); break;
    case kLevel3d: r = tex3DLod<float4>(texture, x, y, z, w); break;
    case kLevelLayered2d: r = tex2DLayeredLod<float4>(texture, x, y, i % 3, w); break;
    case kGatherR: r = tex2Dgather<float4>(texture, x, y, 0); break;
    case kGatherG: r = tex2Dgather<float4>(texture, x, y, 1); break;
    case kGatherA: r = tex2Dgather<float4>(texture, x, y, 3); break;
    case kQuery:
      WITH_INDICES("txq.width.b32 %0, [%4]; txq.height.b32 %1, [%4]; txq.depth.b32 %2, [%4];");
  }
  out[i] = r;
}
// clang-format on

enum Storage { kArray, kLinear, kPitched, kMipmap };
enum Content { kRandom, kEdges, kCounting, kWideRange };
enum Places { kInAndAround, kInside, kCentres };
enum Mipmapping { kBlendsLevels = 1, kHasBiasAndLimits = 2, kHasNoUpperLimitSet = 4 };
constexpr auto kSigned = cudaChannelFormatKindSigned, kUnsigned = cudaChannelFormatKindUnsigned,
               kFloat = cudaChannelFormatKindFloat;
constexpr cudaExtent kLine = {7, 0, 0}, kLongLine = {40, 0, 0}, kPlane = {7, 5, 0},
                     kBox = {7, 5, 3};

struct Case {
  Fetch how = k1d;
  cudaExtent size = kLine;
  cudaChannelFormatKind kind = kFloat;
  int bits = 32, channels = 1;
  int address_mode = cudaAddressModeClamp;
  bool is_linear = false, has_normalised_coordinates = false, reads_normalised = false;
  Storage storage = kArray;
  Content content = kRandom;
  Places places = kInAndAround;
  int count = 128, mipmapping = 0;

  bool is_cube() const { return how == kCube || how == kLayeredCube; }
  bool is_layered() const {
    return how == kLayered1d || how == kLayered2d || how == kLayeredCube || how == kLevelLayered2d;
  }
  cudaChannelFormatDesc format() const {
    return {bits, channels > 1 ? bits : 0, channels > 2 ? bits : 0, channels > 2 ? bits : 0, kind};
  }
};

std::string name_of(const Case& c) {
  constexpr const char* kStorages[] = {"array", "memory", "pitched", "mipmap"};
  constexpr const char* kModes[] = {"wrap", "clamp", "mirror", "border"};
  constexpr const char* kContents[] = {"", " edges", " counting", " wide"};
  char name[200];
  std::snprintf(name, sizeof name, "%s %s%s %zux%zux%zu %c%d%sx%d%s %s%s%s", kFetchNames[c.how],
                kStorages[c.storage], c.mipmapping ? std::to_string(c.mipmapping).c_str() : "",
                c.size.width, c.size.height, c.size.depth, "suf"[c.kind], c.bits,
                c.reads_normalised ? "norm" : "", c.channels, kContents[c.content],
                kModes[c.address_mode], c.is_linear ? " linear" : "",
                c.has_normalised_coordinates ? " normalised" : "");
  return name;
}

uint32_t draw_channel(std::mt19937& random, const Case& c, float number) {
  constexpr uint32_t kEdgeValues[] = {0,          0x80000000, 0x7F800000, 0xFF800000,
                                      0x7FC00001, 0x00010001, 0x807FFFFF, 0x7F7FFFFF,
                                      0x7C000000, 0x7FFFFFFF, 0x3F800000, 0x81000000};
  uint32_t value = random();
  switch (c.content) {
    case kEdges:
      return random() % 2 ? kEdgeValues[random() % 12] >> (32 - c.bits) : value;
    case kCounting:
      std::memcpy(&value, &number, sizeof value);
      return value;
    case kWideRange:
      return c.bits == 32 ? (random() & 0x8FFFFFFF) | 0x40000000 : random() & 0xBFFF;
    default:
      if (c.kind != kFloat) return value;
      return c.bits == 32 ? (value & 0x83FFFFFF) | 0x40000000 : (value & 0x9FFF) | 0x2000;
  }
}

// Gives the resource its memory and its texels, and frees it in the end.
struct Resource : cudaResourceDesc {
  Resource(std::mt19937& random, const Case& c) : cudaResourceDesc{} {
    const cudaChannelFormatDesc format = c.format();
    const unsigned flags = (c.is_layered() ? cudaArrayLayered : 0) |
                           (c.is_cube() ? cudaArrayCubemap : 0) |
                           (c.how >= kGatherR && c.how <= kGatherA ? cudaArrayTextureGather : 0);
    cudaMemcpy3DParms to = {};
    if (c.storage == kArray) {
      cudaMalloc3DArray(&to.dstArray, &format, c.size, flags);
      res.array.array = to.dstArray;
    } else if (c.storage == kMipmap) {
      resType = cudaResourceTypeMipmappedArray;
      cudaMallocMipmappedArray(&res.mipmap.mipmap, &format, c.size, 3, flags);
    } else {
      const size_t row_bytes = c.size.width * c.channels * c.bits / 8;
      cudaMalloc3D(&to.dstPtr, {row_bytes, std::max<size_t>(c.size.height, 1), 1});
      resType = c.storage == kLinear ? cudaResourceTypeLinear : cudaResourceTypePitch2D;
      if (c.storage == kLinear) res.linear = {to.dstPtr.ptr, format, row_bytes};
      if (c.storage == kPitched)
        res.pitch2D = {to.dstPtr.ptr, format, c.size.width, c.size.height, to.dstPtr.pitch};
    }
    for (int level = 0; level < (c.storage == kMipmap ? 3 : 1); ++level) {
      if (c.storage == kMipmap) cudaGetMipmappedArrayLevel(&to.dstArray, res.mipmap.mipmap, level);
      fill(random, c, level, to);
    }
  }

  ~Resource() {
    if (resType == cudaResourceTypeArray) cudaFreeArray(res.array.array);
    if (resType == cudaResourceTypeMipmappedArray) cudaFreeMipmappedArray(res.mipmap.mipmap);
    if (resType == cudaResourceTypeLinear) cudaFree(res.linear.devPtr);
    if (resType == cudaResourceTypePitch2D) cudaFree(res.pitch2D.devPtr);
  }

  static void fill(std::mt19937& random, const Case& c, int level, cudaMemcpy3DParms copy) {
    const auto shrunk = [&](size_t length) { return std::max<size_t>(length >> level, 1); };
    const cudaExtent size = {shrunk(c.size.width), shrunk(c.size.height),
                             c.is_layered() ? c.size.depth : shrunk(c.size.depth)};
    const size_t channel_bytes = c.bits / 8, row_bytes = size.width * c.channels * channel_bytes;
    std::vector<char> texels(row_bytes * size.height * size.depth);
    for (size_t i = 0; i < texels.size() / channel_bytes; ++i) {
      const uint32_t value = draw_channel(random, c, c.storage == kMipmap ? level : i);
      std::memcpy(&texels[i * channel_bytes], &value, channel_bytes);
    }
    copy.srcPtr = {texels.data(), row_bytes, size.width, size.height};
    copy.extent = {copy.dstArray ? size.width : row_bytes, size.height, size.depth};
    copy.kind = cudaMemcpyHostToDevice;
    cudaMemcpy3D(&copy);
  }
};

cudaTextureDesc sampling_for(const Case& c) {
  cudaTextureDesc sampling = {};
  for (auto& mode : sampling.addressMode)
    mode = static_cast<cudaTextureAddressMode>(c.address_mode);
  sampling.filterMode = c.is_linear ? cudaFilterModeLinear : cudaFilterModePoint;
  sampling.readMode = c.reads_normalised ? cudaReadModeNormalizedFloat : cudaReadModeElementType;
  sampling.normalizedCoords = c.has_normalised_coordinates;
  constexpr float kBorder[] = {0.3F, -0.7F, 2.5F, 1};
  std::memcpy(sampling.borderColor, kBorder, sizeof kBorder);
  if (c.mipmapping & kBlendsLevels) sampling.mipmapFilterMode = cudaFilterModeLinear;
  if (!(c.mipmapping & kHasNoUpperLimitSet)) sampling.maxMipmapLevelClamp = 5;
  if (c.mipmapping & kHasBiasAndLimits) {
    sampling.mipmapLevelBias = 0.3F;
    sampling.minMipmapLevelClamp = 0.25F;
    sampling.maxMipmapLevelClamp = 1.75F;
  }
  return sampling;
}

float uniform(std::mt19937& random, double low, double high) {
  return low + (high - low) * (random() * 0x1p-32);
}

// Some places lie exactly between two texels, or on one, and some far outside.
float draw_coordinate(std::mt19937& random, const Case& c, int i, float length) {
  const bool is_around = c.places == kInAndAround;
  float x = is_around ? uniform(random, -length / 2 - 1, 1.5F * length + 1)
                      : uniform(random, 0.5, length - 0.5);
  if (is_around && i % 4 == 1) x = std::round(x * 2) / 2;
  if (is_around && i % 8 == 2) x *= 5;
  if (c.places == kCentres) x = i + 0.5F;
  if (c.is_cube()) return i % 8 == 1 ? static_cast<int>(random() % 3) - 1 : uniform(random, -1, 1);
  return c.has_normalised_coordinates ? x / length : x;
}

std::vector<float4> draw_places(std::mt19937& random, const Case& c) {
  constexpr float kEdgeValues[] = {NAN,   INFINITY, -INFINITY, 1e30F,    -1e30F,      -1e-10F,
                                   -0.0F, 1e-40F,   -1e-40F,   70000.3F, 0.99999994F, -1e-5F};
  std::vector<float4> places(c.count);
  for (int i = 0; i < c.count; ++i) {
    const auto along = [&](size_t length) {
      return draw_coordinate(random, c, i, std::max<size_t>(length, 1));
    };
    places[i] = {along(c.size.width), along(c.size.height), along(c.size.depth),
                 uniform(random, -1.5, 4)};
    if (c.places == kInAndAround && i < 12 && !c.is_cube()) places[i].x = kEdgeValues[i];
    if (c.storage == kMipmap && c.content == kCounting) places[i].w = i / 1024.0F;
  }
  return places;
}

void run(const Case& c) {
  const int variant = c.is_linear + 2 * (c.has_normalised_coordinates + 2 * c.bits);
  std::mt19937 random(c.how + 20 * (c.address_mode + 4 * variant));
  const Resource resource(random, c);
  const cudaTextureDesc sampling = sampling_for(c);
  cudaTextureObject_t texture = 0;
  cudaCreateTextureObject(&texture, &resource, &sampling, nullptr);
  const DeviceArray places(draw_places(random, c)), results(std::vector<float4>(c.count));
  fetch<<<c.count / 32, 32>>>(c.how, texture, places.data(), results.data());
  record(name_of(c), results.download());
  cudaDestroyTextureObject(texture);
}

void run_geometries(int address_mode, bool is_linear, bool has_normalised_coordinates) {
  for (Case c : {Case{.content = kCounting, .count = 256},
                 Case{.size = {3001, 0, 0}, .content = kCounting, .count = 256},
                 Case{.how = k2d, .size = kPlane, .channels = 2}, Case{.how = k3d, .size = kBox},
                 Case{.how = kLayered1d, .size = {7, 0, 3}}, Case{.how = kLayered2d, .size = kBox},
                 Case{.how = k2d, .size = kPlane, .storage = kPitched},
                 Case{.how = kIndex1d, .storage = kLinear, .count = 32},
                 Case{.how = kIndex2d, .size = kPlane, .count = 32},
                 Case{.how = kGatherG, .size = kPlane, .channels = 2},
                 Case{.how = kCube, .size = {4, 4, 6}, .content = kCounting}}) {
    c.address_mode = address_mode;
    c.is_linear = is_linear;
    c.has_normalised_coordinates = has_normalised_coordinates;
    run(c);
  }
}

void run_format(cudaChannelFormatKind kind, int bits, bool reads_normalised) {
  const auto run_with_format = [&](Case c) {
    c.kind = kind;
    c.bits = bits;
    c.reads_normalised = reads_normalised;
    run(c);
  };
  for (const int channels : {1, 2, 4}) {
    run_with_format({.how = kIndex1d,
                     .size = kLongLine,
                     .channels = channels,
                     .storage = kLinear,
                     .content = kEdges,
                     .count = 64});
    run_with_format({.how = k2d,
                     .size = kPlane,
                     .channels = channels,
                     .address_mode = cudaAddressModeBorder,
                     .content = kEdges,
                     .count = 64});
  }
  if (kind != kFloat && !reads_normalised) return;  // Integers cannot be filtered.

  for (const auto& [how, size] : {std::pair{k1d, kLongLine}, {k2d, kPlane}, {k3d, kBox}}) {
    Case c{.how = how, .size = size, .channels = 4, .is_linear = true, .places = kInside};
    for (const Content content : {kRandom, kEdges, kWideRange}) {
      c.content = content;
      c.count = content == kWideRange ? 512 : 256;
      if (kind == kFloat || content != kWideRange) run_with_format(c);
    }
  }
  run_with_format({.how = k2d,
                   .size = kPlane,
                   .channels = 4,
                   .address_mode = cudaAddressModeBorder,
                   .is_linear = true});
  if (kind == kFloat) return;
  run_with_format({.how = kGatherG, .size = kPlane, .channels = 2});
  run_with_format({.how = kIndex1d,
                   .size = {1024, 0, 0},
                   .channels = 4,
                   .storage = kLinear,
                   .places = kCentres,
                   .count = 1024});
}

void run_mipmaps(int mipmapping) {
  Case c{.has_normalised_coordinates = true, .storage = kMipmap, .mipmapping = mipmapping};
  Case sweep = c;
  sweep.how = kLevel1d;
  sweep.size = {8, 0, 0};
  sweep.content = kCounting;
  sweep.places = kInside;
  sweep.count = 2080;
  run(sweep);

  c.address_mode = cudaAddressModeWrap;
  for (const auto& [how, size] : {std::pair{kLevel1d, cudaExtent{13, 0, 0}},
                                  {kLevel2d, {12, 9, 0}},
                                  {kLevel3d, {8, 4, 6}},
                                  {kLevelLayered2d, {8, 4, 3}},
                                  {k2d, {8, 8, 0}}}) {
    c.how = how;
    c.size = size;
    for (const bool is_linear : {false, true}) {
      c.is_linear = is_linear;
      run(c);
    }
  }
}

void run_rarer_cases() {
  // These ask for a geometry that the texture does not have.
  run({.how = kIndex1d, .count = 32});
  run({.how = k1d, .storage = kLinear});
  for (const auto& [how, size] : {std::pair{k1d, kPlane}, {k2d, kLine}, {k2d, kBox}, {k3d, kPlane}})
    run({.how = how, .size = size});

  run({.how = kIndex3d, .size = kBox});
  run({.how = kLayeredCube, .size = {4, 4, 12}, .has_normalised_coordinates = true});
  run({.how = kLevel2d, .size = kPlane, .is_linear = true});
  run({.how = kLevel2d, .size = {8, 8, 0}, .storage = kMipmap});
  for (const Fetch how : {kGatherR, kGatherA}) {
    for (const int channels : {1, 4})
      run({.how = how, .size = kPlane, .kind = kUnsigned, .bits = 8, .channels = channels});
  }
  for (const cudaExtent& size : {kLine, kPlane, kBox})
    run({.how = kQuery, .size = size, .count = 32});
  run({.how = kQuery, .storage = kLinear, .count = 32});
  for (const size_t width : {8191, 100003})
    run({.size = {width, 0, 0},
         .is_linear = true,
         .has_normalised_coordinates = true,
         .content = kCounting,
         .count = 512});
}

int main() {
  for (int address_mode = 0; address_mode < 4; ++address_mode) {
    for (const bool is_linear : {false, true}) {
      for (const bool is_normalised : {false, true})
        run_geometries(address_mode, is_linear, is_normalised);
    }
  }
  for (const auto kind : {kSigned, kUnsigned, kFloat}) {
    for (const int bits : {8, 16, 32}) {
      if (kind != kFloat || bits > 8) run_format(kind, bits, false);
      if (kind != kFloat && bits < 32) run_format(kind, bits, true);
    }
  }
  for (int mipmapping = 0; mipmapping < 6; ++mipmapping) run_mipmaps(mipmapping);
  run_rarer_cases();
}
