#pragma once

// The order in which a GPU would have to do the host's launches and copies. The simulator does each
// at once, but keeps it on the books until the host has waited for it. Work that nothing puts in
// order must not meet in memory.

#include <driver_types.h>

#include <functional>
#include <map>
#include <memory>
#include <set>
#include <string>
#include <thread>
#include <vector>

#include "common/simulator/memory/footprint.hpp"

namespace course::sim {

// For each stream, how much of its work is known to have finished.
class Milestone {
 public:
  std::uint64_t of(std::size_t stream) const {
    return stream < counts_.size() ? counts_[stream] : 0;
  }
  std::uint64_t advance(std::size_t stream);
  void include(const Milestone& other);

  double ms = 0;  // All of that work has finished by this time, if the program has a Schedule.

 private:
  std::vector<std::uint64_t> counts_;
};

struct Work {
  std::string name;  // "the copy" or "kernel `add`"
  Code code;
  std::vector<Footprint> footprints;
  bool is_kernel = false, has_printed = false;
  bool is_staged = false;                 // A copy that looks finished, since the driver source.
  bool shares_atomics_with_host = false;  // Then the host may read those words at any time.
};

}  // namespace course::sim

struct CUstream_st {
  std::size_t number;
  bool is_blocking;  // Whether it and the default stream wait for each other.
  course::sim::Milestone progress = {};
  int priority = 0;
  bool is_of_graph = false;
  std::map<cudaLaunchAttributeID, cudaLaunchAttributeValue> attributes = {};  // All are hints.
};

namespace course::sim {

// Whether the null stream stands for cudaStreamPerThread, as in a file that was compiled with
// --default-stream per-thread. It is set only during that file's calls.
inline constinit thread_local bool default_stream_is_per_thread = false;

class Timeline {
 public:
  static Timeline& instance();

  cudaStream_t create_stream(bool is_blocking);
  void destroy_stream(cudaStream_t handle) { live_.erase(handle); }  // Its work goes on.
  bool is_stream(cudaStream_t handle) const;
  CUstream_st& stream(cudaStream_t handle);

  // What will have finished when the stream gets to the work that it is given next.
  Milestone& next_in(cudaStream_t stream);
  void submit(cudaStream_t stream, Work work);
  void check_order(cudaStream_t stream, const Work& work);  // As submit does, but keeps no record.

  void host_waits_for(const Milestone& progress);
  void host_waits_for_all();
  bool host_knows(const Milestone& progress) const;
  void call_back(cudaStream_t stream, const std::function<void()>& function);
  bool host_may_touch(const Range& range, Action action) const;

  // Each reports the work that the host should have waited for.
  void host_touches(const Range& range, Action action, Code code) const;
  void host_reads_clock(Code code);
  void host_exits() const;

 private:
  struct Pending : Work {
    std::size_t stream;
    std::uint64_t turn;
    std::thread::id thread;     // Of the host, which submitted it.
    Code timer_started_at;      // That thread's latest look at the clock. 0 once the timer stopped.
    bool is_announced = false;  // A function of the host's has been called after it.
  };

  Timeline() { create_stream(false); }

  std::vector<std::unique_ptr<CUstream_st>> streams_;  // The legacy default stream is the first.
  std::set<cudaStream_t> live_;
  std::vector<Pending> pending_;
  Milestone host_;
  bool is_in_callback_ = false;
  static inline constinit thread_local Code latest_clock_reading_ = 0;
};

}  // namespace course::sim
