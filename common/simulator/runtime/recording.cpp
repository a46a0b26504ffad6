// This file starts and ends a Recording.

#include "common/simulator/runtime/recording.hpp"

#include <stdexcept>

#include "common/simulator/checks/findings.hpp"
#include "common/simulator/memory/global_memory.hpp"
#include "common/simulator/runtime/entry.hpp"
#include "common/simulator/runtime/stream_order.hpp"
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
  // At the program's exit, another thread may still hold the lock.
  const ApiLock lock(std::try_to_lock);
  if (!lock.owns_lock()) return;
  if (const Schedule* schedule = current_schedule())
    report.program = std::make_shared<ProgramEstimate>(schedule->estimate());
}

// Unlike a real GPU, the device loses its sticky error here, so that a chapter can go on to its
// next step.
Recording::~Recording() {
  const ApiLock lock;
  current_ = nullptr;
  GlobalMemory::instance().tracks_set_bytes = false;
  StreamOrder::instance().host_waits_for_all();
  collect_findings_in(nullptr);
  clear_sticky_error();
}

}  // namespace course::sim
