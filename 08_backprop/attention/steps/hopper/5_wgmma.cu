// Step 5: Hopper. One warpgroup takes its softmax while the other multiplies.
//
// In step 4 a warp does one thing at a time, and its tensor core waits during every softmax. Here
// TMA brings the tiles, as in chapter 04, and two warpgroups take turns at the tensor cores. In
// its turn, a group starts two products: this tile's scores, and the last tile's weights times V.

#include <algorithm>

#include "04_column_major/shared/hopper.cuh"
#include "08_backprop/attention/steps/fragments.cuh"

using namespace course;

constexpr int kTile = 128;  // Queries, and also keys. Each of two warpgroups has 64 queries.
constexpr int kThreads = 3 * 128, kStages = 2;

// A named barrier opens when so many threads have come. Those that only arrive do not wait.
static __device__ void bar_sync(int name, int threads) {
  asm volatile("bar.sync %0, %1;" ::"r"(name), "r"(threads) : "memory");
}
static __device__ void bar_arrive(int name, int threads) {
  asm volatile("bar.arrive %0, %1;" ::"r"(name), "r"(threads) : "memory");
}

namespace {

// TMA's boxes are 64 numbers wide, so a head of 128 takes two.
template <int kHead>
struct alignas(1024) Tile {
  uint4 boxes[kHead / 64][kTile][8];
};

template <int kHead>
struct Shared {
  hopper::Pipeline<Tile<kHead>, kStages, /*kPaired=*/false, /*kLanesRead=*/false> q, k, v;
};

// A job is one tile of queries. With a causal mask their lengths differ, so the tiles are put in
// the order last, first, last but one, second, and a block takes two at a time: a long and a short.
struct Job {
  // This block's job after `count` earlier ones. If there are no more, `head` is too large.
  __device__ Job(int count, int n, bool causal) {
    const int tiles = (n + kTile - 1) / kTile, at_a_time = causal ? 2 : 1;
    const int index = (count / at_a_time * gridDim.x + blockIdx.x) * at_a_time + count % at_a_time;
    const int place = index % tiles, tile = place % 2 ? place / 2 : tiles - 1 - place / 2;
    head = index / tiles;
    top = tile * kTile;
    key_tiles = causal ? tile + 1 : tiles;
  }

  int head, top, key_tiles;
};

}  // namespace

// The keys go from the last tile to the first. Then only a job's first tile can need a mask.
template <int kHead>
static __device__ void produce(Shared<kHead>& shared, const CUtensorMap& q, const CUtensorMap& k,
                               const CUtensorMap& v, int heads, int n, bool causal) {
  unsigned round = 0;  // Tiles of keys so far, over all of this block's jobs.
  for (int count = 0;; ++count) {
    const Job job(count, n, causal);
    if (job.head >= heads) return;
    const auto rows_of = [&](const CUtensorMap& map, int first) {
      return [&, first](Tile<kHead>& tile, ptx::Mbarrier& full) {
        for (int box = 0; box < kHead / 64; ++box)
          ptx::tma_load(tile.boxes[box], map, {first, 128 * box, job.head}, full);
      };
    };
    shared.q.fill(count, rows_of(q, job.top));
    for (int tile = job.key_tiles - 1; tile >= 0; --tile, ++round) {
      shared.k.fill(round, rows_of(k, tile * kTile));
      shared.v.fill(round, rows_of(v, tile * kTile));
    }
  }
}

// Starts S = Q·Kᵀ, for this group's 64 queries.
template <int kHead>
static __device__ void start_scores(float (&scores)[kTile / 2], const Tile<kHead>& q,
                                    const Tile<kHead>& k, int group) {
  const ptx::MatrixDescriptor of_q = ptx::descriptor_128b(q.boxes[0][64 * group][0]);
  const ptx::MatrixDescriptor of_k = ptx::descriptor_128b(k.boxes[0][0][0]);
  ptx::wgmma_fence();
#pragma unroll
  for (int chunk = 0; chunk < kHead / 8; chunk += 2) {
    const unsigned bytes = chunk / 8 * sizeof k.boxes[0] + chunk % 8 * sizeof(uint4);
    ptx::wgmma_bf16(scores, of_q.after(bytes), of_k.after(bytes), /*scale_d=*/chunk > 0);
  }
  ptx::wgmma_commit_group();
}

// Starts O += P·V. The weights come straight from the registers.
template <int kHead>
static __device__ void start_mixing(float (&sums)[kHead / 2],
                                    const unsigned (&weights)[kTile / 16][4],
                                    const Tile<kHead>& v) {
  const ptx::MatrixDescriptor of_v = ptx::descriptor_128b(v.boxes[0][0][0], /*box_rows=*/kTile);
  ptx::fence_operands(sums);
  ptx::wgmma_fence();
#pragma unroll
  for (int key = 0; key < kTile; key += 16) {
    ptx::wgmma_bf16<ptx::Major::kMn>(sums, weights[key / 16],
                                     of_v.after(key * sizeof v.boxes[0][0]), /*scale_d=*/true);
  }
  ptx::wgmma_commit_group();
}

template <int kHead>
static __device__ void consume(Shared<kHead>& shared, bf16* out, int heads, int n, bool causal) {
  const int warp = ptx::uniform(threadIdx.x / 32 - 4), group = warp / 4;
  // Each group has a named barrier. It waits there until the other group has arrived.
  const auto wait_for_my_turn = [&] { bar_sync(1 + group, 256); };
  const auto end_my_turn = [&] { bar_arrive(2 - group, 256); };
  if (group == 1) end_my_turn();  // So group 0 goes first.

  unsigned round = 0;  // The same count as the producer's.
  for (int count = 0;; ++count) {
    const Job job(count, n, causal);
    if (job.head >= heads) break;
    OnlineSoftmax<kHead> softmax;
    float scores[kTile / 2], sums[kHead / 2] = {};
    unsigned weights[kTile / 16][4];

    // The first turn has no weights to mix yet.
    const Tile<kHead>& queries = shared.q.consumer_wait(count);
    wait_for_my_turn();
    start_scores(scores, queries, shared.k.consumer_wait(round), group);
    end_my_turn();
    ptx::wgmma_wait_group<0>(scores);
    shared.k.consumer_release(round);
    if (causal || n % kTile != 0)
      mask(scores, job.top + 16 * warp, (job.key_tiles - 1) * kTile, n, causal);
    softmax.weigh(scores);
    round_to_bf16(weights, scores);

    for (int tile = 1; tile < job.key_tiles; ++tile, ++round) {
      const Tile<kHead>& keys = shared.k.consumer_wait(round + 1);
      wait_for_my_turn();
      start_scores(scores, queries, keys, group);
      start_mixing(sums, weights, shared.v.consumer_wait(round));
      end_my_turn();

      ptx::wgmma_wait_group<1>(scores);  // The scores are ready, and the mixing runs on.
      ptx::fence_operands(scores);
      shared.k.consumer_release(round + 1);
      softmax.weigh(scores);
      ptx::wgmma_wait_group<0>(sums);  // Only now may the sums and the weights be changed.
      shared.v.consumer_release(round);
      softmax.rescale(sums);
      round_to_bf16(weights, scores);
    }
    shared.q.consumer_release(count);

    // The last tile's weights are still to be mixed.
    start_mixing(sums, weights, shared.v.consumer_wait(round));
    ptx::wgmma_wait_group<0>(sums);
    shared.v.consumer_release(round++);
    softmax.store(sums, out + job.head * n * kHead, job.top + 16 * warp, n);
  }
  if (group == 0) wait_for_my_turn();  // This matches the other group's last arrival.
}

template <int kHead>
static __global__ void __launch_bounds__(kThreads, 1)
    by_wgmma(const __grid_constant__ CUtensorMap q, const __grid_constant__ CUtensorMap k,
             const __grid_constant__ CUtensorMap v, bf16* out, int heads, int n, bool causal) {
  auto& shared = hopper::dynamic_shared<Shared<kHead>>();
  shared.q.init(/*using_warps=*/8);
  shared.k.init(/*using_warps=*/8);
  shared.v.init(/*using_warps=*/8);
  if (threadIdx.x < 128) {
    ptx::setmaxnreg_dec<40>();  // The producer's group gives its registers to the other two.
    if (threadIdx.x == 0) produce(shared, q, k, v, heads, n, causal);
  } else {
    ptx::setmaxnreg_inc<232>();
    consume(shared, out, heads, n, causal);
  }
}

void attention_wgmma(const bf16* q, const bf16* k, const bf16* v, bf16* out, int heads, int n,
                     int d, bool causal) {
  const auto map = [&](const bf16* matrices) {
    return hopper::tensor_map<const bf16>({matrices, d, heads, n * d}, n, d, kTile, heads);
  };
  const auto kernel = d == 64 ? by_wgmma<64> : by_wgmma<128>;
  const int bytes = d == 64 ? sizeof(Shared<64>) : sizeof(Shared<128>);
  int device = 0, processors = 0;
  cudaGetDevice(&device);
  cudaDeviceGetAttribute(&processors, cudaDevAttrMultiProcessorCount, device);
  const int blocks = std::min(heads * ((n + kTile - 1) / kTile), processors);
  cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, bytes);
  kernel<<<blocks, kThreads, bytes>>>(map(q), map(k), map(v), out, heads, n, causal);
}
