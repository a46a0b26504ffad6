// Planted bugs in launches of which the costly checks see only a sample, in the form of planted.cu.

// clang-format off
#include <cooperative_groups.h>

#include <string>

constexpr int kCount = 1 << 20, kThreads = 256, kBlocks = kCount / kThreads;

__global__ void fill(int* values, int stray_block) {
  const int i = blockIdx.x * kThreads + threadIdx.x;
  values[blockIdx.x == stray_block && threadIdx.x == 3 ? kCount : i] = i;  // <- in_the_middle
}

// Enough work that the whole launch does not fit the budget.
__device__ int churn(int value, int rounds) {
  for (int i = 0; i < rounds; ++i) value = value * 3 + 1;
  return value;
}

__global__ void mirror(int* values, int busy_rows, int racing_row, int rounds) {
  if (blockIdx.y >= busy_rows) return;
  __shared__ int row[kThreads];
  row[threadIdx.x] = churn(threadIdx.x, rounds);
  if (blockIdx.y != racing_row) __syncthreads();
  values[(blockIdx.y * gridDim.x + blockIdx.x) * kThreads + threadIdx.x] =
      row[kThreads - 1 - threadIdx.x];  // <- in_last_busy_row <- in_a_late_launch
}

__global__ void add_up(const int* values, int* total) {
  atomicAdd(total, values[threadIdx.x]);  // <- unset_after_large
}

// The last points of a tile have no weight, so what is computed from them must not be a result.
__global__ void weigh(float* weighted) {
  __shared__ float2 points[kThreads];
  float2 point;
  point.x = 1;
  if (threadIdx.x < 200) point.y = 2;
  points[threadIdx.x] = point;  // <- padding_before_large
  weighted[threadIdx.x] = points[threadIdx.x].x * points[threadIdx.x].y;
}
// Only a block that is not traced loads the padding, and it drops that.
__global__ void take_over(int* values, const float* weighted) {
  const int i = blockIdx.x * kThreads + threadIdx.x;
  const float value = blockIdx.x == 1234 ? static_cast<const volatile float*>(weighted)[threadIdx.x] : 0;
  values[i] = churn(i, 300) + (threadIdx.x < 200 ? value : 0);
}

__global__ void rotate(int* values, bool bug) {
  const cooperative_groups::grid_group grid = cooperative_groups::this_grid();
  for (int step = 0; step < 2; ++step) {
    const int next = values[(grid.thread_rank() + kThreads) % grid.size()];  // <- missing_grid_sync
    grid.sync();
    values[grid.thread_rank()] = next;
    if (!bug) grid.sync();
  }
}

int main(int argc, char** argv) {
  const std::string name = argv[1];
  bool bug = argc == 2;
  int *values = nullptr, *total = nullptr;
  cudaMalloc(&values, kCount * sizeof(int));
  cudaMalloc(&total, sizeof(int));
  fill<<<kBlocks, kThreads>>>(values, bug && name == "in_the_middle" ? 2345 : -1);

  if (name == "in_last_busy_row") mirror<<<dim3(64, 100), kThreads>>>(values, 60, bug ? 59 : -1, 300);
  if (name == "in_a_late_launch") {
    for (int i = 0; i < 3; ++i) mirror<<<dim3(64, 20), kThreads>>>(values, 20, -1, 300);
    mirror<<<dim3(2, 2), kThreads>>>(values, 2, bug ? 1 : -1, 1);
  }
  if (name == "unset_after_large") {
    if (!bug) cudaMemset(total, 0, sizeof(int));
    add_up<<<1, kThreads>>>(values, total);
  }
  if (name == "padding_before_large") {
    float* weighted = nullptr;
    cudaMalloc(&weighted, kThreads * sizeof(float));
    weigh<<<1, kThreads>>>(weighted);
    if (bug) mirror<<<dim3(64, 40), kThreads>>>(values, 40, -1, 300);
    if (!bug) take_over<<<2560, kThreads>>>(values, weighted);
  }
  void* arguments[] = {&values, &bug};
  if (name == "missing_grid_sync") cudaLaunchCooperativeKernel(rotate, 3, kThreads, arguments);
  cudaDeviceSynchronize();
}
