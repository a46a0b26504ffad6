#pragma once

// The order in which a GPU would have to do the host's launches and copies. The simulator does each
// at once, but keeps it on the books until the host has waited for it. Work that nothing puts in
// order must not meet in memory.

#include <functional>
#include <memory>
#include <sim/runtime_api.hpp>
#include <string>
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

 private:
  std::vector<std::uint64_t> counts_;
};

struct Work {
  std::string name;  // "the copy" or "kernel `add`"
  Code code;
  std::vector<Footprint> footprints;
  bool is_kernel = false, has_printed = false;
};

}  // namespace course::sim

struct CUstream_st {
  std::size_t number;
  bool is_blocking;  // Whether it and the default stream wait for each other.
  course::sim::Milestone progress = {};
  int priority = 0;
  bool is_of_graph = false;
};

namespace course::sim {

class Timeline {
 public:
  static Timeline& instance();

  cudaStream_t create_stream(bool is_blocking);
  CUstream_st& stream(cudaStream_t handle) const;

  // What will have finished when the stream gets to the work that it is given next.
  Milestone& next_in(cudaStream_t stream);
  void submit(cudaStream_t stream, Work work);

  void host_waits_for(const Milestone& progress);
  void host_waits_for_all();
  bool host_knows(const Milestone& progress) const;
  void call_back(cudaStream_t stream, const std::function<void()>& function);
  bool is_idle() const { return pending_.empty(); }

  // Each reports the work that the host should have waited for.
  void host_touches(const Range& range, Action action, Code code) const;
  void host_reads_clock(Code code);
  void host_exits() const;

 private:
  struct Pending : Work {
    std::size_t stream;
    std::uint64_t turn;
    bool is_being_timed;  // It came after the host's latest look at the clock.
  };

  Timeline() {
    create_stream(false);
    create_stream(true);
  }

  std::vector<std::unique_ptr<CUstream_st>>
      streams_;  // The default one, cudaStreamPerThread, and so on.
  std::vector<Pending> pending_;
  Milestone host_;
  bool has_read_clock_ = false;
};

}  // namespace course::sim
