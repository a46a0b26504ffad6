// This file gives the verdict on a whole program: what takes most of its time, and which remedies
// gain enough to be worth trying.

#include "common/simulator/estimate/program_advice.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "common/simulator/estimate/charge_sum.hpp"
#include "common/simulator/estimate/counter_text.hpp"
#include "common/simulator/estimate/program_remedies.hpp"
#include "common/support/text.hpp"

namespace course::sim {
namespace {

// The sum leaves out what is set up only once.
ChargeSum sum_of_category(const ProgramEstimate& program, TimeCategory category) {
  return sum_if(program, [=](const Charge& charge) {
    return category_of(charge.activity) == category && !is_set_up_once(charge);
  });
}

std::string describe_transfers(const ProgramEstimate& program) {
  const ChargeSum all = sum_of_category(program, TimeCategory::kTransfers);
  const ChargeSum copies = sum_if(program, is_bus_copy);
  if (copies.calls == all.calls) {
    const std::string subject = copies.calls == 1
                                    ? "one copy between the host and the GPU moves "
                                    : copies.count() + " copies between the host and the GPU move ";
    return subject + as_bytes(all.bytes) + ", which takes";
  }
  return fmt::format("bringing {} to the side that uses it takes", as_bytes(all.bytes));
}

std::string reason_for(const ProgramEstimate& program, double working_ms) {
  const std::string subjects[] = {
      "they take", "cudaMemcpy and cudaMemset take", describe_transfers(program),
      "allocating and freeing again and again takes", "the GPU stands idle between kernels for"};
  return fmt::format("{} {:.0f}% of the time{}",
                     subjects[static_cast<std::size_t>(program.category)],
                     100 * sum_of_category(program, program.category).ms / working_ms,
                     working_ms < 0.95 * program.ms ? " that is not spent on setting up" : "");
}

std::string remark_for(const ProgramEstimate& program) {
  if (program.category != TimeCategory::kTransfers) return "";
  std::string remark = "give the GPU more work to do on the data while it is there.";
  const auto [copies, saved_ms, cost_ms] = pinning_for(program);
  if (saved_ms > 0.2 * sum_of_category(program, TimeCategory::kTransfers).ms) {
    remark += fmt::format(
        " Pinned memory from cudaMallocHost would save {} ms in the copies. But pinning takes {} "
        "ms, so it pays only if you use the memory many times.",
        two_digits(saved_ms), two_digits(cost_ms));
  }
  return remark;
}

}  // namespace

void add_advice(ProgramEstimate& program) {
  const double working_ms = program.ms - sum_if(program, is_set_up_once).ms;
  const auto ms_of = [&](TimeCategory category) { return sum_of_category(program, category).ms; };
  constexpr std::array kCategories = {TimeCategory::kKernels, TimeCategory::kDeviceCopies,
                                      TimeCategory::kTransfers, TimeCategory::kSetUp,
                                      TimeCategory::kGaps};
  program.category = *std::ranges::max_element(kCategories, {}, ms_of);
  program.reason = reason_for(program, working_ms);

  // A shorter time is not worth any advice, and would be lost in the noise of a real run.
  constexpr double kLeastMs = 0.2;
  if (working_ms < kLeastMs && working_ms < 0.5 * program.ms) {
    program.category = TimeCategory::kSetUp;
    program.reason =
        fmt::format("allocating, loading and the first use of memory take {:.0f}% of the time",
                    100 * (1 - working_ms / program.ms));
  }

  constexpr double kLeastGain = 0.2;  // A remedy must save this share of the time.
  constexpr std::size_t kMostRemedies = 2;
  for (const Remedy& remedy : remedies_for(program)) {
    if (program.ms - remedy.ms > std::max(kLeastMs / 2, kLeastGain * working_ms))
      program.remedies.push_back(remedy);
  }
  std::ranges::stable_sort(program.remedies, {}, &Remedy::ms);
  if (program.remedies.size() > kMostRemedies) program.remedies.resize(kMostRemedies);
  if (program.remedies.empty()) program.remark = remark_for(program);
}

}  // namespace course::sim
