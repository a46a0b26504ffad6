// Reads and writes surfaces of every geometry, inside and just outside.

#include <algorithm>

#include "recorded_values.cuh"

enum Geometry { k1d, k2d, k3d, kLayered1d, kLayered2d };
constexpr const char* kGeometryNames[] = {"1d", "2d", "3d", "a1d", "a2d"};
constexpr int kRowWords = 12, kRowBytes = 4 * kRowWords;

template <class T, cudaSurfaceBoundaryMode kMode>
__global__ void read(Geometry geometry, cudaSurfaceObject_t surface, const int3* places, T* to) {
  const auto [x, y, z] = places[threadIdx.x];
  T& value = to[threadIdx.x];
  if (geometry == k1d) value = surf1Dread<T>(surface, x, kMode);
  if (geometry == k2d) value = surf2Dread<T>(surface, x, y, kMode);
  if (geometry == k3d) value = surf3Dread<T>(surface, x, y, z, kMode);
  if (geometry == kLayered1d) value = surf1DLayeredread<T>(surface, x, z, kMode);
  if (geometry == kLayered2d) value = surf2DLayeredread<T>(surface, x, y, z, kMode);
}

template <class T, cudaSurfaceBoundaryMode kMode>
__global__ void write(Geometry geometry, cudaSurfaceObject_t surface, int3 place, const T* from) {
  const auto [x, y, z] = place;
  if (geometry == k1d) surf1Dwrite(*from, surface, x, kMode);
  if (geometry == k2d) surf2Dwrite(*from, surface, x, y, kMode);
  if (geometry == k3d) surf3Dwrite(*from, surface, x, y, z, kMode);
  if (geometry == kLayered1d) surf1DLayeredwrite(*from, surface, x, z, kMode);
  if (geometry == kLayered2d) surf2DLayeredwrite(*from, surface, x, y, z, kMode);
}

template <class T, cudaSurfaceBoundaryMode kMode>
void run(Geometry geometry, const std::string& form) {
  const std::string name = kGeometryNames[geometry] + form;
  std::mt19937 random(geometry + 5 * sizeof(T));
  const cudaExtent size = {kRowWords, geometry == k1d || geometry == kLayered1d ? 0U : 3U,
                           geometry < k3d ? 0U : 2U};
  const cudaChannelFormatDesc format = cudaCreateChannelDesc<unsigned>();
  cudaResourceDesc resource = {};
  cudaArray_t& array = resource.res.array.array;
  cudaMalloc3DArray(&array, &format, size,
                    cudaArraySurfaceLoadStore | (geometry > k3d ? cudaArrayLayered : 0));
  cudaSurfaceObject_t surface = 0;
  cudaCreateSurfaceObject(&surface, &resource);

  cudaMemcpy3DParms copy = {};
  copy.extent = {kRowWords, std::max<size_t>(size.height, 1), std::max<size_t>(size.depth, 1)};
  Words texels(kRowWords * copy.extent.height * copy.extent.depth);
  for (uint32_t& word : texels) word = random();
  copy.srcPtr = {texels.data(), kRowBytes, kRowWords, copy.extent.height};
  copy.dstArray = array;
  copy.kind = cudaMemcpyDefault;
  cudaMemcpy3D(&copy);

  const int margin = kMode == cudaBoundaryModeTrap ? 0 : 1, width = sizeof(T);
  const auto near = [&](int count) {
    return static_cast<int>(random() % (count + 2 * margin)) - margin;
  };
  std::vector<int3> places(32);
  for (int3& place : places) place = {near(kRowBytes / width) * width, near(3), near(2)};
  const DeviceArray places_on_device(places);
  const DeviceArray values(std::vector<T>(32));
  read<T, kMode><<<1, 32>>>(geometry, surface, places_on_device.data(), values.data());
  record("suld." + name, values.download());

  // Two may go to one place, so each has a launch of its own.
  for (int i = 0; i < 4; ++i)
    write<T, kMode><<<1, 1>>>(geometry, surface, places[i], values.data() + 31 - i);
  std::swap(copy.srcPtr, copy.dstPtr);
  std::swap(copy.srcArray, copy.dstArray);
  cudaMemcpy3D(&copy);
  record("sust." + name, texels);
  cudaDestroySurfaceObject(surface);
  cudaFreeArray(array);
}

int main() {
  for (const Geometry geometry : {k1d, k2d, k3d, kLayered1d, kLayered2d}) {
    run<uint32_t, cudaBoundaryModeTrap>(geometry, ".b32.trap");
    run<uint8_t, cudaBoundaryModeClamp>(geometry, ".b8.clamp");
    run<uint4, cudaBoundaryModeClamp>(geometry, ".v4.b32.clamp");
    run<ushort2, cudaBoundaryModeZero>(geometry, ".v2.b16.zero");
    run<unsigned long long, cudaBoundaryModeZero>(geometry, ".b64.zero");
  }
}
