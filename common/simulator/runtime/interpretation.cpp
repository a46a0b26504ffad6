// This file sets up the interpreter for one phase of a launch.

#include "common/simulator/runtime/interpretation.hpp"

#include "common/simulator/compiler/messages.hpp"
#include "common/simulator/memory/global_memory.hpp"
#include "common/simulator/runtime/device.hpp"
#include "common/simulator/runtime/recording.hpp"

namespace course::sim {

Interpretation::Interpretation(const Launch& launch, ptx::Program& program)
    : settings{program, launch.shape, current_gpu()}, device_services_(*launch.kernel) {
  settings.device_runtime = &device_services_;
  program.set_arguments(launch.parameters, launch.shape.dynamic_shared_bytes);
  program.set_stack_limit(device_limit(cudaLimitStackSize));
  settings.static_shared_bytes = launch.kernel->resources(settings.gpu).shared_bytes;
  // ptxas drops setmaxnreg from a kernel that does not suit it, and says so.
  if (program.has_setmaxnreg &&
      !mentions(launch.kernel->device_code().messages, "'setmaxnreg' ignored"))
    settings.registers = launch.kernel->resources(settings.gpu).registers;
  if (const Recording* recording = Recording::current()) {
    settings.loop_limit = recording->options.loop_limit;
    settings.access_limit = recording->options.access_limit;
  }
  if (!launch.is_cooperative) return;
  // The driver gives cooperative groups this much memory for the grid's barrier.
  constexpr std::size_t kGridBarrierBytes = 64;
  Region* barrier = GlobalMemory::instance().allocate(kGridBarrierBytes, MemoryKind::kDevice, 0);
  if (!barrier) throw std::bad_alloc();
  barrier->name = "(the grid's barrier)";
  barrier->set = nullptr;
  settings.grid_barrier = barrier->start;
}

Interpretation::~Interpretation() {
  if (!settings.undo_log) device_services_.keep_heap();
  if (settings.grid_barrier) GlobalMemory::instance().discard(settings.grid_barrier);
}

void BlockSet::add(std::uint64_t block) {
  others.insert(block);
  while (others.erase(first_ones)) ++first_ones;
}

}  // namespace course::sim
