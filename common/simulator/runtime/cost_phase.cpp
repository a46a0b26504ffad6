// This file gives a launch to the replay, and turns what comes back into counters and an estimate.
// It remembers each estimate, so that a launch in a loop is sampled only once.

#include "common/simulator/runtime/cost_phase.hpp"

#include <fmt/format.h>

#include <cstring>
#include <map>

#include "common/simulator/estimate/sampling.hpp"
#include "common/simulator/estimate/tally.hpp"
#include "common/simulator/memory/global_memory.hpp"
#include "common/simulator/ptx/module.hpp"
#include "common/support/error.hpp"

namespace course::sim {
namespace {

std::string extent_text(dim3 size) {
  if (size.z > 1) return fmt::format("({},{},{})", size.x, size.y, size.z);
  return size.y > 1 ? fmt::format("({},{})", size.x, size.y) : std::to_string(size.x);
}

Address address_of_function(const Kernel& kernel, const std::string& symbol) {
  const auto function = kernel.module().find_function(ptx::Form::kOptimised, symbol);
  return function ? kernel.module().address_of(function) : 0;
}

sass::KernelLaunch as_machine_code(const Launch& launch, const Arrays& arrays, const Gpu& gpu) {
  const Kernel& kernel = *launch.kernel;
  std::vector<std::span<const std::byte>> arguments;
  for (const Kernel::Parameter& parameter : kernel.parameters())
    arguments.push_back(std::span(launch.parameters).subspan(parameter.offset, parameter.bytes));
  try {
    return {
        .gpu = gpu,
        .listing = listing_of(kernel.device_code(), gpu.architecture, Detail::kSass),
        .kernel = kernel.compiled(gpu, Detail::kSass),
        .shape = launch.shape,
        .arguments = arguments,
        .arrays = arrays,
        .variable = [&](const std::string& symbol) { return kernel.variable(symbol); },
        .function = [&](const std::string& symbol) { return address_of_function(kernel, symbol); }};
  } catch (const InputError& error) {
    throw sass::CannotReplay(error.what());
  }
}

// A library's kernel has no line of the user's, so its costs are charged to the line that launched
// it.
Names names_in(const sass::Replay& replay, const Launch& launch) {
  const CompiledKernel& kernel = replay.launch().kernel;
  return {.line =
              [&](sass::InstructionIndex index) {
                const SourceLine& where = kernel.sass->at(index).where;
                return where.line ? where : line_of(launch.code);
              },
          .called_from = [&](sass::InstructionIndex index) { return kernel.called_from[index]; },
          .array = [&](std::uint64_t number) { return replay.array_name(number); }};
}

enum class Stores { kUndone, kKept };

LaunchCounters replay_every_block(const Launch& launch, const Arrays& arrays,
                                  const Recording::Options& options, Stores stores) {
  LaunchCounters counters = describe_launch(launch, *options.gpu);
  try {
    const sass::KernelLaunch code = as_machine_code(launch, arrays, *options.gpu);
    counters.code = code.kernel.sass;
    sass::Replay replay(code);
    Tally tally;
    if (stores == Stores::kUndone) replay.start_measuring(&tally, nullptr);
    for (std::uint64_t cluster = 0; cluster < clusters_in(launch.shape); ++cluster) {
      if (!replay.run_cluster(cluster, options.loop_limit / 2))
        throw sass::CannotReplay("a block runs for too long");
    }
    replay.stop_measuring();
    if (!replay.is_exact() && replay.depends_on_data())
      throw sass::CannotReplay("it decides by results that are not worked out");
    tally.finish(names_in(replay, launch), counters);
  } catch (const sass::CannotReplay& cause) {
    counters.not_replayed = cause.as_reason();
  }
  return counters;
}

// A SummarisedLaunch is what the replay has found out about a launch. It also holds for later
// launches of the same kind.
struct SummarisedLaunch {
  EstimatedLaunch result;
  std::optional<LaunchSummary> summary = {};
  std::vector<std::byte> parameters = {};
  Traffic dram = {};  // The estimate in `result` was made for this traffic.
};

SummarisedLaunch summarise_launch(const Launch& launch, const Arrays& arrays,
                                  const Recording& recording, double effort) {
  const Gpu& gpu = *recording.options.gpu;
  SummarisedLaunch summarised{.result = {describe_launch(launch, gpu)},
                              .parameters = launch.parameters};
  EstimatedLaunch& result = summarised.result;
  LaunchCounters& counters = result.counters;
  try {
    const sass::KernelLaunch code = as_machine_code(launch, arrays, gpu);
    counters.code = code.kernel.sass;
    sass::Replay replay(code);
    const bool checks_last_block =
        recording.options.mode == Recording::kEstimate && !recording.report.is_partial;
    summarised.summary = summarise_by_replay(replay, names_in(replay, launch), gpu, effort,
                                             checks_last_block, counters);
    result.instructions = static_cast<double>(all_steps(counters).steps);
    result.reads_global = replay.has_read_global();
    result.depends_on_data = replay.depends_on_data().has_value();
  } catch (const sass::OutOfBoundsAccess& access) {
    counters.not_replayed = access.as_reason();
    result.out_of_bounds_at = counters.code->at(access.index).where;
  } catch (const sass::CannotReplay& cause) {
    counters.not_replayed = cause.as_reason();
  }
  return summarised;
}

Address word_at(const std::vector<std::byte>& parameters, std::size_t offset) {
  Address word = 0;
  std::memcpy(&word, &parameters[offset], sizeof word);
  return word;
}

// A launch that is like an earlier one may be given other arrays. Each flow then moves along with
// the nearest pointer argument that lay at or before its start.
std::vector<Flow> flows_for(const Launch& launch, const SummarisedLaunch& earlier) {
  std::vector<Flow> flows = earlier.summary.value().flows;
  for (Flow& flow : flows) {
    const Address start = flow.start;
    Address nearest = 0;
    for (std::size_t at = 0; at + sizeof(Address) <= launch.parameters.size();
         at += sizeof(Address)) {
      const Address pointer = word_at(earlier.parameters, at);
      if (!GlobalMemory::in_arena(pointer) || pointer >= start + kLineBytes || pointer <= nearest)
        continue;
      nearest = pointer;
      flow.start = start + word_at(launch.parameters, at) - pointer;
    }
  }
  return flows;
}

// The signature has everything that decides a launch's time, apart from the data. For a pointer,
// that is only its alignment.
std::string timing_signature(const Launch& launch, const std::string& shape) {
  std::string arguments(reinterpret_cast<const char*>(launch.parameters.data()),
                        launch.parameters.size());
  for (std::size_t at = 0; at + sizeof(Address) <= arguments.size(); at += sizeof(Address)) {
    Address word = word_at(launch.parameters, at);
    if (GlobalMemory::in_arena(word)) word = ~(word % kLineBytes);
    std::memcpy(&arguments[at], &word, sizeof word);
  }
  return fmt::format("{} {} {} {}", shape, extent_text(launch.shape.cluster),
                     launch.shape.dynamic_shared_bytes, arguments);
}

// The history keeps what one recording has estimated so far, so that a program of many launches
// takes only seconds.
struct EstimateHistory {
  using Key = std::pair<const Kernel*, std::string>;

  std::uint64_t recording = 0;
  std::optional<L2Contents> l2 = {};
  std::map<Key, SummarisedLaunch> by_signature = {};
  std::map<Key, int> launches_by_shape = {};
};

EstimateHistory& history_of(const Recording& recording) {
  // The history is never destroyed, because static objects may launch kernels.
  static auto& history = *new EstimateHistory;
  if (history.recording != recording.number())
    history = {recording.number(), L2Contents(*recording.options.gpu)};
  return history;
}

// A kernel that is launched in a loop has been estimated already. So from its sixth launch on, it
// gets smaller and smaller samples. Together, those cost about as much as one more full sample.
double effort_for_repeat(int earlier_launches) {
  return kEffortForSample / std::max(1.0, (earlier_launches - 4.0) * earlier_launches);
}

}  // namespace

LaunchCounters describe_launch(const Launch& launch, const Gpu& gpu) {
  const LaunchShape& shape = launch.shape;
  Resources resources = launch.kernel->resources(gpu);
  resources.shared_bytes += shape.dynamic_shared_bytes;
  return {.kernel = launch.kernel->name(),
          .lines = {},
          .blocks = blocks_in(shape),
          .shape = fmt::format("<<<{}, {}>>>", extent_text(shape.grid), extent_text(shape.block)),
          .resources = resources,
          .occupancy = occupancy(gpu, resources, threads_in(shape)),
          .block_threads = threads_in(shape)};
}

LaunchCounters count_launch(const Launch& launch, const Arrays& arrays,
                            const Recording& recording) {
  return replay_every_block(launch, arrays, recording.options, Stores::kUndone);
}

LaunchCounters run_machine_code(const Launch& launch, const Arrays& arrays,
                                const Recording& recording) {
  GlobalMemory::instance().take_all_as_set();  // The replay does not note which bytes it sets.
  return replay_every_block(launch, arrays, recording.options, Stores::kKept);
}

L2Contents& l2_contents_of(const Recording& recording) { return history_of(recording).l2.value(); }

EstimatedLaunch estimate_launch(const Launch& launch, const Arrays& arrays,
                                const Recording& recording) {
  const Gpu& gpu = *recording.options.gpu;
  EstimateHistory& history = history_of(recording);

  const std::string shape = extent_text(launch.shape.grid) + ' ' + extent_text(launch.shape.block);
  const int earlier_launches = history.launches_by_shape[{launch.kernel, shape}]++;
  const EstimateHistory::Key key{launch.kernel, timing_signature(launch, shape)};
  auto same = history.by_signature.find(key);
  if (same == history.by_signature.end()) {
    const double effort = effort_for_repeat(earlier_launches);
    same = history.by_signature.emplace(key, summarise_launch(launch, arrays, recording, effort))
               .first;
  }

  SummarisedLaunch& summarised = same->second;
  LaunchCounters& counters = summarised.result.counters;
  if (summarised.summary) {
    summarised.result.flows = flows_for(launch, summarised);
    const Traffic dram = history.l2.value().run_launch(summarised.result.flows);
    if (std::exchange(summarised.dram, dram) != dram || !counters.estimate)
      counters.estimate = estimate(gpu, counters, *summarised.summary, dram);
  }
  EstimatedLaunch result = summarised.result;
  // A summary that depends on the data cannot be reused, because the data may change.
  const bool would_be_the_same =
      summarised.summary ? !result.depends_on_data : !result.out_of_bounds_at;
  if (!would_be_the_same) history.by_signature.erase(same);
  return result;
}

}  // namespace course::sim
