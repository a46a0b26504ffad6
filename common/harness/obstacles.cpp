// This file tests whether a step can run at a size, before any memory is allocated for it.

#include "common/harness/obstacles.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <climits>

#include "common/device/check.hpp"
#include "common/device/device.hpp"
#include "common/support/error.hpp"
#include "common/support/host.hpp"
#include "common/support/text.hpp"

namespace course {

void require_memory(const Problem& problem, const Shape& shape, bool on_device) {
  const double bytes = problem.extents(shape).bytes();
  const auto require = [&](double available, std::string_view whose) {
    if (bytes <= available) return;
    throw InputError(fmt::format("size {} needs {} of memory, but {} has {}; choose a smaller size",
                                 problem.name_of(shape), as_bytes(bytes), whose,
                                 as_bytes(available)));
  };
  require(static_cast<double>(host_memory_bytes()), "this machine");
  if (on_device) require(static_cast<double>(free_device_bytes()), "the " + require_device());
}

std::size_t workspace_bytes(const Problem& problem, const Shape& shape, const Step& step) {
  if (!step.workspace || step.unmet_need()) return 0;
  return step.workspace({shape, {}, nullptr, &problem});
}

void require_workspace(const Problem& problem, const Shape& shape, const Step& step,
                       std::span<const Step> others) {
  const double memory = static_cast<double>(
      step.where == kGpu ? std::min<std::uint64_t>(free_device_bytes(),
                                                   kSimulated ? host_memory_bytes() : UINT64_MAX)
                         : host_memory_bytes());
  const double room = memory - problem.extents(shape).bytes();
  const auto need = [&](const Step& s) {
    return static_cast<double>(workspace_bytes(problem, shape, s));
  };
  // Such a baseline searches for a method, and tries only those that fit into memory.
  if (step.timed || need(step) <= room) return;
  std::vector<std::string> fitting;
  for (const Step& other : others) {
    if (other.timed || need(other) > room || obstacle(problem, shape, other)) continue;
    fitting.push_back(fmt::format("--step {}, which needs {}", other.name,
                                  need(other) > 0 ? as_bytes(need(other)) : "none"));
  }
  throw InputError(
      fmt::format("step {} needs {} of workspace, but there is room for {}; {}", step.name,
                  as_bytes(need(step)), as_bytes(room),
                  fitting.empty() ? "choose a smaller size" : "use " + join(fitting, ", or ")));
}

std::optional<std::string> obstacle(const Problem& problem, const Shape& shape, const Step& step) {
  // CUDA sets this limit on gridDim.y.
  constexpr std::int64_t kMostBlocksAlongY = 65535;
  // The margin lets a kernel round a size up to whole blocks without overflow.
  constexpr std::uint64_t kMostForInt = INT_MAX - 65536;
  const Limits& limits = step.limits;
  if (const Requirement* need = step.unmet_need()) return need->otherwise;
  const Extents extents = problem.extents(shape);
  std::uint64_t longest = extents.output.count;
  for (const Extent& input : extents.inputs) longest = std::max(longest, input.count);
  if (!limits.huge && longest > kMostForInt) {
    return "it indexes with int, which cannot count this many elements";
  }
  if (!limits.dilation && problem.is_dilated(shape))
    return "it has no dilation, which only chapter 06's library has";
  if (limits.grid_y_step && shape[limits.grid_y_side] > kMostBlocksAlongY * limits.grid_y_step) {
    return "its grid would need more than 65535 blocks along y (chapter 03 numbers them along x)";
  }
  return std::nullopt;
}

}  // namespace course
