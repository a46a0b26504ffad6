// This file works out each key of a GPU's description from the measurements, and writes the keys as
// text.

#include "common/calibrate/description.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "common/simulator/simulator.hpp"
#include "common/support/error.hpp"
#include "common/support/files.hpp"
#include "common/support/text.hpp"

namespace course::calibrate {
namespace {

std::string version_text(int capability) {
  return fmt::format("{}.{}", capability / 10, capability % 10);
}

// power_of_two_above() rounds a measured number of lanes up to a power of two. Hardware has its
// lanes in powers of two, and a probe reaches a little less than the peak.
double power_of_two_above(double measured) {
  // A measurement may exceed a power of two by this factor, and still count as that power.
  constexpr double kNoise = 1.1;
  return std::exp2(std::ceil(std::log2(measured / kNoise)));
}

double nearest_power_of_two(double measured) { return std::exp2(std::round(std::log2(measured))); }

// simulated_architecture() returns the architecture for which the simulator compiles. A GPU that
// the simulator does not know runs the code of an earlier architecture. Hopper's code may need all
// of Hopper's shared memory, so a newer GPU with less shared memory gets the architecture before
// Hopper.
int simulated_architecture(const Properties& gpu) {
  const sim::Gpu& hopper = sim::gpu_named("h100");
  int chosen = 0;
  for (const int known : sim::kArchitectures) {
    const bool fits =
        known < hopper.architecture || gpu.shared_kilobytes >= hopper.shared_kilobytes;
    if (known <= gpu.compute_capability && fits) chosen = known;
  }
  return chosen;
}

// "NVIDIA GeForce RTX 3060" gives "a measured GeForce RTX 3060". A # would start a comment.
std::string title_of(const std::string& product) {
  return "a measured " + replace_all(replace_all(product, "NVIDIA ", ""), "#", "");
}

// megabytes_reused() returns the size of the largest array that L2 can keep. An array is too large
// when most of it comes from DRAM. Its time per byte is then nearer to that of the largest array
// than to that of the fastest.
double megabytes_reused(const std::vector<Rereading>& rereadings) {
  const auto fastest = std::ranges::max_element(rereadings, {}, &Rereading::gigabytes_per_second);
  const double halfway =
      2 / (1 / fastest->gigabytes_per_second + 1 / rereadings.back().gigabytes_per_second);
  const auto too_large = std::find_if(fastest, rereadings.end(), [&](const Rereading& array) {
    return array.gigabytes_per_second < halfway;
  });
  return std::prev(too_large)->megabytes;
}

// require_idle() throws InputError if the SMs seem too slow. While another program uses the GPU, a
// probe waits, but its time keeps running.
void require_idle(const SmRates& sm, const Properties& gpu) {
  // An idle GPU reaches at least this share of its FP32 lanes. An SM has 64 such lanes up to
  // compute capability 8.0, and 128 after that.
  constexpr double kLeastShare = 0.75;
  const double lanes = gpu.compute_capability <= 80 ? 64 : 128;
  if (sm.floats >= kLeastShare * lanes) return;
  throw InputError(
      fmt::format("an SM did only {:.0f} multiply-adds in a cycle, so another program seems to be "
                  "using the GPU; look for it with nvidia-smi, and try again when it has ended",
                  sm.floats));
}

class FileWriter {
 public:
  void comment(const std::string& words) { text_ += '\n' + wrap("# " + words, "# ") + '\n'; }
  void key(std::string_view name, const auto& value) {
    text_ += fmt::format("{} = {}\n", name, value);
  }
  void rate(std::string_view name, double value) { key(name, three_digits(value)); }

  // This drops the empty line before the first comment.
  std::string text() const { return text_.substr(1); }

 private:
  std::string text_;
};

void write_properties(FileWriter& file, const Properties& gpu) {
  file.comment("The driver reports these.");
  file.key("product", gpu.product);
  file.key("sms", gpu.sms);
  file.key("most_warps", gpu.most_warps);
  file.key("most_blocks", gpu.most_blocks);
  file.key("shared_kilobytes", gpu.shared_kilobytes);
  file.key("l2_kilobytes", gpu.l2_kilobytes);
  file.key("memory_mebibytes", gpu.memory_mebibytes);
  file.key("memory_megahertz", gpu.memory_megahertz);
  file.key("memory_bus_bits", gpu.memory_bus_bits);
  file.key("copy_engines", gpu.copy_engines);
  file.comment("Shared memory can take all of L1, apart from a fixed part.");
  file.key("l1_kilobytes", gpu.shared_kilobytes + (gpu.compute_capability < 80 ? 32 : 28));
}

void write_sm_rates(FileWriter& file, const SmRates& sm) {
  file.comment("These were measured in the SMs. Lanes and wavefronts are rounded to powers of 2.");
  const double tensor_gigahertz = std::min(sm.gigahertz, sm.tensor_gigahertz);
  file.rate("gigahertz", sm.gigahertz);
  file.rate("tensor_gigahertz", tensor_gigahertz);
  file.rate("busy_tensor_gigahertz", std::min(tensor_gigahertz, sm.busy_tensor_gigahertz));

  const auto lanes = [](double measured) { return std::max(1.0, power_of_two_above(measured)); };
  file.key("float_lanes", lanes(sm.floats));
  file.key("double_lanes", lanes(sm.doubles));
  file.key("tensor_lanes", lanes(sm.mma_with_float_sums));
  file.key("half_tensor_lanes", lanes(sm.mma_with_half_sums));
  if (sm.mma_of_doubles) file.key("double_tensor_lanes", lanes(*sm.mma_of_doubles));
  file.rate("mma_share", std::min(1.0, sm.mma_with_float_sums / lanes(sm.mma_with_float_sums)));
  file.key("wavefronts", nearest_power_of_two(sm.shared_wavefronts));
  file.key("request_cycles", nearest_power_of_two(1 / sm.shared_requests));
}

void write_memory_rates(FileWriter& file, const MemoryRates& memory, const Properties& gpu) {
  file.comment(fmt::format(
      "DRAM gave {} GB/s. The estimate expects {:.0f}% of the next figure, as of a data sheet's.",
      three_digits(memory.dram_gigabytes), 100 * sim::kDramShare));
  file.rate("dram_gigabytes", memory.dram_gigabytes / sim::kDramShare);

  // An L2 is either one whole cache, or two halves that each keep a copy of much of the data. It
  // counts as two halves if it kept less than seven eighths of its size.
  const double whole = gpu.l2_kilobytes * 1024 / 1e6, reused = megabytes_reused(memory.rereadings);
  const bool has_halves = reused < 0.875 * whole;
  file.comment(fmt::format("L2 kept {} MB that all SMs read, so it is {}.", three_digits(reused),
                           has_halves ? "split in two, and one half counts" : "one whole"));
  if (has_halves) file.rate("l2_reuse_megabytes", whole / 2);
}

void write_host_rates(FileWriter& file, const HostRates& host) {
  file.comment(
      "These were measured too. They depend on the host and its bus as much as on the GPU.");
  file.rate("pinned_gigabytes", host.pinned_gigabytes);
  file.rate("pageable_gigabytes", host.pageable_gigabytes);
  if (host.fault_gigabytes) file.rate("fault_gigabytes", *host.fault_gigabytes);
  file.rate("launch_microseconds", host.launch_microseconds);
}

std::vector<std::string> notes_on(const Measurements& measured, int architecture) {
  std::vector<std::string> notes;
  const int capability = measured.properties.compute_capability;
  if (architecture != capability) {
    notes.push_back(fmt::format(
        "The simulator does not know compute capability {0}. It will compile programs for {1}, and "
        "estimate that code at this GPU's rates. So it accepts the instructions of {1}, and none "
        "that came later.",
        version_text(capability), version_text(architecture)));
  }
  if (!measured.host.fault_gigabytes) {
    notes.emplace_back(
        "This system does not move managed memory by page faults, so their rate was not measured. "
        "Estimates of managed memory will be for a system that does, such as Linux.");
  }
  return notes;
}

}  // namespace

void require_place_for_file(const std::string& path, bool may_replace) {
  if (!path.ends_with(".ini"))
    throw InputError(fmt::format("--gpu would not take '{}'; end the name in .ini", path));
  require_writable(path);
  if (!may_replace && std::filesystem::exists(path))
    throw InputError(fmt::format("'{}' exists; choose another name, or add --force", path));
}

void require_supported(const Properties& gpu) {
  if (gpu.compute_capability >= sim::kArchitectures[0]) return;
  throw InputError(fmt::format(
      "the {} has compute capability {}, and the simulator needs {} or more; use a newer GPU",
      gpu.product, version_text(gpu.compute_capability), version_text(sim::kArchitectures[0])));
}

std::string describe(const Measurements& measured) {
  const Properties& gpu = measured.properties;
  require_supported(gpu);
  require_idle(measured.sm, gpu);
  const int architecture = simulated_architecture(gpu);

  FileWriter file;
  file.comment("./course calibrate wrote this file. docs/estimate.md explains its keys.");
  for (const std::string& note : notes_on(measured, architecture)) file.comment(note);
  file.key("title", title_of(gpu.product));
  file.key("architecture", architecture);
  write_properties(file, gpu);
  write_sm_rates(file, measured.sm);
  write_memory_rates(file, measured.memory, gpu);
  write_host_rates(file, measured.host);
  return file.text();
}

}  // namespace course::calibrate
