// This file has bf16_gemm and u8_gemm. It checks the options, copies any operand that the kernel
// cannot read where it lies, and chooses a kernel.

#include <algorithm>
#include <utility>

#include "04_column_major/lib/hopper/narrow.hpp"
#include "04_column_major/lib/hopper/tensor_map.hpp"
#include "04_column_major/lib/narrow/mma.cuh"
#include "04_column_major/lib/narrow/packing.cuh"
#include "04_column_major/lib/narrow/plain.cuh"

namespace course {
namespace {

using namespace narrow;

// Each product of a batch takes one row of a grid, and CUDA allows no more rows than this.
constexpr std::int64_t kMostInOneLaunch = 65535;

hopper::Sizes sizes_of(const GemmCall& call) {
  return {call.m, call.n, call.k, static_cast<int>(std::min(call.products(), kMostInOneLaunch))};
}

bool suits_hopper(const GemmCall& call) {
  constexpr int kLongestSide = 1 << 28;  // TMA counts a row's bytes in an int.
  return tensor_cores() == TensorCores::kWgmma && call.reads_inputs() &&
         std::max({call.m, call.n, call.k}) < kLongestSide && can_schedule(sizes_of(call));
}

// The workspace starts with room for a schedule. The rest is for the first pass: copies of both
// operands, and a sum for each line. Whether it will be needed depends on the pointers, which the
// host does not know yet. So a large batch gets room for only a part of its products at a time.
template <class T>
struct Room {
  explicit Room(const GemmCall& call)
      : for_schedule(suits_hopper(call) ? most_schedule_bytes(sizes_of(call), sizeof(T)) : 0) {
    constexpr std::int64_t kEnough = 64 << 20;  // A batch's first pass gets about this many bytes.
    const std::int64_t line = gemm::ceil_div(call.k, Operand<T>::kInChunk) * sizeof(uint4);
    const std::int64_t one = (std::int64_t{call.m} + call.n) * (line + sizeof(unsigned));
    for_first_pass = one * std::clamp<std::int64_t>(kEnough / one, 1, call.products());
  }

  std::size_t bytes() const { return for_schedule + sizeof(uint4) + for_first_pass; }

  std::size_t for_schedule, for_first_pass;
};

template <class T>
std::size_t workspace_bytes(const GemmCall& call) {
  return call.has_output() ? Room<T>(call).bytes() : 0;
}

// A Route says which kernel a call takes, and which operands a first pass would copy for it.
struct Route {
  template <class T>
  Route(const GemmCall& call, const Operand<T>& a, const Operand<T>& b, const GpuTuning& tuning)
      : copies_a(!a.is_in_chunks()), copies_b(!b.is_in_chunks()) {
    if (tensor_cores() == TensorCores::kNone || !tuning.mma) return;
    instruction = TensorCores::kMma;
    if (!tuning.wgmma.value_or(true) || !suits_hopper(call)) return;
    instruction = TensorCores::kWgmma;
    const auto is_worth_copying = [](const Operand<T>& x) {
      return !hopper::tma_can_address(x.matrices) || (sizeof(T) == 1 && !x.lines_are_rows);
    };
    copies_a = is_worth_copying(a);
    copies_b = is_worth_copying(b);
  }

  TensorCores instruction = TensorCores::kNone;
  bool copies_a, copies_b;
};

// Makes the copies that the route needs, and the sums of a product of bytes.
template <class Epilogue>
void make_first_pass(Products<Epilogue>& p, const Route& route, uint4* a_space,
                     cudaStream_t stream) {
  uint4* const b_space = a_space + (route.copies_a ? p.count * packed_chunks(p.a) : 0);
  unsigned *a_sums = nullptr, *b_sums = nullptr;
  if constexpr (std::is_same_v<Epilogue, Requantized>) {
    p.epilogue.a_sums = a_sums =
        reinterpret_cast<unsigned*>(b_space + (route.copies_b ? p.count * packed_chunks(p.b) : 0));
    p.epilogue.b_sums = b_sums = a_sums + std::int64_t{p.count} * p.a.lines;
    const std::size_t lines = (std::size_t{1} * p.a.lines + p.b.lines) * p.count;
    check(cudaMemsetAsync(a_sums, 0, lines * sizeof(unsigned), stream), "clearing the lines' sums");
  }
  p.a = first_pass(p.a, p.count, route.copies_a ? a_space : nullptr, a_sums, stream);
  p.b = first_pass(p.b, p.count, route.copies_b ? b_space : nullptr, b_sums, stream);
}

template <class Epilogue>
void launch_without_wgmma(const Products<Epilogue>& p, bool has_mma, cudaStream_t stream) {
  const int side = has_mma ? kTile : kPlainTile;
  const TileOrder tiles(gemm::ceil_div(p.a.lines, side), gemm::ceil_div(p.b.lines, side), 16);
  const dim3 grid(tiles.count(), p.count);
  if (has_mma) {
    constexpr int kShared = kStages * sizeof(Stage);
    check(cudaFuncSetAttribute(multiply_by_mma<Epilogue>,
                               cudaFuncAttributeMaxDynamicSharedMemorySize, kShared),
          "asking for shared memory");
    multiply_by_mma<<<grid, kThreads, kShared, stream>>>(p, tiles);
  } else {
    multiply_plainly<<<grid, dim3(side, side), 0, stream>>>(p, tiles);
  }
  check_launch("launching the GEMM");
}

template <class Epilogue>
void launch(Products<Epilogue> p, const Route& route, void* schedule_space, uint4* first_pass_space,
            cudaStream_t stream, const GpuTuning& tuning) {
  if (route.instruction == TensorCores::kWgmma) {
    const OperandFormat format{
        sizeof(typename Epilogue::In), p.a.lines_are_rows, p.b.lines_are_rows,
        !hopper::tma_can_address(p.a.matrices) || !hopper::tma_can_address(p.b.matrices)};
    const HopperPlan plan = plan_for_hopper({p.a.lines, p.b.lines, p.a.k, p.count}, format, tuning);
    if (plan.has_first_pass) make_first_pass(p, route, first_pass_space, stream);
    return launch_on_hopper(plan.schedule, p, schedule_space, stream);
  }
  make_first_pass(p, route, first_pass_space, stream);
  launch_without_wgmma(p, route.instruction == TensorCores::kMma, stream);
}

// This handles some products of the batch, from (inner, outer) on. They are either a part of one
// inner batch, or several whole ones, so the same two strides describe them.
template <class Epilogue>
Products<Epilogue> part_of(Products<Epilogue> all, int inner, int outer, int inners, int outers) {
  const auto move = [&](auto& matrices) {
    matrices.data = matrices.of(inner, outer);
    matrices.batch = inners;
  };
  move(all.a.matrices);
  move(all.b.matrices);
  move(all.epilogue.c);
  all.count = inners * outers;
  return all;
}

// The epilogue's Target is filled in here.
template <class Epilogue>
void multiply(const GemmOptions& options, const void* a, const void* b, typename Epilogue::Out* c,
              Epilogue epilogue, Workspace workspace, cudaStream_t stream,
              const GpuTuning& tuning) {
  using T = typename Epilogue::In;
  const GemmCall call = prepare(options);  // From here on, all matrices are row-major.
  if (!call.has_output()) return;
  if (call.reads_inputs()) {
    require_aligned("a", a, sizeof(T));
    require_aligned("b", b, sizeof(T));
  }
  require_aligned("c", c, sizeof(*c));
  const Room<T> room(call);
  require_workspace(workspace, room.bytes());
  if (options.order == Order::kColumnMajor) std::swap(a, b);

  const int k = call.reads_inputs() ? call.k : 0;
  epilogue.c = gemm::matrices(call, c, call.ldc, &Batch::stride_c);
  epilogue.m = call.m;
  epilogue.n = call.n;
  const Products<Epilogue> all{
      {gemm::matrices(call, static_cast<const T*>(a), call.lda, &Batch::stride_a), call.m, k,
       call.op_a == Op::kNone},
      {gemm::matrices(call, static_cast<const T*>(b), call.ldb, &Batch::stride_b), call.n, k,
       call.op_b == Op::kTranspose},
      epilogue,
      0};
  const Route route(call, all.a, all.b, tuning);

  const std::size_t chunks =
      (route.copies_a ? packed_chunks(all.a) : 0) + (route.copies_b ? packed_chunks(all.b) : 0);
  const std::size_t for_one = chunks * sizeof(uint4) + sizeof(unsigned) * (0ULL + call.m + call.n);
  const int at_once = std::min<std::int64_t>(room.for_first_pass / for_one, kMostInOneLaunch);
  auto* const space =
      gemm::aligned<uint4>(static_cast<std::byte*>(workspace.data) + room.for_schedule);
  for (int outer = 0, outers = 0; outer < call.outer_batch.count; outer += outers) {
    outers = std::clamp(at_once / call.batch.count, 1, call.outer_batch.count - outer);
    for (int inner = 0, inners = 0; inner < call.batch.count; inner += inners) {
      inners = std::min(at_once, call.batch.count - inner);
      launch(part_of(all, inner, outer, inners, outers), route, workspace.data, space, stream,
             tuning);
    }
  }
}

}  // namespace

std::size_t bf16_gemm_workspace_bytes(const GemmOptions& options) {
  return workspace_bytes<std::uint16_t>(prepare(options));
}

void bf16_gemm(const GemmOptions& options, const __nv_bfloat16* a, const __nv_bfloat16* b,
               __nv_bfloat16* c, Workspace workspace, cudaStream_t stream,
               const GpuTuning& tuning) {
  multiply(options, a, b, c, Rounded<__nv_bfloat16>{{}, options.alpha, options.beta}, workspace,
           stream, tuning);
}

void bf16_gemm(const GemmOptions& options, const __nv_bfloat16* a, const __nv_bfloat16* b, float* c,
               Workspace workspace, cudaStream_t stream, const GpuTuning& tuning) {
  multiply(options, a, b, c, Rounded<float>{{}, options.alpha, options.beta}, workspace, stream,
           tuning);
}

std::size_t u8_gemm_workspace_bytes(const GemmOptions& options) {
  return workspace_bytes<std::uint8_t>(prepare(options));
}

void u8_gemm(const GemmOptions& options, const Quantization& quantization, const std::uint8_t* a,
             const std::uint8_t* b, std::uint8_t* c, Workspace workspace, cudaStream_t stream,
             const GpuTuning& tuning) {
  Quantization q = quantization;
  if (options.alpha != 1)
    throw BadArgument("alpha", "must be 1; c_mult and c_shift do the scaling");
  if (options.beta != 0) throw BadArgument("beta", "must be 0, since C is overwritten");
  if (q.c_shift < 0 || q.c_shift > 32) throw BadArgument("c_shift", "must be from 0 to 32");
  if (options.order == Order::kColumnMajor) std::swap(q.a_offset, q.b_offset);

  // A shift by 32 costs nothing, since it only takes the upper register of a pair. So we double the
  // factor and lengthen the shift until it is 32, as long as the factor stays within an int.
  constexpr int kRoomToDouble = 1 << 30;
  while (q.c_shift < 32 && -kRoomToDouble < q.c_mult && q.c_mult < kRoomToDouble) {
    q.c_mult *= 2;
    ++q.c_shift;
  }
  const std::int64_t addend =
      std::int64_t{q.c_offset} * q.c_mult + (std::int64_t{1} << q.c_shift) / 2;
  const Requantized epilogue{{{}, q.c_mult, q.c_shift, addend},
                             static_cast<unsigned>(q.a_offset),
                             static_cast<unsigned>(q.b_offset),
                             static_cast<unsigned>(options.k)};
  multiply(options, a, b, c, epilogue, workspace, stream, tuning);
}

}  // namespace course
