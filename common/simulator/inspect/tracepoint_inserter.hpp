#pragma once

// This file adds the instructions of an inspection to each of the user's functions.
//
// A debugger looks up in a table which register holds a variable at the place where it has stopped.
// nvcc's tables are too coarse for that: they follow the order of the text, and know nothing of
// branches. So here each entry of a table counts as an assignment, which happens only to the lanes
// that pass it.

#include <set>

#include "common/simulator/inspect/scopes.hpp"
#include "common/simulator/ptx/instrumenter.hpp"

namespace course::sim::inspect {

struct LoopLabels {
  std::set<std::string_view> heads, tails;
};

class TracepointInserter : public ptx::Instrumenter {
 public:
  explicit TracepointInserter(InstrumentedProgram& program) : program_(program) {}

  void start_function(ptx::Translator& translator) override;
  void add_at_label(const ptx::Statement& label) override;
  void add_before(const ptx::Statement& instruction) override;
  void add_after(const ptx::Statement& instruction) override;

 private:
  struct FunctionState {
    FunctionScopes scopes;
    LoopLabels loops;
    // This maps each register to the variables that it holds at the present instruction.
    std::multimap<std::string, Variable*, std::less<>> held = {};
    std::map<std::pair<const SourceScope*, SourceLine>, Tracepoint*> visit_counters = {};
    int location = -1;  // This is the latest instruction's location.
    bool has_started = false, is_at_loop_head = false, is_at_loop_tail = false;
    // The key is the instruction that sets the bool.
    std::map<const ptx::Statement*, Variable*> bools = {};
  };

  void add_entry();
  void add_tracepoint(const SourceLine& where, const ptx::Statement& instruction,
                      bool has_directive);
  Variable* find_or_add(const Assignment& assignment, const SourceLine& where);
  void find_bools(const SourceLine& where, const ptx::Statement& first);
  void add_keep(const Variable& variable, const ptx::Term& from);
  void add_assignment(Variable& variable, const ptx::Term& from);
  void add_forget(const Variable& variable);

  InstrumentedProgram& program_;
  std::set<const ptx::File*> known_files_;
  ptx::Translator* translator_ = nullptr;
  std::optional<FunctionState> function_;  // This is empty in a function without debug information.
};

}  // namespace course::sim::inspect
