#pragma once

#include <fmt/format.h>

#include "06_im2col_conv/shared/convolution_kind.hpp"
#include "common/harness/mistakes.hpp"
#include "common/operations/convolution/excerpts.hpp"

namespace course {

// An Origin says where an entry of a lowered matrix comes from. Beyond the picture's edge is the
// padding.
struct Origin {
  int n, y, x, c;

  bool is_in_picture(const ConvShape& z) const { return y >= 0 && y < z.h && x >= 0 && x < z.w; }
};

// This is for a convolution in NHWC that must leave its lowered matrix in the workspace. A Lowering
// gives that matrix's bytes(z). For each index, it also gives the origin, the name, and whether the
// entry is_used. If it has a row_length(z) too, a wrong matrix is shown in rows.
template <class Lowering>
class ThroughLowering final : public Convolution {
 public:
  explicit ThroughLowering(bool with_bias) : Convolution(Layout::kNhwc, with_bias) {}

  Extents extents(const Shape& shape) const override {
    Extents extents = Convolution::extents(shape);
    extents.inputs[0].fill = with_special_values;
    return extents;
  }
  bool checks_workspace() const override { return true; }

  Verdict check(const Operands& operands) const override {
    const ConvShape z = sizes(operands.shape);
    const auto* lowered = static_cast<const float*>(operands.workspace);
    if (is_unwritten(lowered, Lowering::bytes(z)))
      return {
          "nothing is lowered", 1, {"the workspace was never written"}, {}, show(z, operands, 0)};
    for (int index = 0; index * sizeof(float) < Lowering::bytes(z); ++index) {
      if (is_right(z, operands, index)) continue;
      const Origin origin = Lowering::origin(z, index);
      const auto [n, y, x, c] = origin;
      const bool inside = origin.is_in_picture(z);
      const float wanted = wanted_at(z, operands, index);
      const bool unwritten = is_unwritten(&lowered[index], sizeof(float));
      const std::string found =
          unwritten ? "was not written" : fmt::format("is {:.7g}", lowered[index]);
      return {
          .complaint = fmt::format("lowered[{}] {}, but should be {:.7g}", index, found, wanted),
          .error = 1,
          .details = {fmt::format("that entry is {}, so it is {} at n = {}, y = {}, x = {}, c = {}",
                                  Lowering::name(z, index), inside ? "the input" : "the padding", n,
                                  y, x, c)},
          .wrong_output = show(z, operands, index)};
    }
    return Convolution::check(operands);
  }

 private:
  static float wanted_at(const ConvShape& z, const Operands& operands, int index) {
    const Origin from = Lowering::origin(z, index);
    if (!from.is_in_picture(z)) return 0;
    return operands.input<float>(0)[((from.n * z.h + from.y) * z.w + from.x) * z.c + from.c];
  }

  static bool is_right(const ConvShape& z, const Operands& operands, int index) {
    const float& entry = static_cast<const float*>(operands.workspace)[index];
    return entry == wanted_at(z, operands, index) ||
           (is_unwritten(&entry, sizeof entry) && !Lowering::is_used(z, index));
  }

  static WrongOutput show(const ConvShape& z, const Operands& operands, int wrong) {
    const auto count = static_cast<std::int64_t>(Lowering::bytes(z) / sizeof(float));
    ArrayShape shape{"lowered", {{"index", count}}};
    if constexpr (requires { Lowering::row_length(z); })
      shape.axes = {{"row", count / Lowering::row_length(z)}, {"col", Lowering::row_length(z)}};
    WrongOutput shown = compare_round(
        shape, static_cast<const float*>(operands.workspace), wrong, [&](std::int64_t i) {
          const auto index = static_cast<int>(i);
          return ExpectedEntry{{wanted_at(z, operands, index)}, is_right(z, operands, index)};
        });
    const auto [n, y, x, c] = Lowering::origin(z, wrong);
    shown.inputs = {excerpt_of(shape_of_pictures("in", z, Layout::kNhwc), operands.input<float>(0),
                               {{"n", n}, {"y", y}, {"x", x}, {"c", c}})};
    return shown;
  }
};

template <class Lowering>
Kind lowering_kind() {
  Kind kind = convolution_kind(Layout::kNhwc, Lowering::bytes);
  kind.problems = each_of<ThroughLowering<Lowering>>(std::vector<int>{false, true});
  return kind;
}

}  // namespace course
