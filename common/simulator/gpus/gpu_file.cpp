// This file parses the `key = value` lines that describe a GPU, and fills in the defaults.

#include "common/simulator/gpus/gpu_file.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <optional>

#include "common/simulator/gpus/host_rates.hpp"
#include "common/support/error.hpp"
#include "common/support/text.hpp"

namespace course::sim {
namespace {

std::string_view without_spaces(std::string_view text) {
  text.remove_prefix(std::min(text.size(), text.find_first_not_of(" \t\r")));
  return text.substr(0, text.find_last_not_of(" \t\r") + 1);
}

// GpuKeys holds the lines of one file. Reading a key removes it, so the keys that are left at the
// end are unknown ones.
class GpuKeys {
 public:
  GpuKeys(std::string_view name, std::string_view text) : name_(name) {
    for (int number = 1; !text.empty(); ++number) {
      const std::string_view whole = text.substr(0, text.find('\n'));
      text.remove_prefix(std::min(text.size(), whole.size() + 1));
      const std::string_view line = without_spaces(whole.substr(0, whole.find('#')));
      if (line.empty()) continue;
      const std::size_t equals = line.find('=');
      if (equals == std::string_view::npos) refuse(number, "write it as `key = value`");
      const std::string_view key = without_spaces(line.substr(0, equals));
      if (!entries_.emplace(key, Entry{without_spaces(line.substr(equals + 1)), number}).second)
        refuse(number, fmt::format("`{}` is given twice", key));
    }
  }

  std::string_view text(std::string_view key) { return take(key).value; }

  double decimal(std::string_view key, std::optional<double> usual = {}, double most = 1e9) {
    if (usual && !entries_.contains(key)) return *usual;
    const Entry entry = take(key);
    const double value = read_decimal(std::string(entry.value)).value_or(0);
    if (value <= 0 || value > most) {
      refuse(entry.line, fmt::format("`{}` must be a number above 0 and up to {:.0f}, not '{}'",
                                     key, most, entry.value));
    }
    return value;
  }

  int whole(std::string_view key, std::optional<double> usual = {}, double most = 1 << 20) {
    const int line = entries_.contains(key) ? entries_.at(key).line : 0;
    const double value = decimal(key, usual, most);
    if (value != std::floor(value)) refuse(line, fmt::format("`{}` must be a whole number", key));
    return static_cast<int>(value);
  }

  bool yes(std::string_view key) {
    if (!entries_.contains(key)) return false;
    const Entry entry = take(key);
    if (entry.value != "yes" && entry.value != "no")
      refuse(entry.line, fmt::format("`{}` must be yes or no", key));
    return entry.value == "yes";
  }

  void require_all_taken() const {
    if (entries_.empty()) return;
    const auto& [key, entry] = *entries_.begin();
    refuse(entry.line, fmt::format("a GPU has no key `{}`", key));
  }

 private:
  struct Entry {
    std::string_view value;
    int line;
  };

  [[noreturn]] void refuse(int line, std::string_view cause) const {
    throw InputError(fmt::format("{}:{}: {}", name_, line, cause));
  }

  Entry take(std::string_view key) {
    const auto node = entries_.extract(key);
    if (!node) throw InputError(fmt::format("{}: the key `{}` is missing", name_, key));
    return node.mapped();
  }

  std::string_view name_;
  std::map<std::string_view, Entry> entries_;
};

}  // namespace

Gpu read_gpu_file(std::string_view name, std::string_view text) {
  GpuKeys keys(name, text);
  Gpu gpu{};
  gpu.name = name;
  gpu.title = keys.text("title");
  gpu.product = keys.text("product");
  gpu.validated = keys.yes("validated");
  gpu.architecture = keys.whole("architecture");
  gpu.sms = keys.whole("sms");
  gpu.gigahertz = keys.decimal("gigahertz");
  gpu.tensor_gigahertz = keys.decimal("tensor_gigahertz", gpu.gigahertz);
  gpu.busy_tensor_gigahertz = keys.decimal("busy_tensor_gigahertz", gpu.tensor_gigahertz);

  gpu.dram_gigabytes = keys.decimal("dram_gigabytes");
  gpu.memory_bytes = std::size_t{1 << 20} * keys.whole("memory_mebibytes");
  gpu.memory_kilohertz = 1000 * keys.whole("memory_megahertz");
  gpu.memory_bus_bits = keys.whole("memory_bus_bits");
  gpu.copy_engines = keys.whole("copy_engines");
  gpu.l2_bytes = 1024 * keys.whole("l2_kilobytes");
  gpu.l2_megabytes = keys.decimal("l2_reuse_megabytes", gpu.l2_bytes / 1e6);

  gpu.l1_kilobytes = keys.whole("l1_kilobytes");
  gpu.shared_kilobytes = keys.whole("shared_kilobytes", {}, gpu.l1_kilobytes);
  gpu.most_warps = keys.whole("most_warps");
  gpu.most_blocks = keys.whole("most_blocks");
  gpu.float_lanes = keys.whole("float_lanes");
  gpu.double_lanes = keys.whole("double_lanes");
  gpu.tensor_lanes = keys.whole("tensor_lanes");
  gpu.half_tensor_lanes = keys.whole("half_tensor_lanes", gpu.tensor_lanes);
  gpu.double_tensor_lanes = keys.whole("double_tensor_lanes", gpu.double_lanes);
  gpu.mma_share = keys.decimal("mma_share", gpu.mma_share, 1);
  gpu.wavefronts = keys.decimal("wavefronts", gpu.wavefronts);
  gpu.request_cycles = keys.decimal("request_cycles", gpu.request_cycles);

  // A file without these keys gets the bus that cards of its age have: PCIe 3, 4 or 5, with 16
  // lanes.
  const double usual_bus = gpu.architecture < 80 ? 12 : gpu.architecture < 90 ? 25 : 50;
  gpu.pinned_gigabytes = keys.decimal("pinned_gigabytes", usual_bus);
  gpu.pageable_gigabytes =
      keys.decimal("pageable_gigabytes", std::min(gpu.pinned_gigabytes, kUsualPageableGigabytes));
  gpu.fault_gigabytes =
      keys.decimal("fault_gigabytes", std::min(gpu.pinned_gigabytes / 2, kUsualFaultGigabytes));
  gpu.launch_microseconds = keys.decimal("launch_microseconds", kUsualLaunchMicroseconds);
  keys.require_all_taken();

  if (std::ranges::count(kArchitectures, gpu.architecture) == 0) {
    throw InputError(fmt::format("{}: the simulator knows the architectures {}, and not {}", name,
                                 fmt::join(kArchitectures, ", "), gpu.architecture));
  }
  return gpu;
}

}  // namespace course::sim
