// This file is the command `./course calibrate FILE.ini`. The command measures this machine's GPU,
// and writes a description of it that --gpu takes.

#include <fmt/format.h>

#include "common/calibrate/description.hpp"
#include "common/device/check.hpp"
#include "common/device/device.hpp"
#include "common/support/command_line.hpp"
#include "common/support/files.hpp"
#include "common/support/terminal.hpp"

namespace course::calibrate {
namespace {

Properties read_properties() {
  cudaDeviceProp device{};
  check(cudaGetDeviceProperties(&device, 0), "asking about the GPU");
  int memory_kilohertz = 0;
  check(cudaDeviceGetAttribute(&memory_kilohertz, cudaDevAttrMemoryClockRate, 0),
        "asking about the GPU's memory");
  return {.product = device.name,
          .compute_capability = 10 * device.major + device.minor,
          .sms = device.multiProcessorCount,
          .most_warps = device.maxThreadsPerMultiProcessor / device.warpSize,
          .most_blocks = device.maxBlocksPerMultiProcessor,
          .shared_kilobytes = static_cast<int>(device.sharedMemPerMultiprocessor >> 10),
          .l2_kilobytes = device.l2CacheSize >> 10,
          .memory_mebibytes = static_cast<int>(device.totalGlobalMem >> 20),
          .memory_megahertz = memory_kilohertz / 1000,
          .memory_bus_bits = device.memoryBusWidth,
          .copy_engines = device.asyncEngineCount};
}

Measurements measure(const Properties& gpu) {
  const Progress progress("measuring the " + gpu.product);
  return {gpu, measure_sms(gpu), measure_memory(gpu), measure_host()};
}

int calibrate(int argc, char** argv) {
  CLI::App app("Measures this machine's GPU, and writes a file that --gpu takes.",
               "./course calibrate");
  app.footer("With several GPUs, choose one with CUDA_VISIBLE_DEVICES. It should be idle.");
  std::string path;
  bool replaces = false;
  app.add_option("FILE", path, "The file to write, such as lab.ini")->required();
  app.add_flag("--force", replaces, "Replace that file if it exists");
  if (!parse_command_line(app, argc, argv)) return kSuccess;

  require_place_for_file(path, replaces);
  require_device();
  const Properties gpu = read_properties();
  require_supported(gpu);
  const std::string description = describe(measure(gpu));
  write_file(path, description);
  fmt::print("{0}\nWrote {1}. On any machine, try:\n  ./course run 05 --gpu {1}\n", description,
             path);
  return kSuccess;
}

}  // namespace
}  // namespace course::calibrate

int main(int argc, char** argv) {
  return course::report_errors([&] { return course::calibrate::calibrate(argc, argv); });
}
