#include "common/simulator/runtime/launch.hpp"

#include <fmt/format.h>

#include <utility>

#include "common/simulator/checks/findings.hpp"
#include "common/simulator/runtime/host_code.hpp"
#include "common/simulator/memory/global_memory.hpp"
#include "common/simulator/sass/replay.hpp"
#include "common/simulator/runtime/block.hpp"
#include "common/simulator/runtime/crashes.hpp"
#include "common/simulator/runtime/errors.hpp"
#include "common/simulator/runtime/hooks.hpp"
#include "common/simulator/runtime/host_checks.hpp"
#include "common/simulator/runtime/kept_call.hpp"
#include "common/simulator/runtime/timeline.hpp"
#include "common/simulator/runtime/workers.hpp"
#include "common/support/text.hpp"

namespace course::sim {
namespace {

Launch* not_yet_entered = nullptr;

std::string as_written(dim3 size) {
  if (size.z > 1) return fmt::format("({},{},{})", size.x, size.y, size.z);
  return size.y > 1 ? fmt::format("({},{})", size.x, size.y) : std::to_string(size.x);
}

void refuse(const LaunchSite& site, Code code, const Violation& violation) {
  flag({Fault::kIllegalLaunch, code}, [&] {
    return Finding{Fault::kIllegalLaunch,
                   "illegal launch",
                   {{{site.file, site.line}, violation.what}},
                   violation.hint};
  });
  fail(violation.error);
}

// The counters of the whole launch, from its compiled code. Its results stay only in kReplay.
std::optional<LaunchCounters> count_by_replay(Launch& launch, const Recording::Options& options) {
  if (!launch.compiled) return std::nullopt;
  try {
    Replay replay(*launch.listing, *launch.compiled, launch.site, launch.shape, launch.call);
    Tally tally;
    if (options.mode != Recording::kReplay) replay.watch(&tally, nullptr);
    for (std::uint64_t block = 0; block < launch.counters.blocks; ++block) {
      if (!replay.run_block(block, options.loop_limit / 2))
        throw CannotReplay("a block runs for too long");
    }
    replay.stop_watching();
    if (!replay.is_exact() && replay.depends_on_data())
      throw CannotReplay("it decides by results that are not worked out");
    LaunchCounters counters;
    tally.finish(replay.names(), counters);
    return counters;
  } catch (const CannotReplay& cause) {
    launch.counters.not_compiled = cause.as_reason();
    return std::nullopt;
  }
}

void trace(Launch& launch, const Recording::Options& options) {
  Tracer tracer(launch.site, launch.shape, launch.call, options);
  std::optional<LaunchCounters> compiled;
  if (options.mode != Recording::kCheck) {
    tracer.counts_steps = true;
    launch.on_entry = [&] {
      compiled = count_by_replay(launch, options);
      tracer.counts_steps = !compiled;
      return !compiled || options.mode != Recording::kReplay;
    };
  }
  launch.run(&tracer, launch.every_block());
  if (launch.violation) return;
  LaunchCounters& counters = launch.counters;
  tracer.finish(counters, 1);
  if (compiled) {
    counters.as_written = std::exchange(counters.lines, compiled->lines);
    counters.steps = compiled->steps;
    counters.atomics_in_a_row = compiled->atomics_in_a_row;
  }
  launch.hand_in(&tracer);
}

void run_unrecorded(Launch& launch) {
  if (!all_code_is_optimised) return void(launch.run(nullptr, launch.every_block()));
  launch.run(nullptr, [](std::uint64_t done) { return done ? std::nullopt : std::optional(done); });
  if (launch.violation || is_broken()) return;
  if (const auto failure =
          run_untraced(launch, launch.call, {1, launch.counters.blocks}, {.on_all_cores = true}))
    fail_later(failure->error);
}

}  // namespace

Launch::Launch(const LaunchSite& site, const LaunchShape& shape, const KernelCall& call, Code code)
    : site(site),
      shape(shape),
      call(call),
      code(code),
      progress(site.kernel, blocks_in(shape)),
      counters{
          .kernel = site.kernel,
          .lines = {},
          .blocks = blocks_in(shape),
          .not_compiled = "a macro defines the kernel",
          .shape = fmt::format("<<<{}, {}>>>", as_written(shape.grid), as_written(shape.block)),
          .block_threads = threads_in(shape)} {}

Launch::NextBlock Launch::every_block() const {
  return [this](std::uint64_t done) {
    return done < counters.blocks ? std::optional(done) : std::nullopt;
  };
}

std::uint64_t Launch::run(Tracer* tracer, const NextBlock& next, unsigned threads) {
  SharedMemory::instance().resize_dynamic(shape.dynamic_shared_bytes);
  explain_in_terms_of(shape.grid, shape.block);
  Block block(shape, call, tracer);
  const CrashGuard guard;
  const SpareStack spare;
  if (!kernel_code) not_yet_entered = this;
  cudaError_t error = cudaSuccess;
  std::uint64_t done = 0;
  for (std::optional<std::uint64_t> number; !error && (number = next(done)); done += !error) {
    error = block.run(*number, threads);
    progress.reached(*number + 1);
  }
  not_yet_entered = nullptr;
  has_printed |= block.has_printed;
  has_read_clock |= block.has_read_clock;
  was_cut_short = error == Block::kCutShort || (error && ignores_findings());
  if (error && !was_cut_short && !violation) fail_later(error);
  return done;
}

void Launch::enter(unsigned most_threads, Code kernel) {
  kernel_code = kernel;
  const Recording* recording = Recording::current();
  if (recording && recording->options.listing_of)
    listing = recording->options.listing_of(site.unit);
  const CompiledKernel* found =
      listing ? listing->find(symbol_at(kernel - 1).name, {site.file, site.line}) : nullptr;
  if (found && !found->sass->empty()) compiled = found;
  counters.not_compiled = compiled  ? ""
                          : found   ? "there is no nvdisasm (./course nvcc installs it)"
                          : listing ? "it is not clear which of nvcc's kernels this is"
                                    : "there is no nvcc (./course nvcc installs it)";
  if (found) {
    counters.resources = found->resources;
    counters.resources.shared_bytes += shape.dynamic_shared_bytes;
    counters.occupancy = occupancy(*recording->options.gpu, counters.resources, threads_in(shape));
    counters.code = found->sass;
  }
  violation = check_kernel(shape.block, most_threads, counters.resources.registers);
  if (violation) Block::running()->stop(violation->error);
  if (on_entry && !on_entry()) Block::running()->stop(Block::kCutShort);
}

void Launch::hand_in(Tracer* tracer) {
  Recording& recording = *Recording::current();
  recording.report.launches.push_back(counters);
  if (recording.options.after_launch) recording.options.after_launch(counters);
  if (!tracer || !tracer->has_heard_anything() || was_cut_short ||
      counters.traced_blocks.value_or(counters.blocks) < counters.blocks)
    GlobalMemory::instance().take_all_as_set();
  if (!is_broken()) {
    Timeline::instance().submit(
        shape.stream,
        {fmt::format("kernel `{}`", site.kernel), code,
         tracer ? tracer->footprints() : std::vector<Footprint>{}, true, has_printed});
  }
  // Which variables a kernel has shows only when it uses them.
  if (tracer) violation = check_shared(tracer->static_shared_bytes(), shape.dynamic_shared_bytes);
}

void enter_kernel(const char* parameters, unsigned most_threads, unsigned /*least_blocks*/,
                  unsigned /*most_in_cluster*/) {
  if (!not_yet_entered) return;
  Launch* launch = std::exchange(not_yet_entered, nullptr);
  const Block::Deafness deaf;
  name_parameters(split_arguments(launch->site.arguments), split(parameters, ','), COURSE_CALLER);
  launch->enter(most_threads, COURSE_CALLER);
}

static cudaError_t launch_now(const LaunchSite& site, const LaunchShape& shape,
                              const KernelCall& call, Code code) {
  if (is_broken()) return known_fault();
  blame_kernel(site.kernel);
  Launch launch(site, shape, call, code);
  launch.violation = check_shape(shape.grid, shape.block);
  if (!launch.violation) launch.violation = check_shared(0, shape.dynamic_shared_bytes);

  Recording* recording = Recording::current();
  if (!launch.violation && !recording) run_unrecorded(launch);
  if (!launch.violation && recording) {
    for (std::size_t i = 0; i < call.argument_count; ++i)
      check_is_no_symbol(reinterpret_cast<Address>(call.arguments[i].pointer), code);
    const Recording::Mode mode = recording->options.mode;
    if (mode == Recording::kRehearse) {
      recording->report.launches.push_back(launch.counters);
    } else if (mode == Recording::kEstimate || mode == Recording::kOnlyEstimate) {
      run_for_estimate(launch, *recording);
    } else if (mode == Recording::kSpotCheck) {
      run_with_spot_checks(launch, *recording);
    } else {
      trace(launch, recording->options);
    }
  }
  if (launch.violation) refuse(site, code, *launch.violation);
  blame_kernel("");
  return launch.violation ? launch.violation->error : cudaSuccess;
}

Task as_task(const LaunchSite& site, const LaunchShape& shape,
             const std::shared_ptr<const KernelCall>& call, Code code) {
  return [=](cudaStream_t stream) {
    return launch_now(site, {shape.grid, shape.block, shape.dynamic_shared_bytes, stream}, *call,
                      code);
  };
}

void run_grid(const LaunchSite& site, const LaunchShape& shape, const KernelCall& call) {
  const Code code = COURSE_CALLER;
  if (Block::running()) {
    return refuse(site, code,
                  {"a kernel launches another kernel",
                   "the simulator cannot run dynamic parallelism. Launch from the host."});
  }
  enqueue(
      shape.stream, code,
      is_capturing(shape.stream)
          ? as_task(site, shape, std::make_shared<KeptCall>(call), code)
          : [&](cudaStream_t) { return launch_now(site, shape, call, code); });
}

}  // namespace course::sim
