#pragma once

// This file is the common form of all cudaMemcpy and cudaMemset calls. Every copy is described as a
// 3-D box of bytes, and every fill as a number of rows.

#include <driver_types.h>

#include <optional>

#include "common/simulator/memory/code.hpp"

namespace course::sim {

// An empty AsyncStream means that the call is synchronous, and uses the default stream.
using AsyncStream = std::optional<cudaStream_t>;

cudaMemcpy3DParms box_of_rows(void* to, std::size_t to_pitch, const void* from,
                              std::size_t from_pitch, std::size_t width, std::size_t height,
                              cudaMemcpyKind kind);
cudaMemcpy3DParms box_of_bytes(void* to, const void* from, std::size_t bytes, cudaMemcpyKind kind);

// Each function checks the call, and then does the work or captures it into a graph. Neither end
// may be a cudaArray.
cudaError_t copy_memory(const cudaMemcpy3DParms& box, AsyncStream stream, Code code);
cudaError_t fill_memory(const cudaMemsetParams& rows, AsyncStream stream, Code code);

}  // namespace course::sim
