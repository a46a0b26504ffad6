#pragma once

// This file has the constants for the estimate of one launch. They were fitted to an H100, and
// docs/estimate_model.md says how they are used.

namespace course::sim {

// A latency is the number of cycles until a result arrives.
inline constexpr double kSlowInstruction = 18;  // This applies to slow arithmetic, such as a root.
inline constexpr double kSharedLatency = 23, kL1Latency = 33;
inline constexpr double kL2Latency = 280, kDramLatency = 740, kBarrierLatency = 12;
inline constexpr double kWgmmaLatency = 45;  // This comes on top of the arithmetic's time.
inline constexpr double kTmaLatency = 40;    // This comes on top of the memory's latency.
// These apply to the shared memory of another block in the cluster, and to the cluster's barrier.
inline constexpr double kClusterLatency = 200, kClusterBarrierLatency = 500;

// A wgmma uses the same register file as the warps. So their instructions take this many times as
// long while a wgmma runs.
inline constexpr double kSlowdownBesideWgmma = 1.5;

// Each cache line of a bulk copy costs shared memory this many wavefronts.
inline constexpr double kTmaWavefronts = 0.75;
// A warp stalls at a store if the queue of stores is more than this many cycles long.
inline constexpr double kStoreQueueCycles = 500;

// A wavefront that goes to the shared memory of another block takes this many cycles.
inline constexpr double kClusterCycles = 8;

// A launch takes kLaunchCycles to start. A block takes kBlockCycles to start and end, and
// kWarpCycles more for each of its warps.
inline constexpr double kLaunchCycles = 4200, kBlockCycles = 150, kWarpCycles = 25;
// The whole GPU starts one block in this many cycles.
inline constexpr double kCyclesBetweenBlocks = 1.19;

// A kernel can reach these shares of the data sheet's rates for DRAM, instructions and L1.
inline constexpr double kDramShare = 0.92, kIssueShare = 0.92, kL1Share = 0.96;

// This share of L2 keeps its data from one launch to the next.
inline constexpr double kL2KeptShare = 0.7;

// These are the rates of the caches, for one SM and one cycle.
inline constexpr double kL1Lines = 4;          // L1 looks up this many cache lines.
inline constexpr double kL1MissedSectors = 2;  // L1 takes in this many sectors from L2.
// L2 serves this many reads, or this many of their sectors, whichever limit comes first.
inline constexpr double kL2Reads = 0.5, kL2ReadSectors = 0.95;
// Writes have two limits of the same kind.
inline constexpr double kL2Writes = 0.25, kL2WriteSectors = 0.55;

// The texture unit serves this many lanes in a cycle. The figure is from the data sheet.
inline constexpr double kTextureLanes = 4;

// Atomics on one sector take turns. A turn keeps a slice of L2 busy for kAtomicCycles. A turn on
// floats also keeps its sector busy for kFloatAtomicCycles.
inline constexpr double kAtomicCycles = 1.45, kFloatAtomicCycles = 3.5;
// Consecutive pieces of kL2SliceBytes belong to different slices of L2. DRAM moves data in bursts
// of kDramBurstBytes.
inline constexpr int kL2SliceBytes = 512, kDramBurstBytes = 64;

// A float's atomic in shared memory is a loop of compare-and-swap. One try costs this many cycles,
// which includes the tries of other warps that it makes fail.
inline constexpr double kSwapCycles = 6;

// A launch's time is the p-norm of its floors: the p-th root of the sum of their p-th powers. So
// the time is a little more than the highest floor. This constant is p.
inline constexpr double kOverlap = 3;
// This is p for a kernel with mma. Its fragments leave room for few warps, and those load and
// multiply at the same moments, so less of the work overlaps.
inline constexpr double kMmaOverlap = 2.5;
// This is p for work that waits in a queue while the warps go on. Such work overlaps much better.
inline constexpr double kQueuedOverlap = 12;

}  // namespace course::sim
