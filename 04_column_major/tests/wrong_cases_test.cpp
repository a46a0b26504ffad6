// A wrong product is shown as matrices, in whatever order and type it is stored.

#include "common/testing/wrong_cases.hpp"

#include "04_column_major/problems/gemm_8bit.hpp"
#include "04_column_major/problems/gemm_bf16.hpp"
#include "04_column_major/problems/sgemm.hpp"

using namespace course;
using namespace course::testing;

TEST_CASE("each product shows the values that its check wants") {
  const Shape shape = {3, 4, 5};
  CHECK(mend_entry_by_entry(Sgemm(), shape).entry == "[2][3]");
  const WrongOutput blas =
      mend_entry_by_entry(Sgemm({.transpose_a = true, .alpha = 2, .beta = 3, .gap = 1}), shape);
  CHECK(blas.inputs.at(0).name == "A transposed");
  CHECK(blas.inputs.at(2).name == "the old C");
  CHECK(mend_entry_by_entry(GemmBf16(), shape).inputs.at(1).name == "B transposed");
  mend_entry_by_entry(Gemm8Bit(), shape);
  mend_entry_by_entry(Gemm8Bit({.a_by_columns = true, .c_by_columns = true}), shape);
}

TEST_CASE("a write to the gap between two columns is shown where it lies") {
  const auto write_to_gap = [](const Operands& x) { x.result<float>()[5 + 3] = 1; };
  const Sgemm problem({.gap = 1});  // With m = 2, ldc is 5.
  const Outcome outcome =
      Workbench(problem, {2, 3, 4}, 1).run({.name = "", .where = kCpu, .call = write_to_gap}, {});
  const WrongOutput& shown = outcome.verdict.wrong_output.value();
  CHECK(shown.entry == "[1][3]");
  CHECK(shown.location.value().offset == 8 * sizeof(float));
  CHECK(count_marks(shown.actual) == 1);
}
