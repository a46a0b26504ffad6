// Mistakes with textures, surfaces and CUDA arrays. The argument chooses one.

#include <cstdio>
#include <string>

__global__ void fetch(cudaTextureObject_t texture, float* out) {
  *out = tex2D<float>(texture, 100, -100);
}

__global__ void paint(cudaSurfaceObject_t surface, int x) { surf2Dwrite(1.0F, surface, x, 0); }

int main(int /*argc*/, char** argv) {
  const std::string mistake = argv[1];
  const cudaChannelFormatDesc format = cudaCreateChannelDesc<float>();
  cudaResourceDesc resource = {};
  cudaArray_t& array = resource.res.array.array;
  cudaMallocArray(&array, &format, 4, 2, cudaArraySurfaceLoadStore);
  float texels[] = {1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12};
  if (mistake != "unfilled")
    cudaMemcpy2DToArray(array, 0, 0, texels, 16, 16, mistake == "tall" ? 3 : 2, cudaMemcpyDefault);

  cudaTextureDesc sampling = {};
  if (mistake == "normalised") sampling.readMode = cudaReadModeNormalizedFloat;
  if (mistake == "srgb") sampling.sRGB = 1;
  cudaTextureObject_t texture = 0;
  cudaSurfaceObject_t surface = 0;
  if (mistake != "unmade") cudaCreateTextureObject(&texture, &resource, &sampling, nullptr);
  cudaCreateSurfaceObject(&surface, &resource);
  if (mistake == "destroyed") cudaDestroyTextureObject(texture);
  if (mistake == "freed") cudaFreeArray(array);
  if (mistake == "pointer") cudaFreeArray(reinterpret_cast<cudaArray_t>(texels));

  float* out;
  cudaMallocManaged(&out, sizeof(float));
  fetch<<<1, 1>>>(mistake == "swapped" ? surface : texture, out);
  paint<<<1, mistake == "race" ? 64 : 1>>>(surface, mistake == "outside"  ? 16
                                                    : mistake == "texels" ? 1
                                                                          : 12);
  if (cudaDeviceSynchronize() == cudaSuccess) {
    cudaMemcpyFromArray(texels, array, 12, 0, 8, cudaMemcpyDeviceToHost);
    std::printf("fetched %g, then %g and %g\n", *out, texels[0], texels[1]);
  }
}
