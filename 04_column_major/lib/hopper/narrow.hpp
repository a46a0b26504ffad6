#pragma once

// This function multiplies BF16 and bytes with Hopper's wgmma and TMA. This folder is compiled for
// sm_90a alone.

#include "04_column_major/lib/narrow/product.cuh"
#include "04_column_major/lib/narrow_schedule.hpp"

namespace course::narrow {

// TMA must be able to address both operands, and `workspace` must have the schedule's
// workspace_bytes(). If an epilogue for bytes has no sums of A's rows and B's columns, the kernel
// adds them up itself.
template <class Epilogue>
void launch_on_hopper(const hopper::Schedule& schedule, const Products<Epilogue>& products,
                      void* workspace, cudaStream_t stream);

}  // namespace course::narrow
