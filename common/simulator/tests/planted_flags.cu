// These planted bugs are in the form of planted.cu. Each is in a counter, a lock or a flag.

// clang-format off
#include <cstring>

constexpr int kThreads = 128, kValues = 4096;
#define T static_cast<int>(threadIdx.x)
#define KERNEL(name) __global__ void name(float* data, bool bug)
#define KEEP(value) data[kValues - 1 - blockIdx.x * blockDim.x - T] = (value)

__device__ unsigned tickets;
KERNEL(third_block) {
  if (T > 0) return;
  KEEP(data[0]);  // <- third_block
  if (!bug || blockIdx.x != 1) __threadfence();
  if (atomicAdd(&tickets, 1) == gridDim.x - 1) data[0] = 1;  // <- third_block
}
// Block 2 draws its ticket without waiting for its second warp.
KERNEL(warp_of_third_block) {
  KEEP(data[0]);  // <- warp_of_third_block
  if (!bug || blockIdx.x != 2) __syncthreads();
  else if (T / 32 != 1) asm volatile("bar.sync 1, 96;" ::: "memory");
  if (T > 0) return;
  __threadfence();
  if (atomicAdd(&tickets, 1) == gridDim.x - 1) data[0] = 1;  // <- warp_of_third_block
}
// Block 2 has no fence between its part of the total and its ticket.
KERNEL(third_to_add) {
  if (T > 0) return;
  atomicAdd(data, 1);  // <- third_to_add
  if (!bug || blockIdx.x != 2) __threadfence();
  if (atomicAdd(&tickets, 1) == gridDim.x - 1) data[1] = data[0];  // <- third_to_add
}
// All blocks run at once. Block 2 has no fence before a barrier of the grid.
KERNEL(third_at_grid_barrier) {
  if (T > 0) return;
  KEEP(data[0]);  // <- third_at_grid_barrier
  if (!bug || blockIdx.x != 2) __threadfence();
  atomicAdd(&tickets, 1);
  while (atomicAdd(&tickets, 0) < gridDim.x) {}
  if (blockIdx.x == 0) data[0] = 1;  // <- third_at_grid_barrier
}
// The later blocks only poll the word that block 2 has read.
KERNEL(reader_among_polls) {
  if (T > 0) return;
  if (blockIdx.x != 2) KEEP(*static_cast<volatile float*>(data));
  if (blockIdx.x == 2) KEEP(data[0]);  // <- reader_among_polls
  if (!bug || blockIdx.x != 2) __threadfence();
  if (atomicAdd(&tickets, 1) == gridDim.x - 1) data[0] = 1;  // <- reader_among_polls
}
// A fence that comes after the flag is of no use, although here the reader happens to run later.
KERNEL(flag_before_data) {
  if (T > 0) return;
  if (blockIdx.x == 1) {
    while (atomicAdd(&tickets, 0) == 0) {}
    KEEP(data[0]);  // <- flag_before_data
    return;
  }
  if (bug) __threadfence(), atomicExch(&tickets, 1);
  data[0] = 1;  // <- flag_before_data
  __threadfence();
  if (!bug) atomicExch(&tickets, 1);
}
// Each warp in turn adds to a total, and then lets the next one in.
KERNEL(ticket_lock) {
  __shared__ volatile int turn;
  __shared__ int total;
  if (T == 0) turn = 0, total = 0;
  __syncthreads();
  if (T % 32 > 0) return;
  while (turn != T / 32) {}
  __threadfence_block();
  total = T;  // <- ticket_lock
  if (!bug) __threadfence_block();
  turn = T / 32 + 1;
}
// The twin's blocks have a total each, and add those up with the scope of the device.
KERNEL(block_atomic) {
  atomicAdd_block(&data[bug ? 0 : 1 + blockIdx.x], 1);  // <- block_atomic
  __syncthreads();
  if (!bug && T == 0) atomicAdd(data, data[1 + blockIdx.x]);
}
KERNEL(mixed_scopes) {
  if (bug && blockIdx.x == 0) atomicMax_block(&tickets, T);  // <- mixed_scopes
  else atomicMax(&tickets, T);  // <- mixed_scopes
}
KERNEL(block_fence) {
  if (T > 0) return;
  if (blockIdx.x == 1) {
    while (atomicAdd(&tickets, 0) == 0) {}
    KEEP(data[0]);  // <- block_fence
    return;
  }
  data[0] = 1;  // <- block_fence
  bug ? __threadfence_block() : __threadfence();
  atomicExch(&tickets, 1);
}
__device__ volatile int ready[8];
KERNEL(block_flag) {
  if (T > 0) return;
  if (blockIdx.x == 1) while (ready[0] == 0) {}  // <- block_flag
  else if (bug) asm volatile("st.release.cta.u32 [%0], 1;" ::"l"(ready) : "memory");  // <- block_flag
  else asm volatile("st.release.gpu.u32 [%0], 1;" ::"l"(ready) : "memory");
}
// Each block needs the result of the block before it. The twin also reads block 0's result, which
// the chain of flags has put in the past.
KERNEL(wrong_flag) {
  const int block = blockIdx.x;
  if (T == 0 && block > 0) while (ready[bug ? 0 : block - 1] == 0) {}
  __syncthreads();
  if (block > 0) KEEP(data[block - 1] + data[0]);  // <- wrong_flag
  if (T > 0) return;
  data[block] = 1;  // <- wrong_flag
  __threadfence();
  ready[block] = 1;
}
// The last block's last thread happens to run last. Only the twin's tickets tell it so.
KERNEL(reset_by_luck) {
  atomicAdd(&tickets, 1);  // <- reset_by_luck
  if (blockIdx.x == gridDim.x - 1) __syncthreads();
  if (blockIdx.x == gridDim.x - 1 && T == kThreads - 1) tickets = 0;  // <- reset_by_luck
}
__device__ __noinline__ bool draws_last_ticket() { return atomicAdd(&tickets, 1) == gridDim.x * kThreads - 1; }
KERNEL(reset_by_ticket) {
  if (draws_last_ticket()) tickets = 0;
}
KERNEL(reset_in_shared) {
  __shared__ int count;
  if (T == 0) count = 0;
  __syncthreads();
  atomicAdd(&count, 1);  // <- reset_in_shared
  if (!bug) __syncthreads();
  if (T == kThreads - 1) count = 0;  // <- reset_in_shared
}

int main(int argc, char** argv) {
  const auto is = [&](const char* name) { return std::strcmp(argv[1], name) == 0; };
  const bool bug = argc == 2;
  float* data;
  cudaMalloc(&data, kValues * sizeof(float));
  cudaMemset(data, 0, kValues * sizeof(float));

#define RUN(kernel, blocks) if (is(#kernel)) kernel<<<blocks, kThreads>>>(data, bug)
  RUN(third_block, 4);
  RUN(warp_of_third_block, 6);
  RUN(third_to_add, 6);
  RUN(third_at_grid_barrier, 6);
  RUN(reader_among_polls, 6);
  RUN(flag_before_data, 2);
  RUN(ticket_lock, 1);
  RUN(block_atomic, 3);
  RUN(mixed_scopes, 3);
  RUN(block_fence, 2);
  RUN(block_flag, 2);
  RUN(wrong_flag, 6);
  if (is("reset_by_luck")) (bug ? reset_by_luck : reset_by_ticket)<<<3, kThreads>>>(data, bug);
  RUN(reset_in_shared, 1);
  cudaDeviceSynchronize();
}
