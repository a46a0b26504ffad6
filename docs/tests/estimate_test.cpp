// The estimate against an H100, on kernels that it was not fitted to.

#include <cmath>

#include "common/testing/testing.hpp"
#include "docs/generator/accuracy.hpp"

using namespace course;
using namespace course::docs;
using namespace course::testing;

static void check_accuracy(const std::vector<Trial>& trials) {
  const EstimateAccuracy accuracy = accuracy_of(trials);
  CHECK(accuracy.median_error <= 0.25);
  CHECK(accuracy.within_two >= 0.85);
  CHECK(accuracy.pairs >= 5);
  CHECK(accuracy.pairs_in_order >= 0.9 * accuracy.pairs);
}

TEST_CASE("the measure of accuracy counts misses and wrong orders") {
  const EstimateAccuracy accuracy =
      accuracy_of({{"a", 1, 3}, {"a", 2, 2.2}, {"a", 4, 4}, {"b", 9, 10.8}});
  CHECK(accuracy.median_error == doctest::Approx(0.15));
  CHECK(accuracy.within_two == 0.75);
  CHECK(accuracy.pairs == 3);
  CHECK(accuracy.pairs_in_order == 2);
}

TEST_CASE("held-out kernels get the H100's times, instructions, registers and occupancy") {
  if (!has_nvcc_13_0()) return;
  const Calibration held_out("held_out", "h100");
  check_accuracy(held_out.trials());
  for (std::size_t i = 0; i < held_out.measured.rows.size(); ++i) {
    CAPTURE(held_out.measured.cell(i, "kernel"));
    for (const char* column : {"registers", "occupancy"})
      CHECK(held_out.estimated.cell(i, column) == held_out.measured.cell(i, column));
    for (const char* column : {"instructions", "gld_sectors"}) {
      CHECK(std::stod(held_out.estimated.cell(i, column)) ==
            doctest::Approx(std::stod(held_out.measured.cell(i, column))).epsilon(0.03));
    }
  }
}

TEST_CASE("so do chapter 03's steps") {
  if (has_nvcc_13_0()) check_accuracy(trials_of_chapter("03_tiled_shared"));
}

TEST_CASE("held-out kernels for tensor cores get the H100's times") {
  if (!has_nvcc_13_0()) return;
  const std::vector<Trial> trials = Calibration("tensor_held_out", "h100").trials();
  check_accuracy(trials);
  CHECK(accuracy_of(trials).median_error <= 0.15);
}

TEST_CASE("each BF16 step is within a fifth of its published time, and in the right order") {
  if (!has_nvcc_13_0()) return;
  const std::vector<Trial> trials = trials_of_chapter("04_column_major", "bf16");
  CHECK(trials.size() == 12);
  for (const Trial& trial : trials) CHECK(std::abs(trial.estimated / trial.measured - 1) <= 0.2);
  const EstimateAccuracy accuracy = accuracy_of(trials);
  CHECK(accuracy.pairs_in_order == accuracy.pairs);
}

TEST_CASE("launches that find data in L2 get the H100's times") {
  if (!has_nvcc_13_0()) return;
  const Calibration warm("warm_cache", "h100");
  const double error = accuracy_of(warm.trials("estimated_ms")).median_error;
  CHECK(error <= 0.1);
  CHECK(error < accuracy_of(warm.trials("cold_ms")).median_error);
}

TEST_CASE("whole programs get the H200's times to within a factor of two, and in the right order") {
  if (!has_nvcc_13_0()) return;
  std::vector<Trial> trials;
  for (const WholeProgram& program : whole_programs()) {
    CAPTURE(program.name);
    CHECK(std::abs(std::log2(program.trial.estimated / program.trial.measured)) <= 1);
    trials.push_back(program.trial);
  }
  const EstimateAccuracy accuracy = accuracy_of(trials);
  CHECK(accuracy.median_error <= 0.2);
  CHECK(accuracy.pairs >= 15);
  CHECK(accuracy.pairs_in_order == accuracy.pairs);
}
