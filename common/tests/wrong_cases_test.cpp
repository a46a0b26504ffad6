// What a check shows of a wrong result, and how that is printed.

#include "common/testing/wrong_cases.hpp"

#include <numeric>

#include "common/grader/excerpt_text.hpp"
#include "common/operations/convolution/problem.hpp"
#include "common/operations/gemm/problem.hpp"
#include "common/operations/transpose/problem.hpp"
#include "common/support/text.hpp"

using namespace course;
using namespace course::testing;

namespace {

std::vector<float> counting_from(float first, std::size_t count) {
  std::vector<float> values(count);
  std::iota(values.begin(), values.end(), first);
  return values;
}

WrongOutput compare_floats(const ArrayShape& shape, const std::vector<float>& expected,
                           const std::vector<float>& actual, std::int64_t wrong) {
  return compare_round(shape, actual.data(), wrong, [&](std::int64_t index) {
    return ExpectedEntry{{expected[index]}, expected[index] == actual[index]};
  });
}

}  // namespace

TEST_CASE("a small product is printed whole, with its wrong and unwritten entries marked") {
  const std::vector<float> a = {1, 2, 3, 4}, b = {0.5, 0, 0, -1};
  std::vector<float> c = {0.5, 2, 1.5, 0};
  std::memset(&c[3], static_cast<int>(kPoison), sizeof(float));
  const Verdict verdict = check_product({a.data(), b.data(), c.data(), 2, 2, 2});
  CHECK(verdict.wrong_output.value().entry == "[0][1]");
  CHECK(to_text(*verdict.wrong_output, 90) == R"(A (2x2)         B (2x2)
    [0]  [1]          [0]     [1]
[0]   1    2    [0] 0.500   0.000
[1]   3    4    [1] 0.000  -1.000

expected C (2x2)     your C (2x2)
      [0]     [1]          [0]    [1]
[0] 0.500  -2.000    [0] 0.500  2.000*
[1] 1.500  -4.000    [1] 1.500      .*

A * marks a wrong entry. A dot is the rubbish that was there before the call.
)");
}

TEST_CASE("a large matrix is shown round its wrong entry, in any width") {
  constexpr int kRows = 300, kCols = 200;
  const std::vector<float> expected = counting_from(0.5, kRows * kCols);
  for (const int wrong : {0, 150 * kCols + 77, kRows * kCols - 1}) {
    std::vector<float> actual = expected;
    actual[wrong] = -7.25;
    const WrongOutput shown =
        compare_floats({"out", {{"row", kRows}, {"col", kCols}}}, expected, actual, wrong);
    for (const std::size_t columns : {20, 34, 54, 90}) {
      const std::string text = to_text(shown, columns);
      CHECK(contains(text, "-7.250*"));
      CHECK(contains(text, " " + std::to_string(wrong) + ".500"));
      CHECK(contains(text, "\n[" + std::to_string(wrong / kCols) + "]"));
      CHECK(contains(text, "300x200)"));
      for (const std::string& line : split(text, '\n')) CHECK_MESSAGE(line.size() <= columns, text);
    }
  }
}

TEST_CASE("numbers get the digits that tell them apart, whatever their size") {
  const auto text_of = [](const std::vector<float>& expected, const std::vector<float>& actual) {
    return to_text(compare_floats({"v", {{"i", std::ssize(actual)}}}, expected, actual, 0), 90);
  };
  CHECK(contains(text_of({0.12341F}, {0.12344F}), "0.12344*"));
  CHECK(contains(text_of({0.000244F}, {0.000488F}), "0.000488*"));
  CHECK(contains(text_of({3.1e38F}, {3.2e38F}), "3.2e+38*"));
  CHECK(contains(text_of({1e-40F, 0.5F}, {0, 0.5F}), "1e-40"));
  CHECK(contains(text_of({1}, {NAN}), "nan*"));
  CHECK(contains(text_of({1}, {-INFINITY}), "-inf*"));
}

TEST_CASE("a tensor is shown as the matrix that has the entry") {
  const std::vector<float> values = counting_from(0, 2 * 2 * 3 * 4);
  const ArrayShape nhwc{"in", {{"n", 2}, {"y", 2}, {"x", 3}, {"c", 4}}, true};
  const Excerpt excerpt = excerpt_of(nhwc, values.data(), {{"n", 1}, {"c", 2}, {"y", -5}});
  CHECK(excerpt.slice == "[n=1][y][x][c=2]");
  CHECK(excerpt.cells.at(0).at(0).value == 24 + 2);
  CHECK(excerpt.cells.at(1).at(2).value == 24 + 12 + 8 + 2);
  CHECK(excerpt_of({"none", {{"y", 0}, {"x", 3}}}, values.data(), {}).cells.empty());
}

TEST_CASE("each operation shows the values that its check wants") {
  CHECK(mend_entry_by_entry(Gemm(), {11, 9, 3}).entry == "[10][8]");
  CHECK(mend_entry_by_entry(Transpose(), {3, 10}).entry == "[9][2]");
  CHECK(mend_entry_by_entry(PixelTranspose(3), {3, 2}).inputs.at(0).cells[0][0].hex.size() == 6);

  const Shape shape = {2, 2, 5, 6, 3, 2, 3, 1, 1, 0, 0};
  CHECK(mend_entry_by_entry(Convolution(Layout::kNchw), shape).actual.slice == "[n=1][k=2][p][q]");
  const WrongOutput nhwc = mend_entry_by_entry(Convolution(Layout::kNhwc, true), shape);
  CHECK(nhwc.actual.slice == "[n=1][p][q][k=2]");
  CHECK(nhwc.inputs.at(3).slice == "[k=2][r][s][c=1]");
  CHECK(nhwc.inputs.back().name == "bias");
  CHECK(mend_entry_by_entry(PooledConvolution(), shape).entry == "[1][1][1][2]");
}
