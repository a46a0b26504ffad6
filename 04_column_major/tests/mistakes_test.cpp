// The mistakes that learners make with layouts, scalars and bytes.

#include "common/device/check.hpp"
#include "common/testing/exercises.hpp"

using namespace course;
using namespace course::testing;

static Finished grade(const std::string& exercise, const std::string& step, const Edits& edits) {
  return grade_edited("04_column_major", exercise, "steps/" + step, edits);
}

TEST_CASE("each common mistake fails with its own advice") {
  if (!kSimulated) return skip("the sim build grades");
  check_mistake(grade("columns", "1_x_on_columns.cu", {}), "along a column of C");
  check_mistake(grade("columns", "2_x_on_rows.cu", {{"a[i * m + row]", "a[row * k + i]"}}),
                "A is read in the wrong order");
  check_mistake(grade("blas", "4_blas.cu", {{"beta == 0 ? 0 : ", ""}}),
                "with beta = 0, C must not be read");
  check_mistake(
      grade("blas", "4_blas.cu", {{"a, lda, transpose_a", "a, transpose_a ? k : m, transpose_a"}}),
      "A's columns are lda apart");
  check_mistake(grade("bytes", "5_bytes.cu", {{" + half)", " + 0 * half)"}}),
                "it was rounded down");
  check_mistake(grade("bytes", "5_bytes.cu", {{"std::int64_t{sum}", "sum"}}),
                "does not fit in 32 bits");
  check_mistake(grade("bytes", "5_bytes.cu", {{"scaled > 255 ? 255 : ", ""}}), "it wrapped round");
  check_mistake(grade("blas", "4_blas.cu",
                      {{"a, lda, transpose_a", "a, transpose_a ? m : lda, transpose_a"}}),
                "with A transposed");
  const auto swap = [](const std::string& arguments) {
    return grade_edited("04_column_major", "swap", "exercises/solutions/swap.cu",
                        {{"b, a, c, n, m, k", arguments}});
  };
  check_mistake(swap("a, b, c, m, n, k"), "as if it were stored in the other order");
  check_mistake(swap("b, a, c, m, n, k"), "which size the index multiplies by");
}

TEST_CASE("testing C for NaN does not pass for testing beta") {
  if (!kSimulated) return skip("the sim build grades");
  check_mistake(
      grade("find_the_bug", "4_blas.cu", {{"beta == 0 ?", "isnan(c[col * ldc + row]) ?"}}),
      "C must not be read");
}

TEST_CASE("lazy answers for the tensor cores fail") {
  if (!kSimulated) return skip("the sim build grades");
  const auto edited = [](const std::string& exercise, const std::string& solution,
                         const Edits& edits) {
    return grade_edited("04_column_major", exercise, "tensor_cores/exercises/solutions/" + solution,
                        edits);
  };
  check_mistake(edited("fragments", "wmma.cu", {}), "straight into its registers");
  check_mistake(edited("wmma", "wmma.cu", {{"wmma::col_major", "wmma::row_major"}}),
                "right      NO");
  check_mistake(grade_edited("04_column_major", "split", "../03_tiled_shared/steps/1_tiled.cu", {}),
                "belong on the tensor cores");
  check_mistake(edited("split", "split.cu", {{"mma(part, a_high, b_low);", ""}}), "right      NO");
  check_mistake(
      edited("split", "split.cu",
             {{"float part[4] = {};", "float (&part)[4] = sums;"}, {"sums[i] += part[i]", "{}"}}),
      "at size 16x16x4096");
}

TEST_CASE("an untouched starter is told of no mistake that it has not made") {
  if (!kSimulated) return skip("the sim build grades");
  check_mistake(grade_edited("04_column_major", "dp4a", "exercises/6_dp4a.cu", {}),
                "was anything written?");
  const Finished wmma =
      grade_edited("04_column_major", "wmma", "tensor_cores/exercises/7_wmma.cu", {});
  check_mistake(wmma, "right      NO");
  CHECK(wmma.output.find("beta") == std::string::npos);
}

TEST_CASE("the products must be made four at a time") {
  if (!kSimulated) return skip("the sim build grades");
  check_mistake(grade_edited("04_column_major", "dp4a", "steps/5_bytes.cu", {}),
                "four bytes in each word");
  check_mistake(grade_edited("04_column_major", "dp4a", "exercises/solutions/dp4a.cu",
                             {{"start += 4 * kTile", "start += kTile"},
                              {"byte < 4", "byte < 1"},
                              {"4 * x +", "x +"},
                              {"4 * y +", "y +"}}),
                "four bytes in each word");
}
