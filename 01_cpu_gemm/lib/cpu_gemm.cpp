// This is step 5 with BLAS's options. Transposes cost nothing, because packing reads with any
// strides.

#include "course/cpu_gemm.hpp"

#include <algorithm>
#include <atomic>
#include <memory>

#include "01_cpu_gemm/lib/packing.hpp"
#include "01_cpu_gemm/shared/gemm_call.hpp"

#ifdef _OPENMP
#include <omp.h>
#else
static int omp_get_max_threads() { return 1; }
static int omp_get_thread_num() { return 0; }
#endif

namespace course {
namespace {

using Index = std::int64_t;

constexpr int kTallestBlock = 2400;  // At most this many rows of A are packed at once.
constexpr int kCacheLine = 64, kFloatsPerLine = kCacheLine / sizeof(float);
// These count multiply-adds. Less work than kWorkPerThread does not repay waking a thread. A
// product under kSmallProduct is too small for threads to wait for each other in it.
constexpr double kWorkPerThread = 1 << 19, kSmallProduct = 1 << 25;

constexpr Index pieces(Index total, Index size) { return (total + size - 1) / size; }

// Returns the size of each of `count` nearly equal pieces, rounded up to a multiple of `step`.
int piece_size(int total, Index count, int step) {
  return static_cast<int>(pieces(pieces(total, count), step)) * step;
}

struct Plan {
  const MicroKernel& kernel;
  int threads = 1;
  bool thread_per_product = false;       // If so, each thread takes whole products of the batch.
  int height = 0, depth = 0, width = 0;  // A block of A is height×depth, and one of B depth×width.
  int band = 0;                          // A thread takes this many rows of a block at once.
  Index blocks = 0;                      // B has this many blocks side by side.

  // A product's part of the workspace has a cache line for each block, and then packed A and B.
  std::size_t counter_floats() const { return blocks * kFloatsPerLine; }
  std::size_t a_floats() const { return round_up(height * depth, kFloatsPerLine); }
  std::size_t b_floats() const { return round_up(depth * width, kFloatsPerLine); }
  std::size_t floats() const {
    return (thread_per_product ? threads : 1) * (counter_floats() + a_floats()) +
           threads * b_floats();
  }
  std::size_t bytes() const { return floats() ? floats() * sizeof(float) + kCacheLine : 0; }
};

Plan make_plan(const GemmCall& call, const CpuTuning& tuning) {
  if (tuning.threads < 0) throw BadArgument("tuning.threads", "is negative");
  if (tuning.micro_kernel < 0 || tuning.micro_kernel >= micro_kernel_count()) {
    throw BadArgument("tuning.micro_kernel", "names none that this processor has");
  }
  Plan plan{micro_kernels()[tuning.micro_kernel]};
  if (!call.reads_inputs()) return plan;
  const MicroKernel& kernel = plan.kernel;

  const double work = static_cast<double>(call.products()) * call.m * call.n * call.k;
  const double offered = tuning.threads ? tuning.threads : omp_get_max_threads();
  plan.threads = static_cast<int>(std::clamp(work / kWorkPerThread, 1.0, offered));
  plan.thread_per_product =
      call.products() >= 4 * Index{plan.threads} || call.products() % plan.threads == 0 ||
      (call.products() >= 4 && work < kSmallProduct * static_cast<double>(call.products()));
  if (plan.thread_per_product)
    plan.threads = static_cast<int>(std::min<Index>(plan.threads, call.products()));
  const int sharers = plan.thread_per_product ? 1 : plan.threads;

  plan.height = piece_size(call.m, pieces(call.m, kTallestBlock), kernel.rows);
  plan.depth = piece_size(call.k, pieces(call.k, kernel.block_depth), 1);
  // About four threads start on each block of B. More threads would pack the block more often.
  // Fewer would make the blocks narrow, and A would pass through the caches more often.
  constexpr int kThreadsOnBlock = 4;
  const Index blocks =
      std::max(pieces(call.n, kernel.block_width),
               std::min(pieces(sharers, kThreadsOnBlock), pieces(call.n, kernel.cols)));
  plan.width = piece_size(call.n, blocks, kernel.cols);
  plan.blocks = pieces(call.n, plan.width);
  plan.band = 2 * kernel.rows;
  return plan;
}

struct Matrices {
  MatrixView a, b;
  float* c;
};

Index offset(const GemmCall& call, Index product, std::int64_t Batch::*stride) {
  return product % call.batch.count * call.batch.*stride +
         product / call.batch.count * call.outer_batch.*stride;
}

Matrices matrices_of(const GemmCall& call, Index product) {
  const MatrixView a{call.a + offset(call, product, &Batch::stride_a), call.lda, 1};
  const MatrixView b{call.b + offset(call, product, &Batch::stride_b), call.ldb, 1};
  return {call.op_a == Op::kNone ? a : a.transposed(), call.op_b == Op::kNone ? b : b.transposed(),
          call.c + offset(call, product, &Batch::stride_c)};
}

// For one block of B, this is the first row that no thread has taken yet. It fills a cache line.
struct alignas(kCacheLine) NextRow {
  std::atomic<int> row;
};

// Computes one product on `threads` threads. `space` has a block of B for each thread.
//
// Cores differ in speed, if only because other programs run too. So the work is not divided
// beforehand. A thread takes bands of rows from its own block of B, and then helps with the other
// blocks.
void multiply(const GemmCall& call, const Plan& plan, const Matrices& matrices, int threads,
              float* space) {
  const MicroKernel& kernel = plan.kernel;
  const Index blocks = plan.blocks;
  auto* next = reinterpret_cast<NextRow*>(space);
  std::uninitialized_default_construct_n(next, blocks);
  float *packed_a = space + plan.counter_floats(), *packed_b = packed_a + plan.a_floats();
#pragma omp parallel num_threads(threads) if (threads > 1)
  for (Index row = 0; row < call.m; row += plan.height) {
    float* own_b = packed_b + omp_get_thread_num() * plan.b_floats();
    const int rows = static_cast<int>(std::min<Index>(plan.height, call.m - row));
    for (Index i = 0; i < call.k; i += plan.depth) {
      const int depth = static_cast<int>(std::min<Index>(plan.depth, call.k - i));
#pragma omp for nowait
      for (Index block = 0; block < blocks; ++block) next[block].row = 0;
#pragma omp for schedule(dynamic, 2)
      for (int panel = 0; panel < rows; panel += kernel.rows) {
        pack(matrices.a.from(row + panel, i).transposed(), depth,
             std::min(kernel.rows, rows - panel), kernel.rows, packed_a + panel * depth);
      }
      for (Index turn = 0; turn < blocks; ++turn) {
        const Index block = (omp_get_thread_num() * blocks / threads + turn) % blocks;
        if (next[block].row >= rows) continue;
        const Index col = block * plan.width;
        const int cols = static_cast<int>(std::min<Index>(plan.width, call.n - col));
        pack(matrices.b.from(i, col), depth, cols, kernel.cols, own_b);
        for (int top = 0; (top = next[block].row.fetch_add(plan.band)) < rows;) {
          multiply_packed(kernel, packed_a + top * depth, own_b, std::min(plan.band, rows - top),
                          cols, depth, call.alpha, i == 0 ? call.beta : 1,
                          matrices.c + (row + top) * call.ldc + col, call.ldc);
        }
      }
#pragma omp barrier  // Nobody still reads this block of A.
    }
  }
}

void only_scale(const GemmCall& call) {
  for (Index product = 0; product < call.products(); ++product) {
    for (Index row = 0; row < call.m; ++row) {
      float* c = call.c + offset(call, product, &Batch::stride_c) + row * call.ldc;
      for (int col = 0; col < call.n; ++col) c[col] = call.beta == 0 ? 0 : call.beta * c[col];
    }
  }
}

}  // namespace

int micro_kernel_count() { return static_cast<int>(micro_kernels().size()); }

std::size_t cpu_sgemm_workspace_bytes(const GemmOptions& options, const CpuTuning& tuning) {
  return make_plan(prepare(options), tuning).bytes();
}

void cpu_sgemm(const GemmOptions& options, const float* a, const float* b, float* c,
               Workspace workspace, const CpuTuning& tuning) {
  const GemmCall call = prepare(options, a, b, c);
  const Plan plan = make_plan(call, tuning);
  if (!call.has_output()) return;
  if (!call.reads_inputs()) return only_scale(call);
  require_workspace(workspace, plan.bytes());
  auto* space = static_cast<float*>(
      std::align(kCacheLine, plan.floats() * sizeof(float), workspace.data, workspace.bytes));

  if (!plan.thread_per_product) {
    for (Index product = 0; product < call.products(); ++product) {
      multiply(call, plan, matrices_of(call, product), plan.threads, space);
    }
    return;
  }
#pragma omp parallel for num_threads(plan.threads) if (plan.threads > 1)
  for (Index product = 0; product < call.products(); ++product) {
    float* own = space + omp_get_thread_num() * (plan.floats() / plan.threads);
    multiply(call, plan, matrices_of(call, product), 1, own);
  }
}

}  // namespace course
