// This file finds the reasons why tensor cores stand idle, or work below their peak.

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "common/simulator/estimate/causes.hpp"
#include "common/simulator/estimate/counter_text.hpp"
#include "common/simulator/gpus/rates.hpp"
#include "common/simulator/gpus/tensor_cores.hpp"

namespace course::sim {
namespace {

// The usual mma multiplies matrices of this size, which this file calls one product.
constexpr int kMultiplyAddsInProduct = 16 * 8 * 16;

// A tile of 128×256 results fetches as much for each result as a square of this side would. The
// registers have no room for the sums of a larger tile.
constexpr double kLargestSide = 2.0 * 128 * 256 / (128 + 256);

bool uses_wgmma(const Symptoms& symptoms) { return symptoms.workload.work[kQueuedTensor] > 0; }

std::string place_of_products(const Symptoms& symptoms) {
  return place_of(symptoms.places.at(Limiter::kTensorCores));
}

double busy_share(const Symptoms& symptoms) {
  return symptoms.timing.floor_ms(Limiter::kTensorCores) / symptoms.timing.ms;
}

// The result counts products of 16×8×16.
double products_in_block(const Symptoms& symptoms) {
  const TensorWork product{.multiply_adds = kMultiplyAddsInProduct,
                           .has_float_sums = true,
                           .is_wgmma = uses_wgmma(symptoms)};
  return symptoms.workload.work[kTensor] / tensor_core_cycles(symptoms.gpu, product);
}

double bytes_loaded_by_block(const Symptoms& symptoms) {
  const LaunchCounters& launch = symptoms.launch;
  return for_each_block(symptoms,
                        total(launch, Operation::kGlobalLoad).needed + launch.bulk_load_bytes);
}

// A tile of T×T results makes T² multiply-adds from 2T numbers of 2 bytes. The result is that T.
// Other formats give the same T, because a tensor core's time for a number grows with its bytes.
double side_of_block_tile(const Symptoms& symptoms) {
  return 4 * kMultiplyAddsInProduct * products_in_block(symptoms) /
         std::max(1.0, bytes_loaded_by_block(symptoms));
}

// This function turns the loads into asynchronous copies, which need no registers and do not pass
// through L1.
void queue_loads(Workload& workload) {
  Usage& work = workload.work;
  if (work[kQueuedL2] == 0) {
    work[kQueuedL2] = work[kL2];
    work[kQueuedL2Link] = work[kL2] * kL2ReadSectors / kL2Reads * kSectorBytes / kLineBytes;
    work[kL1] = 0;
  }
  workload.shorten_waits(0);
}

// After this change, the tensor cores stop only while a block starts and ends.
void keep_tensor_cores_fed(Workload& workload) {
  constexpr double kIdleShare = 0.15;  // Starting and ending add this share to a block's time.
  const double block_cycles = (1 + kIdleShare) * workload.work[kTensor] / kTensorCoresInSm;
  workload.block_cycles = workload.longest_block_cycles =
      std::min(workload.block_cycles, block_cycles);
}

// After this change, TMA fetches whole cache lines, for tiles of the largest size.
void switch_to_wgmma(const Symptoms& symptoms, Workload& workload) {
  Usage& work = workload.work;
  const double kept = std::min(1.0, side_of_block_tile(symptoms) / kLargestSide);
  const double bytes = kept * bytes_loaded_by_block(symptoms);
  work[kQueuedL2] = bytes / kSectorBytes / kL2ReadSectors;
  work[kQueuedL2Link] = bytes / kLineBytes / kL2Reads;
  work[kL2] = work[kQueuedL2] + work[kStoresToL2];
  workload.shorten_waits(0);
  work[kQueuedTensor] = work[kTensor] *= symptoms.gpu.mma_share;
  work[kQueuedShared] = work[kShared] = work[kTensor] / kTensorCoresInSm;
  work[kL1] = 0;
  // Most of the integer work was for the addresses of the copies and the fragments.
  constexpr double kIntegersKept = 0.25;
  workload.scale({kLogic, kMultiply, kHalves}, kIntegersKept);
  work[kIssue] = work[kFloat] + work[kSpecial] + work[kLogic] + work[kMultiply];
  // Such a block has its SM to itself, so the tensor cores stand idle while it stores its results.
  keep_tensor_cores_fed(workload);
  workload.resident = 1;
  workload.longest_block_cycles = workload.block_cycles += work[kStoresToL2];
}

}  // namespace

// The remedy keeps so little of the kernel that the workload is made anew, from the number of
// products.
MaybeCause tiny_tiles(const Symptoms& symptoms) {
  // A tile with a side of up to kTiny is tiny. The remedy's tile has the side kSide.
  constexpr double kTiny = 48, kSide = 128;
  // A warp with 64×32 results loads this many for each product.
  constexpr double kWavefrontsForProduct = 1.5;
  // This includes a product's share of the loads and the addresses.
  constexpr double kInstructionsForProduct = 4;
  // Two wavefronts bring a cache line through L1, and one stores it in a tile.
  constexpr double kWavefrontsForLine = 3;
  constexpr int kResident = 2;  // The sums leave registers for no more blocks.
  const Workload& now = symptoms.workload;
  const double side = side_of_block_tile(symptoms);
  const double blocks = std::ceil(now.blocks * (side / kSide) * (side / kSide));
  // Larger tiles help only if other blocks fetch the same values.
  if (symptoms.loads_of_each_byte <= kFewLoadsOfEach) return std::nullopt;
  // A matrix that is too small to give each SM a large tile is better off with small ones.
  if (side > kTiny || uses_wgmma(symptoms) || 2 * blocks < symptoms.gpu.sms) return std::nullopt;

  const double joined = now.blocks / blocks, products = joined * products_in_block(symptoms);
  const double bytes = joined * bytes_loaded_by_block(symptoms) * side / kSide;
  return Cause{
      fmt::format("{} uses each value that is fetched only about {:.0f} times",
                  place_of_products(symptoms), side),
      "give each block a tile of 128×128 results, and each of its 8 warps 64×32 of them. Copy the "
      "tiles of the inputs to shared memory, 16 bytes at a time.",
      [=](Workload& workload) {
        Usage work{};
        work[kTensor] = joined * workload.work[kTensor];
        work[kIssue] = kInstructionsForProduct * products;
        work[kShared] = kWavefrontsForProduct * products + kWavefrontsForLine * bytes / kLineBytes;
        work[kL2] = bytes / kSectorBytes / kL2ReadSectors;
        // A block first waits for its tiles, and then multiplies them.
        const double block_cycles = work[kL2] + work[kTensor] / kTensorCoresInSm;
        workload = {.blocks = blocks,
                    .resident = kResident,
                    .work = work,
                    .block_cycles = block_cycles,
                    .longest_block_cycles = block_cycles,
                    .dram = workload.dram};
        workload.dram.keep_only_needed();
      }};
}

MaybeCause exposed_copies(const Symptoms& symptoms) {
  // Waits count as long above this share of a block's time. Waiting only for the first tiles takes
  // less.
  constexpr double kLongWaits = 0.15;
  const Workload& now = symptoms.workload;
  const double waiting = now.waits_for_memory / now.block_cycles;
  if (now.work[kShared] == 0 || waiting < kLongWaits) return std::nullopt;
  const std::string reason =
      fmt::format("a block spends {:.0f}% of its time waiting for its tiles", 100 * waiting);
  if (now.work[kQueuedL2] > 0) {
    return Cause{reason,
                 "keep more copies under way: use three or four stages, and start a stage's copy "
                 "several rounds before it is needed.",
                 queue_loads};
  }
  if (symptoms.gpu.architecture < 80) {
    return Cause{reason, "load the next tiles into registers before multiplying the present ones.",
                 [](Workload& workload) { workload.shorten_waits(0); }};
  }
  return Cause{reason,
               fmt::format("copy the next tiles with {} while the present ones are multiplied, in "
                           "a pipeline of three or four stages.",
                           uses_wgmma(symptoms) ? "TMA" : "cp.async"),
               queue_loads};
}

MaybeCause small_warp_tiles(const Symptoms& symptoms) {
  const std::string place = place_of_products(symptoms);
  const Usage& work = symptoms.workload.work;
  if (uses_wgmma(symptoms)) {
    // A wide wgmma reads its operands in no more time than it takes to multiply them.
    constexpr double kAsFast = 1.05;
    if (work[kShared] < kAsFast * work[kTensor] / kTensorCoresInSm) return std::nullopt;
    return Cause{place + " reads its operands again for each narrow product",
                 "make each wgmma wider, up to 256 columns, and let two warpgroups share each tile "
                 "of B.",
                 [](Workload& workload) {
                   Usage& changed = workload.work;
                   const double kept = changed[kTensor] / kTensorCoresInSm / changed[kShared];
                   workload.scale({kShared, kQueuedShared, kL2, kQueuedL2, kQueuedL2Link}, kept);
                 }};
  }
  // A warp that has 64×64 results loads one wavefront for each product of 16×8×16.
  constexpr double kNearlyLeast = 1.25;
  const double least = products_in_block(symptoms);
  const double loaded =
      for_each_block(symptoms, total(symptoms.launch, Operation::kSharedLoad).needed);
  if (loaded < kNearlyLeast * least) return std::nullopt;
  return Cause{place + " uses each fragment that is loaded for only a few products",
               "give each warp more of the result, up to 64×64, and use each fragment for a whole "
               "row or column of it.",
               [=](Workload& workload) { workload.work[kShared] -= loaded - least; }};
}

Cause small_block_tiles(const Symptoms& symptoms, const std::string& place) {
  if (total(symptoms.launch, Operation::kSharedLoad).requests == 0 && !uses_wgmma(symptoms)) {
    return {place + " fetches each fragment anew",
            "load tiles into shared memory, and give each warp several fragments of the result.",
            [](Workload& workload) {
              constexpr double kKept = 0.25;  // With 4×4 fragments, each one serves four products.
              workload.scale({kL1, kL2}, kKept);
              workload.shorten_waits(kKept);
            }};
  }
  const Usage& work = symptoms.workload.work;
  if (work[kQueuedL2] == 0) {
    if (const MaybeCause cause = exposed_copies(symptoms)) return *cause;
  }
  // Doubling one side of a square halves one operand's traffic, which leaves this share.
  constexpr double kKept = 0.75;
  const bool is_largest = side_of_block_tile(symptoms) > 0.9 * kLargestSide;
  if (is_largest && !uses_wgmma(symptoms)) return busy_tensor_cores(symptoms);
  return {place + (is_largest ? " fetches tiles that other blocks fetch too"
                              : " fetches tiles that each serve only a few products"),
          is_largest ? "let the two blocks of a cluster share their tiles by multicast."
                     : "double the block's tile of the result, up to 128×256.",
          [](Workload& workload) {
            workload.scale({kL1, kL2, kQueuedL2, kQueuedL2Link}, kKept);
          }};
}

Cause operands_in_registers(const Symptoms& symptoms, const std::string& place) {
  Cause cause = busy_tensor_cores(symptoms);
  if (!uses_wgmma(symptoms)) cause.reason = place + " carries every operand of mma into registers";
  return cause;
}

Cause busy_tensor_cores(const Symptoms& symptoms) {
  const Gpu& gpu = symptoms.gpu;
  const Workload& now = symptoms.workload;
  if (gpu.architecture == 90 && !uses_wgmma(symptoms)) {
    Cause cause{fmt::format("{} uses mma, which gets only {:.0f}% of the tensor cores' peak on {}",
                            place_of_products(symptoms), 100 * gpu.mma_share, gpu.title),
                "use wgmma, which reads its operands straight from shared memory, and let TMA copy "
                "the tiles. Give a block 128×256 results."};
    // Until the tiles are pipelined, wgmma is too large a step to promise a time for. Tensor cores
    // that are busy for this share of the time count as pipelined.
    constexpr double kWellFed = 0.7;
    if (now.work[kQueuedL2] > 0 || busy_share(symptoms) > kWellFed)
      cause.remove = [&](Workload& workload) { switch_to_wgmma(symptoms, workload); };
    return cause;
  }
  const std::string busy = fmt::format("{} keeps the tensor cores busy {:.0f}% of the time",
                                       place_of_products(symptoms), 100 * busy_share(symptoms));
  const double multiplying = now.resident * now.work[kTensor] / kTensorCoresInSm;
  // Starting and ending a block make it nearly this many times as long.
  constexpr double kStartAndEndFactor = 1.2;
  if (!uses_wgmma(symptoms) || now.block_cycles < kStartAndEndFactor * multiplying)
    return {busy, "little is left but a narrower format, or less arithmetic."};

  const double storing = now.work[kL2] - now.work[kQueuedL2];
  if (now.work[kQueuedL2] > 0 && 2 * storing > now.block_cycles - multiplying) {
    return {
        busy + ", and they stand idle during the epilogue",
        "store whole rows of the result, by way of shared memory or by TMA. Let each block take "
        "several tiles, so that a producer warp fetches the next while the last is stored.",
        [=](Workload& workload) {
          workload.work[kL2] -= storing / 2;
          keep_tensor_cores_fed(workload);
        }};
  }
  return {busy + ", and they stop whenever the warps wait",
          "let a producer warp do the copies, and keep one group of wgmma running "
          "(wgmma.wait_group 1) while a second warpgroup issues its own.",
          keep_tensor_cores_fed};
}

}  // namespace course::sim
