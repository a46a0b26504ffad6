#pragma once

// This file finds missing waits between streams, and between the host and the GPU.
//
// The simulator does each launch and copy at once, but a GPU would do it later. So the work counts
// as pending until the host has waited for it. Two pieces of work conflict if they use the same
// bytes, and they do not both only read or both only make atomics. A conflict is a bug unless a
// stream, an event or a wait puts the two in order.

#include <driver_types.h>

#include <functional>
#include <map>
#include <memory>
#include <set>
#include <string>
#include <thread>
#include <vector>

#include "common/simulator/runtime/host_signals.hpp"

namespace course::sim {

// This class is a vector clock. For each stream, it counts the pieces of work that are known to
// have finished.
class StreamProgress {
 public:
  std::uint64_t of(std::size_t stream) const {
    return stream < counts_.size() ? counts_[stream] : 0;
  }
  std::uint64_t advance(std::size_t stream);
  void include(const StreamProgress& other);  // This takes the larger count for each stream.

  double ms = 0;  // If the program has a Schedule, all of that work has finished by this time.

 private:
  std::vector<std::uint64_t> counts_;
};

// A Work is one launch, copy or fill, with the memory that it uses.
struct Work {
  std::string name;  // Examples are "the copy" and "kernel `add`".
  Code code;
  std::vector<Footprint> footprints;
  bool is_kernel = false, has_printed = false;
  // A staged copy has returned because the driver has buffered its source. Its data may not have
  // arrived yet.
  bool is_staged = false;
  HostSignals signals = {};
};

const char* verb_for(Action action);  // An example is "reads".

}  // namespace course::sim

struct CUstream_st {
  std::size_t number;
  bool is_blocking;  // A blocking stream and the default stream wait for each other.
  course::sim::StreamProgress progress = {};
  int priority = 0;
  bool is_of_graph = false;  // The simulator made this stream, to run a graph's nodes.
  // The attributes are only hints. They are kept so that the program can read them back.
  std::map<cudaLaunchAttributeID, cudaLaunchAttributeValue> attributes = {};
};

namespace course::sim {

// This is true while the null stream stands for cudaStreamPerThread. That is so during the calls of
// a file that was compiled with --default-stream per-thread.
inline constinit thread_local bool default_stream_is_per_thread = false;

// The one StreamOrder holds all streams, and the work that the host has not yet waited for.
class StreamOrder {
 public:
  static StreamOrder& instance();

  cudaStream_t create_stream(bool is_blocking);
  // The stream's work stays pending.
  void destroy_stream(cudaStream_t handle) { live_.erase(handle); }
  bool is_stream(cudaStream_t handle) const;
  CUstream_st& stream(cudaStream_t handle);

  // The result says what will have finished when the stream starts the next work that it is given.
  StreamProgress& next_in(cudaStream_t stream);
  // Both functions report conflicts with pending work. Only submit() adds the new work to it, so
  // check_order() suits cudaFreeAsync, which leaves nothing to wait for.
  void submit(cudaStream_t stream, Work work);
  void check_order(cudaStream_t stream, const Work& work);

  void host_waits_for(const StreamProgress& progress);
  void host_waits_for_all();
  // The result says whether the host has already waited for all of that work.
  bool host_knows(const StreamProgress& progress) const;
  // Call this before a volatile or atomic access of the host. A flag that the host reads shows how
  // far its kernel has got, and so does the job of a wait.
  void host_polls(const Range& range, Action action);
  // This runs a host function that was queued in the stream, after the stream's earlier work.
  void call_back(cudaStream_t stream, const std::function<void()>& function);
  // The result says whether that access would conflict with no pending work.
  bool host_may_touch(const Range& range, Action action) const;

  // Each of these functions reports the work that the host should have waited for.
  void host_touches(const Range& range, Action action, Code code) const;
  void host_reads_clock(Code code);
  void host_exits() const;

 private:
  struct Pending : Work {
    std::size_t stream;
    std::uint64_t position;  // This is its number among the work of its stream.
    std::thread::id thread;  // This host thread submitted the work.
    // That thread last read the clock here. It is 0 once the timer has stopped.
    Code timer_started_at;
    // A host callback has run after this work, and may have told the host that the work is done.
    bool is_followed_by_callback = false;
    // This much had finished when the work started. It is kept only for a kernel that has flags.
    StreamProgress started_after = {};
    bool has_signalled = false;  // The host has read one of its flags.
  };

  StreamOrder() { create_stream(false); }

  std::vector<std::unique_ptr<CUstream_st>> streams_;  // The legacy default stream is the first.
  std::set<cudaStream_t> live_;
  std::vector<Pending> pending_;
  StreamProgress host_;  // The host has waited for this much.
  bool is_in_callback_ = false;
  static inline constinit thread_local Code latest_clock_reading_ = 0;
};

}  // namespace course::sim
