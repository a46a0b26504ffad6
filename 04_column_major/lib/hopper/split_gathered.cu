// gathering_loop.cuh, on plain matrices.

#include <climits>

#include "04_column_major/lib/hopper/gathering_loop.cuh"
#include "04_column_major/lib/hopper/splits.hpp"

namespace course::hopper {
namespace {

template <class Use>
void with_gathered(const Operand& x, Use use) {
  const auto ld = static_cast<unsigned>(x.ld);
  x.lines_are_rows ? use(gathered<Neighbours::kAlongK>(x.data, ld, x.lines, x.k))
                   : use(gathered<Neighbours::kAcrossLines>(x.data, ld, x.lines, x.k));
}

}  // namespace

// Only B can be narrow. So a product with few rows is taken the other way round.
SplitGathered::SplitGathered(const GemmCall& call, const GpuTuning& tuning) : call_(call) {
  if (!suits()) return;
  constexpr double kTransposing = 1.1;  // Its stores are narrow.
  schedule_ = make_schedule(call.m, call.n, call.k, tuning);
  const Schedule other = make_schedule(call.n, call.m, call.k, tuning);
  transposed_ = other.plan.cycles * kTransposing < schedule_.plan.cycles;
  if (transposed_) schedule_ = other;
}

bool SplitGathered::suits() const {
  const auto floats = [](std::int64_t ld, int rows) { return static_cast<double>(ld) * rows; };
  return call_.reads_inputs() && call_.products() == 1 &&
         floats(call_.lda, call_.op_a == Op::kNone ? call_.m : call_.k) < INT_MAX &&
         floats(call_.ldb, call_.op_b == Op::kNone ? call_.k : call_.n) < INT_MAX &&
         can_schedule(call_.m, call_.n, call_.k) && can_schedule(call_.n, call_.m, call_.k);
}

void SplitGathered::launch(void* workspace, cudaStream_t stream) const {
  Operand a{call_.a, call_.lda, call_.m, call_.k, call_.op_a == Op::kNone};
  Operand b{call_.b, call_.ldb, call_.n, call_.k, call_.op_b == Op::kTranspose};
  if (transposed_) std::swap(a, b);
  const EitherWay epilogue{{{call_.c, call_.ldc}, b.lines, call_.alpha, call_.beta}, transposed_};
  with_gathered(a, [&](const auto& of_a) {
    with_gathered(b, [&](const auto& of_b) {
      hopper::launch(schedule_, of_a, of_b, epilogue, workspace, stream);
    });
  });
}

}  // namespace course::hopper
