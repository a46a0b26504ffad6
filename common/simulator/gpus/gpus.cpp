// This file finds a GPU by its name, and works out a kernel's occupancy.

#include "common/simulator/gpus/gpus.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <climits>
#include <map>
#include <mutex>
#include <optional>

#include "common/simulator/gpus/gpu_file.hpp"
#include "common/simulator/gpus/hardware.hpp"
#include "common/support/error.hpp"
#include "common/support/files.hpp"
#include "common/support/text.hpp"

namespace course::sim {
namespace {

struct GpuFile {
  std::string_view name, text;
};

// The validated GPUs come first. The others follow from the oldest to the newest.
const std::vector<Gpu>& shipped_gpus() {
  static constexpr GpuFile kFiles[] = {
#include "gpu_files.inc"  // CMake makes this from the files in data/.
  };
  // The list is never destroyed, because static objects may use CUDA.
  static const auto& gpus = *[] {
    auto* all = new std::vector<Gpu>;
    for (const auto& [name, text] : kFiles) all->push_back(read_gpu_file(name, text));
    std::ranges::stable_sort(*all, {},
                             [](const Gpu& gpu) { return gpu.validated ? 0 : gpu.architecture; });
    return all;
  }();
  return gpus;
}

// The GPU's name becomes the file's absolute path, so that a program in another folder finds it
// too.
const Gpu& gpu_from_file(const std::filesystem::path& path) {
  struct Loaded {
    std::string text;
    std::optional<Gpu> gpu;
  };
  static auto& files = *new std::map<std::string, Loaded>;
  static std::mutex lock;
  const std::lock_guard one_at_a_time(lock);
  auto& [name, file] = *files.try_emplace(std::filesystem::absolute(path)).first;
  if (!file.gpu) {
    file.text = read_text(path);
    file.gpu = read_gpu_file(name, file.text);
  }
  return *file.gpu;
}

int round_up(int value, int unit) { return (value + unit - 1) / unit * unit; }

}  // namespace

std::vector<std::string> gpu_names() {
  std::vector<std::string> names;
  for (const Gpu& gpu : shipped_gpus()) names.emplace_back(gpu.name);
  return names;
}

const Gpu& gpu_named(std::string_view name) {
  if (name.ends_with(".ini")) return gpu_from_file(name);
  for (const Gpu& gpu : shipped_gpus()) {
    if (gpu.name == lower_case(name)) return gpu;
  }
  throw InputError(
      fmt::format("there is no GPU '{}'; choose from {}, or name a .ini file that describes it, "
                  "which ./course calibrate writes",
                  name, join(gpu_names(), ", ")));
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
  // An SM's register file has four quarters, and all registers of a warp lie in one quarter.
  // Registers are given out in multiples of 8, and shared memory in multiples of 256 or 128 bytes.
  constexpr int kQuarters = 4, kRegistersInQuarter = 16384;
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
