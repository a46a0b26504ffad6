#pragma once

// This file gives each CUDA call of a program its place in time. The host makes its calls one after
// another. Work starts when its call has been made, its stream is ready, and the engine that it
// needs is free. The members for copies and managed memory are in schedule_transfers.cpp.

#include <map>
#include <set>
#include <tuple>

#include "common/simulator/estimate/engine.hpp"
#include "common/simulator/estimate/l2_contents.hpp"
#include "common/simulator/estimate/program.hpp"
#include "common/simulator/estimate/transfer_costs.hpp"

namespace course::sim {

// A StreamCall is a call that puts work into a stream.
struct StreamCall {
  Code code;
  double& stream_ms;  // The stream's earlier work ends at this time. The call makes it later.
  bool is_in_graph;
};

class Schedule {
 public:
  struct Copy {
    Range to, from;  // Each range reaches from the first row to the end of the last row.
    Rows rows;
    bool is_waited_for;
  };

  // Copies share `l2` with the launches. A program that is warmed up has already loaded its
  // kernels, and has already written its arrays on the host.
  Schedule(const Gpu& gpu, L2Contents& l2, double start_ms, bool is_warmed_up);

  void launch(const StreamCall& call, const LaunchCounters& launch, const std::vector<Flow>& flows);
  void record_event(const StreamCall& call);
  void launch_graph(const StreamCall& call);
  void instantiate_graph(Code code, std::size_t nodes);
  void allocate(Code code, const Range& range, AllocatedBy by);
  void free(Code code, Address start);
  void host_waits_until(double ms, Code code);
  void leave_out(const std::string& what) { omissions_.insert(what); }

  void copy(const StreamCall& call, const Copy& copy);  // Call this before the bytes are copied.
  void fill(const StreamCall& call, const Range& range, const Rows& rows);
  void prefetch(const StreamCall& call, const Region& managed, const Range& range, Processor to);
  // The result is a range around the access in which the host will have no more page faults.
  Range host_touches(Code code, const Region& managed, const Range& access, bool writes);
  ManagedPages& pages_of(const Region& managed);

  double host_ms() const { return host_ms_; }
  std::size_t calls() const { return calls_; }  // Page faults do not count as calls.
  double end_ms() const { return std::max(end_ms_, host_ms_); }
  ProgramEstimate estimate() const;

 private:
  struct Allocation {
    Code code;
    AllocatedBy by;
    std::size_t bytes;
  };

  void make_call(const StreamCall& call, double share_of_launch);
  void occupy(Engine& engine, const StreamCall& call, Span span, double ms, double share = 1);
  void occupy_host(Span span, double ms);
  void run_on_sms(const StreamCall& call, const Span& span, double ms, double share);
  AllocatedBy use_pool(AllocatedBy by, std::ptrdiff_t bytes);

  void reach_host_memory(const StreamCall& call, const std::vector<Flow>& flows, double kernel_ms);
  void wait_for_faults(const StreamCall& call, const Migration& migration);
  bool is_on_host(const StreamCall& call, const Range& range, bool is_written);
  void work_in_dram(const StreamCall& call, const Span& span, const Rows& rows,
                    const std::vector<Flow>& flows);
  void cross_bus(const StreamCall& call, const Copy& copy, Span span);

  const Gpu& gpu_;
  L2Contents& l2_;
  const double start_ms_;
  const bool is_warmed_up_;
  // The host is busy until the first time, and the GPU until the second.
  double host_ms_, end_ms_;
  std::size_t calls_ = 0;
  Code latest_wait_ = 0;  // This is reset to 0 once a kernel has followed the wait.
  Engine sms_, inbound_, outbound_;
  std::vector<Span> spans_;

  std::set<std::string> loaded_kernels_, omissions_;
  std::map<Address, Allocation> allocations_;
  std::map<AllocatedBy, std::ptrdiff_t> pooled_bytes_;
  std::set<Code> freed_allocations_;
  std::map<Address, ManagedPages> managed_;
  std::set<std::tuple<Address, Address, double>> earlier_transfers_;
  std::size_t calls_at_host_fault_ = 0;
  // The latest span of host faults has reached these memory blocks.
  std::set<Address> blocks_of_host_faults_;
};

}  // namespace course::sim
