#include "common/simulator/runtime/limits.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "common/simulator/report/report.hpp"
#include "common/simulator/runtime/errors.hpp"

namespace course::sim {
namespace {

constexpr cudaDeviceProp kDevice;
std::size_t shared_bytes_asked_for = 0;  // The most that cudaFuncSetAttribute gave any kernel.

bool exceeds(dim3 size, const int (&limits)[3]) {
  const auto over = [](unsigned value, int limit) { return value > static_cast<unsigned>(limit); };
  return over(size.x, limits[0]) || over(size.y, limits[1]) || over(size.z, limits[2]);
}

}  // namespace

std::optional<Violation> check_shape(dim3 grid, dim3 block) {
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
    return !exceeds(size, kDevice.maxThreadsDim) && threads(size) <= kDevice.maxThreadsPerBlock;
  };
  if (!fits_a_block(block)) {
    const bool swapped = fits_a_block(grid) && grid.x * grid.y * grid.z % kLanes == 0;
    return Violation{
        fmt::format("a block of {} threads is too large", show(block)),
        fmt::format("a block has at most 1024 threads in all, and 64 along z. {}The order is "
                    "<<<blocks in the grid, threads in a block>>>.",
                    swapped ? "Are grid and block swapped? " : "")};
  }
  if (exceeds(grid, kDevice.maxGridSize)) {
    return Violation{fmt::format("a grid of {} blocks is too large", show(grid)),
                     "a grid has at most 65535 blocks along y and z. Put the long side on x."};
  }
  return std::nullopt;
}

std::optional<Violation> check_shared(std::size_t static_bytes, std::size_t dynamic_bytes) {
  const std::size_t usual = kDevice.sharedMemPerBlock, total = static_bytes + dynamic_bytes;
  const bool asked = dynamic_bytes <= shared_bytes_asked_for && static_bytes <= usual;
  if (total <= (asked ? kDevice.sharedMemPerBlockOptin : usual)) return std::nullopt;
  return Violation{fmt::format("a block needs {} bytes of shared memory", total),
                   "a block gets 49152. More must be `extern __shared__`, and asked for with "
                   "cudaFuncSetAttribute and cudaFuncAttributeMaxDynamicSharedMemorySize."};
}

std::optional<Violation> check_kernel(dim3 block, unsigned most_threads, unsigned registers) {
  const unsigned threads = block.x * block.y * block.z;
  if (most_threads > 0 && threads > most_threads) {
    return Violation{
        fmt::format("a block of {} threads, for a kernel declared with __launch_bounds__({})",
                    threads, most_threads),
        "the first number of __launch_bounds__ is the most threads that a block may have. Raise "
        "it, or launch smaller blocks."};
  }
  // Registers are handed out in eights, and to warps in fours.
  const unsigned most_registers = kDevice.regsPerBlock / ((threads + 127) / 128 * 128) / 8 * 8;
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

}  // namespace course::sim

cudaError_t cudaFuncSetAttribute(const void* /*kernel*/, cudaFuncAttribute attribute, int value) {
  using namespace course::sim;
  if (attribute != cudaFuncAttributeMaxDynamicSharedMemorySize) return cudaSuccess;
  const auto bytes = static_cast<std::size_t>(value);
  if (bytes > kDevice.sharedMemPerBlockOptin) return fail(cudaErrorInvalidValue);
  shared_bytes_asked_for = std::max(shared_bytes_asked_for, bytes);
  return cudaSuccess;
}
