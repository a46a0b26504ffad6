// This file wraps a step so that it works on a copy of one operand. A copy of the output is copied
// back after the call.

#include "common/grader/placement.hpp"

#include <cstring>
#include <utility>

#include "common/device/resources.hpp"

namespace course {

Step with_operand_shifted(Step step, std::size_t operand) {
  step.call = [operand, call = step.call](Operands x) {
    const Extents extents = x.problem->extents(x.shape);
    const bool is_input = operand < x.inputs.size();
    const Extent& extent = is_input ? extents.inputs[operand] : extents.output;
    const auto copy = [&](void* to, const void* from) {
      check(cudaMemcpy(to, from, extent.bytes(), cudaMemcpyDeviceToDevice), "the kernel");
    };
    DeviceBuffer<std::byte> room(extent.element_bytes + extent.bytes());
    void *shifted = room.data() + extent.element_bytes, *output = x.output;
    copy(shifted, is_input ? x.inputs[operand] : output);
    if (is_input) {
      x.inputs[operand] = shifted;
    } else {
      x.output = shifted;
    }
    call(x);
    check(cudaDeviceSynchronize(), "the kernel");
    if (!is_input) copy(output, shifted);
  };
  return step;
}

Step with_unpadded_output(Step step) {
  step.call = [call = step.call](Operands x) {
    Bytes bare(x.problem->extents(x.shape).output.bytes());
    void* output = std::exchange(x.output, bare.data());
    std::memcpy(bare.data(), output, bare.size());
    call(x);
    std::memcpy(output, bare.data(), bare.size());
  };
  return step;
}

}  // namespace course
