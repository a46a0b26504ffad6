#include "common/simulator/ptx/instructions/matrix_product.hpp"

#include <limits>

#include "common/simulator/ptx/instructions/float_modifiers.hpp"
#include "common/simulator/ptx/instructions/tensor_core.hpp"

namespace course::sim::ptx {
namespace {

// A matrix in row-major order. Only integers come in larger ones than the default.
template <class T, int kMostEntries = 512>
using MatrixEntries = std::array<T, kMostEntries>;

bool is_fp8(Type type) { return type == Type::kE4m3 || type == Type::kE5m2; }

MatrixEntries<double> read_float_matrix(const Warp& warp, const FragmentLayout& layout,
                                        const Operand& first_register) {
  MatrixEntries<std::uint32_t> bits;
  layout.read(warp, &first_register, [&](int index, std::uint32_t entry) { bits[index] = entry; });
  MatrixEntries<double> values;
  const auto convert = [&](auto value_of) {
    for (int i = 0; i < layout.rows() * layout.columns(); ++i) values[i] = value_of(bits[i]);
  };
  if (layout.type() == Type::kF16) {
    convert([](std::uint32_t entry) { return half_to_float(entry); });
  } else if (layout.type() == Type::kBf16) {
    convert([](std::uint32_t entry) { return bfloat_to_float(entry); });
  } else if (layout.type() == Type::kTf32) {
    convert([](std::uint32_t entry) { return tf32_to_float(entry); });
  } else if (layout.type() == Type::kF32) {
    convert([](std::uint32_t entry) { return from_bits<float>(entry); });
  } else {
    const FloatFormat format = layout.type() == Type::kE4m3 ? kE4m3Format : kE5m2Format;
    convert([&](std::uint32_t entry) { return value_of_float(format, entry); });
  }
  return values;
}

void write_float_matrix(Warp& warp, const Instruction& instruction, const FragmentLayout& layout,
                        const MatrixEntries<double>& values) {
  layout.write(warp, instruction.outputs(), [&](int index) -> std::uint32_t {
    const auto value = static_cast<float>(values[index]);
    return layout.type() == Type::kF16 ? float_to_half(value) : to_bits(with_canonical_nan(value));
  });
}

MatrixEntries<double> units_of(const MatrixEntries<double>& values, const FragmentLayout& layout) {
  MatrixEntries<double> units;
  const double smallest = smallest_unit(layout.type());
  for (int i = 0; i < layout.rows() * layout.columns(); ++i)
    units[i] = unit_of(values[i], smallest);
  return units;
}

// The row of B that meets the entry of A which is stored at that row and column.
int row_of_b(const Warp& warp, const Instruction& instruction, const MatrixProduct& product,
             int row, int column) {
  if (!product.sparsity_selector) return column;

  // Two of every four places are kept, and each has an index of two bits. A place is one entry, or
  // half of a tf32, or a pair of 4-bit entries.
  const int entry_bits = product.a.bits(), place_bits = std::clamp(entry_bits, 8, 16);
  const int place = column * entry_bits / place_bits;
  const int lanes_for_two_rows = product.a.columns() * entry_bits / place_bits / 8;

  // Rows r and r + 8 have their indices in the same group of four lanes. With 16-bit places they
  // share each word. With 8-bit places they take words in turn.
  const int lower = row / 8;
  const int word = place_bits == 16 ? place / 8 : place / 16 * 2 + lower;
  const int shift = place_bits == 16 ? place % 8 * 2 + lower * 16 : place % 16 * 2;
  const int lane = row % 8 * 4 + (*product.sparsity_selector * lanes_for_two_rows + word) % 4;
  const int index = warp.read<std::uint32_t>(instruction.inputs().back())[lane] >> shift & 3;
  return ((place / 2 * 4 + index) * place_bits + column * entry_bits % place_bits) / entry_bits;
}

void count_multiply_adds(const Warp& warp, const MatrixShape& shape, int products = 1) {
  warp.count(CountedWork::kTensorMultiplyAdds, products * shape.m * shape.n * shape.k);
}

// An H100 has no mma for FP8. The compiler widens it to halves, and adds the even pairs of columns
// and then the odd pairs, starting from zero. An ordinary addition brings in C at the end.
int fp8_column(int step, int columns) {
  const int pass = step / (columns / 2), within = step % (columns / 2);
  return within / 2 * 4 + pass * 2 + within % 2;
}

void multiply_floats(Warp& warp, const Instruction& instruction, const MatrixProduct& product) {
  const auto a = read_float_matrix(warp, product.a, instruction.in(0));
  const auto b = read_float_matrix(warp, product.b, instruction.in(product.b_starts_at));
  const auto c = read_float_matrix(warp, product.c, instruction.in(product.c_starts_at));
  const auto a_units = units_of(a, product.a), b_units = units_of(b, product.b);
  const int n = product.shape.n, depth = product.a.columns();
  const bool adds_c_last = is_fp8(product.a.type());
  const Type sum_type = product.c.type() == product.d.type() ? product.d.type() : Type::kF32;

  MatrixEntries<double> d;
  for (int i = 0; i < product.shape.m * n; ++i) d[i] = adds_c_last ? 0 : c[i];
  std::array<AdderInput, 16> block;
  for (int row = 0; row < product.shape.m; ++row) {
    for (int left = 0; left < n; left += kAdderColumns) {
      for (int first = 0; first < depth; first += product.block) {
        for (int i = 0; i < product.block; ++i) {
          const int column = adds_c_last ? fp8_column(first + i, depth) : first + i;
          const int in_a = row * depth + column;
          const int in_b = row_of_b(warp, instruction, product, row, column) * n + left;
          block[i] = {a[in_a], a_units[in_a], &b[in_b], &b_units[in_b]};
        }
        add_products(std::span(d).subspan(row * n + left).first<kAdderColumns>(), sum_type,
                     std::span(block).first(product.block));
      }
    }
  }
  for (int i = 0; adds_c_last && i < product.shape.m * n; ++i) d[i] += c[i];
  write_float_matrix(warp, instruction, product.d, d);
  count_multiply_adds(warp, product.shape);
}

// GPUs after Volta do this one with ordinary instructions, in the order that is followed here.
void multiply_in_quad_pairs(Warp& warp, const Instruction& instruction,
                            const MatrixProduct& product) {
  const auto a = read_float_matrix(warp, product.a, instruction.in(0));
  const auto b = read_float_matrix(warp, product.b, instruction.in(product.b_starts_at));
  auto sums = read_float_matrix(warp, product.c, instruction.in(product.c_starts_at));
  for (int row = 0; row < product.c.rows(); ++row) {
    for (int column = 0; column < 8; ++column) {
      std::array<float, 4> terms;  // The product of two halves is exact in a float.
      for (int k = 0; k < 4; ++k) terms[k] = a[row * 4 + k] * b[(row / 8 * 4 + k) * 8 + column];
      const auto c = static_cast<float>(sums[row * 8 + column]);
      sums[row * 8 + column] = product.d.type() == Type::kF16
                                   ? (c + (terms[0] + terms[1])) + (terms[2] + terms[3])
                                   : c + (0 + terms[0] + terms[1] + terms[2] + terms[3]);
    }
  }
  write_float_matrix(warp, instruction, product.d, sums);
  count_multiply_adds(warp, product.shape, 4);
}

void multiply_doubles(Warp& warp, const Instruction& instruction, const MatrixProduct& product) {
  const RoundingScope scope(product.rounding);
  const auto read = [&](const FragmentLayout& layout, int first_input) {
    MatrixEntries<double> values;
    layout.read(warp, &instruction.in(first_input),
                [&](int index, std::uint64_t bits) { values[index] = from_bits<double>(bits); });
    return values;
  };
  const auto a = read(product.a, 0), b = read(product.b, product.b_starts_at);
  auto sums = read(product.c, product.c_starts_at);
  const auto [m, n, depth] = product.shape;
  for (int row = 0; row < m; ++row) {
    for (int k = 0; k < depth; ++k) {
      for (int column = 0; column < n; ++column) {
        const double x = a[row * depth + k], y = b[k * n + column];
        double& sum = sums[row * n + column];
        sum = with_gpu_nan(std::fma(x, y, sum), x, sum, y);
      }
    }
  }
  product.d.write(warp, instruction.outputs(), [&](int index) { return to_bits(sums[index]); });
  count_multiply_adds(warp, product.shape);
}

using IntegerEntries = MatrixEntries<std::int32_t, 16 * 256>;

IntegerEntries read_integer_matrix(const Warp& warp, const FragmentLayout& layout,
                                   const Operand& first_register) {
  IntegerEntries values;
  const std::uint32_t sign = is_signed(layout.type()) ? 1U << (layout.bits() - 1) : 0;
  layout.read(warp, &first_register,
              [&](int index, std::uint32_t bits) { values[index] = (bits ^ sign) - sign; });
  return values;
}

void multiply_integers(Warp& warp, const Instruction& instruction, const MatrixProduct& product) {
  const auto a = read_integer_matrix(warp, product.a, instruction.in(0));
  const auto b = read_integer_matrix(warp, product.b, instruction.in(product.b_starts_at));
  auto sums = read_integer_matrix(warp, product.c, instruction.in(product.c_starts_at));
  const int n = product.shape.n, depth = product.a.columns();
  for (int row = 0; row < product.shape.m; ++row) {
    std::array<std::int32_t, 32> dots{};
    for (int k = 0; k < depth; ++k) {
      const std::int32_t x = a[row * depth + k];
      const std::int32_t* const y = &b[row_of_b(warp, instruction, product, row, k) * n];
      for (int column = 0; column < n; ++column)
        dots[column] += product.uses_xor ? x ^ y[column] : x * y[column];
    }
    for (int column = 0; column < n; ++column) {
      using Limits = std::numeric_limits<std::int32_t>;
      const std::int64_t sum = std::int64_t{sums[row * n + column]} + dots[column];
      sums[row * n + column] =
          product.saturates ? std::clamp<std::int64_t>(sum, Limits::min(), Limits::max()) : sum;
    }
  }
  product.d.write(warp, instruction.outputs(), [&](int index) { return to_bits(sums[index]); });
  count_multiply_adds(warp, product.shape);
}

template <auto kMultiply>
void run_product(Decoder& decoder, const MatrixProduct& product) {
  decoder.run_vectorised([product](Warp& warp, const Instruction& instruction) {
    kMultiply(warp, instruction, product);
  });
}

}  // namespace

void run_on_tensor_core(Decoder& decoder, const MatrixProduct& product) {
  run_product<multiply_floats>(decoder, product);
}

void run_in_double_precision(Decoder& decoder, const MatrixProduct& product) {
  run_product<multiply_doubles>(decoder, product);
}

void run_on_integers(Decoder& decoder, const MatrixProduct& product) {
  run_product<multiply_integers>(decoder, product);
}

void run_in_quad_pairs(Decoder& decoder, const MatrixProduct& product) {
  run_product<multiply_in_quad_pairs>(decoder, product);
}

}  // namespace course::sim::ptx
