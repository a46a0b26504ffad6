#pragma once

#include <cstdint>
#include <optional>

#include "common/harness/problem.hpp"

namespace course {

// A product of bytes. With sum = Σ (a + a_offset) · (b + b_offset), which must fit in an int,
//
//   c = ((sum + c_offset) · c_mult + half of 2^c_shift) >> c_shift, clamped to 0..255.
class Gemm8Bit : public Problem {
 public:
  struct Scale {
    int offset, mult, shift;
  };
  struct Form {
    bool a_by_columns = false, b_by_columns = false, c_by_columns = false;
    int a_offset = -131, b_offset = -120;
    std::optional<Scale> scale = {};  // By default, one that spreads C over 0..255 for any K.
  };

  using Function = void(const std::uint8_t* a, const std::uint8_t* b, std::uint8_t* c, int m, int n,
                        int k, bool a_by_columns, bool b_by_columns, bool c_by_columns,
                        int a_offset, int b_offset, int c_offset, int c_mult, int c_shift,
                        void* workspace);
  static Call bind(std::function<Function> function);

  Gemm8Bit() = default;
  explicit Gemm8Bit(const Form& form) : form_(form) {}

  // Every order of the three matrices, and scales from the gentlest to the harshest.
  static std::vector<Form> hard_forms();

  std::string_view size_syntax() const override { return "MxNxK"; }
  std::string_view rate_unit() const override { return "GOP/s"; }
  Extents extents(const Shape& shape) const override;
  double work(const Shape& shape) const override;
  std::vector<Shape> ragged_shapes() const override;
  std::vector<Shape> large_ragged_shapes() const override;
  Verdict check(const Operands& on_host) const override;
  std::string variant() const override;
  std::string name_arguments(const Shape& shape) const override;

  static const Gemm8Bit& of(const Operands& x) { return dynamic_cast<const Gemm8Bit&>(*x.problem); }
  const Form& form() const { return form_; }
  Scale scale(int k) const;

 private:
  Form form_;
};

}  // namespace course
