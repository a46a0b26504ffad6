#pragma once

// A module is the PTX of one object file or, with -rdc, of several that are linked together; and
// the memory of their variables.

#include <deque>
#include <memory>

#include "common/simulator/compiler/device_code.hpp"
#include "common/simulator/ptx/debug_info.hpp"
#include "common/simulator/ptx/types.hpp"

namespace course::sim::ptx {

class Program;

enum class Form : std::uint8_t { kOptimised, kDebug };

// This is a warning from nvcc. It sees some bugs in the source of which the PTX keeps no trace.
struct Warning {
  SourceLine where;
  std::string text;
};

// Each part is parsed when it is first needed.
class File {
 public:
  explicit File(const DeviceCode& code) : code(code) {}

  const Unit& unit(Form form);
  const DebugInfo& debug_info();
  const std::vector<Warning>& warnings();

  const DeviceCode code;

 private:
  std::array<std::optional<Unit>, 2> units_;
  std::optional<DebugInfo> debug_info_;
  std::optional<std::vector<Warning>> warnings_;
};

// A function or a variable, and the file that defines it.
template <class Text>
struct Definition {
  File* file = nullptr;
  const Text* text = nullptr;

  explicit operator bool() const { return text != nullptr; }
};

class Module {
 public:
  Module();
  ~Module();
  Module(const Module&) = delete;
  Module& operator=(const Module&) = delete;

  void add(const DeviceCode& code) { files_.emplace_back(code); }
  std::deque<File>& files() { return files_; }

  // A name means its own file's function or variable, or else another's that is visible. With no
  // file, it means any.
  Definition<FunctionText> find_function(Form form, std::string_view name, File* from = nullptr);
  Definition<Declaration> find_variable(Form form, std::string_view name, File* from = nullptr);

  // This gives the memory of a variable in global or constant memory. Both forms use the same.
  Region& storage(Form form, const Definition<Declaration>& variable);
  void reset_variables();

  // A pointer to a function is a number, which means the same function in both forms.
  Address address_of(const Definition<FunctionText>& function);

  // It is null if the kernel does not exist in that form.
  Program* program(Form form, const std::string& kernel);

 private:
  struct Variable {
    Form form;
    Definition<Declaration> definition;
    Region* region;
  };

  template <class Text>
  Definition<Text> find(Form form, std::string_view name, File* from,
                        std::map<std::string_view, Text> Unit::*table);
  void initialise(const Variable& variable);

  std::deque<File> files_;
  std::map<const Declaration*, Variable> variables_;
  std::map<std::pair<const File*, std::string_view>, Address> function_addresses_;
  std::map<std::pair<Form, std::string>, std::unique_ptr<Program>> programs_;
};

// A region with the name, the layout and the line that the source gives the variable.
Region region_for(const SourceVariable& variable, MemoryKind kind);
Region region_for(const Definition<Declaration>& variable, MemoryKind kind);

std::uint64_t bits_of_literal(const Term& literal, Type type);

// This gives where each of a kernel's parameters lies among a launch's. The last is where they end.
std::vector<std::size_t> parameter_offsets(const FunctionText& kernel);

inline std::size_t round_up(std::size_t value, std::size_t unit) {
  return (value + unit - 1) / unit * unit;
}

}  // namespace course::sim::ptx
