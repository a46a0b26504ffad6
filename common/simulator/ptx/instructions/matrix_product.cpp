#include "common/simulator/ptx/instructions/matrix_product.hpp"

#include <algorithm>

#include "common/simulator/ptx/instructions/float_modifiers.hpp"
#include "common/simulator/ptx/instructions/tensor_core.hpp"
#include "common/simulator/ptx/instructions/unset_fragments.hpp"
#include "common/simulator/ptx/taint_flow.hpp"

namespace course::sim::ptx {
namespace {

template <class T, int kMostEntries = 512>
using MatrixEntries = std::array<T, kMostEntries>;

void count_multiply_adds(const Warp& warp, const MatrixShape& shape, int products = 1) {
  warp.count(CountedWork::kTensorMultiplyAdds, products * shape.m * shape.n * shape.k);
}

// For FP8, the compiler's code adds the even pairs of A's columns first, and then the odd pairs.
// This gives a column's place in that order.
int turn_of_fp8_column(int column, int columns) {
  return column / 2 % 2 * (columns / 2) + column / 4 * 2 + column % 2;
}

// This passes the fragments to a tensor core, a band of rows at a time.
template <class Adder>
class BandedProduct {
 public:
  BandedProduct(MatrixProduct product, const Adder& adder, bool is_fp8)
      : by_rows_(product), product_(std::move(product)), adder_(adder), is_fp8_(is_fp8) {
    using Position = FragmentLayout::Position;
    product_.a = product_.a.in_bands(kBandRows, [&](Position old) {
      return Position{old.row, turn_of(old.column)};
    });
    product_.b = product_.b.in_bands(product_.b.rows(), [&](Position old) {
      return Position{product_.sparsity_selector ? old.row : turn_of(old.row), old.column};
    });
    product_.c = product_.c.in_bands(kBandRows);
    product_.d = product_.d.in_bands(kBandRows);
  }

  void operator()(Warp& warp, const Instruction& instruction) const {
    if (warp.has_taints) follow_unset_values(warp, instruction);
    const int columns = product_.shape.n, depth = product_.a.columns();
    MatrixEntries<std::uint32_t, kBandRows * 256> a, b;  // Single bits need this much room.
    MatrixEntries<std::uint32_t> sums;
    if (product_.shape.m < kBandRows) {
      std::fill_n(a.begin(), kBandRows * depth, 0);
      std::fill_n(sums.begin(), kBandRows * columns, 0);
    }
    product_.a.read_entries(warp, &instruction.in(0), a.data());
    product_.b.read_entries(warp, &instruction.in(product_.b_starts_at), b.data());
    product_.c.read_entries(warp, &instruction.in(product_.c_starts_at), sums.data());

    SparseColumns rows_of_b;
    if (product_.sparsity_selector) find_rows_of_b(warp, instruction, rows_of_b);
    for (int top = 0; top < product_.shape.m; top += kBandRows) {
      add_products(adder_, {columns, depth, &a[top * depth], b.data(), &sums[top * columns],
                            product_.sparsity_selector ? rows_of_b.data() : nullptr});
    }
    product_.d.write_entries(warp, instruction.outputs(), sums.data());
    count_multiply_adds(warp, product_.shape);
  }

 private:
  void follow_unset_values(Warp& warp, const Instruction& mma) const {
    if (by_rows_.sparsity_selector) announce_use(warp, mma.inputs().back(), Use::kOperand);
    const int depth = by_rows_.a.columns(), columns = by_rows_.shape.n;
    UnsetFactors unset;
    for_each_unset_entry(warp, by_rows_.a, &mma.in(0), [&](int index, const UnsetOrigin& origin) {
      unset.rows_of_a.add(index / depth, origin);
    });
    for_each_unset_entry(warp, by_rows_.b, &mma.in(by_rows_.b_starts_at),
                         [&](int index, const UnsetOrigin& origin) {
                           unset.columns_of_b.add(index % columns, origin);
                         });
    for_each_unset_entry(warp, by_rows_.c, &mma.in(by_rows_.c_starts_at),
                         std::bind_front(&UnsetPlaces::add, &unset.entries_of_c));
    if (unset.empty()) return clear_taints(warp, mma.outputs());
    taint_fragment(warp, by_rows_.d, mma.outputs(), [&](int index) {
      return unset.in_result(index, index / columns, index % columns);
    });
  }

  int turn_of(int column) const {
    return is_fp8_ ? turn_of_fp8_column(column, product_.a.columns()) : column;
  }

  void find_rows_of_b(const Warp& warp, const Instruction& instruction, SparseColumns& rows) const {
    const SparseColumns in_stored_order =
        sparse_columns(product_.a, warp.read<std::uint32_t>(instruction.inputs().back()),
                       *product_.sparsity_selector);
    for (int column = 0; column < product_.a.columns(); ++column)
      std::copy_n(&in_stored_order[column * kBandRows], kBandRows,
                  &rows[turn_of(column) * kBandRows]);
  }

  MatrixProduct by_rows_, product_;  // The first has row-major indices, and the second has bands.
  Adder adder_;
  bool is_fp8_;
};

MatrixEntries<float> read_halves_or_floats(const Warp& warp, const FragmentLayout& layout,
                                           const Operand& first_register) {
  MatrixEntries<float> values;
  layout.read(warp, &first_register, [&](int index, std::uint32_t bits) {
    values[index] = layout.type() == Type::kF16 ? half_to_float(bits) : from_bits<float>(bits);
  });
  return values;
}

// GPUs after Volta do this one with ordinary instructions, in the order that is followed here.
void multiply_in_quad_pairs(Warp& warp, const Instruction& instruction,
                            const MatrixProduct& product) {
  const auto a = read_halves_or_floats(warp, product.a, instruction.in(0));
  const auto b = read_halves_or_floats(warp, product.b, instruction.in(product.b_starts_at));
  auto sums = read_halves_or_floats(warp, product.c, instruction.in(product.c_starts_at));
  for (int row = 0; row < product.c.rows(); ++row) {
    for (int column = 0; column < 8; ++column) {
      std::array<float, 4> terms;  // The product of two halves is exact in a float.
      for (int k = 0; k < 4; ++k) terms[k] = a[row * 4 + k] * b[(row / 8 * 4 + k) * 8 + column];
      const float c = sums[row * 8 + column];
      sums[row * 8 + column] = product.d.type() == Type::kF16
                                   ? (c + (terms[0] + terms[1])) + (terms[2] + terms[3])
                                   : c + (0 + terms[0] + terms[1] + terms[2] + terms[3]);
    }
  }
  product.d.write(warp, instruction.outputs(), [&](int index) -> std::uint32_t {
    return product.d.type() == Type::kF16 ? float_to_half(sums[index])
                                          : to_bits(with_canonical_nan(sums[index]));
  });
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

template <auto kMultiply>
void run_product(Decoder& decoder, const MatrixProduct& product) {
  decoder.set_taint_rule(TaintRule::kUses);
  decoder.run_vectorised([product](Warp& warp, const Instruction& instruction) {
    kMultiply(warp, instruction, product);
  });
}

}  // namespace

void run_on_tensor_core(Decoder& decoder, const MatrixProduct& product) {
  const bool is_fp8 = product.a.bits() == 8;
  const FloatAdder adder{.a = product.a.type(),
                         .b = product.b.type(),
                         .c = product.c.type(),
                         .d = product.d.type(),
                         .block = product.block,
                         .widens_fp8 = is_fp8};
  decoder.set_taint_rule(TaintRule::kOwn);
  decoder.run(BandedProduct(product, adder, is_fp8));
}

void run_in_double_precision(Decoder& decoder, const MatrixProduct& product) {
  run_product<multiply_doubles>(decoder, product);
}

void run_on_integers(Decoder& decoder, const MatrixProduct& product) {
  const IntegerAdder adder{product.a.type(), product.b.type(), product.saturates, product.uses_xor};
  decoder.set_taint_rule(TaintRule::kOwn);
  decoder.run(BandedProduct(product, adder, false));
}

void run_in_quad_pairs(Decoder& decoder, const MatrixProduct& product) {
  run_product<multiply_in_quad_pairs>(decoder, product);
}

}  // namespace course::sim::ptx
