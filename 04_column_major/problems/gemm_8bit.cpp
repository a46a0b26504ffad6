#include "04_column_major/problems/gemm_8bit.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <climits>
#include <cmath>

#include "common/harness/mistakes.hpp"
#include "common/operations/gemm/problem.hpp"
#include "common/support/text.hpp"

namespace course {
namespace {

using Index = std::int64_t;
__extension__ using Wide = __int128;  // No product of two 64-bit numbers overflows it.

// By division, so that the reference shares no trick with a kernel.
int rescale(Index sum, const Gemm8Bit::Scale& scale, bool round) {
  const Wide divisor = Wide{1} << scale.shift;
  const Wide scaled = Wide{sum + scale.offset} * scale.mult + (round ? divisor / 2 : 0);
  return scaled < 0 ? 0 : static_cast<int>(std::min<Wide>(scaled / divisor, 255));
}

// The low byte of the rescaled sum, which is what is left if it is not clamped.
int wrapped(Index sum, const Gemm8Bit::Scale& scale) {
  const Wide half = (Wide{1} << scale.shift) / 2;
  return static_cast<std::uint8_t>((Wide{sum + scale.offset} * scale.mult + half) >> scale.shift);
}

// A matrix with its offset added, as `lines` runs of k values.
std::vector<std::int16_t> along_k(const std::uint8_t* x, Index lines, Index k, bool already,
                                  int offset) {
  std::vector<std::int16_t> values(lines * k);
#pragma omp parallel for if (values.size() > kWorthThreads)
  for (Index line = 0; line < lines; ++line) {
    for (Index i = 0; i < k; ++i)
      values[line * k + i] = x[already ? line * k + i : i * lines + line] + offset;
  }
  return values;
}

std::vector<std::uint8_t> in_row_major_order(const void* matrix, Index rows, Index cols,
                                             bool by_columns) {
  const auto* bytes = static_cast<const std::uint8_t*>(matrix);
  std::vector<std::uint8_t> copy(rows * cols);
  for (Index i = 0; i < rows * cols; ++i)
    copy[i] = bytes[by_columns ? i % cols * rows + i / cols : i];
  return copy;
}

WrongOutput show_byte_product(const Operands& x, const Gemm8Bit::Form& form, Index row, Index col,
                              const std::function<int(Index row, Index col)>& expected) {
  const Index m = x.shape[0], n = x.shape[1], k = x.shape[2];
  const std::vector<std::uint8_t> a = in_row_major_order(x.inputs[0], m, k, form.a_by_columns),
                                  b = in_row_major_order(x.inputs[1], k, n, form.b_by_columns),
                                  c = in_row_major_order(x.output, m, n, form.c_by_columns);
  const ProductShapes shapes(m, n, k);
  WrongOutput shown = compare_round(shapes.c, c.data(), row * n + col, [&](Index index) {
    const int value = expected(index / n, index % n);
    return ExpectedEntry{{static_cast<double>(value)}, c[index] == value};
  });
  const Coordinates focus = {{"row", row}, {"col", col}};
  shown.inputs = {excerpt_of(shapes.a, a.data(), focus), excerpt_of(shapes.b, b.data(), focus)};
  shown.address = x.result<std::uint8_t>() + (form.c_by_columns ? col * m + row : row * n + col);
  return shown;
}

}  // namespace

Call Gemm8Bit::bind(std::function<Function> function) {
  return [function = std::move(function)](const Operands& x) {
    const Gemm8Bit& problem = of(x);
    const Form& form = problem.form_;
    const Scale scale = problem.scale(x.shape[2]);
    function(x.input<std::uint8_t>(0), x.input<std::uint8_t>(1), x.result<std::uint8_t>(),
             x.shape[0], x.shape[1], x.shape[2], form.a_by_columns, form.b_by_columns,
             form.c_by_columns, form.a_offset, form.b_offset, scale.offset, scale.mult, scale.shift,
             x.workspace);
  };
}

std::vector<Gemm8Bit::Form> Gemm8Bit::hard_forms() {
  return {
      {},
      {.a_by_columns = true,
       .b_by_columns = true,
       .c_by_columns = true,
       .a_offset = 0,
       .b_offset = -255},
      {.b_by_columns = true, .a_offset = -128, .b_offset = -128, .scale = Scale{100, 1, 0}},
      {.a_by_columns = true,
       .c_by_columns = true,
       .a_offset = -128,
       .b_offset = -127,
       .scale = Scale{INT_MAX, 256, 32}},
      {.c_by_columns = true, .a_offset = -3, .b_offset = -250, .scale = Scale{-5, -3, 14}},
      {.a_by_columns = true,
       .b_by_columns = true,
       .a_offset = -128,
       .b_offset = -128,
       .scale = Scale{INT_MIN, INT_MAX, 32}},
      {.b_by_columns = true,
       .c_by_columns = true,
       .a_offset = -127,
       .b_offset = -128,
       .scale = Scale{3, INT_MAX, 32}},
      {.a_by_columns = true, .a_offset = 7, .b_offset = 0},
  };
}

Gemm8Bit::Scale Gemm8Bit::scale(int k) const {
  if (form_.scale) return *form_.scale;
  // Bytes have a mean of 127.5 and a variance of 5461. Map the mean sum to 128, and one standard
  // deviation to 50, so that about one result in a hundred is clamped.
  constexpr double kVariance = 5461;
  constexpr int kShift = 32;
  const double a = 127.5 + form_.a_offset, b = 127.5 + form_.b_offset;
  const double unit = std::sqrt(k * kVariance * (kVariance + a * a + b * b)) / 50;
  const double offset = std::clamp<double>(128 * unit - k * a * b, INT_MIN, INT_MAX);
  return {static_cast<int>(offset), static_cast<int>(std::ldexp(1 / unit, kShift)), kShift};
}

Extents Gemm8Bit::extents(const Shape& shape) const {
  const std::uint64_t m = shape[0], n = shape[1], k = shape[2];
  return {{array_of<std::uint8_t>(m * k), array_of<std::uint8_t>(k * n)},
          array_of<std::uint8_t>(m * n)};
}

double Gemm8Bit::work(const Shape& shape) const { return Gemm().work(shape); }
std::vector<Shape> Gemm8Bit::ragged_shapes() const { return Gemm().ragged_shapes(); }
std::vector<Shape> Gemm8Bit::large_ragged_shapes() const { return Gemm().large_ragged_shapes(); }

std::string Gemm8Bit::variant() const {
  std::vector<std::string> by_columns;
  if (form_.a_by_columns) by_columns.emplace_back("A");
  if (form_.b_by_columns) by_columns.emplace_back("B");
  if (form_.c_by_columns) by_columns.emplace_back("C");
  return by_columns.empty() ? "" : "with " + join(by_columns, ", ") + " by columns";
}

std::string Gemm8Bit::name_arguments(const Shape& shape) const {
  const Scale c = scale(shape[2]);
  return fmt::format(
      "{}, a_by_columns = {}, b_by_columns = {}, c_by_columns = {}, a_offset = {}, b_offset = {}, "
      "c_offset = {}, c_mult = {}, c_shift = {}",
      Problem::name_arguments(shape), form_.a_by_columns, form_.b_by_columns, form_.c_by_columns,
      form_.a_offset, form_.b_offset, c.offset, c.mult, c.shift);
}

// There is no rounding error for a sample to stand for, so up to 4096 cubed every entry is
// compared. Beyond that, in a sample, each band of rows has its own share of the columns.
Verdict Gemm8Bit::check(const Operands& x) const {
  const Index m = x.shape[0], n = x.shape[1], k = x.shape[2];
  const auto a = along_k(x.input<std::uint8_t>(0), m, k, !form_.a_by_columns, form_.a_offset);
  const auto b = along_k(x.input<std::uint8_t>(1), n, k, form_.b_by_columns, form_.b_offset);
  const auto sum = [&](Index row, Index col) {
    constexpr Index kFitsInt = 4096;  // Terms that can be added in 32 bits, which is much faster.
    Index total = 0;
    for (Index first = 0; first < k; first += kFitsInt) {
      int part = 0;
      for (Index i = first; i < std::min(k, first + kFitsInt); ++i)
        part += a[row * k + i] * b[col * k + i];
      total += part;
    }
    return total;
  };
  const auto result = [&](Index row, Index col) -> int {
    return x.result<std::uint8_t>()[form_.c_by_columns ? col * m + row : row * n + col];
  };

  const Scale s = scale(x.shape[2]);
  constexpr Index kBand = 16;  // Rows of A that stay in the cache while B goes by.
  const Index apart = x.coverage == Coverage::kEveryEntry
                          ? 1
                          : static_cast<Index>(work(x.shape) / work(cube(4096))) | 1;
  Index wrong = 0, unclamped = 0, first = m * n;
#pragma omp parallel for reduction(+ : wrong, unclamped) reduction(min : first) if (m * n * k > Index{kWorthThreads})
  for (Index top = 0; top < m; top += kBand) {
    for (Index col = top / kBand % std::min(apart, n); col < n; col += apart) {
      for (Index row = top; row < std::min(m, top + kBand); ++row) {
        const Index exact = sum(row, col);
        if (result(row, col) == rescale(exact, s, true)) continue;
        ++wrong;
        unclamped += result(row, col) == wrapped(exact, s);
        first = std::min(first, row * n + col);
      }
    }
  }
  if (wrong == 0) return {};

  const Index row = first / n, col = first % n, exact = sum(row, col);
  Verdict verdict{
      fmt::format("C[{}][{}] is {}, but should be {} ({} of {} wrong)", row, col, result(row, col),
                  rescale(exact, s, true), with_commas(wrong), with_commas(m * n)),
      1};
  verdict.details = {fmt::format("its sum is {}, with c_offset = {}, c_mult = {} and c_shift = {}",
                                 exact, s.offset, s.mult, s.shift)};
  verdict.wrong_output = show_byte_product(
      x, form_, row, col, [&](Index i, Index j) { return rescale(sum(i, j), s, true); });
  if (is_unwritten(x.result<std::uint8_t>(), m * n)) {
    verdict.likely_causes = {"C is as it was before the call, so was anything written?"};
  } else if (unclamped == wrong) {
    verdict.likely_causes = {"it wrapped round: clamp to 0..255 before converting to a byte"};
  } else if (result(row, col) == rescale(exact, s, false)) {
    verdict.likely_causes = {"it was rounded down: add half of 2^c_shift before the shift"};
  } else if (Wide{std::abs(exact + s.offset)} * std::abs(s.mult) > INT_MAX) {
    verdict.likely_causes = {
        "if your sum is the same, note that this rescaling does not fit in 32 bits"};
  }
  return verdict;
}

}  // namespace course
