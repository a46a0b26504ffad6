#include "common/simulator/gpus/gpus.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <climits>

#include "common/simulator/gpus/hardware.hpp"
#include "common/support/error.hpp"
#include "common/support/text.hpp"

namespace course::sim {
namespace {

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
     .tensor_lanes = 2048},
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
     .tensor_lanes = 2048},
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
     .wavefronts = 0.5},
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
     .tensor_lanes = 1024},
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
     .tensor_lanes = 256},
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
     .tensor_lanes = 256},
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
