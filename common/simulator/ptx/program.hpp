#pragma once

// A program is one kernel in one form, decoded together with all the functions that it can call.

#include <mutex>

#include "common/simulator/memory/address_spaces.hpp"
#include "common/simulator/ptx/instruction.hpp"
#include "common/simulator/ptx/module.hpp"

namespace course::sim::ptx {

class Instrumenter;

struct Function {
  Definition<FunctionText> definition;
  std::size_t number = 0;  // This is its number in its program.

  std::vector<Instruction> code = {};
  std::vector<Operand> operands = {};
  std::vector<std::shared_ptr<const void>> details = {};  // The instructions point to these.

  // These are the registers that a call fills and reads.
  std::vector<Operand> parameters = {}, results = {};
  std::size_t register_bytes = 0;             // A warp needs this much.
  std::size_t local_bytes = 0;                // A thread needs this much.
  std::vector<const Function*> callees = {};  // It is null for a call through a pointer.
  bool has_barrier = false;

  std::vector<Location> locations = {};
  std::vector<int> location_of = {};  // Each instruction has one.
};

// Registers are kept in pieces that are aligned for the processor's vectors.
struct alignas(32) RegisterPiece {
  std::array<std::byte, 32> bytes;
};

class Program {
 public:
  Program(Module& module, Form form, const Definition<FunctionText>& kernel,
          Instrumenter* instrumenter = nullptr);

  const Function& kernel() const { return functions_.front(); }
  std::size_t function_count() const { return functions_.size(); }
  const Function* function_at(Address pointer) const;  // It is null if there is none.

  // Call this before the blocks of a launch run.
  void set_arguments(std::span<const std::byte> parameters, std::size_t dynamic_shared_bytes);

  // Call this too, with the value of cudaLimitStackSize. It decides how deep recursion may go.
  void set_stack_limit(std::size_t bytes);

  // This gives the Code of the function's first instruction, when it is called from there.
  Code first_code(const Function& function, Code caller);

  std::byte* constants() { return reinterpret_cast<std::byte*>(constants_.data()); }

  Module& module;
  const Form form;
  Instrumenter* const instrumenter;
  BlockVariables variables;
  int deepest_call = 0;
  std::vector<int> special_registers;  // These are those that it reads, in the order of their bank.

  // With atomics on global memory, or printf, the order of its blocks shows in the results.
  bool depends_on_order = false;
  bool has_mbarriers = false, has_async_operations = false, has_setmaxnreg = false;
  bool has_named_barriers = false, has_relaxed_barriers = false, has_fences = false;
  bool has_griddepcontrol = false, has_alloca = false, launches_children = false;
  bool has_system_scope = false;  // A fence or an atomic of the kernel reaches the host.

  // The rest is for the translation.
  Operand constant(std::uint64_t bits, Operand::Width width);
  Operand special_register(int which);
  const Function& function(const Definition<FunctionText>& definition) const;
  Address address_of(const Definition<Declaration>& variable);
  Address reserved_shared_memory() const { return reserved_; }
  const std::byte* parameters() const { return parameters_.data(); }
  Address parameter_address();  // This gives the address of a copy that a pointer can reach.

 private:
  void include(const Definition<FunctionText>& definition);
  void include_all_named_in(const Body& body, File& file);
  void include_named(const Term& term, File& file);
  void include_shared(const Definition<Declaration>& variable);
  bool has_narrow_addresses() const;
  void lay_out_shared_memory();
  std::size_t stack_bytes_of(const Function& function, std::size_t for_recursion,
                             std::vector<std::size_t>& known) const;

  std::deque<Function> functions_;
  std::map<const FunctionText*, const Function*> function_of_;
  std::map<Address, const Function*> function_at_;
  std::vector<Definition<Declaration>> shared_;
  std::map<const Declaration*, Address> shared_addresses_;
  bool uses_reserved_ = false;
  Address reserved_ = 0;

  std::vector<RegisterPiece> constants_;
  std::map<std::pair<std::uint64_t, Operand::Width>, Operand> constant_of_;
  std::vector<std::byte> parameters_;
  Region* parameter_copy_ = nullptr;

  std::mutex codes_lock_;
  std::map<std::pair<const Function*, Code>, Code> first_codes_;
};

}  // namespace course::sim::ptx
