// This file tests a launch against each limit of the GPU, and words the message for the first limit
// that it breaks.

#include "common/simulator/runtime/limits.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "common/simulator/gpus/hardware.hpp"
#include "common/simulator/runtime/clusters.hpp"
#include "common/simulator/runtime/device.hpp"

namespace course::sim {
namespace {

bool exceeds(dim3 size, const int (&limits)[3]) {
  const auto over = [](unsigned value, int limit) { return value > static_cast<unsigned>(limit); };
  return over(size.x, limits[0]) || over(size.y, limits[1]) || over(size.z, limits[2]);
}

std::optional<Violation> check_shape(dim3 grid, dim3 block, const cudaDeviceProp& device) {
  const auto show = [](dim3 size) { return fmt::format("({},{},{})", size.x, size.y, size.z); };
  const auto is_empty = [](dim3 size) { return !size.x || !size.y || !size.z; };
  if (is_empty(grid) || is_empty(block)) {
    return Violation{
        fmt::format("a grid of {} blocks of {} threads is empty", show(grid), show(block)),
        "integer division rounds down, so n / size is 0 when n is small. Round the "
        "grid up: (n + size - 1) / size."};
  }
  const auto threads = [](dim3 size) { return 1.0 * size.x * size.y * size.z; };
  const auto fits_a_block = [&](dim3 size) {
    return !exceeds(size, device.maxThreadsDim) && threads(size) <= device.maxThreadsPerBlock;
  };
  if (!fits_a_block(block)) {
    const bool swapped = fits_a_block(grid) && grid.x * grid.y * grid.z % kLanes == 0;
    return Violation{
        fmt::format("a block of {} threads is too large", show(block)),
        fmt::format("a block has at most 1024 threads in all, and 64 along z. {}The order is "
                    "<<<blocks in the grid, threads in a block>>>.",
                    swapped ? "Are grid and block swapped? " : "")};
  }
  if (exceeds(grid, device.maxGridSize)) {
    return Violation{fmt::format("a grid of {} blocks is too large", show(grid)),
                     "a grid has at most 65535 blocks along y and z. Put the long side on x."};
  }
  return std::nullopt;
}

std::optional<Violation> check_shared(const Kernel& kernel, std::size_t bytes, const Gpu& gpu) {
  if (bytes <= most_dynamic_shared_bytes(kernel, gpu)) return std::nullopt;
  const std::size_t total = kernel.resources(gpu).shared_bytes + bytes;
  const std::string what = fmt::format("a block needs {} bytes of shared memory", total);
  if (kernel.most_dynamic_shared_bytes) {
    return Violation{what,
                     fmt::format("cudaFuncSetAttribute allowed this kernel {} bytes of `extern "
                                 "__shared__` memory, but the launch asks for {}.",
                                 *kernel.most_dynamic_shared_bytes, bytes)};
  }
  for (const Kernel* other : known_kernels()) {
    if (other->most_dynamic_shared_bytes.value_or(0) < bytes) continue;
    return Violation{what, fmt::format("a block gets 49152. The limit was raised for `{}`, but not "
                                       "for `{}`. Call cudaFuncSetAttribute for each kernel.",
                                       other->name(), kernel.name())};
  }
  const std::size_t most = properties_of(gpu).sharedMemPerBlockOptin;
  return Violation{
      what,
      "a block gets 49152. More must be `extern __shared__`, and asked for with "
      "cudaFuncSetAttribute and cudaFuncAttributeMaxDynamicSharedMemorySize." +
          (total > most ? fmt::format(" Even then, {} gives at most {}.", gpu.title, most) : "")};
}

// A thread gets registers in multiples of 8, and a block gets them for a multiple of 4 warps.
unsigned most_registers_for(unsigned threads) {
  constexpr unsigned kRegistersInBlock = 65536, kFourWarps = 4 * kLanes;
  return kRegistersInBlock / ((threads + kFourWarps - 1) / kFourWarps * kFourWarps) / 8 * 8;
}

std::optional<Violation> check_threads(const Kernel& kernel, unsigned threads, const Gpu& gpu) {
  if (kernel.required_threads() > 0 && threads != kernel.required_threads()) {
    return Violation{fmt::format("a block of {} threads, for a kernel that requires {}", threads,
                                 kernel.required_threads()),
                     "launch the size of block that the kernel was declared with."};
  }
  const unsigned most_threads = kernel.most_threads();
  if (most_threads > 0 && threads > most_threads) {
    return Violation{
        fmt::format("a block of {} threads, for a kernel declared with __launch_bounds__({})",
                    threads, most_threads),
        "the first number of __launch_bounds__ is the most threads that a block may have. Raise "
        "it, or launch smaller blocks."};
  }
  const auto registers = static_cast<unsigned>(kernel.resources(gpu).registers);
  const unsigned most_registers = most_registers_for(threads);
  if (registers <= most_registers) return std::nullopt;
  return Violation{
      fmt::format("{} threads of {} registers each are too many resources for one block", threads,
                  registers),
      fmt::format(
          "a block has 65536 registers, which is {1} for each of these threads. Launch smaller "
          "blocks, or add __launch_bounds__({0}), which holds the compiler to that.",
          threads, most_registers),
      cudaErrorLaunchOutOfResources};
}

std::optional<Violation> check_all_resident(const Launch& launch, const Gpu& gpu) {
  const auto most = static_cast<std::uint64_t>(gpu.sms) *
                    resident_blocks(*launch.kernel, threads_in(launch.shape),
                                    launch.shape.dynamic_shared_bytes, gpu);
  if (blocks_in(launch.shape) <= most) return std::nullopt;
  return Violation{
      fmt::format("a cooperative grid of {} blocks, but only {} fit on {} at once",
                  blocks_in(launch.shape), most, gpu.title),
      "all of its blocks must run together. Launch at most the number of SMs times what "
      "cudaOccupancyMaxActiveBlocksPerMultiprocessor gives, and loop over the data.",
      cudaErrorCooperativeLaunchTooLarge};
}

}  // namespace

std::size_t most_dynamic_shared_bytes(const Kernel& kernel, const Gpu& gpu) {
  const std::size_t usual = properties_of(gpu).sharedMemPerBlock;
  return kernel.most_dynamic_shared_bytes.value_or(
      usual - std::min(usual, kernel.resources(gpu).shared_bytes));
}

unsigned most_threads_in_block(const Kernel& kernel, const Gpu& gpu) {
  if (kernel.required_threads() > 0) return kernel.required_threads();
  unsigned threads = properties_of(gpu).maxThreadsPerBlock;
  while (most_registers_for(threads) < static_cast<unsigned>(kernel.resources(gpu).registers))
    threads -= kLanes;
  return kernel.most_threads() > 0 ? std::min(threads, kernel.most_threads()) : threads;
}

int resident_blocks(const Kernel& kernel, unsigned threads, std::size_t dynamic_shared_bytes,
                    const Gpu& gpu) {
  if (threads > most_threads_in_block(kernel, gpu) ||
      dynamic_shared_bytes > most_dynamic_shared_bytes(kernel, gpu))
    return 0;
  Resources needs = kernel.resources(gpu);
  needs.shared_bytes += dynamic_shared_bytes;
  return occupancy(gpu, needs, threads).blocks;
}

std::optional<Violation> check_limits(const Launch& launch, const Gpu& gpu) {
  const LaunchShape& shape = launch.shape;
  std::optional<Violation> violation = check_shape(shape.grid, shape.block, properties_of(gpu));
  if (!violation) violation = check_shared(*launch.kernel, shape.dynamic_shared_bytes, gpu);
  if (!violation) violation = check_threads(*launch.kernel, threads_in(shape), gpu);
  if (!violation) violation = check_cluster(*launch.kernel, shape, gpu);
  if (!violation && launch.is_cooperative) violation = check_all_resident(launch, gpu);
  return violation;
}

}  // namespace course::sim
