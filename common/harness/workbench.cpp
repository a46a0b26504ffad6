// This file runs one step: it prepares the arrays, calls the step, checks the result and times the
// step. Start reading at Workbench::run().

#include "common/harness/workbench.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <cstring>
#include <utility>

#include "common/device/device.hpp"
#include "common/harness/mistakes.hpp"
#include "common/harness/random.hpp"
#include "common/simulator/simulator.hpp"
#include "common/support/error.hpp"

namespace course {
namespace {

// A guard zone of this many poisoned bytes lies on each side of the output. If a step changes a
// guard zone, it has written out of bounds.
constexpr std::size_t kGuardBytes = 4096;

std::vector<Bytes> random_inputs(const Problem& problem, const Shape& shape, std::uint64_t seed) {
  std::vector<Bytes> inputs;
  for (const Extent& extent : problem.extents(shape).inputs) {
    Bytes& input = inputs.emplace_back(extent.bytes());
    extent.fill(input, random_bits(seed, inputs.size()));
  }
  return inputs;
}

std::vector<Bytes> copy_of(const std::vector<Bytes>& inputs) {
  std::vector<Bytes> copies;
  for (const Bytes& input : inputs)
    std::memcpy(copies.emplace_back(input.size()).data(), input.data(), input.size());
  return copies;
}

bool have_same_bytes(const Bytes& a, const Bytes& b) {
  return std::memcmp(a.data(), b.data(), a.size()) == 0;
}

// Scratch is a step's workspace, on the host or on the device. It is filled with kPoison, so that a
// step cannot rely on zeros.
struct Scratch {
  Scratch(std::size_t bytes, bool on_device)
      : host(on_device ? 0 : bytes), device(on_device ? bytes : 0) {
    std::memset(host.data(), static_cast<int>(kPoison), host.size());
    if (device.size())
      check(cudaMemset(device.data(), static_cast<int>(kPoison), bytes), "poisoning");
  }
  void* data() { return device.size() ? device.data() : host.data(); }
  void* fetch() {
    if (device.size()) device.copy_to((host = Bytes(device.size())).data());
    return host.data();
  }

  Bytes host;
  DeviceBuffer<std::byte> device;
};

// If the wrong entry lies in `array`, this function records its offset there.
void locate(WrongOutput& wrong, std::span<const std::byte> array, bool is_workspace) {
  const std::size_t offset = reinterpret_cast<std::uintptr_t>(wrong.address) -
                             reinterpret_cast<std::uintptr_t>(array.data());
  if (offset < array.size()) wrong.location = WrongOutput::Location{is_workspace, offset};
}

// A traced run is one in which the simulator collects counters and findings.
bool is_traced(const Step& step, const RunOptions& how) {
  return kSimulated && how.trace && step.role != kCeiling && step.uses_gpu();
}

}  // namespace

Workbench::Workbench(const Problem& problem, const Shape& shape, std::uint64_t seed)
    : Workbench(problem, shape, random_inputs(problem, shape, seed)) {}

Workbench::Workbench(const Problem& problem, Shape shape, std::vector<Bytes> inputs)
    : problem_(problem),
      shape_(std::move(shape)),
      inputs_(std::move(inputs)),
      fenced_output_(problem.extents(shape_).output.bytes() + 2 * kGuardBytes) {}

std::span<const std::byte> Workbench::output() const {
  return {fenced_output_.data() + kGuardBytes, fenced_output_.size() - 2 * kGuardBytes};
}

WrongOutput Workbench::excerpts() const {
  const auto start_of = [](const Extent& extent, const void* data) {
    return excerpt_of({"", {{"i", static_cast<std::int64_t>(extent.count)}}}, extent.elements(data),
                      {});
  };
  const Extents extents = problem_.extents(shape_);
  WrongOutput shown{{}, std::nullopt, start_of(extents.output, output().data())};
  for (std::size_t i = 0; i < inputs_.size(); ++i)
    shown.inputs.push_back(start_of(extents.inputs[i], inputs_[i].data()));
  return shown;
}

Operands Workbench::on_host() {
  Operands operands{shape_, {}, fenced_output_.data() + kGuardBytes, &problem_};
  for (const Bytes& input : inputs_) operands.inputs.push_back(input.data());
  return operands;
}

Operands Workbench::on_device(std::size_t guard_bytes) {
  for (std::size_t i = device_inputs_.size(); i < inputs_.size(); ++i) {
    device_inputs_.emplace_back(std::as_const(inputs_[i]).as<std::byte>());
  }
  const std::size_t bytes = output().size() + 2 * guard_bytes;
  if (device_output_.size() != bytes) device_output_ = DeviceBuffer<std::byte>(bytes);
  check(cudaMemset(device_output_.data(), static_cast<int>(kPoison), bytes),
        "poisoning the output");
  if (problem_.updates_output()) {
    check(cudaMemcpy(device_output_.data() + guard_bytes, device_inputs_.back().data(),
                     output().size(), cudaMemcpyDeviceToDevice),
          "setting the output");
  }

  Operands operands{shape_, {}, device_output_.data() + guard_bytes, &problem_};
  for (const auto& input : device_inputs_) operands.inputs.push_back(input.data());
  return operands;
}

void Workbench::run_once(const Step& step, const Operands& operands, const RunOptions& how,
                         Outcome& outcome) {
  const auto call_and_wait = [&] {
    try {
      step.call(operands);
      if (!step.uses_gpu()) return;
      const cudaError_t started = cudaGetLastError();
      check(cudaDeviceSynchronize(), "the kernel");
      check(started, "the launch");
    } catch (const CudaError& error) {
      if (error.code == cudaErrorMemoryAllocation) throw;
      outcome.verdict.complaint = error.what();
    }
  };
  if constexpr (kSimulated) {
    if (is_traced(step, how)) {
      sim::Recording recording(how.simulation);
      call_and_wait();
      outcome.report = std::move(recording.report);
      return;
    }
  }
  call_and_wait();
  // After a kernel has crashed, a real GPU refuses all further work, so the program must end.
  if (!outcome.verdict.correct() && cudaDeviceSynchronize() != cudaSuccess) {
    throw std::runtime_error(fmt::format("{} at {}: {}; --profile finds the line on the simulator",
                                         step.name, to_string(shape_), outcome.verdict.complaint));
  }
}

std::vector<std::size_t> Workbench::restore_host_inputs(const std::vector<Bytes>& originals) {
  std::vector<std::size_t> changed;
  for (std::size_t i = 0; i < originals.size(); ++i) {
    if (have_same_bytes(inputs_[i], originals[i])) continue;
    changed.push_back(i);
    std::memcpy(inputs_[i].data(), originals[i].data(), originals[i].size());
  }
  return changed;
}

std::vector<std::size_t> Workbench::restore_device_inputs() {
  std::vector<std::size_t> changed;
  for (std::size_t i = 0; i < inputs_.size(); ++i) {
    Bytes after(inputs_[i].size());
    device_inputs_[i].copy_to(after.data());
    if (have_same_bytes(after, inputs_[i])) continue;
    changed.push_back(i);
    check(cudaMemcpy(device_inputs_[i].data(), inputs_[i].data(), inputs_[i].size(),
                     cudaMemcpyHostToDevice),
          "restoring an input");
  }
  return changed;
}

Verdict Workbench::judge(const Step& step, Coverage coverage, void* workspace) {
  const std::span<const std::byte> result = output();
  if (step.role == kCeiling) {
    const bool same = std::memcmp(result.data(), inputs_[0].data(), result.size()) == 0;
    return {same ? "" : "the copy differs from its source"};
  }
  Operands operands = on_host();
  operands.arithmetic = step.arithmetic;
  operands.coverage = coverage;
  operands.workspace = workspace;
  Verdict verdict = problem_.check(operands);
  if (verdict.wrong_output) {
    locate(*verdict.wrong_output, result, false);
    const std::size_t bytes = workspace ? workspace_bytes(problem_, shape_, step) : 0;
    locate(*verdict.wrong_output, {static_cast<std::byte*>(workspace), bytes}, true);
  }
  const bool before = !is_unwritten(fenced_output_.data(), kGuardBytes);
  if (before || !is_unwritten(result.data() + result.size(), kGuardBytes)) {
    if (verdict.correct()) verdict.complaint = "the output is right, but more was written";
    verdict.likely_causes.push_back(
        fmt::format("memory {} of the output was written: check the guard at the edge",
                    before ? "before the start" : "past the end"));
  }
  return verdict;
}

Outcome Workbench::run(const Step& step, const RunOptions& how) {
  Outcome outcome{.shape = shape_, .skipped = obstacle(problem_, shape_, step)};
  if (outcome.skipped) return outcome;
  if (step.uses_gpu()) require_device();

  // A traced run gets no guard zones on the device. They would hide a stray write from the
  // simulator, which can name the line that made it.
  const std::size_t guard_bytes = is_traced(step, how) ? 0 : kGuardBytes;
  std::memset(fenced_output_.data(), static_cast<int>(kPoison), fenced_output_.size());
  if (problem_.updates_output()) {
    std::memcpy(fenced_output_.data() + kGuardBytes, inputs_.back().data(), output().size());
  }
  Operands operands = step.where == kGpu ? on_device(guard_bytes) : on_host();
  operands.workspace_bytes = workspace_bytes(problem_, shape_, step);
  Scratch scratch(operands.workspace_bytes, step.where == kGpu);
  operands.workspace = scratch.data();
  if (step.workspace) outcome.workspace_bytes = operands.workspace_bytes;
  if (step.method) outcome.method = step.method(operands);
  const bool watches_host = how.watch_inputs && step.where != kGpu;
  const std::vector<Bytes> originals = watches_host ? copy_of(inputs_) : std::vector<Bytes>();
  const auto start = std::chrono::steady_clock::now();
  run_once(step, operands, how, outcome);
  const std::chrono::duration<double, std::milli> first = std::chrono::steady_clock::now() - start;
  if (!outcome.verdict.correct()) return outcome;
  if (how.watch_inputs)
    outcome.changed_inputs =
        watches_host ? restore_host_inputs(originals) : restore_device_inputs();
  if (step.where == kGpu && how.keep_output)
    device_output_.copy_to(fenced_output_.data() + kGuardBytes - guard_bytes);
  if (how.check) {
    outcome.verdict =
        judge(step, how.coverage, problem_.checks_workspace() ? scratch.fetch() : nullptr);
  }

  if (how.timing_budget_ms > 0 && !outcome.failed() && !(kSimulated && step.uses_gpu())) {
    if (step.own_timing) {
      outcome.timing = step.own_timing(how.timing_budget_ms);
      return outcome;
    }
    const auto time = step.where != kGpu              ? time_on_host
                      : problem_.is_timed_from_cold() ? time_from_cold
                                                      : time_on_device;
    const Call& timed = step.timed ? step.timed : step.call;
    // With RunOptions::allow_single_run, a CPU step is not run again if its first run took five
    // times the timing budget.
    const bool long_enough =
        how.allow_single_run && !step.uses_gpu() && first.count() > 5 * how.timing_budget_ms;
    outcome.timing = long_enough ? Timing{first.count()}
                                 : time([&] { timed(operands); }, how.timing_budget_ms,
                                        how.allow_single_run ? 1 : 3);
  }
  return outcome;
}

std::string describe_trouble(const Outcome& outcome, const std::string& subject) {
  std::string text;
  for (const sim::Finding& finding : outcome.report.findings) text += describe(finding, subject);
  if (!outcome.verdict.correct()) {
    text += fmt::format("{}: wrong at size {}\n", subject, to_string(outcome.shape));
    text += describe(outcome.verdict, "  ");
  }
  return text;
}

std::vector<Outcome> run_ragged(const Problem& problem, const Step& step, std::uint64_t seed,
                                const RunOptions& how) {
  std::vector<Shape> shapes = problem.ragged_shapes();
  if (!kSimulated || !step.uses_gpu()) {
    for (const Shape& shape : problem.large_ragged_shapes()) shapes.push_back(shape);
  }
  std::vector<Outcome> outcomes;
  for (const Shape& shape : shapes) {
    outcomes.push_back(Workbench(problem, shape, seed).run(step, how));
    if (outcomes.back().failed()) break;
  }
  return outcomes;
}

}  // namespace course
