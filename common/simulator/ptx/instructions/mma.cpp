// This file decodes mma, its sparse form mma.sp, and wmma.mma.

#include "common/simulator/ptx/instructions/float_modifiers.hpp"
#include "common/simulator/ptx/instructions/matrix_product.hpp"

namespace course::sim::ptx {
namespace {

struct ProductTypes {
  Type d, a, b, c;
};

ProductTypes product_types(const Decoder& decoder) {
  const std::vector<Type>& types = decoder.types();
  // wmma may leave two out.
  if (types.size() == 2) return {types[0], Type::kF16, Type::kF16, types[1]};
  if (types.size() != 4) decoder.refuse();
  return {types[0], types[1], types[2], types[3]};
}

// A row of A has 16 or 32 bytes, or twice that if it is sparse. Double precision has more choice.
bool is_mma_shape(const MatrixShape& shape, Type factor, bool is_sparse) {
  if (shape.n != 8 || (shape.m != 8 && shape.m != 16)) return false;
  if (factor == Type::kF64) return shape.k == 4 || shape.k == 8 || shape.k == 16;
  const int row_bits = shape.k * bits_of(factor) / (is_sparse ? 2 : 1);
  return row_bits == 128 || row_bits == 256;
}

MatrixProduct tiled_product(const MatrixShape& shape, const ProductTypes& types, bool is_sparse) {
  const MatrixShape stored = {shape.m, shape.n, is_sparse ? shape.k / 2 : shape.k};
  return {shape, FragmentLayout::of_accumulator(shape, types.d),
          FragmentLayout::of_a(stored, types.a), FragmentLayout::of_b(shape, types.b),
          FragmentLayout::of_accumulator(shape, types.c)};
}

// Lanes 0 to 3 and 16 to 19 are the first quad pair. The second quad has the lower half of A and C,
// and the right half of B.
MatrixProduct quad_pair_product(const ProductTypes& types, bool a_is_by_rows, bool b_is_by_rows) {
  using Position = FragmentLayout::Position;
  const auto pair = [](int lane) { return lane / 4 % 4; };
  const auto half = [](int lane) { return lane / 16 * 4; };
  const FragmentLayout a(32, 4, types.a, [&](int lane, int i) {
    const int top = pair(lane) * 8 + half(lane);
    return a_is_by_rows ? Position{top + lane % 4, i} : Position{top + i, lane % 4};
  });
  const FragmentLayout b(16, 8, types.b, [&](int lane, int i) {
    const int top = pair(lane) * 4, left = half(lane);
    return b_is_by_rows ? Position{top + lane % 4, left + i} : Position{top + i, left + lane % 4};
  });
  const auto accumulator = [&](Type type) {
    return FragmentLayout(32, 8, type, [&](int lane, int i) {
      const int top = pair(lane) * 8 + half(lane);
      if (type == Type::kF16) return Position{top + lane % 4, i};
      return Position{top + (lane & 1) + (i & 2), (i & 4) + (lane & 2) + (i & 1)};
    });
  };
  return {{8, 8, 4}, accumulator(types.d), a, b, accumulator(types.c)};
}

void take_fragments(Decoder& decoder, MatrixProduct& product) {
  const auto registers_of = [&](const FragmentLayout& factor) {
    return decoder.is("wmma") ? wmma_factor_registers(factor) : factor.registers();
  };
  product.b_starts_at = registers_of(product.a);
  product.c_starts_at = product.b_starts_at + registers_of(product.b);
  product.d.take_outputs(decoder, product.d.registers());
  product.a.take_inputs(decoder, registers_of(product.a));
  product.b.take_inputs(decoder, registers_of(product.b));
  product.c.take_inputs(decoder, product.c.registers());
}

// One instruction of the machine adds a whole row of A at once. But the compiler makes two of an
// mma on FP8, and of a wmma on TF32.
int products_in_a_block(const Decoder& decoder, const FragmentLayout& a) {
  const bool is_split = a.bits() == 8 || (decoder.is("wmma") && a.type() == Type::kTf32);
  return is_split ? a.columns() / 2 : a.columns();
}

}  // namespace

bool decode_matrix_product(Decoder& decoder) {
  const bool is_wmma = decoder.is("wmma") && decoder.take("mma");
  if (!is_wmma && !decoder.is("mma")) return false;

  const MatrixShape shape = take_shape(decoder);
  const ProductTypes types = product_types(decoder);
  const bool is_sparse = decoder.take_one_of({"sp", "sp::ordered_metadata"}) >= 0;
  // These matter to Volta's shape alone. Later fragments are the same, however they were loaded.
  const bool a_is_by_rows = decoder.take_one_of({"row", "col"}) == 0;
  const bool b_is_by_rows = decoder.take_one_of({"row", "col"}) == 0;

  if (!is_wmma && shape == MatrixShape{8, 8, 4} && types.a == Type::kF16) {
    MatrixProduct product = quad_pair_product(types, a_is_by_rows, b_is_by_rows);
    take_fragments(decoder, product);
    run_in_quad_pairs(decoder, product);
    return true;
  }

  if (is_wmma ? !is_wmma_shape(shape, types.a) : !is_mma_shape(shape, types.a, is_sparse))
    decoder.refuse();
  MatrixProduct product = tiled_product(shape, types, is_sparse);
  take_fragments(decoder, product);
  if (is_sparse) {
    decoder.input<std::uint32_t>();
    product.sparsity_selector = decoder.immediate();
  }

  if (is_integer(types.a)) {
    product.saturates = decoder.take("satfinite");
    product.uses_xor = decoder.take("popc") && decoder.take_one_of({"xor", "and"}) == 0;
    run_on_integers(decoder, product);
  } else if (types.a == Type::kF64) {
    product.rounding = take_rounding(decoder).value_or(Rounding::kNearestEven);
    run_in_double_precision(decoder, product);
  } else {
    product.block = products_in_a_block(decoder, product.a);
    run_on_tensor_core(decoder, product);
  }
  return true;
}

}  // namespace course::sim::ptx
