// This file supplies the clocks that the user's host code reads. In the user's object files, the C
// library's clock functions are renamed to the functions here.

#include <sys/time.h>

#include <atomic>
#include <chrono>
#include <cmath>
#include <cstdlib>
#include <ctime>

#include "common/simulator/runtime/entry.hpp"
#include "common/simulator/runtime/events.hpp"
#include "common/simulator/runtime/stream_order.hpp"
#include "common/simulator/runtime/timing.hpp"

using namespace course::sim;

namespace {

using Nanoseconds = std::chrono::nanoseconds;

bool has_read_clock = false;

// With a Schedule, a ProgramClock advances by the estimated time of the CUDA calls since its last
// reading, and not by the time that their simulation took. If there were no calls, it advances in
// real time. So a program can still time its own work on the CPU, or wait for a time to pass.
class ProgramClock {
 public:
  Nanoseconds read(Nanoseconds real) {
    if (is_in_runtime) return real;
    // If another thread is inside a launch, waiting for it would spoil this thread's timing.
    const ApiLock lock(std::try_to_lock);
    if (!lock.owns_lock()) return is_scheduled_ ? latest_.load() : real;
    has_read_clock = true;
    StreamOrder::instance().host_reads_clock(host_caller());

    const Schedule* schedule = current_schedule();
    if (!schedule) return real;
    const Reading now{real, Nanoseconds(std::llround(1e6 * schedule->host_ms())),
                      schedule->calls()};
    if (is_scheduled_) {
      const Nanoseconds own_work =
          now.calls == before_.calls ? real - before_.real : Nanoseconds(0);
      latest_ = latest_.load() + own_work + now.scheduled - before_.scheduled;
    } else {
      latest_ = real;
      is_scheduled_ = true;
    }
    before_ = now;
    return latest_;
  }

 private:
  struct Reading {
    Nanoseconds real, scheduled;
    std::size_t calls;
  };

  std::atomic<bool> is_scheduled_ = false;
  std::atomic<Nanoseconds> latest_ = Nanoseconds(0);
  Reading before_ = {};
};

// Each of the system's clocks has one ProgramClock. Their numbers are small.
constinit ProgramClock program_clocks[CLOCK_TAI + 1];

Nanoseconds read_program_clock(clockid_t which) {
  timespec now{};
  clock_gettime(which, &now);
  return program_clocks[which].read(std::chrono::seconds(now.tv_sec) + Nanoseconds(now.tv_nsec));
}

}  // namespace

bool course::sim::has_read_a_clock() { return has_read_clock; }

extern "C" {

// The host keeps its processor busy while it waits for the GPU, so this clock advances then too.
std::clock_t course_sim_clock() {
  using Ticks = std::chrono::duration<std::clock_t, std::ratio<1, CLOCKS_PER_SEC>>;
  return std::chrono::duration_cast<Ticks>(read_program_clock(CLOCK_PROCESS_CPUTIME_ID)).count();
}
int course_sim_clock_gettime(clockid_t which, timespec* time) {
  const int status = clock_gettime(which, time);
  if (status != 0 || which < 0 || which >= std::ssize(program_clocks)) return status;
  const auto [seconds, rest] = std::lldiv(read_program_clock(which).count(), std::nano::den);
  *time = {seconds, rest};
  return 0;
}
int course_sim_gettimeofday(timeval* time, void* zone) {
  const int status = gettimeofday(time, zone);
  if (status != 0 || !time) return status;
  const auto [seconds, rest] =
      std::lldiv(read_program_clock(CLOCK_REALTIME).count(), std::nano::den);
  *time = {seconds, rest / 1000};
  return 0;
}

// A function returns a time_point in the same way as it returns a 64-bit integer.
std::int64_t course_sim_steady_now() { return read_program_clock(CLOCK_MONOTONIC).count(); }
std::int64_t course_sim_system_now() { return read_program_clock(CLOCK_REALTIME).count(); }

}  // extern "C"
