#pragma once

// The translator turns one function's statements into instructions. It knows what each name means;
// the families in instructions/ know what each instruction does.

#include <unordered_map>

#include "common/simulator/ptx/decoder.hpp"
#include "common/simulator/ptx/draft.hpp"
#include "common/simulator/ptx/program.hpp"

namespace course::sim::ptx {

class NonFiniteWatch;
class WgmmaGuards;

void translate(Program& program, const Body& body, Function& function);

// A call's argument or result. It is kept in registers: one of 64 bits if it is a value of that
// size, and otherwise as many of 32 as it fills.
using CallParameter = std::vector<Operand>;

// A function that has alloca takes its memory from this local array.
struct AllocaArea {
  static constexpr std::size_t kBytes = 16 << 10;

  Operand start, used_bytes;
};

class Translator {
 public:
  Translator(Program& program, const Body& body, Function& function);
  void run();

  // These make operands.

  Operand input(const Term& term, Type type);
  Operand output(const Term& term, Type type);  // It may be wider than the type.
  Operand address(const Term& term, bool is_shared);
  Operand new_register(Operand::Width width);
  Operand constant(std::uint64_t bits, Operand::Width width) {
    return program.constant(bits, width);
  }
  Operand carry_flag();
  Operand high_half(const Operand& wide_register);  // A register of 128 bits names its low half.
  bool is_predicate(const Term& term);

  const CallParameter* call_parameter(std::string_view name);  // It is null if it is none.
  // This gives its offset.
  std::optional<std::size_t> kernel_parameter(std::string_view name) const;
  const Region* variable_named(std::string_view name);  // It is null if it is not known.
  const Region* local_at(std::int64_t offset) const;    // The offset is from %SP.
  SourceLine source_line(int location) const;
  std::vector<int> targets(std::string_view label);

  // These add instructions. All those of one statement have its guard and its line.

  void add(const Instruction& instruction, std::vector<Operand> operands,
           std::shared_ptr<const void> detail);
  void set_targets(std::vector<int> blocks) { block().code.back().targets = std::move(blocks); }

  // This adds an instruction that no statement spells out.
  template <class Function>
  void add(std::span<const Operand> outputs, std::span<const Operand> inputs, TaintRule rule,
           Function function) {
    Decoder decoder(*this);
    for (const Operand& operand : outputs) decoder.add_output(operand);
    for (const Operand& operand : inputs) decoder.add_input(operand);
    decoder.set_taint_rule(rule);
    decoder.run_vectorised(std::move(function));
    decoder.finish();
  }

  // This moves from one width to another. The value is cut, or extended with zeros or with its
  // sign.
  void add_move(const Operand& to, const Operand& from, bool is_signed = false,
                TaintRule rule = TaintRule::kCopies);

  Program& program;
  Function& function;
  File& file;
  const Body& body;
  const SourceFunction source;  // It is empty for the optimised form.
  // These are those whose registers are marked as unset.
  std::vector<std::string> followed_variables;
  std::optional<AllocaArea> alloca_area;

 private:
  // This is a variable in local memory.
  struct Local {
    std::size_t number, offset, bytes;
  };

  struct Scope {
    std::unordered_map<std::string_view, Operand> registers;
    std::map<std::string_view, Operand::Width> register_ranges;  // The key is the "%r" of %r<12>.
    std::map<std::string_view, CallParameter> call_parameters;
    std::map<std::string_view, const Declaration*> shared;
    std::map<std::string_view, Local> locals;
    // These are the blocks that each stands for.
    std::map<std::string_view, std::vector<int>> labels;
  };

  template <class Table>
  const typename Table::mapped_type* look_up(Table Scope::*table, std::string_view name) const {
    for (auto scope = open_scopes_.rbegin(); scope != open_scopes_.rend(); ++scope) {
      const auto found = ((*scope)->*table).find(name);
      if (found != ((*scope)->*table).end()) return &found->second;
    }
    return nullptr;
  }
  std::optional<Operand> find_register(std::string_view name);
  Operand address_of_symbol(const Term& term, Operand::Width width);

  BasicBlock& block() { return draft_.blocks[block_]; }
  int new_block();
  void continue_in(int block);
  void find_labels();
  void declare(const Declaration& declaration);
  CallParameter declare_call_parameter(const Declaration& declaration);
  Local declare_local(std::size_t bytes);
  void declare_parameters();
  void declare_alloca_area();
  void name_locals(const Local& frame);
  std::int64_t into_named_local(std::string_view base, std::int64_t offset) const;
  void forget_locals_of_loop(const Statement& statement);
  void decode(const Statement& statement, NonFiniteWatch& watch, WgmmaGuards& wgmma_guards);
  void mark_unset_registers();

  Draft draft_;
  int block_ = 0, location_ = -1;
  std::optional<Operand> guard_, carry_;
  std::map<std::uint32_t, Operand> high_halves_;
  bool is_guard_negated_ = false;

  std::deque<Scope> scopes_;  // They are in the order in which they open.
  std::vector<Scope*> open_scopes_;
  std::vector<std::string_view> register_names_;
  std::map<std::size_t, Local> named_locals_;  // They are indexed by their offsets from %SP.
  std::size_t frame_number_ = 0;  // This is the number of the variable that %SP points to.
};

// This adds a plain store of a whole register. It is in instructions/loads_and_stores.cpp.
void add_store(Translator& translator, const Operand& address, const Operand& value);

bool decode_wide_register(Decoder& decoder);  // It comes before every family.
bool decode_stack(Decoder& decoder);

}  // namespace course::sim::ptx
