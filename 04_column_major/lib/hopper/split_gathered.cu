// gathering_loop.cuh, on plain matrices.

#include <climits>

#include "04_column_major/lib/hopper/gathering_loop.cuh"
#include "04_column_major/lib/hopper/splits.hpp"

namespace course::hopper {
namespace {

// Only B can be narrow. So a product with few rows is taken the other way round.
struct Way {
  Way(const GemmCall& call, const GpuTuning& tuning)
      : schedule(make_schedule(call.m, call.n, call.k, tuning)) {
    constexpr double kTransposing = 1.1;  // Its stores are narrow.
    const Schedule other = make_schedule(call.n, call.m, call.k, tuning);
    transposed = other.plan.cycles * kTransposing < schedule.plan.cycles;
    if (transposed) schedule = other;
  }

  Schedule schedule;
  bool transposed;
};

template <class Use>
void with_gathered(const Operand& x, Use use) {
  const auto ld = static_cast<unsigned>(x.ld);
  x.lines_are_rows ? use(gathered<Neighbours::kAlongK>(x.data, ld, x.lines, x.k))
                   : use(gathered<Neighbours::kAcrossLines>(x.data, ld, x.lines, x.k));
}

}  // namespace

bool SplitGathered::suits() const {
  const auto floats = [](std::int64_t ld, int rows) { return static_cast<double>(ld) * rows; };
  return call.reads_inputs() && call.products() == 1 &&
         floats(call.lda, call.op_a == Op::kNone ? call.m : call.k) < INT_MAX &&
         floats(call.ldb, call.op_b == Op::kNone ? call.k : call.n) < INT_MAX &&
         can_schedule(call.m, call.n, call.k) && can_schedule(call.n, call.m, call.k);
}

double SplitGathered::cycles() const { return Way(call, tuning).schedule.plan.cycles; }

std::size_t SplitGathered::bytes() const { return Way(call, tuning).schedule.workspace_bytes(); }

void SplitGathered::launch(void* workspace, cudaStream_t stream) const {
  const Way way(call, tuning);
  Operand a{call.a, call.lda, call.m, call.k, call.op_a == Op::kNone};
  Operand b{call.b, call.ldb, call.n, call.k, call.op_b == Op::kTranspose};
  if (way.transposed) std::swap(a, b);
  const EitherWay epilogue{{{call.c, call.ldc}, b.lines, call.alpha, call.beta}, way.transposed};
  with_gathered(a, [&](const auto& of_a) {
    with_gathered(b, [&](const auto& of_b) {
      hopper::launch(way.schedule, of_a, of_b, epilogue, workspace, stream);
    });
  });
}

}  // namespace course::hopper
