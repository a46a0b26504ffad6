#pragma once

// This file defines a 2-D convolution as a Problem, with two variants.

#include <course/conv_shape.hpp>

#include "common/harness/accuracy.hpp"
#include "common/harness/step.hpp"

namespace course {

// The inputs are the pictures, the filters and an optional bias. A Shape lists ConvShape's fields
// in order: n, c, h, w, k, r, s, the two strides and the two paddings. The two dilations follow
// only if the convolution is dilated.
class Convolution : public Problem {
 public:
  // `bias` may be null.
  using Function = void(ConvShape z, const float* in, const float* filters, const float* bias,
                        float* out, void* workspace);
  using WorkspaceBytes = std::size_t(ConvShape z);
  static Call bind(std::function<Function> function);
  static WorkspaceSize bind_workspace(std::function<WorkspaceBytes> bytes);

  // sizes() and shape() convert between a Shape and a ConvShape.
  static ConvShape sizes(const Shape& shape);
  static Shape shape(const ConvShape& z);
  static std::string name_sizes(const Shape& shape);

  // These are the layers cv1 to cv12 of Cho and Brand's paper on MEC.
  static std::vector<Shape> benchmark_layers(int batch);
  // These are res1 to res12, which include each kind of layer in ResNet-50.
  static std::vector<Shape> residual_layers(int batch);
  // These layers come from several networks, and each has its own batch size.
  static std::vector<Shape> other_layers();

  explicit Convolution(Layout layout, bool with_bias = false, Rounding rounding = Rounding::kRandom)
      : layout_(layout), with_bias_(with_bias), rounding_(rounding) {}

  Layout layout() const { return layout_; }

  std::string_view size_syntax() const override {
    return "NxCxHxWxKxRxS[xSTRIDExPAD[xDILATION]] or cv1 to cv12 or res1 to res12[/BATCH]";
  }
  std::string_view rate_unit() const override { return "GFLOP/s"; }
  Extents extents(const Shape& shape) const override;
  double work(const Shape& shape) const override;
  std::vector<Shape> ragged_shapes() const override;
  std::vector<Shape> large_ragged_shapes() const override;
  Verdict check(const Operands& on_host) const override { return check(on_host, false); }
  bool is_dilated(const Shape& shape) const override { return sizes(shape).is_dilated(); }
  std::string variant() const override { return with_bias_ ? "with a bias" : ""; }
  std::string name_arguments(const Shape& shape) const override;
  Shape parse_size(std::string_view text) const override;
  std::string name_of(const Shape& shape) const override;

 protected:
  Verdict check(const Operands& on_host, bool pooled) const;

 private:
  Layout layout_;
  bool with_bias_;
  Rounding rounding_;
};

// This NHWC convolution is timed with an empty L2 cache. It is for layers whose data would
// otherwise stay in the cache from one run to the next.
class ColdConvolution final : public Convolution {
 public:
  ColdConvolution() : Convolution(Layout::kNhwc) {}

  bool is_timed_from_cold() const override { return true; }
};

// This NHWC convolution has a bias, and is followed by ReLU and 2×2 max pooling.
class PooledConvolution final : public Convolution {
 public:
  PooledConvolution() : Convolution(Layout::kNhwc, true) {}

  Extents extents(const Shape& shape) const override;
  std::vector<Shape> ragged_shapes() const override;
  Verdict check(const Operands& on_host) const override {
    return Convolution::check(on_host, true);
  }
  std::vector<Shape> large_ragged_shapes() const override;
  Shape parse_size(std::string_view text) const override;
};

// This function is require_valid() for the user's input: it throws InputError, with advice, in
// place of BadArgument.
void require_convolution(const ConvShape& z);

}  // namespace course

// This macro is like COURSE_STEP, but for the function that returns the size of a step's workspace.
#define COURSE_CONV_WORKSPACE(function)          \
  Convolution::bind_workspace([] {               \
    extern Convolution::WorkspaceBytes function; \
    return &function;                            \
  }())
