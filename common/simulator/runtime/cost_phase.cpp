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

// A library's kernel has no line of the user's, so its costs are charged to the line that led to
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
    if (stores == Stores::kUndone) replay.watch(&tally, nullptr);
    for (std::uint64_t cluster = 0; cluster < clusters_in(launch.shape); ++cluster) {
      if (!replay.run_cluster(cluster, options.loop_limit / 2))
        throw sass::CannotReplay("a block runs for too long");
    }
    replay.stop_watching();
    if (!replay.is_exact() && replay.depends_on_data())
      throw sass::CannotReplay("it decides by results that are not worked out");
    tally.finish(names_in(replay, launch), counters);
  } catch (const sass::CannotReplay& cause) {
    counters.not_replayed = cause.as_reason();
  }
  return counters;
}

// What the replay has found out about a launch, which holds for later ones like it too.
struct SurveyedLaunch {
  EstimatedLaunch result;
  std::optional<Survey> survey = {};
  std::vector<std::byte> parameters = {};
  Traffic dram = {};  // For which `result` has its estimate.
};

SurveyedLaunch survey_from_sample(const Launch& launch, const Arrays& arrays,
                                  const Recording& recording, double effort) {
  const Gpu& gpu = *recording.options.gpu;
  SurveyedLaunch surveyed{.result = {describe_launch(launch, gpu)},
                          .parameters = launch.parameters};
  EstimatedLaunch& result = surveyed.result;
  LaunchCounters& counters = result.counters;
  try {
    const sass::KernelLaunch code = as_machine_code(launch, arrays, gpu);
    counters.code = code.kernel.sass;
    sass::Replay replay(code);
    const bool finds_strays =
        recording.options.mode == Recording::kEstimate && !recording.report.is_partial;
    surveyed.survey =
        survey_by_replay(replay, names_in(replay, launch), gpu, effort, finds_strays, counters);
    result.instructions = static_cast<double>(all_steps(counters).steps);
    result.reads_global = replay.has_read_global();
    result.depends_on_data = replay.depends_on_data().has_value();
  } catch (const sass::StrayGlobalAccess& stray) {
    counters.not_replayed = stray.as_reason();
    result.stray_access = counters.code->at(stray.index).where;
  } catch (const sass::CannotReplay& cause) {
    counters.not_replayed = cause.as_reason();
  }
  return surveyed;
}

Address word_at(const std::vector<std::byte>& parameters, std::size_t offset) {
  Address word = 0;
  std::memcpy(&word, &parameters[offset], sizeof word);
  return word;
}

// A launch like an earlier one may be given other arrays. Each flow moves with the nearest pointer
// that lay at or before it.
std::vector<Flow> flows_for(const Launch& launch, const SurveyedLaunch& earlier) {
  std::vector<Flow> flows = earlier.survey.value().flows;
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

// All that decides a launch's time, but for the data. Of a pointer, only its alignment does.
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

// What one recording has estimated so far, so that a program of many launches takes only seconds.
struct EstimateHistory {
  using Key = std::pair<const Kernel*, std::string>;

  std::uint64_t recording = 0;
  std::optional<L2Contents> l2 = {};
  std::map<Key, SurveyedLaunch> by_signature = {};
  std::map<Key, int> launches_by_shape = {};
};

EstimateHistory& history_of(const Recording& recording) {
  static auto& history = *new EstimateHistory;  // Never destroyed: static objects may launch.
  if (history.recording != recording.number())
    history = {recording.number(), L2Contents(*recording.options.gpu)};
  return history;
}

// A kernel that is launched in a loop has been estimated already, so from its sixth launch on it
// gets ever smaller samples. Their efforts add up to about that of one more sample.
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
    same = history.by_signature.emplace(key, survey_from_sample(launch, arrays, recording, effort))
               .first;
  }

  SurveyedLaunch& surveyed = same->second;
  LaunchCounters& counters = surveyed.result.counters;
  if (surveyed.survey) {
    surveyed.result.flows = flows_for(launch, surveyed);
    const Traffic dram = history.l2.value().run_launch(surveyed.result.flows);
    if (std::exchange(surveyed.dram, dram) != dram || !counters.estimate)
      counters.estimate = estimate(gpu, counters, *surveyed.survey, dram);
  }
  EstimatedLaunch result = surveyed.result;
  const bool would_be_the_same = surveyed.survey ? !result.depends_on_data : !result.stray_access;
  if (!would_be_the_same) history.by_signature.erase(same);
  return result;
}

}  // namespace course::sim
