#pragma once

// A wgmma's registers belong to it until its group has been waited for. So each of them gets a
// hidden companion, a *ticket*, that names the group. A mov passes the ticket on, and any other use
// of the register tests it.
//
// This is done in the optimised PTX, since the debug PTX keeps accumulators in local memory.

#include "common/simulator/ptx/translator.hpp"

namespace course::sim::ptx {

class WgmmaGuards {
 public:
  explicit WgmmaGuards(Translator& translator);  // Call this at the function's start.

  // The statement's guard must be in force.
  void add_before(const Statement& statement);
  void add_after(const Statement& statement);

 private:
  // A register of A may be set again to the same value, so that is kept too.
  struct OperandTicket {
    Operand ticket, value;
  };

  Operand new_ticket();
  void add_tickets_for_copies();
  void check_accumulator(const Statement& statement, const Term& term);
  void issue_tickets(const Statement& wgmma);

  Translator& translator_;
  std::unordered_map<std::string_view, Operand> accumulators_;  // These are their tickets.
  std::unordered_map<std::string_view, OperandTicket> operands_;
};

}  // namespace course::sim::ptx
