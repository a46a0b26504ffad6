// This file shares out a program's time among its source lines.

#include "common/simulator/estimate/program.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <tuple>

#include "common/simulator/estimate/program_advice.hpp"

namespace course::sim {
namespace {

class ChargesByLine {
 public:
  Charge& of(const Span& span) {
    // Finding a line is slow, and a loop has the same codes again and again.
    const auto [line, is_new] = lines_.try_emplace(span.code);
    if (is_new) line->second = line_of(span.code);
    const Key key{span.activity, line->second, span.is_pageable, span.is_in_graph};
    const Charge empty{span.activity, line->second, span.is_pageable, span.is_in_graph};
    return charges_.try_emplace(key, empty).first->second;
  }

  // While nothing goes on, the program is waiting for the next span to start.
  Charge& of_gap_before(const Span& span) {
    if (span.activity != Activity::kKernel) return of(span);
    if (span.wait_before) return of({Activity::kWaitGap, span.wait_before});
    return of(
        {.activity = Activity::kLaunchGap, .code = span.code, .is_in_graph = span.is_in_graph});
  }

  std::vector<Charge> highest_first() const {
    std::vector<Charge> all;
    all.reserve(charges_.size());
    for (const auto& [key, charge] : charges_) all.push_back(charge);
    std::ranges::stable_sort(all, std::greater(), &Charge::ms);
    return all;
  }

 private:
  using Key = std::tuple<Activity, SourceLine, bool, bool>;

  std::map<Code, SourceLine> lines_;
  std::map<Key, Charge> charges_;
};

void count_spans(const std::vector<Span>& spans, ChargesByLine& charges) {
  for (const Span& span : spans) {
    Charge& charge = charges.of(span);
    ++charge.calls;
    charge.repeats += span.is_repeat;
    charge.bytes += span.bytes;
    charge.repeated_bytes += span.is_repeat ? span.bytes : 0;
    charge.busy_ms += span.end_ms - span.start_ms;
    if (span.activity == Activity::kKernel) ++charges.of_gap_before(span).calls;
  }
}

// This function walks along the timeline, and charges each moment to one span.
void share_out_time(const std::vector<Span>& spans, double end_ms, ChargesByLine& charges) {
  struct Edge {
    double ms;
    bool is_end;
    std::size_t span;
    auto operator<=>(const Edge&) const = default;
  };
  std::vector<Edge> edges;
  for (std::size_t i = 0; i < spans.size(); ++i)
    edges.insert(edges.end(), {{spans[i].start_ms, false, i}, {spans[i].end_ms, true, i}});
  std::sort(edges.begin(), edges.end());

  std::set<std::pair<Activity, std::size_t>> under_way;
  double now = 0;
  for (const Edge& edge : edges) {
    const Span& span = spans[edge.span];
    Charge& payer = under_way.empty() ? charges.of_gap_before(span)
                                      : charges.of(spans[under_way.begin()->second]);
    payer.ms += edge.ms - now;
    now = edge.ms;
    if (edge.is_end) {
      under_way.erase({span.activity, edge.span});
    } else {
      under_way.emplace(span.activity, edge.span);
    }
  }
  // The host hears of the last span's end a little later.
  if (!edges.empty()) charges.of_gap_before(spans[edges.back().span]).ms += end_ms - now;
}

}  // namespace

ProgramEstimate estimate_program(const Gpu& gpu, std::vector<Span> spans, double ms) {
  ChargesByLine charges;
  count_spans(spans, charges);
  share_out_time(spans, ms, charges);
  ProgramEstimate program{&gpu, ms, std::move(spans), charges.highest_first()};
  if (!program.charges.empty()) add_advice(program);
  return program;
}

}  // namespace course::sim
