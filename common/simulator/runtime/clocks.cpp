// In the user's object files, the functions that read the clock are renamed to these.

#include <sys/time.h>

#include <chrono>
#include <ctime>

#include "common/simulator/runtime/entry.hpp"
#include "common/simulator/runtime/events.hpp"
#include "common/simulator/runtime/timeline.hpp"

using namespace course::sim;

static bool has_read_clock = false;

bool course::sim::has_read_a_clock() { return has_read_clock; }

static void note_clock_reading() {
  if (is_in_runtime) return;
  // If another thread is inside a launch, waiting for it would spoil this thread's timing.
  const ApiLock lock(std::try_to_lock);
  if (!lock.owns_lock()) return;
  has_read_clock = true;
  Timeline::instance().host_reads_clock(host_caller());
}

extern "C" {

std::clock_t course_sim_clock() {
  note_clock_reading();
  return std::clock();
}
int course_sim_clock_gettime(clockid_t which, timespec* time) {
  note_clock_reading();
  return clock_gettime(which, time);
}
int course_sim_gettimeofday(timeval* time, void* zone) {
  note_clock_reading();
  return gettimeofday(time, zone);
}

// A time_point is returned as its count is.
std::int64_t course_sim_steady_now() {
  note_clock_reading();
  return std::chrono::steady_clock::now().time_since_epoch().count();
}
std::int64_t course_sim_system_now() {
  note_clock_reading();
  return std::chrono::system_clock::now().time_since_epoch().count();
}

}  // extern "C"
