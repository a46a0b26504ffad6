// This file runs the gathering loop on plain matrices, and on batches of them.

#include <climits>

#include "04_column_major/lib/hopper/gathering_loop.cuh"
#include "04_column_major/lib/hopper/splits.hpp"

namespace course::hopper {
namespace {

struct StoredOperand {
  gemm::Matrices<const float> matrices;
  int lines, k;
  bool lines_are_rows;
};

StoredOperand a_of(const GemmCall& call) {
  return {gemm::matrices(call, call.a, call.lda, &Batch::stride_a), call.m, call.k,
          call.op_a == Op::kNone};
}

StoredOperand b_of(const GemmCall& call) {
  return {gemm::matrices(call, call.b, call.ldb, &Batch::stride_b), call.n, call.k,
          call.op_b == Op::kTranspose};
}

// The loop finds an entry by adding places of 32 bits. Returns whether all of them fit, and none is
// negative.
bool has_short_places(const StoredOperand& x, const GemmCall& call) {
  const auto& [data, ld, batch, stride, outer_stride] = x.matrices;
  const double span = 1.0 * ld * (x.lines_are_rows ? x.lines : x.k) + 1.0 * stride * (batch - 1) +
                      1.0 * outer_stride * (call.outer_batch.count - 1);
  return stride >= 0 && outer_stride >= 0 && span < INT_MAX;
}

using EitherMatrix =
    OneOf<Gathered<Matrix, Neighbours::kAlongK>, Gathered<Matrix, Neighbours::kAcrossLines>>;

EitherMatrix as_operand(const StoredOperand& x) {
  return x.lines_are_rows
             ? EitherMatrix(gathered<Neighbours::kAlongK>(x.matrices, x.lines, x.k))
             : EitherMatrix(gathered<Neighbours::kAcrossLines>(x.matrices, x.lines, x.k));
}

// Returns whether a lane can probably load four neighbours at once. The pointer is left out,
// because the plan must be the same as when the workspace was sized without pointers.
bool has_wide_loads(StoredOperand x) {
  x.matrices.data = nullptr;
  const EitherMatrix either = as_operand(x);
  return (either.is_first ? either.first.run : either.second.run) > 1;
}

}  // namespace

// A tile may have few columns, but never fewer than 64 rows. Also, only B is packed for FP16. So we
// plan both C = A·B and Cᵀ = Bᵀ·Aᵀ, and take the faster.
SplitGathered::SplitGathered(const GemmCall& call, const GpuTuning& tuning) : call_(call) {
  if (!suits()) return;
  const auto products = static_cast<int>(call.products());
  const Stores along_rows = (call.ldc | call.n) % 4 == 0 ? Stores::kWide : Stores::kScattered;
  schedule_ = make_schedule({call.m, call.n, call.k, products},
                            {has_wide_loads(a_of(call)), along_rows, /*is_matrix=*/true}, call.math,
                            tuning);
  const Schedule other = make_schedule(
      {call.n, call.m, call.k, products},
      {has_wide_loads(b_of(call)), Stores::kTransposed, /*is_matrix=*/true}, call.math, tuning);
  transposed_ = other.plan.cycles < schedule_.plan.cycles;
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
  StoredOperand a = a_of(call_), b = b_of(call_);
  if (transposed_) std::swap(a, b);
  const gemm::Matrices<float> c = gemm::matrices(call_, call_.c, call_.ldc, &Batch::stride_c);
  const MaybeTransposed epilogue{{c, b.lines, call_.alpha, call_.beta}, transposed_};
  const EitherMatrix of_a = as_operand(a), of_b = as_operand(b);
  of_a.is_first ? hopper::launch(schedule_, of_a.first, of_b, epilogue, workspace, stream)
                : hopper::launch(schedule_, of_a.second, of_b, epilogue, workspace, stream);
}

}  // namespace course::hopper
