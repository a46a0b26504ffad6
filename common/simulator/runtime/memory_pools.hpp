#pragma once

// This file declares what cudaMalloc and the stream-ordered allocator, cudaMallocAsync, share.

#include <driver_types.h>

#include "common/simulator/runtime/graph.hpp"

namespace course::sim {

cudaError_t allocate_memory(void** pointer, std::size_t bytes, MemoryKind kind, Code code);
void free_memory(Address start, Code code);

// The result is false if a graph allocated the memory. The address is then kept for the graph's
// next run.
bool return_to_pool(Address start, Code code);

// These functions make the nodes of a graph. The first sets `pointer` at once, and its node has no
// task if there is no room.
NodeWork mem_alloc_node(void** pointer, std::size_t bytes, Code code);
NodeWork mem_free_node(void* pointer, Code code);

}  // namespace course::sim
