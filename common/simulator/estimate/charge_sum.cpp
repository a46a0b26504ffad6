// This file adds up charges, and puts their number and their lines into words.

#include "common/simulator/estimate/charge_sum.hpp"

#include "common/simulator/estimate/counter_text.hpp"
#include "common/support/text.hpp"

namespace course::sim {

std::string ChargeSum::where() const { return lines.empty() ? "" : " at " + join(lines, " and "); }

std::string ChargeSum::count() const { return with_commas(static_cast<std::uint64_t>(calls)); }

ChargeSum sum_if(const ProgramEstimate& program, const std::function<bool(const Charge&)>& counts) {
  constexpr std::size_t kMostLines = 2;  // A message names at most this many lines.
  ChargeSum sum;
  for (const Charge& charge : program.charges) {
    if (!counts(charge)) continue;
    sum.calls += static_cast<double>(charge.calls);
    sum.repeats += static_cast<double>(charge.repeats);
    sum.bytes += charge.bytes;
    sum.repeated_bytes += charge.repeated_bytes;
    sum.ms += charge.ms;
    sum.busy_ms += charge.busy_ms;
    const std::string line = to_string(charge.where);
    if (charge.where.line && sum.lines.size() < kMostLines && !contains(sum.lines, line))
      sum.lines.push_back(line);
  }
  return sum;
}

}  // namespace course::sim
