// These planted bugs are in the form of planted.cu. They are in the tiles of bulk copies and tensor
// cores. Most twins have unset padding, or a tile that is not aligned, and are right all the same.

// clang-format off
#include <cassert>
#include <cstring>

#include "hopper.cuh"

constexpr int kThreads = 128, kValues = 4096, kBytes = kThreads * sizeof(float);
#define T static_cast<int>(threadIdx.x)
#define KERNEL(name) __global__ void name(Arrays arrays, bool bug, const __grid_constant__ CUtensorMap map)
#define TILE __shared__ __align__(1024) float tile[1024]; [[maybe_unused]] __shared__ uint64_t full
#define OPERANDS __shared__ __align__(128) float a[512], b[64]; float sums[4] = {}
#define EXPECT(value, wanted) { const float found = (value); arrays.out[T] = found; assert(bug || found == (wanted)); }

// data[i] is i. Only the first 100 values of `part` are set, and none of `out`.
struct Arrays { float *data, *part, *out; };

__device__ void publish() { fence_proxy(), __syncthreads(); }
__device__ void finish_store() { commit_stores(), wait_for_stores(); }

__device__ void load_rows(void* to, const CUtensorMap& map, int bytes, uint64_t& mbarrier) {
  set_up(mbarrier, 1);
  if (T == 0) expect(mbarrier, bytes);
  if (T == 0) asm volatile("cp.async.bulk.tensor.2d.shared::cluster.global.mbarrier::complete_tx::bytes [%0], [%1, {0, 0}], [%2];" ::"r"(in_shared(to)), "l"(&map), "r"(in_shared(&mbarrier)) : "memory");  // <- box_of_unset <- load_misaligned <- base_offset
  wait(mbarrier, 0);
}
__device__ void store_rows(const CUtensorMap& map, const void* from) {
  publish();
  if (T == 0) asm volatile("cp.async.bulk.tensor.2d.global.shared::cta.bulk_group [%0, {0, 0}], [%1];" ::"l"(&map), "r"(in_shared(from)) : "memory");  // <- stored_box <- store_misaligned <- staged_result
  if (T == 0) finish_store();
  __syncthreads();
}
__device__ void multiply(float (&sums)[4], uint64_t a, uint64_t b) {
  wgmma_fence();
  wgmma(sums, a, b);  // <- row_of_a <- column_of_b <- depth_unset <- staged_result <- operand_misaligned <- base_offset
  wgmma_commit();
  wgmma_wait<0>(sums);
}

// A swizzled tile has rows of 32 floats, in chunks of 4.
__device__ int swizzled(int row, int column) { return 32 * row + (column ^ 4 * (row % 8)); }
__device__ uint64_t describe_swizzled(const float* tile, uint64_t base_offset = 0) {
  return in_shared(tile) >> 4 | uint64_t{64} << 32 | base_offset << 49 | uint64_t{1} << 62;
}
// This row of the product is in sums[0] and sums[1], and the eighth after it in the other two.
__device__ int row_of_sums() { return T / 32 * 16 + T % 32 / 4; }

// These use values that nothing has set.

KERNEL(copied_in) {
  TILE;
  set_up(full, 1);
  if (T == 0) expect(full, kBytes), load(tile, arrays.part, kBytes, full);  // <- copied_in
  wait(full, 0);
  if (T < 100 + bug) EXPECT(tile[T], T);  // <- copied_in
}
KERNEL(copied_out) {
  TILE;
  if (T < 100) tile[T] = T;
  publish();
  if (T == 0) store(arrays.out, tile, bug ? 416 : 400), finish_store();  // <- copied_out
}
KERNEL(added_to_unset) {
  TILE;
  tile[T] = T;
  publish();
  if (T == 0) asm volatile("cp.reduce.async.bulk.global.shared::cta.bulk_group.add.f32 [%0], [%1], 16;" ::"l"(bug ? arrays.out : arrays.data), "r"(in_shared(tile)) : "memory");  // <- added_to_unset
  finish_store();
}
KERNEL(box_of_unset) {
  TILE;
  load_rows(tile, map, 1024, full);
  if (T < 100 + bug) EXPECT(tile[swizzled(T / 32, T % 32)], T);
}
KERNEL(stored_box) {  // The tensor has only 4 of the box's 8 rows.
  TILE;
  if (!bug || T != 77) tile[swizzled(T / 32, T % 32)] = T;
  store_rows(map, tile);
}
__device__ void fill(float* a, float* b, int rows, int columns, int depth) {
  for (int i = T; i < 512; i += kThreads) if (i / 4 % 64 < rows && i / 256 * 4 + i % 4 < depth) a[i] = 1;
  if (T < 64 && T / 4 % 8 < columns) b[T] = 1;
  publish();
}
KERNEL(row_of_a) {
  OPERANDS;
  fill(a, b, 35, 8, 8);
  multiply(sums, describe(a, 64), describe(b, 8));
  if (row_of_sums() < 35 + bug) EXPECT(sums[1], 8);  // <- row_of_a
}
KERNEL(column_of_b) {
  OPERANDS;
  fill(a, b, 64, 5, 8);
  multiply(sums, describe(a, 64), describe(b, 8));
  multiply(sums, describe(a, 64), describe(b, 8));
  if (T % 4 * 2 + bug < 5 + bug) EXPECT(bug ? sums[3] : sums[2], 16);  // <- column_of_b
}
KERNEL(depth_unset) {
  OPERANDS;
  fill(a, b, 64, 8, 8 - bug);
  multiply(sums, describe(a, 64), describe(b, 8));
  EXPECT(sums[0], 8);
}
// The padding goes through shared memory too, and only the tensor's edge cuts it off.
KERNEL(staged_result) {
  OPERANDS;
  TILE;
  fill(a, b, 4 - bug, 8, 8);
  multiply(sums, describe(a, 64), describe(b, 8));
  for (int column = T % 4; column < 32 && T < 32; column += 4) tile[swizzled(row_of_sums(), column)] = sums[0];
  store_rows(map, tile);
}
// The padding goes through a workspace in global memory, and the next kernel drops it.
KERNEL(split_product) {
  OPERANDS;
  fill(a, b, 35, 8, 8);
  multiply(sums, describe(a, 64), describe(b, 8));  // <- split_product
  arrays.part[T] = sums[0];
}
KERNEL(join) {
  const float sum = static_cast<volatile float*>(arrays.part)[T];
  if (row_of_sums() < 35 + bug) EXPECT(sum, 8);
}
// One warp squares a matrix of 8 x 8 halves, whose last rows are padding.
__device__ void square(Arrays arrays, bool bug, int pitch, int rows_set, int rows_kept) {
  __shared__ __align__(16) uint16_t matrix[8 * 16];
  __shared__ __align__(16) uint32_t staged[8][4];
  if (T >= 32) return;
  for (int i = T; i < rows_set * pitch; i += 32) matrix[i] = 0x3C00;
  __syncwarp();
  uint32_t a, sums[2];
  asm volatile("ldmatrix.sync.aligned.m8n8.x1.shared.b16 {%0}, [%1];" : "=r"(a) : "r"(in_shared(&matrix[T % 8 * pitch])));  // <- mma_padding <- rows_misaligned
  asm volatile("mma.sync.aligned.m16n8k8.row.col.f16.f16.f16.f16 {%0, %1}, {%2, %2}, {%2}, {%3, %3};" : "=r"(sums[0]), "=r"(sums[1]) : "r"(a), "r"(0));
  asm volatile("stmatrix.sync.aligned.m8n8.x1.shared.b16 [%0], {%1};" ::"r"(in_shared(staged[T % 8])), "r"(sums[0]) : "memory");
  __syncwarp();
  if (T / 4 < rows_kept && T % 4 < rows_set / 2) EXPECT(staged[T / 4][T % 4], 0x48004800);
}
KERNEL(mma_padding) { square(arrays, bug, 8, 6, 6 + bug); }
KERNEL(rows_misaligned) { square(arrays, bug, bug ? 12 : 16, 8, 8); }

// These swizzle a tile that starts 128 bytes late.

KERNEL(load_misaligned) {
  TILE;
  float* const rows = tile + (bug ? 32 : 256);
  load_rows(rows, map, 1024, full);
  EXPECT(rows[swizzled(T / 32, T % 32)], T);  // <- load_misaligned
}
KERNEL(load_by_address) {  // Like the hardware, it takes the row from the address.
  TILE;
  load_rows(tile + 32, map, 1024, full);
  const uint32_t address = in_shared(tile + 32 + T);
  EXPECT(*static_cast<float*>(__cvta_shared_to_generic(address ^ (address >> 3 & 0x70))), T);
}
__device__ __noinline__ int swizzled_in_call(int row, int column) { return swizzled(row, column); }
KERNEL(swizzle_in_call) {
  TILE;
  float* const rows = tile + (bug ? 32 : 256);
  load_rows(rows, map, 1024, full);
  EXPECT(rows[swizzled_in_call(T / 32, T % 32)], T);  // <- swizzle_in_call
}
struct TileView {
  __device__ __noinline__ float at(int index) const {
    const uint32_t address = start + 4 * index;
    return *static_cast<float*>(__cvta_shared_to_generic(address ^ (address >> 3 & 0x70)));
  }
  uint32_t start;
};
KERNEL(address_in_call) {
  TILE;
  load_rows(tile + 32, map, 1024, full);
  const TileView view{in_shared(tile + 32)};
  EXPECT(view.at(T), T);
}
KERNEL(store_misaligned) {
  TILE;
  float* const rows = tile + (bug ? 32 : 256);
  rows[swizzled(T / 32, T % 32)] = T;  // <- store_misaligned
  store_rows(map, rows);
  assert(bug || arrays.out[T] == T);
}
// Column n of B has the value 32 n + k at depth k. The twin's descriptor moves the pattern.
KERNEL(operand_misaligned) {
  OPERANDS;
  TILE;
  for (int i = T; i < 256; i += kThreads) (tile + 32)[swizzled(i / 32, i % 32)] = i;  // <- operand_misaligned
  fill(a, b, 64, 8, 8);
  multiply(sums, describe(a, 64), describe_swizzled(tile + 32, !bug));
  EXPECT(sums[1], T % 4 * 512 + 256 + 28);
}
KERNEL(base_offset) {
  OPERANDS;
  TILE;
  load_rows(tile + 32, map, 1024, full);
  fill(a, b, 64, 8, 8);
  multiply(sums, describe(a, 64), describe_swizzled(tile + 32, bug));
  EXPECT(sums[1], T % 4 * 512 + 256 + 28);
}
KERNEL(later_rows) {  // It skips the first row of an aligned tile on purpose.
  OPERANDS;
  TILE;
  for (int i = T; i < 512; i += kThreads) tile[swizzled(i / 32, i % 32)] = i;
  fill(a, b, 64, 8, 8);
  multiply(sums, describe(a, 64), describe_swizzled(tile + 32));
  EXPECT(sums[1], T % 4 * 512 + 512 + 28);
}

CUtensorMap map_of(float* matrix, cuuint64_t rows) {
  const cuuint64_t sizes[] = {32, rows}, pitch = 128;
  const cuuint32_t box[] = {32, 8}, steps[] = {1, 1};
  CUtensorMap map;
  cuTensorMapEncodeTiled(&map, CU_TENSOR_MAP_DATA_TYPE_FLOAT32, 2, matrix, sizes, &pitch, box, steps, CU_TENSOR_MAP_INTERLEAVE_NONE,
                         CU_TENSOR_MAP_SWIZZLE_128B, CU_TENSOR_MAP_L2_PROMOTION_NONE, CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE);
  return map;
}

int main(int argc, char** argv) {
  const bool bug = argc == 2;
  static float numbers[kValues];
  for (int i = 0; i < kValues; ++i) numbers[i] = i;
  Arrays arrays;
  for (float** array : {&arrays.data, &arrays.part, &arrays.out}) cudaMalloc(array, sizeof numbers);
  cudaMemcpy(arrays.data, numbers, sizeof numbers, cudaMemcpyHostToDevice);
  cudaMemcpy(arrays.part, numbers, 100 * sizeof(float), cudaMemcpyHostToDevice);
  const CUtensorMap data = map_of(arrays.data, 8), part = map_of(arrays.part, 8), out = map_of(arrays.out, 4);

#define RUN(kernel, map) if (std::strcmp(argv[1], #kernel) == 0) kernel<<<1, kThreads>>>(arrays, bug, map)
  RUN(copied_in, data);
  RUN(copied_out, data);
  RUN(added_to_unset, data);
  RUN(box_of_unset, part);
  RUN(stored_box, out);
  RUN(row_of_a, data);
  RUN(column_of_b, data);
  RUN(depth_unset, data);
  RUN(staged_result, out);
  RUN(split_product, data), join<<<1, kThreads>>>(arrays, bug, data);
  RUN(mma_padding, data);
  RUN(rows_misaligned, data);
  RUN(load_misaligned, data);
  RUN(swizzle_in_call, data);
  RUN(store_misaligned, out);
  RUN(operand_misaligned, data);
  RUN(base_offset, data);
  if (!bug && std::strcmp(argv[1], "load_misaligned") == 0) load_by_address<<<1, kThreads>>>(arrays, bug, data);
  if (!bug && std::strcmp(argv[1], "swizzle_in_call") == 0) address_in_call<<<1, kThreads>>>(arrays, bug, data);
  if (!bug && std::strcmp(argv[1], "operand_misaligned") == 0) later_rows<<<1, kThreads>>>(arrays, bug, data);
  cudaDeviceSynchronize();
}
