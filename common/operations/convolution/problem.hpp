#pragma once

#include <course/conv_shape.hpp>

#include "common/harness/accuracy.hpp"
#include "common/harness/step.hpp"

namespace course {

// The inputs are the pictures, the filters and, if there is one, the bias. A Shape has ConvShape's
// first eleven numbers, and the last two if it is dilated.
class Convolution : public Problem {
 public:
  // `bias` may be null.
  using Function = void(ConvShape z, const float* in, const float* filters, const float* bias,
                        float* out, void* workspace);
  using WorkspaceBytes = std::size_t(ConvShape z);
  static Call bind(std::function<Function> function);
  static WorkspaceSize bind_workspace(std::function<WorkspaceBytes> bytes);

  static ConvShape sizes(const Shape& shape);
  static Shape shape(const ConvShape& z);
  static std::string name_sizes(const Shape& shape);

  // cv1 to cv12 of Cho and Brand's paper on MEC.
  static std::vector<Shape> benchmark_layers(int batch);
  // res1 to res12: some of each kind of layer in ResNet-50.
  static std::vector<Shape> residual_layers(int batch);
  static std::vector<Shape> other_layers();  // Of several networks, each with a batch of its own.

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

// In NHWC, for layers that would otherwise stay in the L2 cache from one run to the next.
class ColdConvolution final : public Convolution {
 public:
  ColdConvolution() : Convolution(Layout::kNhwc) {}

  bool is_timed_from_cold() const override { return true; }
};

// In NHWC and with a bias, followed by ReLU and 2×2 max pooling.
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

// Throws InputError where require_valid() would throw BadArgument.
void require_convolution(const ConvShape& z);

}  // namespace course

// The same as COURSE_STEP, for the function that gives a step's workspace.
#define COURSE_CONV_WORKSPACE(function)          \
  Convolution::bind_workspace([] {               \
    extern Convolution::WorkspaceBytes function; \
    return &function;                            \
  }())
