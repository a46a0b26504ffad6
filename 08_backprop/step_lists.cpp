#include "08_backprop/step_lists.hpp"

#include <optional>

#include "08_backprop/framework/checking/problem.hpp"
#include "08_backprop/framework/checking/pytorch.hpp"
#include "08_backprop/steps/6_memory_plan.hpp"

namespace course::backprop {
namespace {

// The first step, which is checked, leaves a trainer behind to be timed.
struct Session {
  Session(const TrainingStep::Inputs& inputs, Method method)
      : trainer(inputs.network, inputs.parameters, method),
        dataset(trainer.upload(inputs.examples)) {}

  void step() { trainer.step(dataset, 0, 1e-4F); }

  Trainer trainer;
  Trainer::Dataset dataset;
};

// A step's call. Training on real data asks the step for its method.
struct OneStep {
  void operator()(const Operands& x) const {
    Session& session = latest->emplace(TrainingStep::Inputs(x), method);
    session.step();
    TrainingStep::write_output(x, session.trainer.velocities(), session.trainer.loss());
  }

  Method method;
  std::shared_ptr<std::optional<Session>> latest;
};

Step by(Method method, Step step) {
  const bool on_gpu = method != Method::kCpu;
  const auto latest = std::make_shared<std::optional<Session>>();
  step.where = on_gpu ? kGpuFromHost : kAllCores;
  step.call = OneStep{method, latest};
  step.own_timing = [=](double budget_ms) {
    return (on_gpu ? time_on_device : time_on_host)([&] { (*latest)->step(); }, budget_ms, 3);
  };
  step.workspace = [=](const Operands& x) {  // For the table. The trainer allocates its own.
    const MemoryPlan plan(training_step(TrainingStep::network(x.shape), on_gpu));
    return method == Method::kLaunches ? plan.unshared_bytes : plan.arena_bytes;
  };
  return step;
}

Step pytorch_step() {
  const auto milliseconds = std::make_shared<double>();
  Step step{.name = "pytorch",
            .where = kGpuFromHost,
            .role = kBaseline,
            .idea = "strict FP32, under a CUDA graph",
            .needs = {real_gpu(), pytorch(), pytorch_on_gpu()}};
  step.call = [=](const Operands& x) {
    const TrainingStep::Inputs inputs(x);
    const PyTorchStep result =
        step_in_pytorch(inputs.network, inputs.parameters, inputs.examples, true);
    TrainingStep::write_output(x, result.gradient, result.loss);
    *milliseconds = result.milliseconds;
  };
  step.own_timing = [=](double) { return Timing{*milliseconds}; };
  return step;
}

Step launches() { return by(Method::kLaunches, {.name = "launches", .idea = "task after task"}); }

Step graph() { return by(Method::kGraph, {.name = "graph", .idea = "the same as one CUDA graph"}); }

}  // namespace

std::vector<Step> on_cpu() {
  return {by(Method::kCpu, {.name = "cpu", .idea = "chapter 01's GEMM"})};
}

std::vector<Step> on_gpu() {
  return {
      launches(),
      by(Method::kPlanned, {.name = "planned",
                            .role = kFurther,
                            .idea = "all temporary tensors in one arena",
                            .always_runs = true}),
      graph(),
  };
}

std::vector<Step> against_pytorch() { return {launches(), graph(), pytorch_step()}; }

Method method_of(const Step& step) {
  if (const auto* ours = step.call.target<OneStep>(); ours && !step.unmet_need())
    return ours->method;
  throw InputError("step " + step.name + " cannot train here; leave --step out, or choose cpu");
}

}  // namespace course::backprop
