// This file allocates a step's arrays without filling them, and calls the step while the simulator
// records its launches. This gives an estimate at a size that is too large to run.

#include "common/harness/rehearsal.hpp"

#include "common/device/resources.hpp"
#include "common/harness/obstacles.hpp"
#include "common/support/terminal.hpp"

namespace course {

sim::Report rehearse(const Step& step, const Problem& problem, const Shape& shape,
                     const sim::Recording::Options& options) {
  if constexpr (kSimulated) {
    std::vector<DeviceBuffer<std::byte>> on_device;
    std::vector<Bytes> on_host;
    const auto room = [&](std::size_t bytes) {
      return step.where == kGpu ? on_device.emplace_back(bytes).data()
                                : on_host.emplace_back(bytes).data();
    };
    const Extents extents = problem.extents(shape);
    Operands x{shape, {}, room(extents.output.bytes()), &problem};
    for (const Extent& input : extents.inputs) x.inputs.push_back(room(input.bytes()));
    x.workspace_bytes = workspace_bytes(problem, shape, step);
    x.workspace = room(x.workspace_bytes);

    sim::Recording recording(options);
    step.call(x);
    cudaGetLastError();  // This clears any error, so that the next step does not inherit it.
    recording.finish();
    std::erase_if(recording.report.findings, [](const sim::Finding& finding) {
      return finding.fault != sim::Fault::kIllegalLaunch;
    });
    // The other findings are dropped, so the report must not claim that any block was checked.
    for (sim::LaunchCounters& launch : recording.report.launches) launch.traced_blocks.reset();
    return recording.report;
  }
  return {};
}

sim::Report estimate_step(const Step& step, const Problem& problem, const Shape& shape,
                          const sim::Gpu& gpu) {
  if (!step.uses_gpu() || step.own_timing || obstacle(problem, shape, step)) return {};
  const Progress progress("estimating " + step.name);
  try {
    sim::Report report = rehearse(step, problem, shape,
                                  {.mode = sim::Recording::kOnlyEstimate,
                                   .gpu = &gpu,
                                   .times_program = step.where == kGpuFromHost});
    if (!report.has_errors()) return report;
  } catch (const CudaError&) {
    return {};  // This machine has no room for the arrays, so the step gets no estimate.
  }
  return {};
}

}  // namespace course
