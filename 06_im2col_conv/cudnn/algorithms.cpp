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

std::vector<Plan> algorithms(const ConvShape& z, ConvPass pass, Layout layout) {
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
  // Each pass's two functions take the descriptors of the tensors that it reads, and then the
  // third.
  const auto add = [&]<class Algorithm>(Algorithm algorithm, const char* name, auto measure,
                                        auto run, std::array<Tensor, 3> order, auto first,
                                        auto second, auto third) {
    std::size_t bytes = 0;
    if (measure(handle(), first.get(), second.get(), convolution.get(), third.get(), algorithm,
                &bytes) != CUDNN_STATUS_SUCCESS)
      return;
    const auto bind = [=](const Tensors& at, void* workspace) {
      return [=] {
        return run(handle(), &kOne, first.get(), at[order[0]], second.get(), at[order[1]],
                   convolution.get(), algorithm, workspace, bytes, &kZero, third.get(),
                   at[order[2]]) == CUDNN_STATUS_SUCCESS;
      };
    };
    plans.push_back({layout, name, bytes, bind});
  };
  int i = 0;
  if (pass == ConvPass::kForward) {
    for (const char* name : {"implicit GEMM", "implicit GEMM with a table", "GEMM", "direct", "FFT",
                             "tiled FFT", "Winograd", "Winograd in passes"}) {
      add(static_cast<cudnnConvolutionFwdAlgo_t>(i++), name,
          cudnnGetConvolutionForwardWorkspaceSize, cudnnConvolutionForward, {kIn, kFilters, kOut},
          x, w, y);
    }
  } else if (pass == ConvPass::kInputGradient) {
    for (const char* name : {"GEMM with atomics", "implicit GEMM", "FFT", "tiled FFT", "Winograd",
                             "Winograd in passes"}) {
      add(static_cast<cudnnConvolutionBwdDataAlgo_t>(i++), name,
          cudnnGetConvolutionBackwardDataWorkspaceSize, cudnnConvolutionBackwardData,
          {kFilters, kOut, kIn}, w, y, x);
    }
  } else {
    for (const char* name : {"GEMM with atomics", "implicit GEMM", "FFT", "GEMM with a table",
                             "Winograd", "Winograd in passes", "tiled FFT"}) {
      add(static_cast<cudnnConvolutionBwdFilterAlgo_t>(i++), name,
          cudnnGetConvolutionBackwardFilterWorkspaceSize, cudnnConvolutionBackwardFilter,
          {kIn, kOut, kFilters}, x, y, w);
    }
  }
  return plans;
}

}  // namespace course::cudnn

#endif
