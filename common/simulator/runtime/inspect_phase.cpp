// This file runs one block with the instrumented program, and adds the tables of --show and the
// playbacks to the report.

#include "common/simulator/runtime/inspect_phase.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "common/simulator/inspect/finding_locator.hpp"
#include "common/simulator/inspect/line_visits.hpp"
#include "common/support/error.hpp"

namespace course::sim {
namespace {

using inspect::Ending, inspect::InspectedBlock;

// Each --show prints this many launches of each kernel.
constexpr std::size_t kMostLaunchesShown = 3;
constexpr std::size_t kMostPlaybacks = 4;  // Playbacks of findings may go beyond this limit.
constexpr std::uint64_t kMostInstructions = 30'000'000;  // The block is stopped after this many.

constexpr char kNoDebugForm[] =
    "its file compiles only with optimisation, so nothing is known of its variables";
constexpr char kAfterSampling[] =
    "An earlier launch was only sampled, so values from global memory may mean nothing.";
constexpr char kAfterResults[] =
    "The bug showed only while the launch ran for its results. So this block ran afterwards, and "
    "saw global memory as the launch left it.";

// The result is null if the kernel has no debug PTX. Codes refer to the program, so it is never
// freed.
inspect::InstrumentedProgram* instrumented(const Kernel& kernel) {
  static auto& programs = *new std::map<const Kernel*, inspect::InstrumentedProgram>;
  if (!kernel.module().program(ptx::Form::kDebug, kernel.symbol())) return nullptr;
  return &programs.try_emplace(&kernel, kernel.module(), kernel.symbol()).first->second;
}

std::string shape_as_written(const LaunchShape& shape) {
  const auto text = [](dim3 size) {
    if (size.z > 1) return fmt::format("({},{},{})", size.x, size.y, size.z);
    return size.y > 1 ? fmt::format("({},{})", size.x, size.y) : std::to_string(size.x);
  };
  return fmt::format("<<<{}, {}>>>", text(shape.grid), text(shape.block));
}

// This function throws InputError if the user has chosen a block that the grid lacks.
InspectedBlock block_to_inspect(const Launch& launch, const Phrases& say, std::uint64_t number,
                                const InspectionRequest& request, std::uint64_t usual_block) {
  inspect::InstrumentedProgram* program = instrumented(*launch.kernel);
  if (!program) throw InputError(launch.kernel->name() + " cannot be inspected: " + kNoDebugForm);
  InspectedBlock inspected{
      *program, say, launch.kernel->name(), shape_as_written(launch.shape), number, usual_block};
  if (!request.block) return inspected;
  const dim3 grid = launch.shape.grid;
  const std::optional<NumberRange> block = request.block->within({grid.x, grid.y, grid.z});
  if (!block) {
    throw InputError(fmt::format("{}{} has no such block; its last is {}", inspected.kernel,
                                 inspected.shape, say.block_name(blocks_in(launch.shape) - 1)));
  }
  inspected.block = block->first;
  return inspected;
}

// The chosen block's cluster starts first. Other clusters start only if it waits for them.
class OneCluster : public ptx::BlockSource {
 public:
  OneCluster(const LaunchShape& shape, std::uint64_t block, std::function<bool()> has_enough)
      : chosen_(cluster_of(shape, block)),
        clusters_(clusters_in(shape)),
        has_enough_(std::move(has_enough)) {}

  std::optional<std::uint64_t> next_cluster() override {
    if (is_finished || started_ == clusters_) return std::nullopt;
    const std::uint64_t index = started_++;
    return index == 0 ? chosen_ : index <= chosen_ ? index - 1 : index;
  }
  void on_finished(const ptx::Cluster& cluster) override {
    if (cluster.number() == chosen_) is_finished = true;
  }
  bool wants_to_stop(std::uint64_t instructions, bool /*is_stuck*/) override {
    return is_finished || instructions > kMostInstructions || has_enough_();
  }

  bool is_finished = false;

 private:
  const std::uint64_t chosen_, clusters_;
  const std::function<bool()> has_enough_;
  std::uint64_t started_ = 0;
};

struct BlockRun {
  Ending ending;
  std::optional<Failure> failure;
};

BlockRun run_alone(const Launch& launch, const InspectedBlock& inspected,
                   std::vector<inspect::TracepointListener*> listeners,
                   std::vector<Observer*> observers, std::function<bool()> has_enough) {
  Interpretation run(launch, *inspected.program.program);
  UndoLog undo_log;
  run.settings.undo_log = &undo_log;
  run.settings.observers = std::move(observers);
  inspected.program.follow(inspected.block, std::move(listeners));
  OneCluster source(launch.shape, inspected.block, std::move(has_enough));
  const ptx::GridResult result = ptx::run_blocks(run.settings, source);
  inspected.program.follow(0, {});
  return {source.is_finished ? Ending::kFinished
          : result.failure   ? Ending::kFailed
                             : Ending::kStopped,
          result.failure};
}

std::vector<Playback::Mark> locate_finding(const Launch& launch, const InspectedBlock& inspected,
                                           const Finding& finding) {
  inspect::PlaybackRecorder counter(inspected, /*first_kept=*/UINT64_MAX);
  inspect::FindingLocator locator(inspected, finding, counter);
  const BlockRun run = run_alone(launch, inspected, {&counter, &locator}, {&counter, &locator},
                                 [&] { return locator.is_sure(); });
  if (run.failure) locator.on_failure(*run.failure);
  return locator.marks();
}

// A playback holds only part of a long run, so recording starts late enough to include the
// finding's moment. Moments with many values fill the playback early. The block is then recorded
// again, from a later start.
Playback record_around(const std::vector<Playback::Mark>& marks, const Launch& launch,
                       const InspectedBlock& inspected) {
  const std::uint64_t wanted =
      marks.empty() ? 0 : std::ranges::max(marks, {}, &Playback::Mark::moment).moment;
  for (std::uint64_t before = std::min<std::uint64_t>(wanted, Playback::kMostMoments * 9 / 10);;) {
    inspect::PlaybackRecorder recorder(inspected, wanted - before);
    const BlockRun run =
        run_alone(launch, inspected, {&recorder}, {&recorder}, [&] { return recorder.is_full(); });
    Playback playback = recorder.finish(run.ending);
    if (playback.moments.size() > before || before == 0) return playback;
    before = playback.moments.size() / 2;
  }
}

// A race between two warps is easier to follow than one within a warp, which is provisional.
int importance_of(const Finding* finding) {
  if (!finding) return 0;
  if (!finding->is_error()) return 1;
  return finding->provisional ? 2 : 3;
}

const Note* note_on_thread(const Finding& finding) {
  const auto note = std::ranges::find_if(finding.notes, [](const Note& n) { return !!n.who; });
  return note == finding.notes.end() ? nullptr : &*note;
}

}  // namespace

InspectPhase::InspectPhase(const Launch& launch, const Phrases& say, Recording& recording)
    : launch_(launch),
      say_(say),
      options_(recording.options.inspection),
      report_(recording.report),
      number_(report_.launches.size() + 1),
      known_findings_(report_.findings.size()),
      is_wanted_(read_request(options_).launch.value_or(number_) == number_) {}

void InspectPhase::before_results() {
  if (!is_wanted_ || std::exchange(has_run_, true)) return;
  show_lines();
  if (options_.records_playback) record_playback(/*has_results=*/false);
  known_findings_ = report_.findings.size();
}

void InspectPhase::after_results() {
  if (is_wanted_ && options_.records_playback && new_finding())
    record_playback(/*has_results=*/true);
}

// The result is the launch's most important finding that is about a thread. The first one wins a
// tie.
const Finding* InspectPhase::new_finding() const {
  const Finding* chosen = nullptr;
  for (const Finding& finding : std::span(report_.findings).subspan(known_findings_)) {
    if (note_on_thread(finding) && importance_of(&finding) > importance_of(chosen))
      chosen = &finding;
  }
  return chosen;
}

void InspectPhase::show_lines() {
  using Kind = Shown::Kind;
  const InspectionRequest request = read_request(options_);
  const std::string& kernel = launch_.kernel->name();
  for (std::size_t show = 0; show < request.shows.size(); ++show) {
    const inspect::InstrumentedProgram* program = instrumented(*launch_.kernel);
    if (program && inspect::find_tracepoints(*program, request.shows[show].where).empty()) continue;
    const auto count_earlier = [&](Kind kind) {
      return static_cast<std::size_t>(std::ranges::count_if(report_.shown, [&](const Shown& one) {
        return one.kind == kind && one.show == show && one.kernel == kernel;
      }));
    };
    Shown outcome{Kind::kLeftOut, show, number_, kernel};
    try {
      if (count_earlier(Kind::kTable) < kMostLaunchesShown) {
        const InspectedBlock inspected = block_to_inspect(launch_, say_, number_, request, 0);
        inspect::LineVisits visits(inspected, request, request.shows[show]);
        const BlockRun run = run_alone(launch_, inspected, {&visits}, {}, [] { return false; });
        outcome.text = visits.describe(run.ending);
        if (report_.is_partial) outcome.text += fmt::format("  {}\n", kAfterSampling);
        outcome.kind = visits.is_reached() ? Kind::kTable : Kind::kNotReached;
        if (outcome.kind == Kind::kNotReached && count_earlier(outcome.kind) >= kMostLaunchesShown)
          outcome.kind = Kind::kLeftOut;
      }
    } catch (const InputError& error) {
      outcome = {Kind::kRefused, show, number_, kernel, error.what()};
    }
    report_.shown.push_back(std::move(outcome));
  }
}

// Each kernel has one playback. A later launch replaces it only if that launch has a more important
// finding.
void InspectPhase::record_playback(bool has_results) {
  const Finding* finding = new_finding();
  const std::string& kernel = launch_.kernel->name();
  auto& playbacks = report_.playbacks;
  const auto earlier = std::ranges::find_if(
      playbacks, [&](const auto& playback) { return playback->kernel == kernel; });
  if (earlier == playbacks.end()) {
    if (!finding && playbacks.size() >= kMostPlaybacks) return;
  } else if (const std::optional<Finding>& had = (*earlier)->finding;
             importance_of(finding) <= importance_of(had ? &*had : nullptr)) {
    return;
  }

  try {
    const std::uint64_t block = finding ? note_on_thread(*finding)->who->block : 0;
    const InspectedBlock inspected =
        block_to_inspect(launch_, say_, number_, read_request(options_), block);
    if (inspected.program.tracepoints.empty()) return;  // The kernel belongs to a library.
    std::vector<Playback::Mark> marks;
    if (finding) marks = locate_finding(launch_, inspected, *finding);
    Playback playback = record_around(marks, launch_, inspected);
    if (playback.moments.empty()) return;
    if (!marks.empty()) playback.finding = *finding;
    playback.marks = marks;
    if (report_.is_partial) playback.remarks.emplace_back(kAfterSampling);
    if (has_results) playback.remarks.emplace_back(kAfterResults);
    if (earlier != playbacks.end()) playbacks.erase(earlier);
    playbacks.push_back(std::make_shared<const Playback>(std::move(playback)));
    report_.shown.push_back({Shown::Kind::kTable, kForPlayback, number_, kernel});
  } catch (const InputError& error) {
    report_.shown.push_back({Shown::Kind::kRefused, kForPlayback, number_, kernel, error.what()});
  }
}

}  // namespace course::sim
