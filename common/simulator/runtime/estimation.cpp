// A launch at its real size. The estimate comes from a replay of some blocks or, failing that, from
// their trace. A small launch is then traced whole, and a large one only at its two ends.

#include <fmt/format.h>

#include "common/simulator/diagnosis/findings.hpp"
#include "common/simulator/estimate/sampling.hpp"
#include "common/simulator/runtime/launch.hpp"

namespace course::sim {
namespace {

constexpr double kEffortToLookForBugs = 4e6, kEffortToGuess = 1.5e7;  // In one block.

// A launch's results are worth some effort, since later ones may take their addresses from them.
// That goes above all for a kernel that reads nothing, and so is making up the data.
constexpr double kEffortToTraceAll = 8e6, kEffortToFinish = 2e7, kEffortToMakeData = 1.5e8;
constexpr double kEffortOnAllResults = 3e8;

class Estimation {
 public:
  Estimation(Launch& launch, Recording& recording)
      : launch_(launch),
        counters_(launch.counters),
        recording_(recording),
        gpu_(*recording.options.gpu),
        wants_results_(recording.options.mode == Recording::kEstimate &&
                       !recording.report.is_partial),
        tracer_(launch.site, launch.shape, launch.call, recording.options) {}

  void run() {
    ignore_findings(!wants_results_);
    guess_from(tracer_);
    launch_.on_entry = [this] { return enter(); };
    const std::uint64_t done =
        launch_.run(&tracer_, [this](std::uint64_t n) { return next_block(n); });
    const bool is_whole =
        done == counters_.blocks || (!launch_.was_cut_short && finish_by_replay());
    if (!launch_.violation && !counters_.estimate) {
      done > 0 ? guess(tracer_, done, 1) : guess_from_one_warp();
    }
    ignore_findings(false);
    if (launch_.violation) return;
    if (wants_results_) report_what_the_trace_missed();
    recording_.report.is_partial = recording_.report.is_partial || !is_whole;
    counters_.traced_blocks = is_trusted_ ? done : 0;
    if (!replay_ || !replay_->depends_on_data())
      recording_.thrift.same_as.emplace(signature(), recording_.report.launches.size());
    launch_.hand_in(&tracer_);
  }

 private:
  void report_what_the_trace_missed() const {
    const auto report = [&](Fault fault, const std::string& title, const Note& note) {
      flag({fault, launch_.code}, [&] {
        return Finding{
            fault, title, {note}, "run it at a small size, without --estimate, to learn more."};
      });
    };
    const SourceLine launch{launch_.site.file, launch_.site.line};
    if (stray_ && !has_found_errors())
      report(Fault::kOutOfBounds, "out-of-bounds access",
             {*stray_, "a thread touches global memory outside its array"});
    if (counters_.estimate && counters_.estimate->is_least)
      report(Fault::kDubious, "a block did not end",
             {launch, "it may be in an endless loop, or only very long"});
  }

  // All that decides the time, but for the data.
  std::string signature() const {
    std::string text =
        fmt::format("{} {} {}", launch_.kernel_code ? launch_.kernel_code : launch_.code,
                    counters_.shape, launch_.shape.dynamic_shared_bytes);
    for (const Argument& argument :
         std::span(launch_.call.arguments, launch_.call.argument_count)) {
      if (argument.pointer) {
        text += static_cast<char>(reinterpret_cast<Address>(argument.pointer) % kLineBytes);
      } else {
        text.append(static_cast<const char*>(argument.value), argument.bytes);
      }
    }
    return text;
  }

  bool enter() {
    const int earlier = recording_.thrift.estimates_of[counters_.kernel + counters_.shape]++;
    effort_ /= std::max(1, (earlier - 4) * earlier);
    if (const auto twin = recording_.thrift.same_as.find(signature());
        twin != recording_.thrift.same_as.end()) {
      counters_ = recording_.report.launches[twin->second];
      counters_.kernel = launch_.site.kernel;
    } else if (launch_.compiled) {
      try {
        replay_.emplace(*launch_.listing, *launch_.compiled, launch_.site, launch_.shape,
                        launch_.call);
        replayed_block_ = estimate_by_replay(*replay_, gpu_, threads_in(launch_.shape), effort_,
                                             wants_results_, counters_);
      } catch (const CannotReplay& cause) {
        if (const auto* stray = dynamic_cast<const StrayAccess*>(&cause))
          stray_ = replay_->names().line(stray->code);
        replay_.reset();
        counters_.not_compiled = cause.as_reason();
      }
    }
    if (!counters_.estimate) {
      guess_from(tracer_);
      return true;
    }
    is_trusted_ = wants_results_ || (recording_.options.mode == Recording::kEstimate &&
                                     earlier < 4 && replay_ && !replay_->depends_on_data());
    ignore_findings(!is_trusted_);
    tracer_.guess = nullptr;
    tracer_.counts_steps = false;
    tracer_.most_effort = static_cast<std::uint64_t>(kEffortToLookForBugs);
    return is_trusted_;
  }

  bool can_spend(double effort, double most) {
    double& spent = recording_.thrift.effort_on_results;
    if (effort > most || spent + effort > kEffortOnAllResults) return false;
    spent += effort;
    return true;
  }

  std::optional<std::uint64_t> next_block(std::uint64_t done) {
    const std::uint64_t blocks = counters_.blocks;
    if (done == 0) return 0;
    if (done == blocks) return std::nullopt;
    traced_effort_ += static_cast<double>(tracer_.effort());
    if (done == 1)
      traces_all_ = wants_results_ && can_spend(4 * traced_effort_ * blocks, 4 * kEffortToTraceAll);
    if (traces_all_) return done;
    if (done == 1) return blocks - 1;
    if (counters_.estimate || traced_effort_ > effort_) return std::nullopt;
    return 1 + Spread(blocks - 2)[done - 2];
  }

  // Runs the blocks between the first and the last. Returns whether it did.
  bool finish_by_replay() {
    if (!replay_ || !replay_->is_exact() || !is_trusted_) return false;
    const bool makes_data = !replay_->has_read_global();
    if (!makes_data && !wants_results_) return false;
    if (!can_spend(replayed_block_ * counters_.blocks,
                   makes_data ? kEffortToMakeData : kEffortToFinish))
      return false;
    try {
      for (std::uint64_t block = 1; block + 1 < counters_.blocks; ++block) {
        if (!replay_->run_block(block, static_cast<std::uint64_t>(kEffortForBlock))) return false;
      }
    } catch (const CannotReplay&) {
      return false;
    }
    return replay_->is_exact();
  }

  void guess_from(Tracer& tracer) {
    const Occupancy fit = occupancy(gpu_, counters_.resources, threads_in(launch_.shape));
    meter_.emplace(gpu_, counters_.resources, blocks_together(gpu_, fit, counters_.blocks));
    tracer.guess = &guess_.emplace(*meter_);
    tracer.counts_steps = true;
    tracer.most_effort = static_cast<std::uint64_t>(kEffortToGuess);
  }

  void guess(Tracer& tracer, std::uint64_t done, double of_a_block) {
    const unsigned threads = threads_in(launch_.shape);
    if (counters_.resources.registers == 0) {
      counters_.resources.shared_bytes =
          tracer.static_shared_bytes() + launch_.shape.dynamic_shared_bytes;
      counters_.occupancy = occupancy(gpu_, counters_.resources, threads);
    }
    if (launch_.was_cut_short || done == 0) guess_->end_block();
    meter_->sample.cut_short = done == 0;
    tracer.finish(counters_,
                  static_cast<double>(counters_.blocks) / meter_->sample.blocks / of_a_block);
    Evidence evidence;
    evidence.spread = meter_->finish();
    evidence.names = tracer.names();
    evidence.of_a_block = of_a_block;
    counters_.estimate = estimate(gpu_, counters_, threads, evidence);
  }

  // With the other warps missing, what it finds in shared memory means nothing.
  void guess_from_one_warp() {
    if (!launch_.was_cut_short) return;  // It has failed, and a finding says how.
    ignore_findings(true);
    Tracer tracer(launch_.site, launch_.shape, launch_.call, recording_.options);
    guess_from(tracer);
    tracer.most_effort = static_cast<std::uint64_t>(kEffortForBlock / 2);
    const auto middle = [this](std::uint64_t done) {
      return done ? std::nullopt : std::optional(counters_.blocks / 2);
    };
    const std::uint64_t done = launch_.run(&tracer, middle, kLanes);
    guess(tracer, done, std::min(1.0, 1.0 * kLanes / threads_in(launch_.shape)));
  }

  Launch& launch_;
  LaunchCounters& counters_;
  Recording& recording_;
  const Gpu& gpu_;
  const bool wants_results_;
  bool is_trusted_ = wants_results_;  // Whether what the trace finds is a bug.
  bool traces_all_ = false;
  double effort_ = kEffortForSample, traced_effort_ = 0, replayed_block_ = 0;
  Tracer tracer_;
  std::optional<Replay> replay_;
  std::optional<SourceLine> stray_;
  std::optional<Meter> meter_;
  std::optional<Guess> guess_;
};

}  // namespace

void run_for_estimate(Launch& launch, Recording& recording) { Estimation(launch, recording).run(); }

}  // namespace course::sim
