// This file decodes the text of each line that nvdisasm prints into an Instruction.

#include "common/simulator/sass/instruction.hpp"

#include <algorithm>
#include <cstdlib>
#include <utility>

#include "common/simulator/sass/tensor_cores.hpp"
#include "common/support/text.hpp"

namespace course::sim::sass {
namespace {

const Opcode* find_opcode(std::string_view name) {
  for (const auto* table :
       {&integer_opcodes(), &packed_integer_opcodes(), &float_opcodes(), &conversion_opcodes(),
        &half_opcodes(), &memory_opcodes(), &asynchronous_opcodes(), &bulk_copy_opcodes(),
        &cluster_opcodes(), &tensor_core_opcodes(), &texture_opcodes(), &warp_opcodes()}) {
    const auto opcode = std::ranges::find(*table, name, &Opcode::name);
    if (opcode != table->end()) return &*opcode;
  }
  // A name that starts with U is the uniform form, which runs once for the whole warp.
  return name.starts_with('U') ? find_opcode(name.substr(1)) : nullptr;
}

bool take(std::string& text, std::string_view prefix) {
  if (!text.starts_with(prefix)) return false;
  text.erase(0, prefix.size());
  return true;
}

std::uint64_t number(const std::string& text) { return std::strtoull(text.c_str(), nullptr, 0); }

bool is_float_literal(const std::string& text) {
  const std::size_t first = text.find_first_not_of("+-");
  return (std::isdigit(text[first]) && text.compare(first, 2, "0x") != 0) ||
         text.ends_with("INF") || text.ends_with("NAN");
}

// The result says whether the word is a known modifier.
bool add_modifier(const std::string& word, Instruction& instruction) {
  const std::size_t index = std::ranges::find(kModifiers, word) - kModifiers;
  if (index == std::size(kModifiers)) return false;
  instruction.modifiers.set(index);
  instruction.in_order.emplace_back(index);
  return true;
}

// An address is a sum such as "R2.64+UR4+-0x10".
void read_address(const std::string& sum, Operand& operand) {
  operand.kind = Operand::kAddress;
  for (std::string term : split(sum, '+')) {
    if (term.starts_with("RZ") || term.starts_with("URZ")) continue;
    if (take(term, "UR")) {
      operand.uniform = static_cast<int>(number(term));
    } else if (take(term, "R")) {
      operand.index = static_cast<int>(number(term));
      operand.wide = !term.ends_with(".U32");
      if (const std::size_t at = term.find(".X"); at != std::string::npos)
        operand.scale = static_cast<int>(number(term.substr(at + 2)));
    } else {
      operand.value += number(term);
    }
  }
}

Operand read_operand(std::string text, const CodeLine& line, const CompiledKernel& kernel,
                     const ReadConstant& read_constant) {
  Operand operand;
  const std::size_t first = text.find_first_not_of("+-");
  if (text.compare(first, 2, "0x") == 0) return {.value = number(text)};
  if (is_float_literal(text)) {
    // The encoding has the literal's exact bits: a float, two halves, or the top half of a double.
    const std::uint64_t bits = line.low_bits >> 32;
    const bool is_double = line.text.starts_with('D') ||
                           line.text.find(" D") != std::string::npos ||
                           line.text.find("F64") != std::string::npos;
    return {.value = is_double ? bits << 32 : bits};
  }
  operand.negated = take(text, "-");
  operand.inverted = take(text, "~") || take(text, "!");
  operand.absolute = take(text, "|");
  if (text.ends_with(".H1")) operand.byte = 2;
  if (text.ends_with(".H0_H0")) operand.swizzle = Operand::kLowTwice;
  if (text.ends_with(".H1_H1")) operand.swizzle = Operand::kHighTwice;
  if (text.ends_with(".F32")) operand.swizzle = Operand::kFloatTwice;
  if (const std::size_t at = text.find(".B"); at != std::string::npos)
    operand.byte = static_cast<int>(number(text.substr(at + 2)));

  if (take(text, "`(")) {
    const auto label = kernel.labels.find(text.substr(0, text.size() - 1));
    operand.value = label == kernel.labels.end() ? kernel.sass->size() : label->second;
  } else if (const std::size_t open = text.rfind('['); open != std::string::npos) {
    read_address(text.substr(open + 1, text.rfind(']') - open - 1), operand);
    if (!take(text, "c[")) return operand;
    operand.bank = static_cast<int>(number(text));
    if (operand.index != Operand::kNone || operand.uniform != Operand::kNone) return operand;
    operand.kind = Operand::kValue;
    operand.value = read_constant(operand.bank, operand.value);
  } else if (text.starts_with("SR_")) {
    operand.kind = Operand::kSpecial;
    operand.index =
        static_cast<int>(std::ranges::find(kSpecialRegisters, text) - kSpecialRegisters);
  } else if (const bool uniform = take(text, "U"); take(text, "P")) {
    operand.kind = Operand::kPredicate;
    operand.index =
        text == "T" ? Operand::kTrue
                    : static_cast<int>(number(text)) + uniform * Operand::kFirstUniformPredicate;
  } else if (take(text, "R") && !text.starts_with('Z')) {
    operand.kind = uniform ? Operand::kUniform : Operand::kRegister;
    operand.index = static_cast<int>(number(text));
  } else if (take(text, "B")) {
    operand.value = number(text);  // This names a convergence barrier.
  }
  return operand;
}

// The compiler writes its schedule into the upper half of each instruction. The schedule says how
// long to stall, which scoreboard signals the result, and which scoreboards to wait for.
void read_schedule(std::uint64_t high_bits, Instruction& instruction) {
  struct Field {
    int first_bit, bits;
  };
  constexpr Field kStall{41, 4}, kWriteScoreboard{46, 3}, kWaitMask{52, 6};
  constexpr int kNoScoreboard = 7;  // There are six scoreboards, so this number is free.
  const auto read = [&](Field field) {
    return static_cast<int>(high_bits >> field.first_bit & ((1U << field.bits) - 1));
  };
  instruction.stall_cycles = std::max(1, read(kStall));
  if (read(kWriteScoreboard) != kNoScoreboard)
    instruction.write_scoreboard = read(kWriteScoreboard);
  instruction.wait_mask = read(kWaitMask);
}

Instruction decode(const CodeLine& line, const CompiledKernel& kernel,
                   const ReadConstant& read_constant) {
  Instruction instruction;
  std::vector<std::string> words =
      split(replace_all(replace_all(line.text, "] [", "]["), ",", " "), ' ');
  std::erase(words, "");
  const auto operand = [&](const std::string& word) {
    return read_operand(word, line, kernel, read_constant);
  };
  auto word = words.begin();
  if (word->starts_with('@')) instruction.guard = operand(word++->substr(1));

  const std::vector<std::string> parts = split(*word++, '.');
  instruction.opcode = find_opcode(parts.front());
  if (!instruction.opcode) return {};
  // With -rdc, a symbol's address is left for the linker to fill in.
  const bool names_label = instruction.opcode->flow != Opcode::kPlain || parts.front() == "LEPC";
  const bool names_symbol =
      line.text.find('`') != std::string::npos && (!names_label || contains(parts, "ABS"));
  if (names_symbol || line.text.find("32@") != std::string::npos) {
    instruction.opcode = nullptr;
    instruction.needs_linking = true;
    return instruction;
  }
  for (const std::string& part : parts) add_modifier(part, instruction);

  int registers = instruction.opcode->output_registers,
      predicates = instruction.opcode->output_predicates;
  for (; word != words.end(); ++word) {
    // A texture's shape stands among the operands. A pair of halves is written as two numbers.
    if (word->ends_with('D') && add_modifier(*word, instruction)) continue;
    if (parts.front().starts_with('H') && is_float_literal(*word) && is_float_literal(word[-1]))
      continue;
    const Operand next = operand(*word);
    const bool is_predicate = next.kind == Operand::kPredicate;
    if (!instruction.in.empty() || next.kind == Operand::kAddress ||
        (is_predicate ? predicates-- : registers--) == 0) {
      instruction.in.push_back(next);
    } else if (is_predicate) {
      instruction.predicate_outputs.push_back(next);
    } else {
      instruction.second_out = std::exchange(instruction.out, next);
    }
  }

  if (instruction.opcode->unit == kTensor) decode_product(parts, line.text, instruction);

  read_schedule(line.high_bits, instruction);
  return instruction;
}

}  // namespace

std::vector<Instruction> decode(const CompiledKernel& kernel, const ReadConstant& read_constant) {
  std::vector<Instruction> program;
  program.reserve(kernel.sass->size());
  for (const CodeLine& line : *kernel.sass) program.push_back(decode(line, kernel, read_constant));
  return program;
}

}  // namespace course::sim::sass
