#include "common/simulator/estimate/advice.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "common/simulator/compiler/sources.hpp"
#include "common/simulator/estimate/counter_text.hpp"
#include "common/support/text.hpp"

namespace course::sim {
namespace {

struct Advice {
  std::string reason, remedy;
};

// The access that costs most beyond the least that it could, if such waste is a fair part of all.
const LineCounters* most_wasteful(const LaunchCounters& launch, bool global) {
  const LineCounters* worst = nullptr;
  double most = 0, wasted = 0, all = 0;
  for (const LineCounters& line : launch.lines) {
    const Operation operation = line.example.operation;
    if (is_global(operation) != global || operation == Operation::kGlobalAtomic) continue;
    const auto cost = static_cast<double>(line.cost.transactions),
               needed = static_cast<double>(line.cost.needed);
    const double least =
        global ? std::max(needed / kSectorBytes, static_cast<double>(line.cost.requests)) : needed;
    all += cost;
    if (cost < 1.4 * least) continue;
    wasted += cost - least;
    if (cost - least < most) continue;
    most = cost - least;
    worst = &line;
  }
  return wasted > 0.2 * all ? worst : nullptr;
}

std::optional<Advice> about_sectors(const LaunchCounters& launch) {
  const LineCounters* line = most_wasteful(launch, true);
  if (!line) return std::nullopt;
  return Advice{fmt::format("the {} of `{}` at {} uses {} of the sectors that it touches",
                            to_string(line->example.operation), line->array, place_of(*line),
                            describe_efficiency(line->cost)),
                line->example.width < kBankBytes && line->cost.efficiency() > 0.2
                    ? "move whole words or more at a time, and not single bytes."
                    : "let neighbouring threads (threadIdx.x) use neighbouring addresses. If loads "
                      "and stores cannot both do so, go through a tile of shared memory."};
}

Advice about_dram(const Symptoms& symptoms, const std::string& place) {
  const double moved = symptoms.dram.read + symptoms.dram.written;
  if (moved < 1.4 * symptoms.dram.needed) {
    return {
        "each byte that it needs moves only once",
        "only fewer bytes would help: narrower types, or one kernel that does the work of two."};
  }
  return about_sectors(symptoms.launch)
      .value_or(
          Advice{fmt::format("it moves {} times the bytes that it needs, most at {}",
                             two_digits(moved / symptoms.dram.needed), place),
                 "keep what is used again in registers or shared memory, or use it again sooner."});
}

Advice about_caches(const LaunchCounters& launch, const std::string& place) {
  if (const std::optional<Advice> advice = about_sectors(launch)) return *advice;
  if (launch.resources.spill_bytes > 0) {
    return {fmt::format("each thread spills {} bytes of registers to memory",
                        launch.resources.spill_bytes),
            "keep fewer values at once, or allow more registers through __launch_bounds__ or "
            "smaller blocks."};
  }
  if (launch.resources.stack_bytes > 0) {
    return {fmt::format("each thread keeps {} bytes in local memory, and not in registers",
                        launch.resources.stack_bytes),
            "index a thread's own arrays by constants, as an unrolled loop does, or move them to "
            "shared memory."};
  }
  return {place + " makes many requests for little work",
          "use each value more often once it is loaded: a tile in shared memory, or several "
          "outputs for each thread."};
}

Advice about_shared(const LaunchCounters& launch, const std::string& place) {
  const LineCounters* line = most_wasteful(launch, false);
  if (!line) {
    return {place + " makes many requests for little work",
            "give each thread more outputs, so that a value which is loaded once serves several "
            "from a register."};
  }
  if (is_atomic(line->example.operation)) {
    return {fmt::format("the lanes take turns at the atomics on `{}` at {}", line->array,
                        place_of(*line)),
            "add up within a thread or a warp first, or give each warp its own copy."};
  }
  return {fmt::format("{} has a {} bank conflict in `{}`", place_of(*line),
                      describe_conflicts(line->cost), line->array),
          "let the lanes of a warp use different banks. If they go down a column, pad each row; if "
          "along a row, give neighbouring lanes neighbouring elements."};
}

Advice about_doubles(const std::string& place) {
  return {place + " works in doubles",
          "use floats if they will do, and write 0.5F for 0.5 and expf for exp."};
}

Advice about_double_conversions(const std::string& place) {
  return {place + " converts between floats and doubles",
          "a literal such as 0.5 is a double, and makes the arithmetic around it double too. Write "
          "0.5F, and expf for exp."};
}

// nvcc gives a division of 64 bits no line, so it seems to be part of the statement before.
SourceLine line_that_divides(const SourceLine& charged) {
  constexpr int kMostLinesLater = 10;
  Sources sources;
  for (SourceLine where = charged; where.line <= charged.line + kMostLinesLater; ++where.line) {
    const std::string text = sources.line(where);
    if (text.substr(0, text.find("//")).find_first_of("/%") != std::string::npos) return where;
  }
  return charged;
}

std::optional<Advice> about_divisions(const Symptoms& symptoms) {
  constexpr double kInstructionsInDivision = 20;
  if (kInstructionsInDivision * symptoms.work[kIntegerDivisions] < 0.4 * symptoms.work[kIssue])
    return std::nullopt;
  return Advice{
      describe_place(line_that_divides(symptoms.divisions.where), symptoms.divisions.called_from) +
          " divides integers by values that are known only at run time",
      "a GPU has no instruction for / or %, so each takes about 20, and more with 64 bits. Make "
      "the divisor a "
      "constant, take the indices from a grid of two or three dimensions, or divide once and then "
      "count up."};
}

Advice about_constants(const std::string& place) {
  return {fmt::format("at {} the lanes read different addresses, one after another", place),
          "constant memory is quick only if a warp's lanes all read one address. Put this table in "
          "shared or in global memory."};
}

// An SM works through its blocks in rounds. `at_once` is how many of them make a round.
std::optional<Advice> about_last_wave(const Gpu& gpu, const LaunchCounters& launch, int at_once) {
  const std::uint64_t wave = std::uint64_t{1} * gpu.sms * at_once;
  const std::uint64_t waves = (launch.blocks + wave - 1) / wave;
  if (waves == 1 || 10 * launch.blocks > 7 * waves * wave) return std::nullopt;
  return Advice{
      fmt::format("its {} blocks run in {} waves of {}, and the last wave has only {}, so most SMs "
                  "then stand idle",
                  with_commas(launch.blocks), waves, with_commas(wave), launch.blocks % wave),
      fmt::format("launch a multiple of {} blocks, or many more and smaller ones.", wave)};
}

Advice about_slow_maths(const Gpu& gpu, const Symptoms& symptoms, const std::string& place) {
  const Usage& work = symptoms.work;
  if (work[kDouble] * kLanes / gpu.double_lanes > 2 * work[kSpecial]) return about_doubles(place);
  if (2 * work[kDoubleConversions] > work[kSpecial]) return about_double_conversions(place);
  return about_divisions(symptoms).value_or(
      Advice{place + " divides, converts, or calls a function such as expf",
             "work out once what does not change, and multiply by a reciprocal."});
}

Advice about_atomics(const std::string& place) {
  return {fmt::format("the atomics at {} wait for one another", place),
          "add up within the block first, by shuffles or in shared memory, and make one atomic for "
          "each block."};
}

Advice about_blocks(const LaunchCounters& launch) {
  return {fmt::format("each of its {} blocks does very little", with_commas(launch.blocks)),
          "launch fewer blocks, and give each more threads, or each thread several elements."};
}

Advice about_idle_sms(const Gpu& gpu, const LaunchCounters& launch) {
  return {fmt::format("the grid has {} block{} for {} SMs", launch.blocks,
                      launch.blocks == 1 ? "" : "s", gpu.sms),
          "share the work among many more blocks."};
}

Advice about_instructions(const Symptoms& symptoms, const std::string& place) {
  const LaunchCounters& launch = symptoms.launch;
  if (symptoms.threads < kLanes) {
    return {
        fmt::format("a block of {} threads leaves most of a warp's lanes idle", symptoms.threads),
        "give a block a multiple of 32 threads, such as 256."};
  }
  if (const LineSteps* line = most_divergent(launch);
      line && all_steps(launch).divergence() > 0.25) {
    return {fmt::format("warps diverge: at {}, {}", place_of(*line), describe_lanes(*line)),
            "let neighbouring threads take the same branch, so that whole warps skip what they do "
            "not need."};
  }
  if (symptoms.work[kDouble] > 0.15 * symptoms.work[kIssue]) return about_doubles(place);
  if (const std::optional<Advice> advice = about_divisions(symptoms)) return *advice;
  const double useful = symptoms.work[kFloat] / symptoms.work[kIssue];
  if (useful > 0.7) {
    return {fmt::format("{:.0f}% of them are arithmetic on floats, which is near the best",
                        100 * useful),
            "little is left but to do less arithmetic, or to use tensor cores."};
  }
  return {
      fmt::format(
          "{} runs more of them than any other line, and {:.0f}% of all are arithmetic on floats",
          place, 100 * useful),
      "do less for each result. Several outputs a thread share their indices and tests; "
      "constant sizes let loops unroll, "
      "and make / and % cheap; __expf and its like are shorter than the exact functions."};
}

Advice about_latency(const Gpu& gpu, const Symptoms& symptoms, const std::string& place) {
  const LaunchCounters& launch = symptoms.launch;
  const double warps = static_cast<double>(launch.blocks) * symptoms.threads / kLanes;
  if (launch.blocks < static_cast<std::uint64_t>(gpu.sms)) return about_idle_sms(gpu, launch);
  if (symptoms.dram.read == 0 && all_steps(launch).steps < 50 * warps) return about_blocks(launch);
  if (warps < gpu.sms * gpu.most_warps * launch.occupancy.percent / 200) {
    return {fmt::format("an SM has too few warps, about {:.2g}, to turn to while one waits at {}",
                        warps / gpu.sms, place),
            "share the work among many more threads, or let each ask for several values before it "
            "uses the first."};
  }
  if (launch.occupancy.percent <= 50) {
    return {fmt::format("warps wait at {}, and its {} leave room for few others", place,
                        launch.occupancy.limit == "blocks"          ? "small blocks"
                        : launch.occupancy.limit == "shared memory" ? "shared arrays"
                                                                    : launch.occupancy.limit),
            "make room for more warps on an SM, or let each thread ask for several values before "
            "it uses the first."};
  }
  return {fmt::format("warps wait at {}, with little else to do", place),
          "give each thread several elements, and load them all before using the first."};
}

Advice advice_for(const Estimate& estimate, const Symptoms& symptoms) {
  const LaunchCounters& launch = symptoms.launch;
  const Floor& floor = estimate.floors.front();
  const std::string place = place_of(floor);
  if (launch.occupancy.blocks == 0) {
    return {fmt::format("but it would not launch: a block needs too much of the SM's {}",
                        launch.occupancy.limit),
            "use smaller blocks or tiles on this GPU."};
  }
  const bool is_of_each_sm =
      floor.limiter >= Limiter::kL1 && floor.limiter <= Limiter::kTensorCores;
  if (is_of_each_sm && 2 * launch.blocks < static_cast<std::uint64_t>(estimate.gpu->sms))
    return about_idle_sms(*estimate.gpu, launch);
  if (is_of_each_sm || floor.limiter == Limiter::kLatency) {
    // A part that is kept busy serves one block's worth at a time, but waits overlap.
    const int at_once = is_of_each_sm ? 1 : launch.occupancy.blocks;
    if (const auto advice = about_last_wave(*estimate.gpu, launch, at_once)) return *advice;
  }
  switch (floor.limiter) {
    case Limiter::kDram:
      return about_dram(symptoms, place);
    case Limiter::kL2:
    case Limiter::kL1:
      if (symptoms.work[kAtomics] * 4 > symptoms.work[kL2] / 2) return about_atomics(place);
      if (symptoms.work[kTensor] > 0) {
        return {
            place + " fetches each fragment anew",
            "load tiles into shared memory, and give each warp several fragments of the result."};
      }
      return about_caches(launch, place);
    case Limiter::kShared:
      return about_shared(launch, place);
    case Limiter::kConstants:
      return about_constants(place);
    case Limiter::kInstructions:
      return about_instructions(symptoms, place);
    case Limiter::kSlowMaths:
      return about_slow_maths(*estimate.gpu, symptoms, place);
    case Limiter::kTensorCores:
      return {place + " keeps them busy",
              "only a narrower format, or less arithmetic, would help."};
    case Limiter::kAtomics:
      return about_atomics(place);
    case Limiter::kLatency:
      return about_latency(*estimate.gpu, symptoms, place);
    case Limiter::kBlocks:
      return about_blocks(launch);
    case Limiter::kLaunch:
      break;
  }
  return {"there is too little work to outweigh it",
          "try a larger size, or join this kernel to another."};
}

}  // namespace

void advise(Estimate& estimate, const Symptoms& symptoms) {
  Advice advice = advice_for(estimate, symptoms);
  estimate.reason = std::move(advice.reason);
  estimate.advice = std::move(advice.remedy);
}

}  // namespace course::sim
