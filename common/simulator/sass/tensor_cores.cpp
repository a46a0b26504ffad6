// This file reads the shape of each mma and wgmma, and queues a wgmma on its tensor core.

#include "common/simulator/sass/tensor_cores.hpp"

#include <algorithm>

#include "common/simulator/sass/address_spaces.hpp"
#include "common/support/text.hpp"

namespace course::sim::sass {
namespace {

constexpr int kWarpsInGroup = 4;  // The warps of a warpgroup make one wgmma together.

struct ProductShape {
  int m = 0, n = 0, k = 0;
};

// A shape is written as "64x256x16", or as "16832", in which n is always 8.
ProductShape shape_among(const std::vector<std::string>& parts) {
  const auto word = std::ranges::find_if(parts, [](const auto& p) { return std::isdigit(p[0]); });
  if (word == parts.end()) return {};
  if (const std::vector<std::string> sizes = split(*word, 'x'); sizes.size() == 3)
    return {std::stoi(sizes[0]), std::stoi(sizes[1]), std::stoi(sizes[2])};
  const bool is_tall = word->starts_with("16");
  return {is_tall ? 16 : 8, 8, std::stoi(word->substr(is_tall ? 3 : 2))};
}

int operand_bits_of(const std::vector<std::string>& parts) {
  switch (parts.front().front()) {
    case 'D':
      return 64;
    case 'H':
      return contains(parts, "TF32") ? 32 : 16;
    case 'B':
      return 1;
    default:
      return contains(parts, "S4") || contains(parts, "U4") ? 4 : 8;
  }
}

// A wgmma takes as long as its arithmetic, or as its reading of shared memory if that is longer.
void start_wgmma(Execution& x) {
  Warp& warp = x.warp;
  const double wavefronts = x.instruction.shared_wavefronts;
  const double cycles = std::max(tensor_core_cycles(x.spaces.gpu, x.instruction.tensor_work),
                                 kWarpsInGroup * wavefronts);
  Delay& free = x.spaces.block_of(warp).tensor_cores_free[warp.number % kTensorCoresInSm];
  free = std::max(free, warp.now) + Delay{cycles};
  if (x.instruction.ends_group) warp.wgmma_groups.push_back({free + Delay{kWgmmaLatency}, x.index});
}

// WARPGROUP.ARRIVE is wgmma.fence, and has no operands. WARPGROUP.DEPBAR is wgmma.wait_group.
void wait_for_wgmma(Execution& x) {
  if (!x.instruction.in.empty()) x.warp.await(x.warp.wgmma_groups, x.instruction.in.back().value);
}

}  // namespace

void decode_product(const std::vector<std::string>& parts, std::string_view text,
                    Instruction& instruction) {
  const auto [m, n, k] = shape_among(parts);
  const bool is_wgmma = instruction.opcode->is_queued;
  const int rows = is_wgmma ? m / kWarpsInGroup : m, bits = operand_bits_of(parts);
  const int kept = contains(parts, "SP") ? k / 2 : k;  // A sparse A has half of its entries.
  instruction.tensor_work = {.multiply_adds = 1.0 * rows * n * kept,
                             .operand_bits = bits,
                             .has_float_sums = contains(parts, "F32"),
                             .is_wgmma = is_wgmma};
  if (!is_wgmma) return;
  instruction.ends_group = text.ends_with("gsb0");
  // The four warps share one reading of B. If A is in registers, it is the first operand.
  const bool is_a_shared = instruction.in.at(0).kind != Operand::kRegister;
  const double entries = 1.0 * n * k / kWarpsInGroup + (is_a_shared ? rows * kept : 0);
  instruction.shared_wavefronts = entries * bits / 8 / (kBanks * kBankBytes);
  // For a wgmma.commit_group that has nothing to commit, the compiler makes a wgmma with no result.
  if (instruction.out.kind == Operand::kRegister) return;
  instruction.tensor_work.multiply_adds = instruction.shared_wavefronts = 0;
}

const std::vector<Opcode>& tensor_core_opcodes() {
  static const std::vector<Opcode> opcodes = {
      {.name = "HMMA", .unit = kTensor},
      {.name = "IMMA", .unit = kTensor},
      {.name = "QMMA", .unit = kTensor},
      {.name = "BMMA", .unit = kTensor},
      {.name = "DMMA", .unit = kTensor},
      {.name = "HGMMA", .unit = kTensor, .run = start_wgmma, .is_queued = true},
      {.name = "IGMMA", .unit = kTensor, .run = start_wgmma, .is_queued = true},
      {.name = "QGMMA", .unit = kTensor, .run = start_wgmma, .is_queued = true},
      {.name = "BGMMA", .unit = kTensor, .run = start_wgmma, .is_queued = true},
      {.name = "WARPGROUP", .output_registers = 0, .run = wait_for_wgmma},
      // This is setmaxnreg. Occupancy follows from the registers at the launch, so the instruction
      // only has to report success.
      {.name = "USETMAXREG",
       .output_registers = 0,
       .output_predicates = 1,
       .run = [](Execution& x) { x.write_predicate(0, kAllLanes); }},
  };
  return opcodes;
}

}  // namespace course::sim::sass
