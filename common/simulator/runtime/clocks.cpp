// sim/prelude.hpp sends a traced file's looks at the clock here.

#include <sys/time.h>

#include <chrono>
#include <ctime>

#include "common/simulator/runtime/block.hpp"
#include "common/simulator/runtime/events.hpp"
#include "common/simulator/runtime/hooks.hpp"
#include "common/simulator/runtime/timeline.hpp"

static bool has_read = false;

bool course::sim::has_read_a_clock() { return has_read; }

static void note(course::sim::Code code) {
  if (course::sim::Block::running()) return;
  has_read = true;
  course::sim::Timeline::instance().host_reads_clock(code);
}

extern "C" {

std::clock_t course_sim_clock() {
  note(COURSE_CALLER);
  return std::clock();
}
int course_sim_clock_gettime(clockid_t which, timespec* time) {
  note(COURSE_CALLER);
  return clock_gettime(which, time);
}
int course_sim_gettimeofday(timeval* time, void* zone) {
  note(COURSE_CALLER);
  return gettimeofday(time, zone);
}

// A time_point is returned as its count is.
std::int64_t course_sim_steady_now() {
  note(COURSE_CALLER);
  return std::chrono::steady_clock::now().time_since_epoch().count();
}
std::int64_t course_sim_system_now() {
  note(COURSE_CALLER);
  return std::chrono::system_clock::now().time_since_epoch().count();
}

}  // extern "C"
