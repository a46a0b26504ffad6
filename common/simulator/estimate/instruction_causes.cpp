// This file finds the causes of slowness in a kernel's arithmetic.

#include <fmt/format.h>

#include <algorithm>

#include <utility>

#include "common/simulator/compiler/sources.hpp"
#include "common/simulator/estimate/causes.hpp"
#include "common/simulator/estimate/counter_text.hpp"

namespace course::sim {
namespace {

// A division of signed integers, with its remainder, takes about this many plain instructions and
// this many slow ones.
constexpr double kInstructionsInDivision = 22, kSlowOnesInDivision = 3;

void use_floats(Workload& workload) {
  Usage& work = workload.work;
  workload.remove_instructions(work[kDoubleConversions]);
  work[kFloat] += std::exchange(work[kDouble], 0);
  work[kSpecial] -= std::exchange(work[kDoubleConversions], 0);
}

Cause double_arithmetic(const Symptoms& symptoms, const std::string& place) {
  const Usage& work = symptoms.workload.work;
  // A double literal among floats costs a conversion for every operation or two. Code that means to
  // use doubles has fewer conversions.
  constexpr double kOperationsForConversion = 4;
  if (kOperationsForConversion * work[kDoubleConversions] < work[kDouble]) {
    return {place + " works in doubles",
            "use floats if they will do, and write 0.5F for 0.5 and expf for exp.", use_floats};
  }
  return {place + " converts between floats and doubles",
          "a literal such as 0.5 is a double, and makes the arithmetic around it double too. Write "
          "0.5F, and expf for exp.",
          use_floats};
}

// nvcc gives a 64-bit division no line, so the division seems to be part of the statement before.
SourceLine line_that_divides(const SourceLine& charged) {
  constexpr int kMostLinesLater = 10;  // Comments and blank lines may lie between the two.
  Sources sources;
  for (SourceLine where = charged; where.line <= charged.line + kMostLinesLater; ++where.line) {
    const std::string text = sources.line(where);
    if (text.substr(0, text.find("//")).find_first_of("/%") != std::string::npos) return where;
  }
  return charged;
}

MaybeCause integer_divisions(const Symptoms& symptoms) {
  constexpr double kLeastShare = 0.25;  // Divisions must be this share of all instructions.
  const Usage& work = symptoms.workload.work;
  const double divisions = work[kIntegerDivisions];
  if (kInstructionsInDivision * divisions < kLeastShare * work[kIssue]) return std::nullopt;
  return Cause{
      describe_place(line_that_divides(symptoms.divisions.where), symptoms.divisions.called_from) +
          " divides integers by values that are known only at run time",
      "a GPU has no instruction for / or %, so each takes about 20, and more with 64 bits. Make "
      "the divisor a constant, take the indices from a grid of two or three dimensions, or divide "
      "once and then count up.",
      [=](Workload& workload) {
        workload.remove_integer_work(kInstructionsInDivision * divisions);
        const double slow = std::min(workload.work[kSpecial], kSlowOnesInDivision * divisions);
        workload.work[kSpecial] -= slow;
        workload.remove_instructions(slow);
      }};
}

MaybeCause idle_lanes(const LaunchCounters& launch) {
  const double in_use = 1 - all_steps(launch).divergence();
  const auto remove = [=](Workload& workload) {
    workload.scale({kIssue, kFloat, kLogic, kMultiply, kSpecial, kDouble}, in_use);
  };
  if (launch.block_threads < kLanes) {
    return Cause{fmt::format("a block of {} threads leaves most of a warp's lanes idle",
                             launch.block_threads),
                 "give a block a multiple of 32 threads, such as 256.", remove};
  }
  const LineSteps* line = most_divergent(launch);
  constexpr double kEnoughLanes = 0.75;  // Guards at the edges of an array leave more than this.
  if (!line || in_use >= kEnoughLanes) return std::nullopt;
  return Cause{fmt::format("warps diverge: at {}, {}", place_of(*line), describe_lanes(*line)),
               "let neighbouring threads take the same branch, so that whole warps skip what they "
               "do not need.",
               remove};
}

// An exact expf or division is one slow instruction among about nine plain ones. The quick forms
// keep only two of the plain ones.
MaybeCause exact_maths(const Symptoms& symptoms, const std::string& place) {
  constexpr double kInExactForm = 10, kInQuickForm = 3;
  constexpr double kLeastShare = 0.33;  // Such calls must be this share of all instructions.
  const Usage& work = symptoms.workload.work;
  const double calls = work[kSpecial] - kSlowOnesInDivision * work[kIntegerDivisions];
  // The quick forms, and conversions, bring no arithmetic with them.
  const bool are_exact = work[kFloat] > kInQuickForm * calls;
  if (kInExactForm * calls < kLeastShare * work[kIssue] || !are_exact) return std::nullopt;
  // The remedy costs accuracy, so it is offered only if instructions are the highest floor.
  const std::vector<Demand>& demands = symptoms.timing.demands;
  if (std::ranges::max_element(demands, {}, &Demand::ms)->limiter != Limiter::kInstructions)
    return std::nullopt;
  return Cause{
      place + " runs more instructions than any other line, and many are in maths functions",
      "call those less often. If a few bits do not matter, __expf, __fdividef and their "
      "like are shorter than the exact ones.",
      [=](Workload& workload) {
        const double removed =
            std::min((kInExactForm - kInQuickForm) * calls, workload.work[kFloat] - calls);
        workload.work[kFloat] -= removed;
        workload.remove_instructions(removed);
      }};
}

}  // namespace

Cause slow_maths(const Symptoms& symptoms, const std::string& place) {
  const Usage& work = symptoms.workload.work;
  // Doubles are to blame if they take more cycles than the special functions, or if most of the
  // special functions convert doubles.
  if (work[kDouble] * kLanes / symptoms.gpu.double_lanes > 2 * work[kSpecial] ||
      2 * work[kDoubleConversions] > work[kSpecial])
    return double_arithmetic(symptoms, place);
  return integer_divisions(symptoms).value_or(
      Cause{place + " divides, converts, or calls a function such as expf",
            "work out once what does not change, and multiply by a reciprocal."});
}

Cause many_instructions(const Symptoms& symptoms, const std::string& place) {
  // These are shares of all instructions. A tuned product of matrices is 85 to 90% arithmetic.
  constexpr double kManyDoubles = 0.15, kMostlyArithmetic = 0.7, kNearTheBest = 0.82;
  const Usage& work = symptoms.workload.work;
  if (const MaybeCause cause = idle_lanes(symptoms.launch)) return *cause;
  if (work[kDouble] > kManyDoubles * work[kIssue]) return double_arithmetic(symptoms, place);
  if (const MaybeCause cause = integer_divisions(symptoms)) return *cause;
  if (const MaybeCause cause = exact_maths(symptoms, place)) return *cause;

  const double useful = (work[kFloat] + work[kHalves]) / work[kIssue];
  const double integers = symptoms.workload.integer_work();
  if (useful > kNearTheBest) {
    return {
        fmt::format("{:.0f}% of its instructions are arithmetic on floats, which is near the best",
                    100 * useful),
        "little is left but to do less arithmetic, or to use tensor cores."};
  }
  if (useful > kMostlyArithmetic) {
    if (const MaybeCause cause = narrow_requests(symptoms)) return *cause;
  }
  return {fmt::format(
              "{:.0f}% of its instructions work out indices or tests, and its busiest line is {}",
              100 * integers / work[kIssue], place),
          "halve those. Several outputs a thread share their indices and tests, a wide load needs "
          "only one address, and constant sizes let loops unroll.",
          [=](Workload& workload) { workload.remove_integer_work(integers / 2); }};
}

}  // namespace course::sim
