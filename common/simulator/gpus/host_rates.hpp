#pragma once

// This file has the constants for the estimate of a whole program. They were fitted to
// docs/calibration/transfer_probes.cu on a machine with an H200. They depend more on the host and
// its driver than on the GPU. A name that ends in Gigabytes is a rate in GB/s.

namespace course::sim {

// These three are the defaults for the rate of pageable copies, the rate of page faults, and the
// host's time for a launch. A GPU's file may give other values.
inline constexpr double kUsualPageableGigabytes = 8, kUsualFaultGigabytes = 6;
inline constexpr double kUsualLaunchMicroseconds = 5;

// A call that starts a copy or a graph costs the host the first share of a launch's time. A call
// that records an event costs the second share.
inline constexpr double kCopyCallShare = 0.5, kEventCallShare = 0.2;

// The host learns that the GPU has finished kWakeUpMs later. The GPU needs kEventMs to write an
// event's time.
inline constexpr double kWakeUpMs = 0.004, kEventMs = 0.0018;

// A program's first launch loads the program's code. The first launch of each other kernel loads a
// little more.
inline constexpr double kLoadProgramMs = 0.37, kLoadKernelMs = 0.018;

// The first time is the gap between two kernels of a graph. The second time is what
// cudaGraphInstantiate takes for each node.
inline constexpr double kGapInGraphMs = 0.0006, kInstantiateNodeMs = 0.0076;

// A copy across the bus takes kCopyStartMs to start. For a copy of up to kSmallCopyBytes, the start
// is most of the time.
inline constexpr double kCopyStartMs = 0.0025, kSmallCopyBytes = 65536;

// A row of a 2-D copy takes at least this long.
inline constexpr double kPinnedRowMs = 3e-6, kPageableRowMs = 2e-5, kDeviceRowMs = 1.2e-6;

// The operating system finds pages at this rate, for memory that the host has never written.
inline constexpr double kNewHostPagesGigabytes = 1.5;

// A kernel's first page fault takes kFirstFaultMs. Each 2 MB of managed memory that has a fault
// takes at least kFaultMs.
inline constexpr double kFirstFaultMs = 0.13, kFaultMs = 0.025;

// These are shares of the usual rate of page faults. The first applies to the host's faults, and
// the second to a kernel's faults on pages that nobody has used yet.
inline constexpr double kHostFaultShare = 0.67, kNewPageShare = 1.2;

// A prefetch takes this long before it moves any bytes.
inline constexpr double kPrefetchCallMs = 0.15;

// The driver stops moving a page after kTripsUntilPinned round trips. It allows more trips for each
// kB that the kernel uses.
inline constexpr double kTripsUntilPinned = 32, kTripsForEachKilobyte = 1.25;

}  // namespace course::sim
