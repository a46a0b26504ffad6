#ifdef COURSE_HAS_CUDNN

#include "06_im2col_conv/cudnn/plans.hpp"

#include <algorithm>
#include <array>

namespace course::cudnn {
namespace {

using Descriptor = std::shared_ptr<void>;
using Numbers = std::vector<std::int64_t>;

// cuDNN describes everything as a list of attributes.
class Described {
 public:
  explicit Described(cudnnBackendDescriptorType_t type) {
    void* made = nullptr;
    check(cudnnBackendCreateDescriptor(type, &made));
    descriptor = Descriptor(made, cudnnBackendDestroyDescriptor);
  }

  template <class T>
  Described& set(cudnnBackendAttributeName_t name, cudnnBackendAttributeType_t type, const T& value,
                 std::int64_t count = 1) {
    check(cudnnBackendSetAttribute(descriptor.get(), name, type, count, &value));
    return *this;
  }
  Described& set(cudnnBackendAttributeName_t name, const Numbers& numbers) {
    return set(name, CUDNN_TYPE_INT64, numbers.front(), std::ssize(numbers));
  }
  Described& set(cudnnBackendAttributeName_t name, const Described& other) {
    return set(name, CUDNN_TYPE_BACKEND_DESCRIPTOR, other.descriptor.get());
  }
  bool is_accepted() const {
    return cudnnBackendFinalize(descriptor.get()) == CUDNN_STATUS_SUCCESS;
  }
  Described done() const {
    check(cudnnBackendFinalize(descriptor.get()));
    return *this;
  }

  // Returns how many values there are.
  std::int64_t get(cudnnBackendAttributeName_t name, cudnnBackendAttributeType_t type, void* values,
                   std::int64_t most = 1) const {
    std::int64_t count = 0;
    check(cudnnBackendGetAttribute(descriptor.get(), name, type, most, &count, values));
    return count;
  }
  std::int64_t number(cudnnBackendAttributeName_t name) const {
    std::int64_t value = 0;
    get(name, CUDNN_TYPE_INT64, &value);
    return value;
  }
  std::vector<Described> parts(cudnnBackendAttributeName_t name, cudnnBackendDescriptorType_t type,
                               std::int64_t most) const {
    std::vector<Described> parts;
    std::vector<void*> handles;
    while (std::ssize(parts) < most) handles.push_back(parts.emplace_back(type).descriptor.get());
    const std::int64_t count = get(name, CUDNN_TYPE_BACKEND_DESCRIPTOR, handles.data(), most);
    return {parts.begin(), parts.begin() + std::min(count, most)};
  }

  Descriptor descriptor;
};

Described tensor(Tensor id, Layout layout, std::int64_t n, std::int64_t c, std::int64_t h,
                 std::int64_t w) {
  return Described(CUDNN_BACKEND_TENSOR_DESCRIPTOR)
      .set(CUDNN_ATTR_TENSOR_DATA_TYPE, CUDNN_TYPE_DATA_TYPE, CUDNN_DATA_FLOAT)
      .set(CUDNN_ATTR_TENSOR_DIMENSIONS, {n, c, h, w})
      .set(CUDNN_ATTR_TENSOR_STRIDES, layout == Layout::kNchw ? Numbers{c * h * w, h * w, w, 1}
                                                              : Numbers{c * h * w, 1, w * c, c})
      .set(CUDNN_ATTR_TENSOR_UNIQUE_ID, Numbers{id})
      .set(CUDNN_ATTR_TENSOR_BYTE_ALIGNMENT, Numbers{32})
      .done();
}

// What cuDNN calls the same things in each pass.
struct Names {
  cudnnBackendDescriptorType_t operation;
  cudnnBackendAttributeName_t in, filters, out, convolution, alpha, beta;
};
#define COURSE_NAMES(operation, pass, in, filters, out)           \
  Names {                                                         \
    CUDNN_BACKEND_OPERATION_CONVOLUTION_##operation##_DESCRIPTOR, \
        CUDNN_ATTR_OPERATION_CONVOLUTION_##pass##_##in,           \
        CUDNN_ATTR_OPERATION_CONVOLUTION_##pass##_##filters,      \
        CUDNN_ATTR_OPERATION_CONVOLUTION_##pass##_##out,          \
        CUDNN_ATTR_OPERATION_CONVOLUTION_##pass##_CONV_DESC,      \
        CUDNN_ATTR_OPERATION_CONVOLUTION_##pass##_ALPHA,          \
        CUDNN_ATTR_OPERATION_CONVOLUTION_##pass##_BETA            \
  }
constexpr std::array kNames = {COURSE_NAMES(FORWARD, FORWARD, X, W, Y),
                               COURSE_NAMES(BACKWARD_DATA, BWD_DATA, DX, W, DY),
                               COURSE_NAMES(BACKWARD_FILTER, BWD_FILTER, X, DW, DY)};

Described graph_of(const ConvShape& z, ConvPass pass, Layout layout) {
  const Names& names = kNames.at(static_cast<std::size_t>(pass));
  const Described convolution =
      Described(CUDNN_BACKEND_CONVOLUTION_DESCRIPTOR)
          .set(CUDNN_ATTR_CONVOLUTION_COMP_TYPE, CUDNN_TYPE_DATA_TYPE, CUDNN_DATA_FLOAT)
          .set(CUDNN_ATTR_CONVOLUTION_CONV_MODE, CUDNN_TYPE_CONVOLUTION_MODE,
               CUDNN_CROSS_CORRELATION)
          .set(CUDNN_ATTR_CONVOLUTION_SPATIAL_DIMS, Numbers{2})
          .set(CUDNN_ATTR_CONVOLUTION_PRE_PADDINGS, {z.pad_h, z.pad_w})
          .set(CUDNN_ATTR_CONVOLUTION_POST_PADDINGS, {z.pad_h, z.pad_w})
          .set(CUDNN_ATTR_CONVOLUTION_DILATIONS, {z.dilation_h, z.dilation_w})
          .set(CUDNN_ATTR_CONVOLUTION_FILTER_STRIDES, {z.stride_h, z.stride_w})
          .done();
  const Described in = tensor(kIn, layout, z.n, z.c, z.h, z.w),
                  filters = tensor(kFilters, layout, z.k, z.c, z.r, z.s),
                  out = tensor(kOut, layout, z.n, z.k, z.p(), z.q());
  const Described operation = Described(names.operation)
                                  .set(names.in, in)
                                  .set(names.filters, filters)
                                  .set(names.out, out)
                                  .set(names.convolution, convolution)
                                  .set(names.alpha, CUDNN_TYPE_FLOAT, 1.0F)
                                  .set(names.beta, CUDNN_TYPE_FLOAT, 0.0F)
                                  .done();
  return Described(CUDNN_BACKEND_OPERATIONGRAPH_DESCRIPTOR)
      .set(CUDNN_ATTR_OPERATIONGRAPH_OPS, operation)
      .set(CUDNN_ATTR_OPERATIONGRAPH_HANDLE, CUDNN_TYPE_HANDLE, handle())
      .done();
}

bool is_strict(const Described& engine) {
  std::array<cudnnBackendNumericalNote_t, CUDNN_NUMERICAL_NOTE_TYPE_COUNT> notes{};
  const std::int64_t count = engine.get(CUDNN_ATTR_ENGINE_NUMERICAL_NOTE, CUDNN_TYPE_NUMERICAL_NOTE,
                                        notes.data(), notes.size());
  return std::none_of(notes.begin(), notes.begin() + count, [](auto note) {
    return note == CUDNN_NUMERICAL_NOTE_TENSOR_CORE ||
           note == CUDNN_NUMERICAL_NOTE_DOWN_CONVERT_INPUTS;
  });
}

Plan::Run bind_engine(const Descriptor& descriptor, const Tensors& pointers, void* workspace) {
  const Described pack =
      Described(CUDNN_BACKEND_VARIANT_PACK_DESCRIPTOR)
          .set(CUDNN_ATTR_VARIANT_PACK_UNIQUE_IDS, {kIn, kFilters, kOut})
          .set(CUDNN_ATTR_VARIANT_PACK_DATA_POINTERS, CUDNN_TYPE_VOID_PTR, pointers.front(), 3)
          .set(CUDNN_ATTR_VARIANT_PACK_WORKSPACE, CUDNN_TYPE_VOID_PTR, workspace)
          .done();
  return [plan = descriptor, pack] {
    return cudnnBackendExecute(handle(), plan.get(), pack.descriptor.get()) == CUDNN_STATUS_SUCCESS;
  };
}

}  // namespace

std::vector<Plan> engines(const ConvShape& z, ConvPass pass, Layout layout) {
  constexpr int kMostProposals = 256;
  const Described graph = graph_of(z, pass, layout);
  std::vector<Plan> plans;
  for (const cudnnBackendHeurMode_t mode : {CUDNN_HEUR_MODE_A, CUDNN_HEUR_MODE_FALLBACK}) {
    Described proposals(CUDNN_BACKEND_ENGINEHEUR_DESCRIPTOR);
    proposals.set(CUDNN_ATTR_ENGINEHEUR_OPERATION_GRAPH, graph)
        .set(CUDNN_ATTR_ENGINEHEUR_MODE, CUDNN_TYPE_HEUR_MODE, mode);
    if (!proposals.is_accepted()) continue;
    for (const Described& proposal : proposals.parts(
             CUDNN_ATTR_ENGINEHEUR_RESULTS, CUDNN_BACKEND_ENGINECFG_DESCRIPTOR, kMostProposals)) {
      const Described engine =
          proposal.parts(CUDNN_ATTR_ENGINECFG_ENGINE, CUDNN_BACKEND_ENGINE_DESCRIPTOR, 1).at(0);
      Described plan(CUDNN_BACKEND_EXECUTION_PLAN_DESCRIPTOR);
      plan.set(CUDNN_ATTR_EXECUTION_PLAN_HANDLE, CUDNN_TYPE_HANDLE, handle())
          .set(CUDNN_ATTR_EXECUTION_PLAN_ENGINE_CONFIG, proposal);
      if (!is_strict(engine) || !plan.is_accepted()) continue;
      plans.push_back(
          {layout, "engine " + std::to_string(engine.number(CUDNN_ATTR_ENGINE_GLOBAL_INDEX)),
           static_cast<std::size_t>(plan.number(CUDNN_ATTR_EXECUTION_PLAN_WORKSPACE_SIZE)),
           std::bind_front(bind_engine, plan.descriptor)});
    }
  }
  return plans;
}

}  // namespace course::cudnn

#endif
