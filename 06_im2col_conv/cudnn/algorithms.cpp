#ifdef COURSE_HAS_CUDNN

#include <array>
#include <cstdlib>
#include <stdexcept>

#include "06_im2col_conv/cudnn/plans.hpp"

namespace course::cudnn {

template <class T>
static std::shared_ptr<T> make(cudnnStatus_t (*create)(T**), cudnnStatus_t (*destroy)(T*)) {
  T* made = nullptr;
  check(create(&made));
  return {made, destroy};
}

static cudnnTensorFormat_t format_of(Layout layout) {
  return layout == Layout::kNchw ? CUDNN_TENSOR_NCHW : CUDNN_TENSOR_NHWC;
}

void check(cudnnStatus_t status) {
  if (status == CUDNN_STATUS_SUCCESS) return;
  throw std::runtime_error(std::string("cuDNN failed: ") + cudnnGetErrorString(status));
}

cudnnHandle_t handle() {
  static const cudnnHandle_t handle = [] {
    setenv("NVIDIA_TF32_OVERRIDE", "0", 1);  // Nothing may turn on the less exact tensor cores.
    cudnnHandle_t made = nullptr;
    check(cudnnCreate(&made));
    return made;
  }();
  return handle;
}

std::shared_ptr<cudnnTensorStruct> describe(Layout layout, int n, int c, int h, int w) {
  auto tensor = make(cudnnCreateTensorDescriptor, cudnnDestroyTensorDescriptor);
  check(cudnnSetTensor4dDescriptor(tensor.get(), format_of(layout), CUDNN_DATA_FLOAT, n, c, h, w));
  return tensor;
}

std::vector<Plan> algorithms(const ConvShape& z, Layout layout) {
  constexpr std::array<const char*, CUDNN_CONVOLUTION_FWD_ALGO_COUNT> kNames = {
      "implicit GEMM", "implicit GEMM with a table", "GEMM", "direct", "FFT", "tiled FFT",
      "Winograd",      "Winograd in passes"};
  const auto x = describe(layout, z.n, z.c, z.h, z.w), y = describe(layout, z.n, z.k, z.p(), z.q());
  const auto w = make(cudnnCreateFilterDescriptor, cudnnDestroyFilterDescriptor);
  const auto convolution =
      make(cudnnCreateConvolutionDescriptor, cudnnDestroyConvolutionDescriptor);
  check(
      cudnnSetFilter4dDescriptor(w.get(), CUDNN_DATA_FLOAT, format_of(layout), z.k, z.c, z.r, z.s));
  check(cudnnSetConvolution2dDescriptor(convolution.get(), z.pad_h, z.pad_w, z.stride_h, z.stride_w,
                                        z.dilation_h, z.dilation_w, CUDNN_CROSS_CORRELATION,
                                        CUDNN_DATA_FLOAT));
  check(cudnnSetConvolutionMathType(convolution.get(), CUDNN_FMA_MATH));

  std::vector<Plan> plans;
  for (std::size_t i = 0; i < kNames.size(); ++i) {
    const auto algorithm = static_cast<cudnnConvolutionFwdAlgo_t>(i);
    std::size_t bytes = 0;
    if (cudnnGetConvolutionForwardWorkspaceSize(handle(), x.get(), w.get(), convolution.get(),
                                                y.get(), algorithm, &bytes) != CUDNN_STATUS_SUCCESS)
      continue;
    const auto bind = [=](const float* in, const float* filters, float* out, void* workspace) {
      return [=] {
        return cudnnConvolutionForward(handle(), &kOne, x.get(), in, w.get(), filters,
                                       convolution.get(), algorithm, workspace, bytes, &kZero,
                                       y.get(), out) == CUDNN_STATUS_SUCCESS;
      };
    };
    plans.push_back({layout, kNames.at(i), bytes, bind});
  }
  return plans;
}

}  // namespace course::cudnn

#endif
