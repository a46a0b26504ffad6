// This file is the part of the Schedule for launches, waits and allocations.

#include "common/simulator/estimate/schedule.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "common/simulator/gpus/host_rates.hpp"
#include "common/simulator/gpus/rates.hpp"

namespace course::sim {
namespace {

// Kernels of different streams run side by side if there is room for both. A kernel's share of the
// GPU is its share of the places for blocks, or of the unit that it keeps busiest.
double share_of_gpu(const Gpu& gpu, const LaunchCounters& launch, double ms) {
  const auto blocks = static_cast<double>(launch.blocks);
  const double sms_in_use = std::min(1.0, blocks / gpu.sms);
  double share = blocks / gpu.sms / std::max(1, launch.occupancy.blocks);
  for (const Floor& floor : launch.estimate.value().floors) {
    if (floor.limiter == Limiter::kLatency || floor.limiter == Limiter::kLaunch) continue;
    const bool is_common = floor.limiter == Limiter::kDram || floor.limiter == Limiter::kL2;
    share = std::max(share, floor.ms / ms * (is_common ? 1 : sms_in_use));
  }
  // Even a full grid lets a small kernel in as its own blocks end. So no kernel takes more than
  // this share.
  constexpr double kMostShare = 0.9;
  return std::min(kMostShare, share);
}

double kernel_start_ms(const Gpu& gpu) { return kLaunchCycles / gpu.gigahertz / 1e6; }

}  // namespace

Schedule::Schedule(const Gpu& gpu, L2Contents& l2, double start_ms, bool is_warmed_up)
    : gpu_(gpu),
      l2_(l2),
      start_ms_(start_ms),
      is_warmed_up_(is_warmed_up),
      host_ms_(start_ms),
      end_ms_(start_ms) {}

// The nodes of a graph need no calls of their own.
void Schedule::make_call(const StreamCall& call, double share_of_launch) {
  ++calls_;
  if (!call.is_in_graph) host_ms_ += share_of_launch * gpu_.launch_microseconds / 1000;
  call.stream_ms = std::max(call.stream_ms, host_ms_);
}

void Schedule::occupy(Engine& engine, const StreamCall& call, Span span, double ms, double share) {
  span.start_ms = engine.reserve(call.stream_ms, ms, share);
  span.end_ms = call.stream_ms = span.start_ms + ms;
  span.is_in_graph = call.is_in_graph;
  end_ms_ = std::max(end_ms_, span.end_ms);
  spans_.push_back(span);
}

void Schedule::occupy_host(Span span, double ms) {
  ++calls_;
  span.start_ms = host_ms_;
  span.end_ms = host_ms_ += ms;
  spans_.push_back(span);
}

// While one stream's kernel is starting, the SMs can run another's.
void Schedule::run_on_sms(const StreamCall& call, const Span& span, double ms, double share) {
  call.stream_ms += call.is_in_graph ? kGapInGraphMs : kernel_start_ms(gpu_);
  occupy(sms_, call, span, ms, share);
}

void Schedule::launch(const StreamCall& call, const LaunchCounters& launch,
                      const std::vector<Flow>& flows) {
  if (!is_warmed_up_ && loaded_kernels_.insert(launch.kernel).second) {
    occupy_host({Activity::kLoading, call.code},
                loaded_kernels_.size() == 1 ? kLoadProgramMs : kLoadKernelMs);
  }
  make_call(call, 1);
  if (!launch.estimate || launch.estimate->is_lower_bound)
    leave_out("kernel `" + launch.kernel + "` has no estimate of its whole time");

  // A launch's own estimate includes its start, which the timeline shows as a gap.
  const double ms = launch.estimate ? launch.estimate->ms - kernel_start_ms(gpu_) : 0;
  reach_host_memory(call, flows, ms);
  const Span span{.activity = Activity::kKernel,
                  .code = call.code,
                  .wait_before = std::exchange(latest_wait_, 0)};
  run_on_sms(call, span, std::max(0.0, ms), ms > 0 ? share_of_gpu(gpu_, launch, ms) : 0);
}

void Schedule::record_event(const StreamCall& call) {
  make_call(call, kEventCallShare);
  call.stream_ms += kEventMs;
  end_ms_ = std::max(end_ms_, call.stream_ms);
}

void Schedule::launch_graph(const StreamCall& call) { make_call(call, kCopyCallShare); }

void Schedule::instantiate_graph(Code code, std::size_t nodes) {
  occupy_host({Activity::kLoading, code}, kInstantiateNodeMs * static_cast<double>(nodes + 1));
}

void Schedule::host_waits_until(double ms, Code code) {
  ++calls_;
  if (ms <= host_ms_) return;
  host_ms_ = ms + kWakeUpMs;
  latest_wait_ = code;
}

// The driver cuts small allocations out of chunks of 2 MB. Only a whole chunk is slow to get or to
// give back. `bytes` is negative for a free. The result is the kind of call whose cost applies.
AllocatedBy Schedule::use_pool(AllocatedBy by, std::ptrdiff_t bytes) {
  constexpr std::ptrdiff_t kChunk = 2 << 20;
  if (std::abs(bytes) > kChunk / 2 || by == AllocatedBy::kRegister) return by;
  const auto chunks = [&] { return (pooled_bytes_[by] + kChunk - 1) / kChunk; };
  const std::ptrdiff_t before = chunks();
  pooled_bytes_[by] += bytes;
  return chunks() == before ? AllocatedBy::kPool : by;
}

void Schedule::allocate(Code code, const Range& range, AllocatedBy by) {
  allocations_[range.start] = {code, by, range.bytes};
  const auto bytes = static_cast<double>(range.bytes);
  occupy_host({.activity = Activity::kAllocation,
               .code = code,
               .bytes = bytes,
               .is_repeat = freed_allocations_.contains(code)},
              allocation_ms(use_pool(by, static_cast<std::ptrdiff_t>(range.bytes)), bytes));
}

void Schedule::free(Code code, Address start) {
  managed_.erase(start);
  const auto entry = allocations_.extract(start);
  if (!entry) return;  // A graph allocated the memory, or it is older than this schedule.
  const Allocation& allocation = entry.mapped();
  const auto bytes = static_cast<double>(allocation.bytes);
  const AllocatedBy by = use_pool(allocation.by, -static_cast<std::ptrdiff_t>(allocation.bytes));
  occupy_host({.activity = Activity::kFree,
               .code = code,
               .bytes = bytes,
               .is_repeat = !freed_allocations_.insert(allocation.code).second},
              free_ms(by, bytes));
}

ProgramEstimate Schedule::estimate() const {
  std::vector<Span> spans = spans_;
  for (Span& span : spans) {
    span.start_ms -= start_ms_;
    span.end_ms -= start_ms_;
  }
  ProgramEstimate program = estimate_program(gpu_, std::move(spans), end_ms() - start_ms_);
  program.omissions.assign(omissions_.begin(), omissions_.end());
  return program;
}

}  // namespace course::sim
