#pragma once

// This file defines two Problems: transposing a matrix of floats, and transposing a picture.

#include <cstdint>

#include "common/harness/problem.hpp"

namespace course {

// The problem is out[col][row] = in[row][col], where `in` is a row-major rows×cols matrix of
// floats.
class Transpose : public Problem {
 public:
  using Function = void(const float* in, float* out, int rows, int cols);
  static Call bind(std::function<Function> function);
  static int element_bytes(const Operands& x) {
    return x.problem->extents(x.shape).output.element_bytes;
  }

  std::string_view size_syntax() const override { return "RxC"; }
  std::string_view rate_unit() const override { return "GB/s"; }
  Extents extents(const Shape& shape) const override;
  double work(const Shape& shape) const override {  // Each byte is read once and written once.
    return extents(shape).bytes();
  }
  std::vector<Shape> ragged_shapes() const override;
  std::vector<Shape> large_ragged_shapes() const override;
  Verdict check(const Operands& on_host) const override;
  std::string name_arguments(const Shape& shape) const override {
    return name_sides("ROWSxCOLS", shape);
  }
};

// This problem transposes a picture, whose elements are pixels of 1 to 8 bytes.
class PixelTranspose final : public Transpose {
 public:
  using Function = void(const std::uint8_t* in, std::uint8_t* out, int rows, int cols,
                        int pixel_bytes);
  static Call bind(std::function<Function> function);

  explicit PixelTranspose(int pixel_bytes) : pixel_bytes_(pixel_bytes) {}

  Extents extents(const Shape& shape) const override;
  std::string variant() const override {
    return "with " + std::to_string(pixel_bytes_) + "-byte pixels";
  }

 private:
  int pixel_bytes_;
};

}  // namespace course
