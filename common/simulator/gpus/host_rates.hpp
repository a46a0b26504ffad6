#pragma once

// The timeline's fitted numbers, from docs/calibration/transfer_probes.cu on an H200's machine.
// They depend more on the host and its driver than on the GPU. Rates are in GB/s.

namespace course::sim {

// A GPU's file may give its own values for these three.
inline constexpr double kUsualPageableGigabytes = 8, kUsualFaultGigabytes = 6;
inline constexpr double kUsualLaunchMicroseconds = 5;

// The host spends this share of a launch's time in the call for a copy or a graph, and for an
// event.
inline constexpr double kCopyCallShare = 0.5, kEventCallShare = 0.2;

// The host hears that the GPU has finished so much later. The GPU takes the second to stamp an
// event.
inline constexpr double kWakeUpMs = 0.004, kEventMs = 0.0018;

// A program's first launch loads its code, and each other kernel's first launch loads a little.
inline constexpr double kLoadProgramMs = 0.37, kLoadKernelMs = 0.018;

inline constexpr double kGapInGraphMs = 0.0006, kInstantiateNodeMs = 0.0076;

// A copy across the bus takes this long to start. Up to the size, that is most of its time.
inline constexpr double kCopyStartMs = 0.0025, kSmallCopyBytes = 65536;

// A row of a 2-D copy takes at least this long.
inline constexpr double kPinnedRowMs = 3e-6, kPageableRowMs = 2e-5, kDeviceRowMs = 1.2e-6;

// The operating system finds pages at this rate, for memory that the host has never written.
inline constexpr double kNewHostPagesGigabytes = 1.5;

// A kernel's first page fault takes this long, and each block of 2 MB takes at least the second.
inline constexpr double kFirstFaultMs = 0.13, kFaultMs = 0.025;

// The host's page faults, and a kernel's on new pages, run at these shares of the usual rate.
inline constexpr double kHostFaultShare = 0.67, kNewPageShare = 1.2;

inline constexpr double kPrefetchCallMs = 0.15;

// A page stops moving after so many round trips, and after more for each kB that the kernel uses.
inline constexpr double kTripsUntilPinned = 32, kTripsForEachKilobyte = 1.25;

}  // namespace course::sim
