#pragma once

// A line of SASS, decoded. NVIDIA documents only the instructions' names, so what they do here is
// held to the PTX: a test replays kernels and compares their results.

#include <array>
#include <bitset>
#include <cstdint>
#include <functional>
#include <stdexcept>
#include <string_view>
#include <vector>

#include "common/simulator/compiler/listing.hpp"
#include "common/simulator/gpus/tensor_cores.hpp"
#include "common/simulator/sass/listeners.hpp"

namespace course::sim::sass {

inline constexpr std::size_t kInstructionBytes = 16;  // Every one has 128 bits.

// The replay has met something that it cannot follow.
struct CannotReplay : std::runtime_error {
  using std::runtime_error::runtime_error;
  std::string as_reason() const {
    return std::string("its compiled code cannot be followed: ") + what();
  }
};

// It was an access to global memory that lies in no array.
struct StrayGlobalAccess : CannotReplay {
  explicit StrayGlobalAccess(InstructionIndex index)
      : CannotReplay("an address lies outside its array, with this data"), index(index) {}
  InstructionIndex index;
};

// A block has polled global memory for long. It may be waiting for a block that has not run.
struct WaitsForOtherBlock : CannotReplay {
  WaitsForOtherBlock() : CannotReplay("a block waits for another") {}
};

// The words after an instruction's name that change what it does. Others only advise the hardware.
inline constexpr std::string_view kModifiers[] = {"U8",
                                                  "S8",
                                                  "U16",
                                                  "S16",
                                                  "U32",
                                                  "S32",
                                                  "U64",
                                                  "S64",
                                                  "F16",
                                                  "F32",
                                                  "F64",
                                                  "2",
                                                  "4",
                                                  "32",
                                                  "64",
                                                  "128",
                                                  "HI",
                                                  "X",
                                                  "EX",
                                                  "WIDE",
                                                  "SX32",
                                                  "L",
                                                  "W",
                                                  "SH",
                                                  "LT",
                                                  "LE",
                                                  "GT",
                                                  "GE",
                                                  "EQ",
                                                  "NE",
                                                  "LTU",
                                                  "LEU",
                                                  "GTU",
                                                  "GEU",
                                                  "EQU",
                                                  "NEU",
                                                  "NAN",
                                                  "NUM",
                                                  "MIN",
                                                  "MAX",
                                                  "AND",
                                                  "OR",
                                                  "XOR",
                                                  "RZ",
                                                  "RM",
                                                  "RP",
                                                  "TRUNC",
                                                  "FLOOR",
                                                  "CEIL",
                                                  "SAT",
                                                  "D2",
                                                  "D4",
                                                  "D8",
                                                  "M2",
                                                  "M4",
                                                  "M8",
                                                  "BF",
                                                  "RELU",
                                                  "RCP",
                                                  "RSQ",
                                                  "SQRT",
                                                  "EX2",
                                                  "LG2",
                                                  "SIN",
                                                  "COS",
                                                  "RCP64H",
                                                  "RSQ64H",
                                                  "INC",
                                                  "DEC",
                                                  "EXCH",
                                                  "CAS",
                                                  "CAST",
                                                  "POPC",
                                                  "ALL",
                                                  "UP",
                                                  "DOWN",
                                                  "BFLY",
                                                  "DIV",
                                                  "CONV",
                                                  "ABS",
                                                  "RED",
                                                  "ZFILL",
                                                  "BYPASS",
                                                  "STRONG",
                                                  "TF32",
                                                  "F16x2",
                                                  "BF16x2",
                                                  "SUM",
                                                  "BF16",
                                                  "BF16_V2",
                                                  "E4M3",
                                                  "E5M2",
                                                  "SATFINITE",
                                                  "PACK_AB",
                                                  "PACK_AB_MERGE_C",
                                                  "UNPACK_B",
                                                  "UNPACK_B_MERGE_C",
                                                  "2A",
                                                  "4A",
                                                  "ACC",
                                                  "H_AND",
                                                  "16x2",
                                                  "S16x2",
                                                  "U16x2",
                                                  "ARV",
                                                  "ARRIVE",
                                                  "PHASECHK",
                                                  "A1T0",
                                                  "A0TR",
                                                  "A0TX",
                                                  "A0T1",
                                                  "ART0",
                                                  "TRANSCNT",
                                                  "ARVCNT",
                                                  "S",
                                                  "G",
                                                  "1D",
                                                  "2D",
                                                  "3D",
                                                  "LZ",
                                                  "LL",
                                                  "ARRAY_1D",
                                                  "ARRAY_2D",
                                                  "EXCLUSIVE",
                                                  "SCR",
                                                  "MULTICAST",
                                                  "IM2COL",
                                                  "OPTOUT",
                                                  "CCTL",
                                                  "ANY",
                                                  "CTA",
                                                  "F32x2",
                                                  "F32x4",
                                                  "B",
                                                  "A"};

struct Modifier {
  consteval Modifier(const char* word) {  // A word that is not in the list does not compile.
    while (kModifiers[index] != word) ++index;
  }
  explicit Modifier(std::size_t index) : index(index) {}
  bool operator==(const Modifier&) const = default;

  std::size_t index = 0;
};

struct Operand {
  enum Kind : std::uint8_t { kValue, kRegister, kUniform, kPredicate, kSpecial, kAddress };
  // What an instruction on pairs of 16-bit floats takes from the register.
  enum Swizzle : std::uint8_t { kBothHalves, kLowTwice, kHighTwice, kFloatTwice };
  // Predicate 7 is PT, which is always true. The uniform predicates are numbered after it.
  static constexpr int kNone = -1, kTrue = 7, kFirstUniformPredicate = 8;

  Kind kind = kValue;
  bool negated = false, absolute = false, inverted = false;
  Swizzle swizzle = kBothHalves;
  int index = kNone;        // Of its register.
  int byte = 0;             // The one at which a narrow part of that starts.
  std::uint64_t value = 0;  // A number, a constant, an address's offset, or a label's index.

  // An address is its register times `scale`, plus a uniform register and the offset.
  int uniform = kNone, scale = 1, bank = kNone;
  bool wide = false;
};

// The registers that say where a thread is, in this order. Any other reads as 0.
inline constexpr std::string_view kSpecialRegisters[] = {
    "SR_TID.X",   "SR_TID.Y",  "SR_TID.Z",  "SR_CTAID.X",  "SR_CTAID.Y",
    "SR_CTAID.Z", "SR_LANEID", "SR_EQMASK", "SR_LTMASK",   "SR_LEMASK",
    "SR_GTMASK",  "SR_GEMASK", "SR_SWINHI", "SR_CgaCtaId", "SR_CLOCKLO"};

class Execution;
using Handler = void (*)(Execution&);

struct Opcode {
  // What the scheduler has to do about it.
  enum Flow {
    kPlain,
    kBranch,
    kCall,
    kJump,  // To an address in a register.
    kExit,
    kSetConvergence,  // The lanes are about to diverge, and note in a barrier who they are.
    kBreak,           // Some lanes leave such a convergence barrier.
    kConverge,        // The lanes wait at it for one another.
    kWarpSync,
    kBarrier,
    kTrap,
  };

  std::string_view name;
  Unit unit = kIssue;
  int registers = 1, predicates = 0;  // How many it can write. They come before what it reads.
  Handler run = nullptr;              // Null if there is nothing to work out.
  Flow flow = kPlain;
  int flops = 0;  // For each lane.
  // Whether it hands work to a unit that all warps share, or waits for one.
  bool is_queued = false;
};

struct Instruction {
  const Opcode* opcode = nullptr;  // Null if it is not known, or needs linking.
  bool needs_linking = false;
  std::bitset<std::size(kModifiers)> modifiers;
  std::vector<Modifier> in_order;  // The same. F2F.F64.F32 is not F2F.F32.F64.
  Operand guard = {.kind = Operand::kPredicate, .index = Operand::kTrue};
  Operand out, second_out;  // A texture's third and fourth values go to the second.
  std::vector<Operand> predicate_outputs, in;

  // The compiler's own schedule: the cycles until the warp's next instruction, and the counters
  // ("scoreboards") by which one instruction waits for a slow one.
  int stall_cycles = 0, write_scoreboard = Operand::kNone;
  unsigned wait_mask = 0;

  // For tensor cores. The last two are for wgmma, and are this warp's share.
  TensorWork tensor_work;
  double shared_wavefronts = 0;
  bool ends_group = false;

  bool has(Modifier modifier) const { return modifiers[modifier.index]; }
};

using ReadConstant = std::function<std::uint64_t(int bank, std::uint64_t offset)>;
std::vector<Instruction> decode(const CompiledKernel& kernel, const ReadConstant& read_constant);

// The opcodes that the replay knows.
const std::vector<Opcode>& integer_opcodes();
const std::vector<Opcode>& packed_integer_opcodes();
const std::vector<Opcode>& float_opcodes();
const std::vector<Opcode>& conversion_opcodes();
const std::vector<Opcode>& half_opcodes();
const std::vector<Opcode>& memory_opcodes();
const std::vector<Opcode>& asynchronous_opcodes();
const std::vector<Opcode>& bulk_copy_opcodes();
const std::vector<Opcode>& cluster_opcodes();
const std::vector<Opcode>& tensor_core_opcodes();
const std::vector<Opcode>& texture_opcodes();
const std::vector<Opcode>& warp_opcodes();

}  // namespace course::sim::sass
