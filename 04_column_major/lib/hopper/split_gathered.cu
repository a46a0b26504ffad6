// gathering_loop.cuh, on plain matrices and batches of them.

#include <climits>

#include "04_column_major/lib/hopper/gathering_loop.cuh"
#include "04_column_major/lib/hopper/splits.hpp"

namespace course::hopper {
namespace {

struct Stored {
  gemm::Matrices<const float> matrices;
  int lines, k;
  bool lines_are_rows;
};

Stored a_of(const GemmCall& call) {
  return {gemm::matrices(call, call.a, call.lda, &Batch::stride_a), call.m, call.k,
          call.op_a == Op::kNone};
}

Stored b_of(const GemmCall& call) {
  return {gemm::matrices(call, call.b, call.ldb, &Batch::stride_b), call.n, call.k,
          call.op_b == Op::kTranspose};
}

// The loop finds an entry by adding up places of 32 bits, none of which may be negative.
bool has_short_places(const Stored& x, const GemmCall& call) {
  const auto& [data, ld, batch, stride, outer_stride] = x.matrices;
  const double span = 1.0 * ld * (x.lines_are_rows ? x.lines : x.k) + 1.0 * stride * (batch - 1) +
                      1.0 * outer_stride * (call.outer_batch.count - 1);
  return stride >= 0 && outer_stride >= 0 && span < INT_MAX;
}

template <class Use>
void with_gathered(const Stored& x, Use use) {
  x.lines_are_rows ? use(gathered<Neighbours::kAlongK>(x.matrices, x.lines, x.k))
                   : use(gathered<Neighbours::kAcrossLines>(x.matrices, x.lines, x.k));
}

}  // namespace

// Only B can be narrow. So a product with few rows is taken the other way round.
SplitGathered::SplitGathered(const GemmCall& call, const GpuTuning& tuning) : call_(call) {
  if (!suits()) return;
  constexpr double kTransposing = 1.1;  // Its stores are narrow.
  const auto products = static_cast<int>(call.products());
  schedule_ = make_schedule({call.m, call.n, call.k, products}, tuning);
  const Schedule other = make_schedule({call.n, call.m, call.k, products}, tuning);
  transposed_ = other.plan.cycles * kTransposing < schedule_.plan.cycles;
  if (transposed_) schedule_ = other;
}

bool SplitGathered::suits() const {
  if (!call_.reads_inputs() || call_.products() > INT_MAX) return false;
  const auto products = static_cast<int>(call_.products());
  return has_short_places(a_of(call_), call_) && has_short_places(b_of(call_), call_) &&
         can_schedule({call_.m, call_.n, call_.k, products}) &&
         can_schedule({call_.n, call_.m, call_.k, products});
}

void SplitGathered::launch(void* workspace, cudaStream_t stream) const {
  Stored a = a_of(call_), b = b_of(call_);
  if (transposed_) std::swap(a, b);
  const gemm::Matrices<float> c = gemm::matrices(call_, call_.c, call_.ldc, &Batch::stride_c);
  const EitherWay epilogue{{c, b.lines, call_.alpha, call_.beta}, transposed_};
  with_gathered(a, [&](const auto& of_a) {
    with_gathered(b, [&](const auto& of_b) {
      hopper::launch(schedule_, of_a, of_b, epilogue, workspace, stream);
    });
  });
}

}  // namespace course::hopper
