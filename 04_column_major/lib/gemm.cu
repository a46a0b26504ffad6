// This file has sgemm. It chooses a kernel for a call, and turns BLAS's options into that kernel's
// operands and epilogue. docs/libraries.md has a map of the kernels.

#include <algorithm>
#include <cmath>
#include <course/gemm.hpp>
#include <variant>

#include "01_cpu_gemm/shared/gemm_call.hpp"
#include "04_column_major/lib/hopper/splits.hpp"
#include "04_column_major/lib/launch.cuh"
#include "04_column_major/lib/matrices.cuh"
#include "04_column_major/lib/thin.cuh"
#include "04_column_major/lib/tiny.cuh"

namespace course {
namespace {

using namespace gemm;

// With k = 0 or alpha = 0 there is no product, and A and B must not be touched.
__global__ void only_scale(const Matrices<float> c, int m, int n, std::int64_t count, float beta) {
  for (std::int64_t i = std::int64_t{blockIdx.x} * blockDim.x + threadIdx.x; i < count;
       i += std::int64_t{gridDim.x} * blockDim.x) {
    float& entry = c.of(static_cast<int>(i / n / m))[i / n % m * c.ld + i % n];
    entry = beta == 0 ? 0 : beta * entry;
  }
}

template <class Use>
void with_operand(const Matrices<const float>& matrices, int lines, bool are_rows, Use use) {
  are_rows ? use(LinesAreRows<>{matrices, lines}) : use(LinesAreColumns(matrices, lines));
}

// Describes a call for thin.cuh. The operand with more lines (rows of A, or columns of B) is the
// matrix, and the lines of the other operand are the vectors.
ThinProduct as_thin(const GemmCall& call) {
  const auto stepped = [&](auto* data, std::int64_t ld, auto stride, bool lines_are_rows) {
    return StridedLines<std::remove_pointer_t<decltype(data)>>{
        matrices(call, data, ld, stride), lines_are_rows ? ld : 1, lines_are_rows ? 1 : ld};
  };
  const auto a = stepped(call.a, call.lda, &Batch::stride_a, call.op_a == Op::kNone);
  const auto b = stepped(call.b, call.ldb, &Batch::stride_b, call.op_b == Op::kTranspose);
  const bool tall = call.m >= call.n;
  return {tall ? a : b,
          tall ? b : a,
          stepped(call.c, call.ldc, &Batch::stride_c, tall),
          std::max(call.m, call.n),
          std::min(call.m, call.n),
          call.k,
          call.alpha,
          call.beta};
}

// Dispatch chooses the way that a call takes. That is the main loop's plan, unless one of the ways
// in hopper/splits.hpp should be faster.
struct Dispatch {
  Dispatch(const GemmCall& call, const GpuTuning& tuning)
      : plan(make_plan(call.m, call.n, call.reads_inputs() ? call.k : 1, call.products(), tuning,
                       call.math)),
        bytes(plan.workspace_bytes()) {
    if (!may_take_wgmma(call.math, plan, tuning)) return;
    double least = tuning.wgmma ? INFINITY : plan.cycles;
    const auto consider = [&](const auto& way) {
      if (!way.suits()) return;
      const double cycles = way.cycles();
      if (cycles >= least || (!tuning.wgmma && way.bytes() > tuning.most_workspace_bytes)) return;
      least = cycles;
      bytes = way.bytes();
      on_hopper.emplace(way);
    };
    if (!tuning.wgmma || !tuning.packs) consider(hopper::SplitGathered{call, tuning});
    if (!tuning.packs) return;
    consider(hopper::SplitFp16{{call}});
    if (!tuning.wgmma || !on_hopper) consider(hopper::SplitTf32{call});
  }

  Plan plan;
  std::size_t bytes;
  std::optional<std::variant<hopper::SplitGathered, hopper::SplitFp16, hopper::SplitTf32>>
      on_hopper;
};

}  // namespace

TensorCores tensor_cores() {
  const int device = 100 * device_attribute(cudaDevAttrComputeCapabilityMajor) +
                     10 * device_attribute(cudaDevAttrComputeCapabilityMinor);
  const auto runs_mma = [&](int built_for) { return built_for >= 800 && built_for <= device; };
  constexpr int kBuiltFor[] = {__CUDA_ARCH_LIST__};
  // The simulator compiles a kernel again for whichever GPU it stands for.
  const bool has_mma = kSimulated ? runs_mma(device) : std::ranges::any_of(kBuiltFor, runs_mma);
  if (!has_mma) return TensorCores::kNone;
  return device == 900 ? TensorCores::kWgmma : TensorCores::kMma;
}

std::size_t sgemm_workspace_bytes(const GemmOptions& options, const GpuTuning& tuning) {
  const GemmCall call = prepare(options);
  return call.has_output() ? Dispatch(call, tuning).bytes : 0;
}

void sgemm(const GemmOptions& options, const float* a, const float* b, float* c,
           Workspace workspace, cudaStream_t stream, const GpuTuning& tuning) {
  const GemmCall call = prepare(options, a, b, c);  // From here on, all matrices are row-major.
  if (!call.has_output()) return;
  const Dispatch chosen(call, tuning);
  require_workspace(workspace, chosen.bytes);
  const Matrices<float> c_all = matrices(call, call.c, call.ldc, &Batch::stride_c);
  if (!call.reads_inputs()) {
    const std::int64_t count = call.products() * call.m * call.n;
    const auto blocks = static_cast<unsigned>(std::min<std::int64_t>(count / 256 + 1, 65536));
    only_scale<<<blocks, 256, 0, stream>>>(c_all, call.m, call.n, count, call.beta);
    return check_launch("launching the scaling of C");
  }

  const auto a_all = matrices(call, call.a, call.lda, &Batch::stride_a);
  const auto b_all = matrices(call, call.b, call.ldb, &Batch::stride_b);
  const Scaled epilogue(c_all, call.n, call.alpha, call.beta);
  const bool is_automatic = tuning.tile < 0 && tuning.splits == 0 && !tuning.wgmma &&
                            (call.math == Math::kSplit || chosen.plan.math == Math::kFp32);
  if (is_automatic) {
    if (try_tiny(call, a_all, b_all, epilogue, stream)) return;
    const ThinProduct thin = as_thin(call);
    if (!(chosen.on_hopper && mostly_adds_up(thin)) && try_thin(thin, call.products(), stream))
      return;
  }
  if (chosen.on_hopper)
    return std::visit([&](const auto& it) { it.launch(workspace.data, stream); },
                      *chosen.on_hopper);
  with_operand(a_all, call.m, call.op_a == Op::kNone, [&](const auto& a_operand) {
    with_operand(b_all, call.n, call.op_b == Op::kTranspose, [&](const auto& b_operand) {
      launch<true>(chosen.plan, a_operand, b_operand, epilogue, workspace.data, stream);
    });
  });
}

}  // namespace course
