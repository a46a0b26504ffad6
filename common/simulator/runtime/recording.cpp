#include "common/simulator/runtime/recording.hpp"

#include <stdexcept>

#include "common/simulator/checks/findings.hpp"
#include "common/simulator/runtime/errors.hpp"
#include "common/simulator/runtime/timeline.hpp"

namespace course::sim {

Recording::Recording() : Recording(Options{}) {}

Recording::Recording(Options options) : options(std::move(options)) {
  if (current_) throw std::logic_error("a Recording was started inside another");
  forget_findings();
  current_ = this;
}

// Unlike a GPU, the device is then as good as new, so that a chapter can go on to its next step.
Recording::~Recording() {
  current_ = nullptr;
  forget_findings();
  Timeline::instance().host_waits_for_all();
  mend_device();
}

}  // namespace course::sim
