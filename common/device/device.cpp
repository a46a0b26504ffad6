// This file finds the GPU, and tells the user what to do if the GPU cannot be used. CUDA writes a
// version as 1000 · major + 10 · minor, so 13020 means 13.2.

#include "common/device/device.hpp"

#include <fmt/format.h>

#include "common/device/check.hpp"
#include "common/support/error.hpp"

namespace course {

#ifdef COURSE_SIMULATED

static std::string find_device() { return "simulator"; }

#else

cudaError_t launch_empty_kernel();  // probe.cu defines this function.

static std::string find_device() {
  constexpr const char* kOrSimulate = "or use the simulator with COURSE_BACKEND=sim ./course";
  int count = 0, driver = 0;
  cudaDriverGetVersion(&driver);
  const cudaError_t found = cudaGetDeviceCount(&count);
  if (driver == 0 || found == cudaErrorStubLibrary) {
    throw InputError(fmt::format(
        "this is the gpu build, but no NVIDIA driver is loaded; install one, {}", kOrSimulate));
  }
  if (found == cudaErrorInsufficientDriver) {
    throw InputError(
        fmt::format("the NVIDIA driver is for CUDA {}, too old for this CUDA {} build; "
                    "update it, {}",
                    driver / 1000, CUDART_VERSION / 1000, kOrSimulate));
  }
  if (found != cudaSuccess) {
    throw InputError(
        fmt::format("no GPU can be used ({}); check nvidia-smi and CUDA_VISIBLE_DEVICES, {}",
                    cudaGetErrorString(found), kOrSimulate));
  }

  cudaDeviceProp device{};
  check(cudaGetDeviceProperties(&device, 0), "asking about the GPU");
  const cudaError_t launched = launch_empty_kernel();
  if (launched == cudaErrorNoKernelImageForDevice) {
    throw InputError(
        fmt::format("this build has no code for the {} (compute capability {}.{}); "
                    "delete build/gpu and build again on this machine",
                    device.name, device.major, device.minor));
  }
  if (launched != cudaSuccess) {
    throw InputError(fmt::format("the {} cannot run a kernel ({}); check nvidia-smi, {}",
                                 device.name, cudaGetErrorString(launched), kOrSimulate));
  }
  return device.name;
}

int compute_capability() {
  cudaDeviceProp device{};
  check(cudaGetDeviceProperties(&device, 0), "asking about the device");
  return 10 * device.major + device.minor;
}

#endif

const std::string& require_device() {
  static const std::string name = find_device();
  return name;
}

bool has_gpu() {
  try {
    require_device();
    return !kSimulated;
  } catch (const InputError&) {
    return false;
  }
}

std::size_t free_device_bytes() {
  std::size_t free = 0, total = 0;
  check(cudaMemGetInfo(&free, &total), "asking for the free device memory");
  return free;
}

std::string cuda_versions() {
  int runtime = 0, driver = 0;
  check(cudaRuntimeGetVersion(&runtime), "asking for CUDA's version");
  check(cudaDriverGetVersion(&driver), "asking for the driver's version");
  return fmt::format("CUDA {}.{}; driver for {}.{}", runtime / 1000, runtime % 1000 / 10,
                     driver / 1000, driver % 1000 / 10);
}

}  // namespace course
