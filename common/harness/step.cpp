// This file tests a step's requirements, and names the device that runs the step.

#include "common/harness/step.hpp"

#include <fmt/format.h>

#include "common/device/check.hpp"
#include "common/device/device.hpp"

namespace course {

Requirement real_gpu() {
  return {[] { return !kSimulated; }, "it needs a GPU"};
}

Requirement installed(const std::string& library, bool is_there) {
  return {[=] { return is_there; }, library + " is not installed"};
}

const Requirement* Step::unmet_need() const {
  for (const Requirement& need : needs) {
    if (!need.is_met()) return &need;
  }
  return nullptr;
}

std::string device_of(const Step& step) {
  if (step.uses_gpu()) return require_device();
  return step.where == kCpu || cpu_threads() == 1
             ? cpu_name() + " (1 thread)"
             : fmt::format("{} ({} threads)", cpu_name(), cpu_threads());
}

}  // namespace course
