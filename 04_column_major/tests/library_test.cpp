// Both libraries, on what netlib's tester leaves out: row-major order, batches, alignment, NaN
// where nothing may be read, and the paths that small matrices would not reach by themselves.

#include <course/cpu_gemm.hpp>
#include <course/gemm.hpp>
#include <cstring>

#include "01_cpu_gemm/shared/gemm_call.hpp"
#include "04_column_major/tests/trial.hpp"
#include "common/testing/findings.hpp"

using namespace course;
using namespace course::testing;

namespace {

std::vector<float> on_cpu(const Trial& t, const CpuTuning& tuning) {
  std::vector<float> c = t.c,
                     space(cpu_sgemm_workspace_bytes(t.options, tuning) / sizeof(float) + 1);
  cpu_sgemm(t.options, &t.a[t.offset], &t.b[t.offset], &c[t.offset],
            {space.data() + 1, (space.size() - 1) * sizeof(float)}, tuning);
  return c;
}

void check_on_gpu(const Trial& trial, const GpuTuning& tuning) {
  INFO(trial.description(), ", tile ", tuning.tile, ", splits ", tuning.splits);
  check_no_findings([&] { CHECK(trial.complaint(on_gpu(trial, tuning)) == ""); });
}

bool same_bits(const std::vector<float>& x, const std::vector<float>& y) {
  return std::memcmp(x.data(), y.data(), x.size() * sizeof(float)) == 0;
}

}  // namespace

TEST_CASE("GPU: each tile, with each pair of transposes, aligned or not, split or whole") {
  int count = 0;
  for (int tile = 0; tile < GpuTuning::kTileShapes; ++tile) {
    for (const Op op_a : {Op::kNone, Op::kTranspose}) {
      for (const Op op_b : {Op::kNone, Op::kTranspose}) {
        for (const int odd : {0, 1}) {
          // Simulating is slow, so there only one side is longer than a tile.
          const bool tall = ++count % 3 == 0;
          const int m = (tall || !kSimulated ? 132 : 12) + odd,
                    n = (tall && kSimulated ? 12 : 136) - odd;
          const GemmOptions g{
              Order::kRowMajor,     op_a,      op_b,      m,        n, 20 + odd, -0.7F,
              count % 4 ? 0 : 1.3F, 140 + odd, 144 - odd, 136 + odd};
          const bool split = (op_a == op_b) == (odd == tile % 2);
          check_on_gpu(Trial(g, odd, count), {tile, split ? 2 : 1});
          if (!kSimulated) check_on_gpu(Trial(g, odd, count), {tile, split ? 1 : 2});
        }
      }
    }
  }
}

TEST_CASE("GPU: random arguments") {
  for (int seed = 0; seed < (kSimulated ? 150 : 600); ++seed) {
    const int tile = kSimulated || seed % 2 ? -1 : seed / 2 % GpuTuning::kTileShapes;
    check_on_gpu(Trial::random(seed, kSimulated ? 48 : 300), {tile, seed % 3});
  }
}

TEST_CASE("GPU: a matrix times a few vectors, either way round, with each pair of transposes") {
  int count = 0;
  for (const int few : {1, 2, 3, 7, 8}) {
    for (const int flags : {0, 1, 2, 3, 4, 5, 6, 7}) {
      ++count;
      const int many = (kSimulated ? 20 : 4100) + count % 3 / 2,
                k = 32 + count * (kSimulated ? 7 : 61);
      const int ld = (std::max(many, k) + 3) / 4 * 4;
      const GemmOptions g{Order::kRowMajor,
                          flags & 1 ? Op::kTranspose : Op::kNone,
                          flags & 2 ? Op::kTranspose : Op::kNone,
                          flags & 4 ? few : many,
                          flags & 4 ? many : few,
                          k,
                          -0.7F,
                          count % 4 ? 0 : 1.3F,
                          ld,
                          ld,
                          many + 3};
      check_on_gpu(Trial(g, count % 5 == 0, count), {});
    }
  }
}

TEST_CASE("GPU: a batch of tiny products, with each pair of transposes") {
  for (int seed = 0; seed < (kSimulated ? 8 : 200); ++seed) {
    constexpr int kLd = 36, kSize = 32 * kLd, kInner = kSimulated ? 3 : 301;
    const int ldc = kLd - seed / 4 % 2;  // Only A and B have to be aligned.
    const GemmOptions g{.op_a = seed & 1 ? Op::kTranspose : Op::kNone,
                        .op_b = seed & 2 ? Op::kTranspose : Op::kNone,
                        .m = 4 + seed * 3 % 5 * 4,
                        .n = 4 + seed / 2 % 5 * 4,
                        .k = 32 - seed % 5 * 7 / 4 * 4,
                        .alpha = -0.7F,
                        .beta = seed % 3 ? 0 : 1.3F,
                        .lda = kLd,
                        .ldb = kLd,
                        .ldc = ldc,
                        .batch = {kInner, kSize, seed % 3 == 1 ? 0 : kSize, kSize},
                        .outer_batch = {2, 4, kInner * kSize, kInner * kSize}};
    check_on_gpu(Trial(g, 0, seed), {});
  }
}

TEST_CASE("GPU: a small C splits a long K by itself, and gives the same bits each time") {
  const Trial trial({.m = 5, .n = 6, .k = 2500, .beta = 1, .lda = 2500, .ldb = 6, .ldc = 7}, 0, 1);
  CHECK(sgemm_workspace_bytes(trial.options) > 0);
  CHECK(sgemm_workspace_bytes(trial.options, {.splits = 1}) == 0);
  for (const int splits : {0, 5, 20, 100, 1000}) check_on_gpu(trial, {.splits = splits});
  CHECK(same_bits(on_gpu(trial, {}), on_gpu(trial, {})));
}

TEST_CASE("MEC's batches: overlapping windows, and outputs that interleave") {
  const Trial trial({.m = 5,
                     .n = 4,
                     .k = 9,
                     .lda = 21,
                     .ldb = 4,
                     .ldc = 20,
                     .batch = {5, 3, 0, 4},
                     .outer_batch = {2, 105, 0, 100}},
                    0, 1);
  check_on_gpu(trial, {});
  CHECK(trial.complaint(on_cpu(trial, {})) == "");
}

TEST_CASE("CPU: random arguments, with each micro-kernel, and the same bits on any threads") {
  for (int seed = 0; seed < 400; ++seed) {
    const Trial trial = Trial::random(seed, seed % 20 ? 100 : 900);
    const int kernel = seed % micro_kernel_count();
    INFO(trial.description(), ", micro-kernel ", kernel);
    const std::vector<float> c = on_cpu(trial, {1, kernel});
    CHECK(trial.complaint(c) == "");
    CHECK(same_bits(c, on_cpu(trial, {3, kernel})));
  }
}

TEST_CASE("a trial notices a wrong entry and a written gap") {
  const Trial trial({.m = 3, .n = 2, .k = 4, .lda = 4, .ldb = 2, .ldc = 3}, 0, 1);
  std::vector<float> wrong = on_cpu(trial, {}), gap = wrong;
  wrong[4] += 0.001F;
  gap[2] = 0;
  CHECK(contains(trial.complaint(wrong), "C[1][1]"));
  CHECK(contains(trial.complaint(gap), "gap"));
}

TEST_CASE("bad arguments are refused by name, before anything is touched") {
  float x[1] = {};
  const auto refuses = [&](const std::string& name, const GemmOptions& g, const float* a) {
    const doctest::Contains named(("argument " + name + " ").c_str());
    CHECK_THROWS_WITH_AS(sgemm(g, a, x, x, {}), named, BadArgument);
    CHECK_THROWS_WITH_AS(cpu_sgemm(g, a, x, x, {}), named, BadArgument);
  };
  refuses("m", {.m = -1}, x);
  refuses("k", {.k = -1}, x);
  refuses("lda", {.m = 2, .n = 3, .k = 4, .lda = 3}, x);
  refuses("ldb", {.op_b = Op::kTranspose, .m = 2, .n = 3, .k = 4, .ldb = 3}, x);
  refuses("ldc", {.order = Order::kColumnMajor, .m = 3, .n = 2, .k = 4, .ldc = 2}, x);
  refuses("batch.count", {.batch = {-1}}, x);
  refuses("outer_batch.stride_c", {.m = 1, .n = 1, .outer_batch = {2}}, x);
  refuses("a", {.m = 1, .n = 1, .k = 1}, nullptr);
  refuses("workspace.bytes", {.m = 4, .n = 4, .k = 100000}, x);
  CHECK_THROWS_WITH(sgemm({.m = 1, .n = 1}, x, x, x, {}, nullptr, {.tile = 9}),
                    doctest::Contains("tuning.tile"));
  CHECK_NOTHROW(sgemm({.m = 0, .n = 5, .k = 5}, nullptr, nullptr, nullptr, {}));
}
