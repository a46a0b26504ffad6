// The splits, by mma and by wgmma.

#include <algorithm>
#include <bit>
#include <cfloat>
#include <cmath>
#include <cstring>
#include <functional>

#include "04_column_major/tests/trial.hpp"
#include "common/harness/random.hpp"
#include "common/operations/gemm/reference.hpp"
#include "common/testing/findings.hpp"

using namespace course;
using namespace course::testing;

namespace {

struct Path {
  std::string name;
  Math math;
  GpuTuning tuning;
};

const Path kByWgmma{"TF32 by wgmma", Math::kSplitTf32, {.wgmma = true}},
    kInHalves{"FP16", Math::kSplit, {.wgmma = true}},
    kGathered{"TF32, gathered", Math::kSplitTf32, {.splits = 1, .wgmma = true, .packs = false}},
    kGatheredInHalves{
        "FP16, gathered", Math::kSplit, {.tile = 0, .splits = 1, .wgmma = true, .packs = false}};

std::vector<Path> split_paths() {
  if (tensor_cores() == TensorCores::kNone) skip("this GPU has no tensor cores for TF32");
  std::vector<Path> paths;
  if (tensor_cores() >= TensorCores::kMma)
    paths.push_back({"TF32 by mma", Math::kSplitTf32, {.splits = 1, .wgmma = false}});
  if (tensor_cores() >= TensorCores::kWgmma)
    paths.insert(paths.end(), {kByWgmma, kInHalves, kGathered, kGatheredInHalves});
  return paths;
}

std::vector<float> by(const Path& path, Trial trial) {
  trial.options.math = path.math;
  return on_gpu(trial, path.tuning);
}

Trial plain_product(int m, int n, int k) {
  return {{.m = m, .n = n, .k = k, .lda = k, .ldb = n, .ldc = n, .math = Math::kSplitTf32}, 0, 1};
}

double error_of(const Trial& t, const Path& path) {
  const std::vector<float> c = by(path, t);
  const Verdict verdict =
      check_product({t.a.data(), t.b.data(), c.data(), t.options.m, t.options.n, t.options.k},
                    Rounding::kWorstCase);
  CHECK(verdict.complaint == "");
  return verdict.error;
}

// `reshape(value, i)` gives an entry of A at place i along K, or of B at place -1 - i.
Trial reshaped(int k, const std::function<float(float, int)>& reshape) {
  const int side = kSimulated ? 16 : 128;
  Trial t = plain_product(side, side, k);
  for (int i = 0; i < side * k; ++i) {
    t.a[i] = reshape(t.a[i], i % k);
    t.b[i] = reshape(t.b[i], -1 - i / side);
  }
  return t;
}

// A's columns times d, and B's rows over d. The product stays the same.
auto graded(int span) {
  return [=](float x, int i) {
    const int exponent =
        static_cast<int>(random_bits(9, i < 0 ? -1 - i : i) % (2 * span + 1)) - span;
    return std::ldexp(x, i < 0 ? -exponent : exponent);
  };
}

float cubed(float x, int /*i*/) { return x * x * x; }  // Some values are tiny, as in real data.

void check_against_fp32(const std::string& inputs, int k,
                        const std::function<float(float, int)>& reshape) {
  const Trial trial = reshaped(k, reshape);
  const double fp32 = error_of(trial, {"FP32", Math::kFp32, {.splits = 1}});
  for (const Path& path : split_paths()) {
    const double error = error_of(trial, path);
    MESSAGE(inputs, ", K = ", k, ": FP32 ", fp32, ", ", path.name, " ", error);
    CHECK(error <= fp32);
  }
}

}  // namespace

TEST_CASE("the steps are right on ragged shapes") {
  for (const char* table : {"tensor", "split_batches"}) {
    const Finished finished = run("04_column_major", {"--table", table, "--ragged"});
    CHECK_MESSAGE(finished.status == 0, finished.output);
  }
}

TEST_CASE("random arguments, within FP32's tolerance, on each tile and with each instruction") {
  if (split_paths().empty()) return;
  int tried = 0;
  for (int seed = 0; tried < (kSimulated ? 18 : 400); ++seed) {
    Trial trial = Trial::random(seed, kSimulated ? 100 : 600);
    if (trial.options.k < 64) continue;
    trial.options.math = seed % 2 ? Math::kSplit : Math::kSplitTf32;
    const GpuTuning tuning =
        ++tried % 2 == 0 ? GpuTuning{.wgmma = true} : GpuTuning{1 + tried / 2 % 3, tried / 6 % 3};
    INFO(trial.description(), ", tile ", tuning.tile, ", splits ", tuning.splits);
    check_no_findings([&] { CHECK(trial.complaint(on_gpu(trial, tuning)) == ""); });
  }
}

TEST_CASE("the gathering loop, on each tile, with tiles cut or whole, and batches") {
  if (tensor_cores() != TensorCores::kWgmma) return skip("that needs an H100 or H200");
  for (int seed = 0, tried = 0; tried < (kSimulated ? 10 : 420); ++seed) {
    Trial trial = Trial::random(seed, kSimulated ? 150 : seed % 4 ? 500 : 1300);
    if (trial.options.k < 64) continue;
    // The first five tiles are in TF32, and the other three in FP16.
    const int tile = ++tried % 8;
    trial.options.math = tile < 5 ? Math::kSplitTf32 : Math::kSplit;
    const GpuTuning tuning = {.tile = tile % 5,
                              .splits = tried % 5 / 3 * (tried % 4),
                              .wgmma = true,
                              .packs = false,
                              .stream_k = tried % 5 == 0};
    INFO(trial.description(), ", tile ", tuning.tile, ", splits ", tuning.splits);
    std::vector<float> c;
    check_no_findings([&] { c = on_gpu(trial, tuning); });
    CHECK(trial.complaint(c) == "");
    CHECK(std::memcmp(on_gpu(trial, tuning).data(), c.data(), c.size() * sizeof(float)) == 0);
  }
}

TEST_CASE("on long sums it is as accurate as FP32") {
  const auto spread = [index = std::uint64_t{0}](float x, int) mutable {
    return std::ldexp(x, static_cast<int>(random_bits(9, index++) % 81) - 40);
  };
  const auto same = [](float x, int) { return x; };
  const auto positive = [](float x, int) { return std::abs(x); };
  check_against_fp32("uniform in ±1", 4096, same);
  check_against_fp32("all positive", 4096, positive);
  check_against_fp32("spread over 2^±40", 4096, spread);
  check_against_fp32("graded over 2^±40", 4096, graded(40));
  if (kSimulated) return;
  for (const int span : {4, 8, 10, 12, 16, 20})
    check_against_fp32("graded over 2^±" + std::to_string(span), 4096, graded(span));
  check_against_fp32("cubed", 4096, cubed);
  check_against_fp32("uniform in ±1", 65536, same);
  check_against_fp32("all positive", 65536, positive);
}

// FP32's products are exact and the split's are not, which shows when an entry has few terms.
TEST_CASE("on sparse matrices it is within the error of its products") {
  const Trial trial = reshaped(4096, [index = std::uint64_t{0}](float x, int) mutable {
    return random_bits(9, index++) % (kSimulated ? 20 : 100) == 0 ? x : 0;
  });
  const double fp32 = error_of(trial, {"FP32", Math::kFp32, {.splits = 1}});
  for (const Path& path : split_paths()) {
    const double error = error_of(trial, path);
    MESSAGE("sparse, K = 4096: FP32 ", fp32, ", ", path.name, " ", error);
    CHECK(error <= 0x1p-21);
  }
}

TEST_CASE("infinities, NaN and subnormals") {
  for (const Path& path : split_paths()) {
    const auto product = [&](float a, float b) {
      Trial t = plain_product(2, 2, 64);
      std::ranges::fill(t.a, 0);
      std::ranges::fill(t.b, 0);
      t.a[0] = a;
      t.b[0] = b;
      t.a[65] = t.b[3] = 3;
      const std::vector<float> c = by(path, t);
      CHECK(c[3] == 9);  // Another row and another column are not touched.
      return c[0];
    };
    CHECK(std::isnan(product(NAN, 1)));
    CHECK(std::isnan(product(std::bit_cast<float>(0x7FFFFFFF), 1)));  // The NaN that a GPU makes.
    CHECK(std::isnan(product(INFINITY, 1)));  // Its low part is ∞ − ∞.
    CHECK(std::isnan(product(1, FLT_MAX)));   // Its high part rounds up to ∞.
    CHECK(product(0x1.FFCp127F, 1) == 0x1.FFCp127F);
    CHECK(product(0x1p100F, 0x1p100F) == INFINITY);
    CHECK(product(0x1.00001p-110F, 0x1p110F) == 0x1.00001p0F);  // Its low part is subnormal.
    CHECK(product(0x1p-136F, 0x1p100F) == 0x1p-36F);            // TF32's smallest.
    CHECK(product(0x1p-138F, 0x1p100F) == 0);
    CHECK(product(0x1p-70F, 0x1p-70F) == 0x1p-140F);
  }
}

TEST_CASE("the device takes FP16 where its range is enough, and else TF32") {
  if (tensor_cores() != TensorCores::kWgmma) return skip("that needs an H100 or H200");
  const auto takes_tf32 = [](const Trial& t) { return by(kInHalves, t) == by(kByWgmma, t); };
  constexpr int kDepth = kSimulated ? 256 : 4096;
  CHECK_FALSE(takes_tf32(reshaped(kDepth, [](float x, int) { return x; })));
  CHECK_FALSE(takes_tf32(reshaped(kDepth, cubed)));
  CHECK_FALSE(takes_tf32(
      reshaped(kDepth, [](float x, int i) { return i < 0 ? x : std::max(0.0F, x * x * x); })));
  CHECK(takes_tf32(reshaped(kDepth, graded(40))));
  CHECK(
      takes_tf32(reshaped(kDepth, [](float x, int i) { return std::ldexp(x, i < 0 ? -80 : 80); })));

  Trial picked = reshaped(128, [](float x, int) { return x; });  // B picks out a lone tiny value.
  const int n = picked.options.n;
  for (int i = 0; i < 128 * n; ++i) picked.b[i] = i / n == i % n;
  picked.a[5] = 0x1.23456p-35F;
  CHECK(by(kInHalves, picked)[5] == picked.a[5]);
}

TEST_CASE("the gathering loop takes FP16 for the panels whose range allows it, and else TF32") {
  if (tensor_cores() != TensorCores::kWgmma) return skip("that needs an H100 or H200");
  const auto takes_tf32 = [](const Trial& t) {
    return by(kGatheredInHalves, t) == by(kGathered, t);
  };
  const auto scaled = [](int of_a, int of_b) {
    return reshaped(256, [=](float x, int i) { return std::ldexp(x, i < 0 ? of_b : of_a); });
  };
  CHECK_FALSE(takes_tf32(scaled(0, 0)));
  CHECK_FALSE(takes_tf32(scaled(40, -40)));
  CHECK_FALSE(takes_tf32(reshaped(256, [](float x, int) { return std::max(0.0F, x); })));
  CHECK(takes_tf32(reshaped(256, graded(40))));
  CHECK(takes_tf32(scaled(0, 60)));
  CHECK(takes_tf32(scaled(60, 0)));
  CHECK(takes_tf32(scaled(0, -90)));
  CHECK(takes_tf32(scaled(-90, 0)));
}

// Only a few rows of A have outliers, so the first pass does not see them, and stays in FP16.
TEST_CASE("the gathering loop in FP16 loses no outlier of A") {
  if (tensor_cores() != TensorCores::kWgmma) return skip("that needs an H100 or H200");
  constexpr int kRows = 1500, kSide = 100;
  Trial t = plain_product(kRows, kSide, kSide);
  for (int i = 0; i < kSide * kSide; ++i) t.b[i] = i / kSide == i % kSide ? 0x1.345678p3F : 0;
  t.a[7 * kSide + 99] = 0x1.234567p-35F;
  for (int k = 0; k < kSide; ++k) {
    t.a[700 * kSide + k] = std::ldexp(t.a[700 * kSide + k], -k);  // Graded.
    t.a[1203 * kSide + k] *= 0x1p90F;
    t.a[1499 * kSide + k] *= 0x1p-90F;
  }
  for (const int tile : {0, 1, 2}) {
    Path path = kGatheredInHalves;
    path.tuning.tile = tile;
    const std::vector<float> c = by(path, t);
    CHECK(c != by(kGathered, t));
    int wrong = 0;
    for (int i = 0; i < kRows * kSide; ++i) {
      const double exact = 1.0 * t.a[i] * t.b[0];
      wrong += !(std::abs(c[i] - exact) <= 0x1p-20 * std::abs(exact));
    }
    CHECK(wrong == 0);
  }
}

TEST_CASE("the gathering loop in FP16 makes no NaN of a huge value that meets only zeros") {
  if (tensor_cores() != TensorCores::kWgmma) return skip("that needs an H100 or H200");
  constexpr int kRows = 1500, kSide = 64;
  Trial t = plain_product(kRows, kSide, kSide);
  for (int i = 0; i < kSide * kSide; ++i) t.b[i] = i < kSide ? 0 : t.b[i] * 0x1p47F;
  t.a[1203 * kSide] = 0x1p127F;
  CHECK(by(kGatheredInHalves, t) != by(kGathered, t));
  CHECK(error_of(t, kGatheredInHalves) <= 0x1p-21);
}

TEST_CASE("Math::kSplit leaves a small product to FP32") {
  Trial split = plain_product(32, 32, 512), plain = split;
  split.options.math = Math::kSplit;
  plain.options.math = Math::kFp32;
  CHECK(on_gpu(split, {}) == on_gpu(plain, {}));
}

TEST_CASE("a short K stays in FP32") {
  Trial split = plain_product(9, 7, 63), plain = split;
  plain.options.math = Math::kFp32;
  CHECK(on_gpu(split, {}) == on_gpu(plain, {}));
}
