#include "common/simulator/runtime/recording.hpp"

#include <stdexcept>

#include "common/simulator/checks/findings.hpp"
#include "common/simulator/memory/global_memory.hpp"
#include "common/simulator/runtime/entry.hpp"
#include "common/simulator/runtime/timeline.hpp"
#include "common/simulator/runtime/timing.hpp"

namespace course::sim {

Recording::Recording() : Recording(Options{}) {}

Recording::Recording(Options options) : options(std::move(options)) {
  const ApiLock lock;
  if (current_) throw std::logic_error("a Recording was started inside another");
  collect_findings_in(&report.findings);
  GlobalMemory::instance().tracks_set_bytes = true;
  GlobalMemory::instance().limit_capacity(this->options.gpu->memory_bytes);
  current_ = this;
}

void Recording::finish() {
  const ApiLock lock(std::try_to_lock);  // At the program's exit, another thread may still hold it.
  if (!lock.owns_lock()) return;
  if (const Schedule* schedule = current_schedule())
    report.program = std::make_shared<ProgramEstimate>(schedule->estimate());
}

// Unlike a GPU, the device is then as good as new, so that a chapter can go on to its next step.
Recording::~Recording() {
  const ApiLock lock;
  current_ = nullptr;
  GlobalMemory::instance().tracks_set_bytes = false;
  Timeline::instance().host_waits_for_all();
  collect_findings_in(nullptr);
  mend_device();
}

}  // namespace course::sim
