#pragma once

// This file lists the things that can make a launch slow. A function that returns a MaybeCause
// tests whether the launch has that cause. A function that returns a Cause is called when the cause
// is already known. `place` names the line that adds most to the floor in question.

#include <functional>
#include <optional>

#include "common/simulator/estimate/advice.hpp"

namespace course::sim {

struct Cause {
  std::string reason, remedy;
  // This function changes the workload into what it would be after the remedy. It is empty if the
  // remedy's effect cannot be predicted.
  std::function<void(Workload&)> remove = {};
};

using MaybeCause = std::optional<Cause>;

// A cost counts as waste only if it is this many times the least possible cost. Partial warps at an
// edge, and rows that do not start on a sector, stay below this.
inline constexpr double kWasteful = 1.4;

// A few passes over the data, or a small stencil, load each value less often than this. A matrix
// product loads each value far more often, and needs tiles.
inline constexpr double kFewLoadsOfEach = 6;

// This function turns a count for the whole launch into a count for the average block.
inline double for_each_block(const Symptoms& symptoms, std::uint64_t count) {
  return static_cast<double>(count) / symptoms.workload.blocks;
}

// These are in memory_causes.cpp.
MaybeCause wasted_sectors(const Symptoms& symptoms);
MaybeCause row_for_each_thread(const Symptoms& symptoms);
MaybeCause bank_conflicts(const Symptoms& symptoms);
MaybeCause local_memory(const Symptoms& symptoms);
Cause dram_traffic(const Symptoms& symptoms, const std::string& place);
Cause scattered_constants(const std::string& place);
Cause queueing_atomics(const Symptoms& symptoms, const std::string& place);

// These are in request_causes.cpp.
MaybeCause repeated_loads(const Symptoms& symptoms);
MaybeCause waits_for_common_values(const Symptoms& symptoms, const std::string& place);
MaybeCause narrow_requests(const Symptoms& symptoms);
MaybeCause many_shuffles(const Symptoms& symptoms);
Cause many_global_requests(const Symptoms& symptoms, const std::string& place);
Cause many_shared_requests(const Symptoms& symptoms, const std::string& place);

// These are in instruction_causes.cpp.
Cause many_instructions(const Symptoms& symptoms, const std::string& place);
Cause slow_maths(const Symptoms& symptoms, const std::string& place);

// These are in grid_causes.cpp. `at_once` is how many blocks an SM works on in each wave.
bool has_few_threads(const Symptoms& symptoms);
MaybeCause last_wave(const Symptoms& symptoms, int at_once);
MaybeCause uneven_blocks(const Symptoms& symptoms);
MaybeCause registers_for_one_more_block(const Symptoms& symptoms);
Cause idle_sms(const Symptoms& symptoms);
Cause tiny_blocks(const Symptoms& symptoms);
Cause waiting_warps(const Symptoms& symptoms, const std::string& place);

// These are in tensor_causes.cpp, and are for kernels that use tensor cores.
MaybeCause tiny_tiles(const Symptoms& symptoms);
MaybeCause exposed_copies(const Symptoms& symptoms);
MaybeCause small_warp_tiles(const Symptoms& symptoms);
Cause small_block_tiles(const Symptoms& symptoms, const std::string& place);
Cause operands_in_registers(const Symptoms& symptoms, const std::string& place);
Cause busy_tensor_cores(const Symptoms& symptoms);

}  // namespace course::sim
