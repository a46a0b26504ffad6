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

using cudnn::describe, cudnn::kOne, cudnn::kZero;

void copy(const void* from, Layout from_layout, void* to, Layout to_layout, auto... sizes) {
  cudnn::check(cudnnTransformTensor(cudnn::handle(), &kOne, describe(from_layout, sizes...).get(),
                                    from, &kZero, describe(to_layout, sizes...).get(), to));
}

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

// cuDNN works on copies of the operands, by whichever of its plans, in either layout, we time as
// the fastest of those that are exact enough. Its own search times each only once, and so picks
// another from run to run.
class FastestMethod {
 public:
  static FastestMethod& of(const Operands& x) {
    static auto& latest = *new std::unique_ptr<FastestMethod>;
    if (!latest || latest->shape_ != x.shape) {
      latest.reset();
      latest = std::make_unique<FastestMethod>(x);
    }
    return *latest;
  }

  explicit FastestMethod(const Operands& x)
      : shape_(x.shape),
        in_(x.problem->extents(shape_).inputs[0].count),
        filters_(x.problem->extents(shape_).inputs[1].count),
        out_(x.problem->extents(shape_).output.count) {
    fill(in_, 1);
    fill(filters_, 2);
    const std::vector<float> plain = result_of(cudnn::algorithms(sizes(), Layout::kNhwc).at(0));
    double least = INFINITY;
    for (const Layout layout : {Layout::kNhwc, Layout::kNchw}) {
      std::vector<cudnn::Plan> plans = cudnn::algorithms(sizes(), layout);
      std::ranges::move(cudnn::engines(sizes(), layout), std::back_inserter(plans));
      for (const cudnn::Plan& plan : plans) {
        for (const bool in_a_graph : {false, true}) {
          const double time = time_of(plan, in_a_graph, least);
          if (time == INFINITY) break;
          if (time >= least || !agree(result_of(plan), plain)) continue;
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
    const ConvShape z = sizes();
    copy(x.inputs[0], Layout::kNhwc, in_.data(), winner_.layout, z.n, z.c, z.h, z.w);
    copy(x.inputs[1], Layout::kNhwc, filters_.data(), winner_.layout, z.k, z.c, z.r, z.s);
    run_ = winner_.bind(in_.data(), filters_.data(), out_.data(), x.workspace);
    if (winner_is_a_graph_) run_ = as_graph(run_);
    convolve();
    copy(out_.data(), winner_.layout, x.output, Layout::kNhwc, z.n, z.k, z.p(), z.q());
    if (x.inputs.size() < 3) return;
    cudnn::check(cudnnAddTensor(cudnn::handle(), &kOne, describe(Layout::kNhwc, 1, z.k, 1, 1).get(),
                                x.inputs[2], &kOne,
                                describe(Layout::kNhwc, z.n, z.k, z.p(), z.q()).get(), x.output));
  }

 private:
  ConvShape sizes() const { return Convolution::sizes(shape_); }

  // In NHWC, as the random operands are taken to be.
  std::vector<float> result_of(const cudnn::Plan& plan) {
    const ConvShape z = sizes();
    DeviceBuffer<float> in(in_.size()), filters(filters_.size()), out(out_.size());
    const DeviceBuffer<std::byte> workspace(plan.workspace_bytes);
    copy(in_.data(), Layout::kNhwc, in.data(), plan.layout, z.n, z.c, z.h, z.w);
    copy(filters_.data(), Layout::kNhwc, filters.data(), plan.layout, z.k, z.c, z.r, z.s);
    if (!plan.bind(in.data(), filters.data(), out_.data(), workspace.data())())
      throw std::runtime_error("cuDNN refused its own plan");
    copy(out_.data(), plan.layout, out.data(), Layout::kNhwc, z.n, z.k, z.p(), z.q());

    return out.to_vector();
  }

  // After a warm-up, one run shows whether a plan is worth timing with care.
  double time_of(const cudnn::Plan& plan, bool in_a_graph, double to_beat) {
    constexpr double kBudgetMs = 10;
    if (plan.workspace_bytes > free_device_bytes() / 4) return INFINITY;
    const DeviceBuffer<std::byte> workspace(plan.workspace_bytes);
    cudnn::Plan::Run run = plan.bind(in_.data(), filters_.data(), out_.data(), workspace.data());
    if (in_a_graph) run = as_graph(run);
    if (!run || !run()) return INFINITY;
    Event start, stop;
    start.record();
    run();
    stop.record();
    return stop.milliseconds_since(start) > 3 * to_beat + 0.1
               ? INFINITY
               : time_on_device(run, kBudgetMs).milliseconds;
  }

  Shape shape_;
  DeviceBuffer<float> in_, filters_, out_;
  cudnn::Plan winner_{};
  bool winner_is_a_graph_ = false;
  cudnn::Plan::Run run_;  // On the workspace of the latest call.
};

}  // namespace

#endif

Step cudnn_convolution() {
  // Its Winograd and FFT algorithms are FP32 throughout, but round more than a plain sum does.
  Step step{.name = "cudnn",
            .role = kBaseline,
            .idea = "NVIDIA's cuDNN, in strict FP32",
            .limits = {.dilation = true},
            .arithmetic = Arithmetic::kTransformed};
#ifdef COURSE_HAS_CUDNN
  step.call = [](const Operands& x) { FastestMethod::of(x).copy_and_convolve(x); };
  step.timed = [](const Operands& x) { FastestMethod::of(x).convolve(); };
  step.workspace = [](const Operands& x) { return FastestMethod::of(x).winner().workspace_bytes; };
  step.method = [](const Operands& x) {
    const cudnn::Plan& plan = FastestMethod::of(x).winner();
    return fmt::format("cuDNN {}: {} in {}", cudnnGetVersion(), plan.name,
                       plan.layout == Layout::kNchw ? "NCHW" : "NHWC");
  };
#else
  step.needs = {real_gpu(), installed("cuDNN", false)};
#endif
  return step;
}

}  // namespace course
