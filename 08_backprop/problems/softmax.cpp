#include "08_backprop/problems/softmax.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "common/harness/mistakes.hpp"

#ifdef COURSE_HAS_CUDNN
#include <cudnn.h>
#endif

namespace course {

// Around a middle, with here and there one that is so much larger that only a row's own largest
// will do as a shift.
template <int kMiddle>
static void with_scores(Bytes& input, std::uint64_t seed) {
  random_values<float>(input, seed);
  for (float& value : input.as<float>())
    value = kMiddle + value * (kMiddle != 0 && value > 0.9F ? 100 : 2);
}

Call Softmax::bind(std::function<Function> function) {
  return [function = std::move(function)](const Operands& x) {
    function(x.input<float>(0), x.result<float>(), x.shape[0], x.shape[1]);
  };
}

Extents Softmax::extents(const Shape& shape) const {
  constexpr std::array kFills = {with_scores<0>, with_scores<1000>, with_scores<-1000>};
  const Extent rows =
      array_of<float>(std::uint64_t{1} * shape[0] * shape[1], kFills.at(static_cast<int>(scores_)));
  return {{rows}, rows};
}

std::string Softmax::variant() const {
  return std::array{"", "with scores near 1000", "with scores near -1000"}.at(
      static_cast<int>(scores_));
}

std::vector<Shape> Softmax::ragged_shapes() const {
  return {{1, 1},  {1, 2},   {3, 2},    {5, 10},   {2, 31},    {9, 33},
          {70, 3}, {3, 257}, {2, 1025}, {2, 4096}, {1, 13'001}};
}

namespace {

// One row's softmax, in float64.
class ExactSoftmax {
 public:
  ExactSoftmax(const Operands& x, std::size_t row)
      : scores_(x.input<float>(0) + row * x.shape[1], x.shape[1]),
        largest_(std::ranges::max(scores_)) {
    for (const float score : scores_) total_ += std::exp(score - largest_);
  }

  double value(std::size_t col) const { return std::exp(scores_[col] - largest_) / total_; }
  static double error(float result, double exact) {
    return std::abs(result - exact) / (exact + 1e-30);
  }

  // These are the sum's roundings, the fast exponential's, and one at the size of the scores.
  double allowed_error() const {
    const auto cols = static_cast<double>(scores_.size());
    return 0x1p-24 * (4 * std::sqrt(cols) + 0.01 * cols + 256 + 2 * std::abs(largest_));
  }

 private:
  std::span<const float> scores_;
  double largest_, total_ = 0;
};

WrongOutput show_softmax(const Operands& x, std::int64_t wrong) {
  const std::int64_t cols = x.shape[1];
  const ArrayShape out{"out", {{"row", x.shape[0]}, {"col", cols}}};
  WrongOutput shown = compare_round(out, x.result<float>(), wrong, [&](std::int64_t index) {
    const ExactSoftmax row(x, index / cols);
    const double exact = row.value(index % cols);
    return ExpectedEntry{
        {exact}, ExactSoftmax::error(x.result<float>()[index], exact) <= row.allowed_error()};
  });
  shown.inputs = {excerpt_of({"scores", out.axes}, x.input<float>(0), out.coordinates_of(wrong))};
  return shown;
}

}  // namespace

Verdict Softmax::check(const Operands& x) const {
  const std::size_t cols = x.shape[1];
  double worst = 0;
  for (std::size_t row = 0; row < static_cast<std::size_t>(x.shape[0]); ++row) {
    const ExactSoftmax softmax(x, row);
    const double allowed = softmax.allowed_error();
    for (std::size_t col = 0; col < cols; ++col) {
      const float& result = x.result<float>()[row * cols + col];
      const double exact = softmax.value(col), error = ExactSoftmax::error(result, exact);
      worst = std::max(worst, error);
      if (error <= allowed) continue;
      Verdict verdict{
          fmt::format("out[{}][{}] is {:.7g}, but should be {:.7g}", row, col, result, exact), 1};
      verdict.wrong_output = show_softmax(x, &result - x.result<float>());
      if (is_unwritten(&result, sizeof result)) {
        verdict.likely_causes = {"it was not written"};
      } else if (!std::isfinite(result)) {
        verdict.likely_causes = {"something overflowed, or every term underflowed to 0"};
      }
      return verdict;
    }
  }
  return {"", worst};
}

Step cudnn_softmax() {
  Step step{.name = "cudnn", .role = kBaseline, .idea = "NVIDIA's cudnnSoftmaxForward"};
#ifdef COURSE_HAS_CUDNN
  step.call = Softmax::bind([](const float* scores, float* out, int rows, int cols) {
    const auto require = [](cudnnStatus_t status) {
      if (status != CUDNN_STATUS_SUCCESS) throw std::runtime_error(cudnnGetErrorString(status));
    };
    static cudnnHandle_t handle = nullptr;
    static cudnnTensorDescriptor_t tensor = nullptr;
    if (!handle) require(cudnnCreate(&handle));
    if (!tensor) require(cudnnCreateTensorDescriptor(&tensor));
    require(
        cudnnSetTensor4dDescriptor(tensor, CUDNN_TENSOR_NCHW, CUDNN_DATA_FLOAT, rows, cols, 1, 1));
    const float one = 1, zero = 0;
    require(cudnnSoftmaxForward(handle, CUDNN_SOFTMAX_ACCURATE, CUDNN_SOFTMAX_MODE_INSTANCE, &one,
                                tensor, scores, &zero, tensor, out));
  });
#else
  step.needs = {real_gpu(), installed("cuDNN", false)};
#endif
  return step;
}

}  // namespace course
