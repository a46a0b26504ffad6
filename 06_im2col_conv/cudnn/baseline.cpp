#include "06_im2col_conv/cudnn/baseline.hpp"

#include "common/device/device.hpp"
#include "common/device/resources.hpp"
#include "common/operations/convolution/problem.hpp"

#ifdef COURSE_HAS_CUDNN
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "06_im2col_conv/cudnn/plans.hpp"
#endif

namespace course {

#ifdef COURSE_HAS_CUDNN

namespace {

using cudnn::describe, cudnn::kFilters, cudnn::kIn, cudnn::kOne, cudnn::kOut, cudnn::kZero;

// A call to cuDNN can take the host longer than its kernels take the GPU. A graph spares it that.
// Gives nothing if cuDNN refuses the plan after all.
cudnn::Plan::Run as_graph(const cudnn::Plan::Run& run) {
  if (!run()) return {};
  const Stream stream;
  cudaGraph_t graph = nullptr;
  cudaGraphExec_t ready = nullptr;
  cudnn::check(cudnnSetStream(cudnn::handle(), stream.get()));
  check(cudaStreamBeginCapture(stream.get(), cudaStreamCaptureModeRelaxed), "capturing cuDNN");
  const bool ran = run();
  const bool is_captured = cudaStreamEndCapture(stream.get(), &graph) == cudaSuccess && ran &&
                           cudaGraphInstantiate(&ready, graph, 0) == cudaSuccess;
  cudnn::check(cudnnSetStream(cudnn::handle(), nullptr));
  if (graph) cudaGraphDestroy(graph);
  cudaGetLastError();
  if (!is_captured) return run;
  return [run, owned = std::shared_ptr<CUgraphExec_st>(ready, cudaGraphExecDestroy)] {
    return cudaGraphLaunch(owned.get(), nullptr) == cudaSuccess;
  };
}

void fill(DeviceBuffer<float>& array, std::uint64_t seed) {
  Bytes values(array.size() * sizeof(float));
  random_values<float>(values, seed);
  array = DeviceBuffer<float>(std::as_const(values).as<float>());
}

// By the accuracy rule for Winograd's method and FFTs, which some plans of theirs break.
bool agree(const std::vector<float>& result, const std::vector<float>& plain) {
  double squares = 0, errors = 0, worst = 0;
  for (std::size_t i = 0; i < plain.size(); ++i) {
    const double error = double{result[i]} - plain[i];
    squares += double{plain[i]} * plain[i];
    errors += error * error;
    worst = std::max(worst, error * error);
  }
  return errors <= 0x1p-30 * squares &&
         worst <= 0x1p-22 * squares / static_cast<double>(plain.size());
}

// A copy of one pass's operands, in either layout.
class Copies {
 public:
  Copies(const Operands& x, ConvPass pass)
      : z_(Convolution::sizes(x.shape)), order_(kOrders.at(static_cast<std::size_t>(pass))) {
    const Extents extents = x.problem->extents(x.shape);
    for (const int i : {0, 1, 2})
      of(i) = DeviceBuffer<float>(i < 2 ? extents.inputs[i].count : extents.output.count);
  }

  DeviceBuffer<float>& of(int operand) { return buffers_.at(order_.at(operand)); }
  cudnn::Tensors tensors() { return {buffers_[0].data(), buffers_[1].data(), buffers_[2].data()}; }

  void take(const void* first, const void* second, Layout layout) {
    copy(order_[0], first, Layout::kNhwc, of(0).data(), layout);
    copy(order_[1], second, Layout::kNhwc, of(1).data(), layout);
  }
  void give(void* result, Layout layout) {
    copy(order_[2], of(2).data(), layout, result, Layout::kNhwc);
  }

 private:
  using Order = std::array<cudnn::Tensor, 3>;  // The problem's two inputs, and its output.
  static constexpr std::array kOrders = {Order{kIn, kFilters, kOut}, Order{kOut, kFilters, kIn},
                                         Order{kOut, kIn, kFilters}};

  void copy(cudnn::Tensor tensor, const void* from, Layout before, void* to, Layout after) const {
    const auto in = [&](Layout layout) {
      return tensor == kIn        ? describe(layout, z_.n, z_.c, z_.h, z_.w)
             : tensor == kFilters ? describe(layout, z_.k, z_.c, z_.r, z_.s)
                                  : describe(layout, z_.n, z_.k, z_.p(), z_.q());
    };
    cudnn::check(cudnnTransformTensor(cudnn::handle(), &kOne, in(before).get(), from, &kZero,
                                      in(after).get(), to));
  }

  ConvShape z_;
  Order order_;
  std::array<DeviceBuffer<float>, 3> buffers_;
};

// cuDNN works on copies of the operands, by whichever of its plans, in either layout, we time as
// the fastest of those that are exact enough. Its own search times each only once, and so picks
// another from run to run.
class FastestMethod {
 public:
  static FastestMethod& of(const Operands& x, ConvPass pass) {
    static auto& latest = *new std::unique_ptr<FastestMethod>;
    if (!latest || latest->shape_ != x.shape || latest->problem_ != x.problem) {
      latest.reset();
      latest = std::make_unique<FastestMethod>(x, pass);
    }
    return *latest;
  }

  FastestMethod(const Operands& x, ConvPass pass)
      : shape_(x.shape), problem_(x.problem), copies_(x, pass) {
    const ConvShape z = Convolution::sizes(shape_);
    Copies trial(x, pass);  // Random, and in NHWC.
    fill(trial.of(0), 1);
    fill(trial.of(1), 2);
    std::vector<float> plain;
    double least = INFINITY;
    for (const Layout layout : {Layout::kNhwc, Layout::kNchw}) {
      copies_.take(trial.of(0).data(), trial.of(1).data(), layout);
      std::vector<cudnn::Plan> plans = cudnn::algorithms(z, pass, layout);
      if (plain.empty()) plain = result_of(plans.at(0), trial.of(2));
      std::ranges::move(cudnn::engines(z, pass, layout), std::back_inserter(plans));
      for (const cudnn::Plan& plan : plans) {
        for (const bool in_a_graph : {false, true}) {
          const double time = time_of(plan, in_a_graph, least);
          if (time == INFINITY) break;
          if (time >= least || !agree(result_of(plan, trial.of(2)), plain)) continue;
          least = time;
          winner_ = plan;
          winner_is_a_graph_ = in_a_graph;
        }
      }
    }
    if (!winner_.bind) throw std::runtime_error("cuDNN has no plan for this convolution");
  }

  const cudnn::Plan& winner() const { return winner_; }

  void convolve() const {
    if (!run_ || !run_()) throw std::runtime_error("cuDNN refused its own plan");
  }

  void copy_and_convolve(const Operands& x) {
    copies_.take(x.inputs[0], x.inputs[1], winner_.layout);
    run_ = winner_.bind(copies_.tensors(), x.workspace);
    if (winner_is_a_graph_) run_ = as_graph(run_);
    convolve();
    copies_.give(x.output, winner_.layout);
    if (x.inputs.size() < 3) return;
    const ConvShape z = Convolution::sizes(shape_);
    cudnn::check(cudnnAddTensor(cudnn::handle(), &kOne, describe(Layout::kNhwc, 1, z.k, 1, 1).get(),
                                x.inputs[2], &kOne,
                                describe(Layout::kNhwc, z.n, z.k, z.p(), z.q()).get(), x.output));
  }

 private:
  std::vector<float> result_of(const cudnn::Plan& plan, DeviceBuffer<float>& in_nhwc) {
    const DeviceBuffer<std::byte> workspace(plan.workspace_bytes);
    if (!plan.bind(copies_.tensors(), workspace.data())())
      throw std::runtime_error("cuDNN refused its own plan");
    copies_.give(in_nhwc.data(), plan.layout);
    return in_nhwc.to_vector();
  }

  // After a warm-up, one run shows whether a plan is worth timing with care.
  double time_of(const cudnn::Plan& plan, bool in_a_graph, double to_beat) {
    constexpr double kBudgetMs = 10;
    if (plan.workspace_bytes > free_device_bytes() / 4) return INFINITY;
    const DeviceBuffer<std::byte> workspace(plan.workspace_bytes);
    cudnn::Plan::Run run = plan.bind(copies_.tensors(), workspace.data());
    if (in_a_graph) run = as_graph(run);
    if (!run || !run()) return INFINITY;
    Event start, stop;
    start.record();
    run();
    stop.record();
    return stop.milliseconds_since(start) > 3 * to_beat + 0.1
               ? INFINITY
               : (problem_->is_timed_from_cold() ? time_from_cold : time_on_device)(run, kBudgetMs,
                                                                                    3)
                     .milliseconds;
  }

  Shape shape_;
  const Problem* problem_;
  Copies copies_;
  cudnn::Plan winner_{};
  bool winner_is_a_graph_ = false;
  cudnn::Plan::Run run_;  // On the workspace of the latest call.
};

}  // namespace

#endif

Step cudnn_convolution([[maybe_unused]] ConvPass pass) {
  // Its Winograd and FFT algorithms are FP32 throughout, but round more than a plain sum does.
  Step step{.name = "cudnn",
            .role = kBaseline,
            .idea = "NVIDIA's cuDNN, in strict FP32",
            .limits = {.dilation = true},
            .arithmetic = Arithmetic::kTransformed};
#ifdef COURSE_HAS_CUDNN
  step.call = [=](const Operands& x) { FastestMethod::of(x, pass).copy_and_convolve(x); };
  step.timed = [=](const Operands& x) { FastestMethod::of(x, pass).convolve(); };
  step.workspace = [=](const Operands& x) {
    return FastestMethod::of(x, pass).winner().workspace_bytes;
  };
  step.method = [=](const Operands& x) {
    const cudnn::Plan& plan = FastestMethod::of(x, pass).winner();
    return fmt::format("cuDNN {}: {} in {}", cudnnGetVersion(), plan.name,
                       plan.layout == Layout::kNchw ? "NCHW" : "NHWC");
  };
#else
  step.needs = {real_gpu(), installed("cuDNN", false)};
#endif
  return step;
}

}  // namespace course
