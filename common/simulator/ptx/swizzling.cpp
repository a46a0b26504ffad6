#include "common/simulator/ptx/swizzling.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

namespace course::sim::ptx {
namespace {

// A name stands for a register, a parameter or a variable, in one function.
using ValueNames = std::set<std::string>;

// A DataStep is an instruction, with the names that it writes and reads.
struct DataStep {
  std::string_view instruction;
  ValueNames outputs = {}, inputs = {}, addresses = {};

  bool is_one_of(std::initializer_list<std::string_view> opcodes) const {
    return std::ranges::count(opcodes, instruction.substr(0, instruction.find('.'))) > 0;
  }
  bool has(std::string_view modifier) const {
    return instruction.find(modifier) != std::string_view::npos;
  }
};

bool have_common_name(const ValueNames& few, const ValueNames& many) {
  return std::ranges::any_of(few, [&](const std::string& name) { return many.contains(name); });
}

// A DataFlow has the steps of a kernel, and of all the functions that it calls. It passes arguments
// and results by moves, and does not tell one call of a function from another.
class DataFlow {
 public:
  DataFlow(const Unit& unit, const FunctionText& kernel) : unit_(unit), functions_{&kernel} {
    for (std::size_t next = 0; next < functions_.size();) add_function(*functions_[next++]);
  }

  // This function gives what those steps write, and all that is computed from it, on any path.
  ValueNames results_where(auto holds) const {
    ValueNames names;
    for (const DataStep& step : steps_) {
      if (holds(step)) names.insert(step.outputs.begin(), step.outputs.end());
    }
    for (std::size_t before = 0; before < names.size();) {
      before = names.size();
      for (const DataStep& step : steps_) {
        if (have_common_name(step.inputs, names))
          names.insert(step.outputs.begin(), step.outputs.end());
      }
    }
    return names;
  }

  // A pointer that a helper loads from its caller's object may point to shared memory too.
  bool may_give_shared_address(const DataStep& step) const {
    const bool may_load_from_object = step.is_one_of({"ld"}) && !step.has(".global") &&
                                      !step.has(".shared") && !step.has(".const");
    return may_load_from_object || have_common_name(step.inputs, shared_variables_);
  }

  // An mbarrier's address has an exclusive or too, where two stages take turns.
  bool reaches_address(const ValueNames& names) const {
    return std::ranges::any_of(steps_, [&](const DataStep& step) {
      const bool moves_shared_data = (step.is_one_of({"ld", "st"}) && !step.has(".global")) ||
                                     step.is_one_of({"ldmatrix", "stmatrix"}) ||
                                     step.instruction.starts_with("cp.async.c");
      return moves_shared_data && have_common_name(step.addresses, names);
    });
  }

 private:
  // Every call has a scope, in which it declares the same names `param0` and `retval0` again.
  std::string name_in(const FunctionText& function, std::string_view name) const {
    const bool is_of_call = name.starts_with("param") || name.starts_with("retval");
    return fmt::format("{} {} {}", name, function.name, is_of_call ? scopes_ : 0);
  }

  void add_names(const FunctionText& function, const Term& term, ValueNames& names) {
    for (const Term& part : term.parts) add_names(function, part, names);
    if (term.name.empty()) return;
    const std::string& name = *names.insert(name_in(function, term.name)).first;
    const auto variable = unit_.variables.find(term.name);
    if (variable != unit_.variables.end() && variable->second.space == "shared")
      shared_variables_.insert(name);
  }

  void add_function(const FunctionText& function) {
    for (const Statement& statement : parse_body(function.body).statements) {
      if (statement.kind == Statement::Kind::kOpenScope) ++scopes_;
      if (statement.declaration.space == "shared")
        shared_variables_.insert(name_in(function, statement.declaration.name));
      if (statement.name.starts_with("call")) {
        add_call(function, statement.operands);
      } else if (!statement.name.starts_with("setp")) {  // A predicate is no part of an address.
        add_instruction(function, statement);
      }
    }
  }

  // A loaded value is not computed from its address. But a parameter is more like a register.
  void add_instruction(const FunctionText& function, const Statement& statement) {
    DataStep step{statement.name};
    const bool moves_parameter = step.is_one_of({"ld", "st"}) && step.has(".param");
    if (moves_parameter) step.instruction = "mov";
    for (const Term& term : statement.operands) {
      const bool is_address = term.kind == Term::Kind::kAddress && !moves_parameter;
      const bool is_first = &term == statement.operands.data();
      add_names(function, term,
                is_address ? step.addresses
                : is_first ? step.outputs
                           : step.inputs);
    }
    steps_.push_back(std::move(step));
  }

  // A call's operands are `(results), function, (arguments)`, and each list may be missing.
  void add_call(const FunctionText& caller, const std::vector<Term>& operands) {
    const auto name = std::ranges::find(operands, Term::Kind::kName, &Term::kind);
    if (name == operands.end() || !unit_.functions.contains(name->name)) return;
    const FunctionText& callee = unit_.functions.at(name->name);
    if (std::ranges::count(functions_, &callee) == 0) functions_.push_back(&callee);
    for (auto list = operands.begin(); list != operands.end(); ++list) {
      const std::vector<Declaration>& declared = list < name ? callee.results : callee.parameters;
      for (std::size_t i = 0; i < std::min(list->parts.size(), declared.size()); ++i) {
        DataStep move{
            "mov", {name_in(callee, declared[i].name)}, {name_in(caller, list->parts[i].name)}};
        if (list < name) std::swap(move.outputs, move.inputs);
        steps_.push_back(std::move(move));
      }
    }
  }

  const Unit& unit_;
  std::vector<const FunctionText*> functions_;
  std::vector<DataStep> steps_;
  ValueNames shared_variables_;
  int scopes_ = 0;
};

}  // namespace

bool swizzles_by_index(const Unit& unit, const FunctionText& kernel) {
  const DataFlow flow(unit, kernel);
  const ValueNames addresses =
      flow.results_where([&](const DataStep& step) { return flow.may_give_shared_address(step); });
  const ValueNames rows_of_addresses = flow.results_where([&](const DataStep& step) {
    return step.is_one_of({"shr", "bfe", "div"}) && have_common_name(step.inputs, addresses);
  });
  const auto is_xor = [](const DataStep& step) { return step.is_one_of({"xor", "lop3"}); };
  const ValueNames by_address = flow.results_where([&](const DataStep& step) {
    return is_xor(step) && have_common_name(step.inputs, rows_of_addresses);
  });
  return flow.reaches_address(flow.results_where(is_xor)) && !flow.reaches_address(by_address);
}

}  // namespace course::sim::ptx
