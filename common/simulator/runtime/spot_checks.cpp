// A launch of any size, with its true results. Tracing has an allowance of effort. Past that, only
// a few blocks are traced, of a few launches, and the rest run optimised on all cores.

#include <bit>
#include <set>

#include "common/simulator/diagnosis/findings.hpp"
#include "common/simulator/diagnosis/symbols.hpp"
#include "common/simulator/memory/global_memory.hpp"
#include "common/simulator/runtime/crashes.hpp"
#include "common/simulator/runtime/errors.hpp"
#include "common/simulator/runtime/hooks.hpp"
#include "common/simulator/runtime/host_checks.hpp"
#include "common/simulator/runtime/repeats.hpp"
#include "common/simulator/runtime/workers.hpp"

namespace course::sim {
namespace {

// Tracing gets through 20 or 30 million in a second.
constexpr double kForKernel = 4e7, kForProgram = 1.2e8, kForSample = 4e6, kToStart = 3e3;

std::string bytes_at(const Argument& argument) {
  return {static_cast<const char*>(argument.value), argument.bytes};
}

class SpotCheck {
 public:
  SpotCheck(Launch& launch, Recording& recording)
      : launch_(launch),
        recording_(recording),
        blocks_(launch.counters.blocks),
        kernel_(bytes_of(launch.call.run, launch.shape.block) + bytes_at(launch.call.kernel)),
        history_(recording.thrift.histories[kernel_]) {}

  void run() {
    const double allowance = std::min(
        kForKernel - history_.effort,
        std::max(kForProgram - recording_.thrift.effort_on_results, kForSample - history_.effort));
    // The first two launches and, if that is cheap, ever fewer of the later ones.
    ++history_.launches;
    const bool is_due = history_.launches <= 2 || (std::has_single_bit(history_.launches) &&
                                                   history_.latest_effort < kForSample / 8);
    launch_.has_printed = history_.has_printed;
    launch_.counters.traced_blocks = 0;
    if (history_.polls || is_due || history_.whole_launch < allowance) {
      trace_within(allowance);
    } else {
      run_whole_untraced();
    }
    history_.has_printed = launch_.has_printed;
    history_.reads_clock |= launch_.has_read_clock;
    if (launch_.violation) return void(history_ = {});
    if (tracer_) tracer_->finish(launch_.counters, 1);
    launch_.hand_in(tracer_ ? &*tracer_ : nullptr);
  }

 private:
  void trace_within(double allowance) {
    const auto whole_launch = [&](std::uint64_t done) {
      return history_.whole_launch =
                 effort_ / static_cast<double>(done) * static_cast<double>(blocks_);
    };
    std::uint64_t next = trace([&](std::uint64_t done) {
      const bool goes_on = done == 0 || whole_launch(done) < allowance || history_.polls;
      return goes_on && done < blocks_ ? std::optional(done) : std::nullopt;
    });
    // Bugs show at the edges, and between neighbours.
    const std::uint64_t row = launch_.shape.grid.x;
    for (const std::uint64_t block : std::set{next, row - 1, row, blocks_ / 2, blocks_ - 1}) {
      if (block < next || block >= blocks_ || (effort_ > kForSample && block != blocks_ - 1))
        continue;
      run_optimised({next, block});
      trace_one(block);
      next = block + 1;
    }
    history_.latest_effort = effort_;
    history_.effort += effort_ + kToStart;
    recording_.thrift.effort_on_results += effort_ + kToStart;
  }

  bool has_failed() const { return launch_.violation || is_broken(); }

  std::uint64_t trace(const Launch::NextBlock& next) {
    if (has_failed()) return 0;
    if (!tracer_) tracer_.emplace(launch_.site, launch_.shape, launch_.call, recording_.options);
    const std::uint64_t done = launch_.run(&*tracer_, [&](std::uint64_t count) {
      if (count > 0) effort_ += static_cast<double>(tracer_->effort());
      history_.polls |= tracer_->has_polled();
      return next(count);
    });
    *launch_.counters.traced_blocks += done;
    return done;
  }

  void trace_one(std::uint64_t block) {
    trace([=](std::uint64_t done) { return done ? std::nullopt : std::optional(block); });
  }

  void run_whole_untraced() {
    std::string signature =
        kernel_ + bytes_of(launch_.shape.grid, launch_.shape.dynamic_shared_bytes);
    for (std::size_t i = 0; i < launch_.call.argument_count; ++i)
      signature += bytes_at(launch_.call.arguments[i]);
    const auto work = [&] { run_optimised({0, blocks_}); };
    history_.has_printed || history_.reads_clock ? work() : run_unless_in_vain(signature, work);
  }

  // The optimised code has to share them, and a digest of the memory has to cover them.
  void adopt_written_variables() const {
    const SharedMemory& shared = SharedMemory::instance();
    for (const Address address : tracer_->written_in_program()) {
      const bool is_ours = symbol_at(address).name.starts_with("_ZGV") ||  // A static's guard.
                           shared.window_of(*reinterpret_cast<Address*>(address / 8 * 8)) <
                               shared.variables().size();
      if (!is_ours) adopt_variable(address);
    }
  }

  void run_optimised(Blocks blocks) {
    if (blocks.first == blocks.end || has_failed()) return;
    if (tracer_) adopt_written_variables();
    GlobalMemory::instance().take_all_as_set();
    std::optional<Failure> failure;
    recording_.options.with_optimised(launch_.call, [&](const KernelCall& call) {
      const Watchdog watchdog(recording_.options.loop_limit);
      if (!history_.is_optimised) {  // Through a pointer, it may yet call what is not.
        has_run_traced_code = false;
        failure = run_untraced(launch_, call, {blocks.first, blocks.first + 1}, {.is_quiet = true});
        history_.is_optimised = !has_run_traced_code;
        ++blocks.first;
      }
      if (!failure) failure = run_untraced(launch_, call, blocks, {history_.is_optimised, true});
    });
    if (failure) explain(*failure);
  }

  // Traced, the block is likely to fail again, and then at a line.
  void explain(const Failure& failure) {
    trace_one(failure.block);
    if (is_broken()) return;
    const bool is_stuck = failure.error == cudaErrorLaunchTimeout;
    if (!has_found_errors()) {
      flag({Fault::kCrash, launch_.code}, [&] {
        return Finding{
            is_stuck ? Fault::kEndlessLoop : Fault::kCrash,
            is_stuck ? "endless loop" : "the kernel crashed",
            {{line_of(launch_.code),
              "block " + std::to_string(failure.block) + " failed while it was not traced"}},
            "--trace-all finds the line. If the block is only long, raise --loop-limit."};
      });
    }
    fail_later(failure.error);
  }

  Launch& launch_;
  Recording& recording_;
  const std::uint64_t blocks_;
  const std::string kernel_;
  Recording::History& history_;
  std::optional<Tracer> tracer_;
  double effort_ = 0;
};

}  // namespace

void run_with_spot_checks(Launch& launch, Recording& recording) {
  SpotCheck(launch, recording).run();
}

}  // namespace course::sim
