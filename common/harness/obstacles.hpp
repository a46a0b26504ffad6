#pragma once

// An obstacle is a reason why a step cannot run at a size. These functions look for one in the
// step's own limits, and in the memory that is available.

#include <optional>
#include <span>

#include "common/harness/step.hpp"

namespace course {

// This function throws InputError unless the operands fit into the host's memory and, with
// `on_device`, into the device's too.
void require_memory(const Problem& problem, const Shape& shape, bool on_device);

// The workspace is the scratch memory that a step asks for. A step that cannot run here gets none.
std::size_t workspace_bytes(const Problem& problem, const Shape& shape, const Step& step);

// This function throws InputError if the step's workspace does not fit beside the operands. The
// message suggests those of the `others` whose workspace does fit.
void require_workspace(const Problem& problem, const Shape& shape, const Step& step,
                       std::span<const Step> others);

// This function returns the reason why the step cannot run at this size, or nothing if it can run.
std::optional<std::string> obstacle(const Problem& problem, const Shape& shape, const Step& step);

}  // namespace course
