// The products of BF16 and of bytes, by each kernel that this machine has.

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <course/narrow_gemm.hpp>
#include <cstring>

#include "04_column_major/lib/narrow_schedule.hpp"
#include "04_column_major/problems/gemm_8bit.hpp"
#include "04_column_major/tensor_cores/library_steps.hpp"
#include "04_column_major/tests/trial.hpp"
#include "common/harness/workbench.hpp"
#include "common/testing/findings.hpp"

using namespace course;
using namespace course::testing;

namespace {

using Bf16 = __nv_bfloat16;

std::vector<GpuTuning> kernels() {
  std::vector<GpuTuning> all = {{.mma = false}};
  if (tensor_cores() >= TensorCores::kMma) all.push_back({.wgmma = false});
  if (tensor_cores() >= TensorCores::kWgmma) all.push_back({.wgmma = true});
  return all;
}

template <class To, class From>
std::vector<To> converted(const std::vector<From>& values) {
  std::vector<To> result(values.size());
  std::ranges::transform(values, result.begin(), [](From x) { return To(float(x)); });
  return result;
}

// Hopper's kernel on each of its tiles in turn: with whole tiles, by stream-K, and with K split.
GpuTuning hopper_tuning(int turn) {
  const int tiles = narrow::kTileShapes.size(), way = turn / tiles % 3;
  return {.tile = turn % tiles, .splits = way == 2 ? 3 : 1, .wgmma = true, .stream_k = way == 1};
}

std::string describe(const GpuTuning& tuning) {
  return fmt::format("mma {}, wgmma {}, tile {}, splits {}, stream-K {}", tuning.mma,
                     tuning.wgmma.value_or(false), tuning.tile, tuning.splits, tuning.stream_k);
}

template <class Out>
std::vector<float> in_bf16(const Trial& t, const GpuTuning& tuning) {
  const DeviceBuffer<Bf16> a(converted<Bf16>(t.a)), b(converted<Bf16>(t.b));
  const DeviceBuffer<Out> c(converted<Out>(t.c));
  const DeviceBuffer<std::byte> space(bf16_gemm_workspace_bytes(t.options) + 4);
  bf16_gemm(t.options, a.data() + t.offset, b.data() + t.offset, c.data() + t.offset,
            {space.data() + 4, space.size() - 4}, nullptr, tuning);
  return converted<float>(c.to_vector());
}

// The sums must be FP32's, and a C of BF16 must have the same sums, rounded.
void check_bf16(Trial trial, const GpuTuning& tuning) {
  for (auto* values : {&trial.a, &trial.b, &trial.c})
    *values = converted<float>(converted<Bf16>(*values));
  INFO(trial.description(), ", ", describe(tuning));
  check_no_findings([&] {
    const std::vector<float> sums = in_bf16<float>(trial, tuning);
    CHECK(trial.complaint(sums) == "");
    const std::vector<float> rounded = converted<float>(converted<Bf16>(sums));
    CHECK(std::memcmp(in_bf16<Bf16>(trial, tuning).data(), rounded.data(), 4 * sums.size()) == 0);
  });
}

// A trial's arrays give the places of bytes as well as of floats. Each float's own bits give its
// byte, so whatever may not be read or written, and holds NaN, has one too.
void check_bytes(Trial trial, const GpuTuning& tuning) {
  const auto bytes_of = [](const std::vector<float>& values) {
    std::vector<std::uint8_t> bytes(values.size());
    std::ranges::transform(values, bytes.begin(),
                           [](float x) { return std::bit_cast<std::uint32_t>(x) >> 12; });
    return bytes;
  };
  trial.options.alpha = 1;
  trial.options.beta = 0;
  INFO(trial.description(), ", ", describe(tuning));
  const Gemm8Bit problem;
  const Gemm8Bit::Scale scale = problem.scale(std::max(1, trial.options.k));
  const Quantization q{problem.form().a_offset, problem.form().b_offset, scale.offset, scale.mult,
                       scale.shift};
  const auto a = bytes_of(trial.a), b = bytes_of(trial.b);
  std::vector<std::uint8_t> expected = bytes_of(trial.c);
  const DeviceBuffer<std::uint8_t> of_a(a), of_b(b), of_c(expected);
  const DeviceBuffer<std::byte> space(u8_gemm_workspace_bytes(trial.options));
  check_no_findings([&] {
    u8_gemm(trial.options, q, of_a.data() + trial.offset, of_b.data() + trial.offset,
            of_c.data() + trial.offset, {space.data(), space.size()}, nullptr, tuning);
  });

  trial.for_each_entry([&](const Trial::Entry& entry) {
    std::int64_t sum = q.c_offset;
    for (std::int64_t i = 0; i < trial.options.k; ++i) {
      sum += (a[entry.a + i * entry.a_step] + q.a_offset) *
             (b[entry.b + i * entry.b_step] + q.b_offset);
    }
    const std::int64_t half = std::int64_t{1} << (q.c_shift - 1);
    expected[entry.c] = std::clamp<std::int64_t>((sum * q.c_mult + half) >> q.c_shift, 0, 255);
  });
  CHECK((of_c.to_vector() == expected));
}

}  // namespace

TEST_CASE("the steps are right on ragged shapes") {
  for (const char* table : {"bf16", "int8", "bf16_nn", "bf16_batches", "int8_batches"}) {
    const Finished finished = run("04_column_major", {"--table", table, "--ragged"});
    CHECK_MESSAGE(finished.status == 0, finished.output);
  }
}

TEST_CASE("BF16: random arguments give FP32's sums, and a C of BF16 has them rounded") {
  for (const GpuTuning& kernel : kernels()) {
    for (int seed = 0; seed < (kSimulated ? 10 : 300); ++seed)
      check_bf16(Trial::random(seed, kSimulated ? 80 : seed % 10 ? 300 : 1500), kernel);
  }
}

TEST_CASE("bytes: exact with random gaps, alignments and batches") {
  for (const GpuTuning& kernel : kernels()) {
    for (int seed = 0; seed < (kSimulated ? 8 : 100); ++seed)
      check_bytes(Trial::random(seed, kSimulated ? 60 : 300, {.alignment = 16}), kernel);
  }
}

TEST_CASE("Hopper's kernel, on each tile and with each schedule") {
  if (tensor_cores() != TensorCores::kWgmma) return skip("that needs an H100 or H200");
  const int tiles = narrow::kTileShapes.size();
  for (int seed = 0; seed < (kSimulated ? tiles : 4 * 3 * tiles); ++seed) {
    // The simulator takes each tile once. The schedules take turns, and so do the types.
    const GpuTuning tuning = hopper_tuning(kSimulated ? seed + seed % 3 * tiles : seed);
    // Only a long K is cut. With ragged sides and aligned rows, TMA meets every kind of edge.
    const Trial::Recipe recipe = {.alignment = 16, .sides_are_ragged = true, .least_k = 1000};
    const Trial trial = Trial::random(seed, kSimulated ? 80 : 500, recipe);
    if (!kSimulated || seed % 4 == 0) check_bf16(trial, tuning);
    if (!kSimulated || seed % 4 != 0) check_bytes(trial, tuning);
  }
}

TEST_CASE("Hopper's kernel transposes bytes that do not lie along K") {
  if (tensor_cores() != TensorCores::kWgmma) return skip("that needs an H100 or H200");
  constexpr int kLd = 720, kTiles = narrow::kTileShapes.size();
  for (int seed = 0; seed < (kSimulated ? 4 : 4 * kTiles); ++seed) {
    // The last boxes are ragged, and K ends within a panel.
    const GemmOptions options{.op_a = seed & 1 ? Op::kTranspose : Op::kNone,
                              .op_b = seed & 2 ? Op::kTranspose : Op::kNone,
                              .m = kSimulated ? 133 : 717,
                              .n = kSimulated ? 75 : 587,
                              .k = kSimulated ? 140 : 650,
                              .lda = kLd,
                              .ldb = kLd,
                              .ldc = kLd};
    const int tile = kSimulated ? seed * 5 % 8 : seed / 4;
    check_bytes(Trial(options, 0, seed),
                {.tile = tile, .splits = 1, .wgmma = true, .packs = false});
  }
}

TEST_CASE("Hopper's kernel, with several tiles for each block") {
  if (tensor_cores() != TensorCores::kWgmma) return skip("that needs an H100 or H200");
  // Each product is a ragged corner of a tile, and they overlap in A and B.
  constexpr int kInner = kSimulated ? 70 : 450;
  const GemmOptions options{.op_b = Op::kTranspose,
                            .m = 19,
                            .n = 16,
                            .k = kSimulated ? 48 : 1030,
                            .lda = 1040,
                            .ldb = 1056,
                            .ldc = 32,
                            .batch = {kInner, 16, 32, 19 * 32},
                            .outer_batch = {2, 0, 48, kInner * 19 * 32}};
  const Trial trial(options, 0, 1);
  constexpr int kSmallestAlone = 5;  // Of the tiles that have a multiprocessor to themselves.
  if (kSimulated) return check_bytes(trial, hopper_tuning(kSmallestAlone));
  for (int turn = 0; turn < 2 * std::ssize(narrow::kTileShapes); ++turn) {
    check_bf16(trial, hopper_tuning(turn));
    check_bytes(trial, hopper_tuning(turn));
  }
}

TEST_CASE("a batch that is too large for one launch goes in parts" * doctest::skip(kSimulated)) {
  // More products than a grid has rows, as one long batch and as many short ones.
  for (const int inner : {70000, 7}) {
    const GemmOptions options{.m = 2,
                              .n = 3,
                              .k = 5,
                              .lda = 5,
                              .ldb = 3,
                              .ldc = 3,
                              .batch = {inner, 1, 2, 6},
                              .outer_batch = {70000 / inner + 1, 3, 1, 6 * inner}};
    for (const GpuTuning& kernel : kernels()) check_bytes(Trial(options, 1, 1), kernel);
  }
  // More copies than the workspace has room for.
  const GemmOptions options{
      .m = 1, .n = 3, .k = 4001, .lda = 4001, .ldb = 3, .ldc = 3, .batch = {5000, 1, 2, 3}};
  CHECK(bf16_gemm_workspace_bytes(options) < 5000ULL * 3 * 4001 * sizeof(Bf16));
  check_bf16(Trial(options, 1, 1), {});
}

TEST_CASE("bytes: exact in every order, and at extreme scales") {
  std::vector<Shape> shapes = {{37, 29, 1}, {16, 144, 32}, {5, 67, 131}};
  if (!kSimulated) shapes.insert(shapes.end(), {{515, 777, 1031}, {2304, 2560, 384}});
  for (const Gemm8Bit::Form& form : Gemm8Bit::hard_forms()) {
    const Gemm8Bit problem(form);
    for (const GpuTuning& kernel : kernels()) {
      for (const Shape& shape : shapes) {
        const Outcome outcome = Workbench(problem, shape, 1)
                                    .run(u8_step(kernel, {.name = ""}), {.trace = shape[2] == 32});
        CHECK(describe_trouble(outcome, problem.variant()) == "");
      }
    }
  }
}

TEST_CASE("bytes: products that add up to more than 2^32 leave a small sum exact") {
  const int k = 70000;
  const DeviceBuffer<std::uint8_t> all_255(std::vector<std::uint8_t>(k, 255)), c(1);
  const GemmOptions options{.op_b = Op::kTranspose, .m = 1, .n = 1, .k = k};
  const DeviceBuffer<std::byte> space(u8_gemm_workspace_bytes(options));
  for (const GpuTuning& kernel : kernels()) {
    if (kSimulated && kernel.mma) continue;  // A whole tile of that depth would take a minute.
    u8_gemm(options, {.a_offset = -254, .b_offset = -254, .c_shift = 9}, all_255.data(),
            all_255.data(), c.data(), {space.data(), space.size()}, nullptr, kernel);
    CHECK(c.to_vector()[0] == 137);  // 70000 / 512 = 136.7
  }
}

TEST_CASE("bad arguments are refused by name") {
  std::uint8_t x[1] = {};
  const auto refuses = [&](const std::string& name, const GemmOptions& g, const Quantization& q) {
    CHECK_THROWS_WITH_AS(u8_gemm(g, q, x, x, x, {}),
                         doctest::Contains(("argument " + name).c_str()), BadArgument);
  };
  refuses("alpha", {.alpha = 2}, {});
  refuses("beta", {.beta = 1}, {});
  refuses("c_shift", {}, {.c_shift = 33});
  refuses("workspace.bytes", {.m = 1, .n = 1, .k = 1}, {});
  float c = 0;
  CHECK_THROWS_WITH(bf16_gemm({.m = 1, .n = 1, .k = 1}, nullptr, nullptr, &c, {}),
                    "argument a is null");
}
