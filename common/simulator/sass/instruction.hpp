#pragma once

// This file declares a decoded instruction of SASS, which is NVIDIA's machine code. NVIDIA
// documents only the instructions' names. So a test replays kernels, and compares their results
// with those of the PTX.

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

inline constexpr std::size_t kInstructionBytes = 16;  // Every instruction has 128 bits.

// The replay throws this when it meets code that it cannot follow.
struct CannotReplay : std::runtime_error {
  using std::runtime_error::runtime_error;
  std::string as_reason() const {
    return std::string("its compiled code cannot be followed: ") + what();
  }
};

// The replay throws this for an access to global memory that lies in no array.
struct OutOfBoundsAccess : CannotReplay {
  explicit OutOfBoundsAccess(InstructionIndex index)
      : CannotReplay("an address lies outside its array, with this data"), index(index) {}
  InstructionIndex index;
};

// The replay throws this when a block has polled global memory for long. The block may be waiting
// for a block that has not run.
struct WaitsForOtherBlock : CannotReplay {
  WaitsForOtherBlock() : CannotReplay("a block waits for another") {}
};

// A modifier is a word after an instruction's name, such as U8 in LDG.U8. These modifiers change
// what the instruction does. The others only advise the hardware, and are ignored.
inline constexpr std::string_view kModifiers[] = {
    // These give types and sizes.
    "U8", "S8", "U16", "S16", "U32", "S32", "U64", "S64", "F16", "F32", "F64", "2", "4", "32", "64",
    "128",
    // These are for integer arithmetic and shifts.
    "HI", "X", "EX", "WIDE", "SX32", "L", "W", "SH",
    // These are comparisons, and ways to combine their results.
    "LT", "LE", "GT", "GE", "EQ", "NE", "LTU", "LEU", "GTU", "GEU", "EQU", "NEU", "NAN", "NUM",
    "MIN", "MAX", "AND", "OR", "XOR",
    // These say how to round, clamp and scale a float.
    "RZ", "RM", "RP", "TRUNC", "FLOOR", "CEIL", "SAT", "D2", "D4", "D8", "M2", "M4", "M8", "BF",
    "RELU",
    // These choose a special function.
    "RCP", "RSQ", "SQRT", "EX2", "LG2", "SIN", "COS", "RCP64H", "RSQ64H",
    // These choose an atomic operation.
    "INC", "DEC", "EXCH", "CAS", "CAST", "POPC",
    // These are for votes, shuffles, branches, barriers and loads.
    "ALL", "UP", "DOWN", "BFLY", "DIV", "CONV", "ABS", "RED", "ZFILL", "BYPASS", "STRONG",
    // Most of these are for narrow formats and packed numbers.
    "TF32", "F16x2", "BF16x2", "SUM", "BF16", "BF16_V2", "E4M3", "E5M2", "SATFINITE", "PACK_AB",
    "PACK_AB_MERGE_C", "UNPACK_B", "UNPACK_B_MERGE_C", "2A", "4A", "ACC", "H_AND", "16x2", "S16x2",
    "U16x2",
    // These are for barriers and mbarriers.
    "ARV", "ARRIVE", "PHASECHK", "A1T0", "A0TR", "A0TX", "A0T1", "ART0", "TRANSCNT", "ARVCNT",
    // The rest are for address spaces, textures, TMA and other uses.
    "S", "G", "1D", "2D", "3D", "LZ", "LL", "ARRAY_1D", "ARRAY_2D", "EXCLUSIVE", "SCR", "MULTICAST",
    "IM2COL", "OPTOUT", "CCTL", "ANY", "CTA", "F32x2", "F32x4", "B", "A"};

// A Modifier is an index into kModifiers. It is found at compile time, so a test is one bit.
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
  // A Swizzle says which parts of the register an instruction on pairs of 16-bit floats takes.
  enum Swizzle : std::uint8_t { kBothHalves, kLowTwice, kHighTwice, kFloatTwice };
  // Predicate 7 is PT, which is always true. The uniform predicates are numbered after PT.
  static constexpr int kNone = -1, kTrue = 7, kFirstUniformPredicate = 8;

  Kind kind = kValue;
  bool negated = false, absolute = false, inverted = false;
  Swizzle swizzle = kBothHalves;
  int index = kNone;  // This is the register's number.
  int byte = 0;       // A narrow part of the register starts at this byte.
  // This is a number, a constant, an address's offset, or a label's index.
  std::uint64_t value = 0;

  // An address is the register times `scale`, plus the uniform register and the offset.
  int uniform = kNone, scale = 1, bank = kNone;
  bool wide = false;  // This is true if the address is in a pair of registers.
};

// These special registers tell a thread where it is. An operand's `index` refers to this list, and
// any other special register reads as 0.
inline constexpr std::string_view kSpecialRegisters[] = {
    "SR_TID.X",   "SR_TID.Y",  "SR_TID.Z",  "SR_CTAID.X",  "SR_CTAID.Y",
    "SR_CTAID.Z", "SR_LANEID", "SR_EQMASK", "SR_LTMASK",   "SR_LEMASK",
    "SR_GTMASK",  "SR_GEMASK", "SR_SWINHI", "SR_CgaCtaId", "SR_CLOCKLO"};

class Execution;
using Handler = void (*)(Execution&);

// An Opcode is one row of the tables of instructions that the replay knows.
struct Opcode {
  // This says how the instruction changes where the lanes go next.
  enum ControlFlow {
    kPlain,
    kBranch,
    kCall,
    kJump,  // The lanes jump to an address in a register.
    kExit,
    // The lanes are about to diverge, and record themselves in a convergence barrier.
    kSetConvergence,
    kBreak,     // Some lanes leave such a convergence barrier.
    kConverge,  // The lanes wait for one another at that barrier.
    kWarpSync,
    kBarrier,
    kTrap,
  };

  std::string_view name;
  Unit unit = kIssue;  // The instruction keeps this unit busy.
  // The instruction can write this many registers and predicates. They come before its inputs.
  int output_registers = 1, output_predicates = 0;
  Handler run = nullptr;  // The handler is null if there is nothing to compute.
  ControlFlow flow = kPlain;
  int flops = 0;  // Each lane does this many floating-point operations.
  // This is true if the instruction gives work to a unit that all warps share, or waits for such a
  // unit.
  bool is_queued = false;
};

struct Instruction {
  const Opcode* opcode = nullptr;  // This is null if the opcode is unknown, or needs linking.
  bool needs_linking = false;
  std::bitset<std::size(kModifiers)> modifiers;
  // This lists the modifiers too, since F2F.F64.F32 is not F2F.F32.F64.
  std::vector<Modifier> in_order;
  Operand guard = {.kind = Operand::kPredicate, .index = Operand::kTrue};
  Operand out, second_out;  // A texture's third and fourth values go to `second_out`.
  std::vector<Operand> predicate_outputs, in;

  // These fields are the compiler's own schedule. The warp stalls for some cycles before its next
  // instruction. A slow instruction signals its result on a scoreboard, and `wait_mask` has the
  // scoreboards that this instruction waits for.
  int stall_cycles = 0, write_scoreboard = Operand::kNone;
  unsigned wait_mask = 0;

  // These fields are for tensor cores. The last two are only for wgmma, and give this warp's share.
  TensorWork tensor_work;
  double shared_wavefronts = 0;
  bool ends_group = false;

  bool has(Modifier modifier) const { return modifiers[modifier.index]; }
};

using ReadConstant = std::function<std::uint64_t(int bank, std::uint64_t offset)>;
std::vector<Instruction> decode(const CompiledKernel& kernel, const ReadConstant& read_constant);

// These tables have the opcodes that the replay knows, one family in each.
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
