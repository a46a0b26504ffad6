#pragma once

// This file has what the debug PTX says about the source's variables: their names, types and
// places.

#include "common/simulator/memory/region.hpp"
#include "common/simulator/ptx/dwarf.hpp"

namespace course::sim::ptx {

struct SourceVariable {
  std::string name;
  Layout layout = {};
  std::size_t bytes = 0;
  SourceLine declared_at = {};
  // This tells whether it belongs to a function that was inlined into this one.
  bool is_inlined = false;
};

// This is a parameter that is a pointer, or a pointer inside one that is a struct.
struct PointerField {
  std::size_t offset;
  std::string member;  // It is ".data", or empty for the parameter itself.
  Layout layout;       // This is the layout of the array that it points to.
};

struct SourceFunction {
  struct Parameter {
    std::string name;
    std::vector<PointerField> pointers;
  };

  struct InlinedCall {
    std::string_view last_label;
    Location called_at;
  };

  SourceLine declared_at;
  std::vector<Parameter> parameters;
  // They are indexed by their offsets in its frame.
  std::map<std::size_t, SourceVariable> in_local_memory;
  std::map<std::string, SourceVariable, std::less<>> in_registers;
  // They are indexed by first label, outer ones first.
  std::multimap<std::string_view, InlinedCall> inlined_calls;
};

class DebugInfo {
 public:
  explicit DebugInfo(const Unit& unit);

  // Both take the PTX's name. The second is empty if nothing is known.
  std::optional<SourceVariable> variable(std::string_view symbol) const;
  SourceFunction function(std::string_view symbol) const;

  // These are for a reader that needs all of the tree, as an inspection does.
  const dwarf::Tree& tree() const { return tree_; }
  // It is null if there is none.
  const dwarf::Entry* function_entry(std::string_view symbol) const;
  const dwarf::Entry& described(const dwarf::Entry& entry) const;
  const dwarf::Entry* plain_type(std::size_t position) const;
  SourceLine declaration_of(const dwarf::Entry& entry) const;

 private:
  SourceVariable describe(const dwarf::Entry& entry) const;
  std::size_t lay_out(std::size_t type, Layout& layout) const;
  bool has_gaps(const dwarf::Entry& type) const;
  void find_pointers(std::size_t type, const PointerField& so_far,
                     std::vector<PointerField>& pointers) const;
  void add_variables(const dwarf::Entry& scope, SourceFunction& function) const;

  const Unit& unit_;
  dwarf::Tree tree_;
  std::map<std::string_view, const dwarf::Entry*> variables_, functions_;
};

}  // namespace course::sim::ptx
