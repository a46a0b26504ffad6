#include "common/simulator/gpus/gpus.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <climits>

#include "common/simulator/gpus/hardware.hpp"
#include "common/support/error.hpp"
#include "common/support/text.hpp"

namespace course::sim {
namespace {

constexpr std::size_t kMebibyte = 1 << 20;

constexpr Gpu kGpus[] = {
    {.name = "h100",
     .title = "an H100",
     .validated = true,
     .architecture = 90,
     .sms = 132,
     .gigahertz = 1.98,
     .dram_gigabytes = 3352,
     .l2_megabytes = 25,
     .l1_kilobytes = 256,
     .shared_kilobytes = 228,
     .most_warps = 64,
     .most_blocks = 32,
     .float_lanes = 128,
     .double_lanes = 64,
     .tensor_lanes = 2048,
     .product = "NVIDIA H100 80GB HBM3",
     .memory_bytes = 81079 * kMebibyte,
     .l2_bytes = 50 << 20,
     .memory_kilohertz = 2'619'000,
     .memory_bus_bits = 5120,
     .copy_engines = 3},
    {.name = "h200",
     .title = "an H200",
     .validated = true,
     .architecture = 90,
     .sms = 132,
     .gigahertz = 1.98,
     .dram_gigabytes = 4800,
     .l2_megabytes = 30,
     .l1_kilobytes = 256,
     .shared_kilobytes = 228,
     .most_warps = 64,
     .most_blocks = 32,
     .float_lanes = 128,
     .double_lanes = 64,
     .tensor_lanes = 2048,
     .product = "NVIDIA H200",
     .memory_bytes = 143156 * kMebibyte,
     .l2_bytes = 60 << 20,
     .memory_kilohertz = 3'201'000,
     .memory_bus_bits = 6016,
     .copy_engines = 3},
    {.name = "t4",
     .title = "a T4",
     .architecture = 75,
     .sms = 40,
     .gigahertz = 1.59,
     .dram_gigabytes = 320,
     .l2_megabytes = 4,
     .l1_kilobytes = 96,
     .shared_kilobytes = 64,
     .most_warps = 32,
     .most_blocks = 16,
     .float_lanes = 64,
     .double_lanes = 2,
     .tensor_lanes = 512,
     .wavefronts = 0.5,
     .product = "Tesla T4",
     .memory_bytes = 15102 * kMebibyte,
     .l2_bytes = 4 << 20,
     .memory_kilohertz = 5'001'000,
     .memory_bus_bits = 256,
     .copy_engines = 3},
    {.name = "a100",
     .title = "an A100",
     .architecture = 80,
     .sms = 108,
     .gigahertz = 1.41,
     .dram_gigabytes = 1555,
     .l2_megabytes = 20,
     .l1_kilobytes = 192,
     .shared_kilobytes = 164,
     .most_warps = 64,
     .most_blocks = 32,
     .float_lanes = 64,
     .double_lanes = 32,
     .tensor_lanes = 1024,
     .product = "NVIDIA A100-SXM4-40GB",
     .memory_bytes = 40339 * kMebibyte,
     .l2_bytes = 40 << 20,
     .memory_kilohertz = 1'215'000,
     .memory_bus_bits = 5120,
     .copy_engines = 3},
    {.name = "rtx3060",
     .title = "an RTX 3060",
     .architecture = 86,
     .sms = 28,
     .gigahertz = 1.78,
     .dram_gigabytes = 360,
     .l2_megabytes = 3,
     .l1_kilobytes = 128,
     .shared_kilobytes = 100,
     .most_warps = 48,
     .most_blocks = 16,
     .float_lanes = 128,
     .double_lanes = 2,
     .tensor_lanes = 256,
     .product = "NVIDIA GeForce RTX 3060",
     .memory_bytes = 12044 * kMebibyte,
     .l2_bytes = 2304 << 10,
     .memory_kilohertz = 7'501'000,
     .memory_bus_bits = 192,
     .copy_engines = 2},
    {.name = "rtx4090",
     .title = "an RTX 4090",
     .architecture = 89,
     .sms = 128,
     .gigahertz = 2.52,
     .dram_gigabytes = 1008,
     .l2_megabytes = 72,
     .l1_kilobytes = 128,
     .shared_kilobytes = 100,
     .most_warps = 48,
     .most_blocks = 24,
     .float_lanes = 128,
     .double_lanes = 2,
     .tensor_lanes = 256,
     .product = "NVIDIA GeForce RTX 4090",
     .memory_bytes = 24210 * kMebibyte,
     .l2_bytes = 72 << 20,
     .memory_kilohertz = 10'501'000,
     .memory_bus_bits = 384,
     .copy_engines = 2},
};

int round_up(int value, int unit) { return (value + unit - 1) / unit * unit; }

}  // namespace

std::vector<std::string> gpu_names() {
  std::vector<std::string> names;
  for (const Gpu& gpu : kGpus) names.emplace_back(gpu.name);
  return names;
}

const Gpu& gpu_named(std::string_view name) {
  for (const Gpu& gpu : kGpus) {
    if (gpu.name == lower_case(name)) return gpu;
  }
  throw InputError(
      fmt::format("there is no GPU '{}'; choose from {}", name, join(gpu_names(), ", ")));
}

std::string describe(const Resources& resources) {
  const std::string shared =
      (resources.shared_bytes ? as_bytes(static_cast<double>(resources.shared_bytes)) : "nothing") +
      " shared";
  return fmt::format(
      "{} registers, {}, {}", resources.registers,
      resources.spill_bytes   ? fmt::format("{} bytes of spills", resources.spill_bytes)
      : resources.stack_bytes ? fmt::format("no spills, {} bytes local", resources.stack_bytes)
                              : "no spills",
      shared);
}

Occupancy occupancy(const Gpu& gpu, const Resources& needs, unsigned threads) {
  constexpr int kQuarters = 4, kRegistersInQuarter = 16384;  // A warp's all lie in one quarter.
  const int warps = round_up(static_cast<int>(threads), kLanes) / kLanes;
  const int registers = round_up(std::max(1, needs.registers), 8) * kLanes;
  const int asked = static_cast<int>(needs.shared_bytes);
  const int shared = gpu.architecture < 80 ? round_up(asked, 256) : round_up(asked + 1024, 128);

  const std::pair<int, std::string_view> limits[] = {
      {gpu.most_warps / warps, "threads"},
      {gpu.most_blocks, "blocks"},
      {kRegistersInQuarter / registers * kQuarters / warps, "registers"},
      {shared ? gpu.shared_kilobytes * 1024 / shared : INT_MAX, "shared memory"}};
  const auto& [blocks, limit] =
      *std::ranges::min_element(limits, {}, [](auto l) { return l.first; });
  return {blocks, 100.0 * blocks * warps / gpu.most_warps, limit};
}

}  // namespace course::sim
