#pragma once

// This file finds the variables of the source that may be read before they are set, when nvcc keeps
// them in registers. taint_flow.hpp then follows their values as the kernel runs.

#include "common/simulator/ptx/translator.hpp"

namespace course::sim::ptx {

class UnsetVariables {
 public:
  UnsetVariables(const Translator& translator, const Draft& draft,
                 const std::vector<std::string_view>& register_names);

  // The user's variable that has this register's value, or a copy of it. It is null if there is
  // none.
  const SourceVariable* held_in(std::uint32_t number) const;

 private:
  const SourceFunction& source_;
  const std::vector<std::string_view>& names_;
  std::multimap<std::uint32_t, std::uint32_t> copies_;
};

// This adds an instruction that marks the register as holding that variable, unset.
void add_unset_mark(Translator& translator, const Operand& unset, const SourceVariable& variable);

// If a variable is never set before a read, even -G leaves no trace of that read: `float s; s +=
// x;` becomes a constant. But then nvcc has warned of it, and a thread that gets to that line reads
// it.
class FoldedReads {
 public:
  explicit FoldedReads(Translator& translator);

  void add_before(const Statement& statement);
  // Call this at the end. It drops those whose variable turned out to have a register.
  void confirm();

 private:
  struct Read {
    Region variable;
    SourceLine where;
    bool is_placed = false, is_folded = true;
  };

  Translator& translator_;
  std::vector<std::shared_ptr<Read>> reads_;
};

}  // namespace course::sim::ptx
