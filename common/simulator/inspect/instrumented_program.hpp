#pragma once

// This file declares the program that an inspection runs. It is the kernel's debug PTX, with two
// kinds of instruction added. A tracepoint tells a listener that a warp has come to a line. The
// other kind keeps a copy of each variable's latest value, because the variable's register is soon
// used for something else.

#include <climits>
#include <tuple>
#include <variant>

#include "common/simulator/inspect/data_types.hpp"
#include "common/simulator/inspect/source_text.hpp"
#include "common/simulator/ptx/block.hpp"

namespace course::sim::inspect {

struct Variable {
  struct Lost {};         // The compiler has dropped the variable, because nothing uses it.
  struct InRegisters {};  // A KeptValue has the variable's value.
  struct InFrame {};      // The variable is in local memory, and a KeptValue has its address.
  struct AtAddress {      // The variable is in shared, global or constant memory.
    Address address;
  };
  struct KernelParameter {
    const std::byte* bytes;
  };
  struct Constant {
    std::uint64_t bits;
  };

  std::string name;
  const DataType* type;
  SourceLine declared_at;
  std::variant<Lost, InRegisters, InFrame, AtAddress, KernelParameter, Constant> home = Lost{};
  int last_line = INT_MAX;  // The scope ends here. This is used if the debug information lacks it.
};

struct Tracepoint {
  SourceLine where;
  std::string function;  // An example is "tiled<16>".
  SourceLine function_declared_at;
  std::vector<const Variable*> variables;  // These are in scope, in the order of the source.

  // A line has several tracepoints if its code is in several pieces. Only one of them counts visits
  // to the line. That is the first one or, in a `for` or a `while`, the one before the test of the
  // condition.
  bool counts_visit = false;
  bool is_loop_head = false, is_loop_tail = false;
};

// A KeptValue is the copy of one variable, for all lanes of a warp.
struct KeptValue {
  Lanes<std::uint64_t> bits{};
  Mask set_lanes = 0;
  std::uint64_t version = 0;  // Each change gives a new version.
};

// A WarpFrame identifies one warp's call of a function. The kernel itself has depth 0.
struct WarpFrame {
  unsigned warp;
  int depth;
};

class TracepointListener {
 public:
  virtual void on_tracepoint(const Tracepoint& tracepoint, const ptx::Warp& warp) = 0;

 protected:
  ~TracepointListener() = default;
};

class InstrumentedProgram {
 public:
  // The kernel must have debug PTX.
  InstrumentedProgram(ptx::Module& module, const std::string& kernel);

  // From now on, the listeners hear of the tracepoints of this block alone.
  void follow(std::uint64_t block, std::vector<TracepointListener*> listeners);
  const KeptValue& kept(const Variable& variable, WarpFrame frame) const;

  // The added instructions call these three functions, which act on the warp's active lanes.
  void keep(const Variable& variable, const ptx::Warp& warp, const Lanes<std::uint64_t>& bits,
            Mask set_lanes);
  void forget(const Variable& variable, const ptx::Warp& warp) { keep(variable, warp, {}, 0); }
  void announce(const Tracepoint& tracepoint, const ptx::Warp& warp) const;

  DataTypes types;
  SourceText source;
  std::deque<Variable> variables;
  std::vector<const Variable*> file_variables;  // These are declared outside functions.
  std::vector<std::string> files;               // These are the user's own source files.
  std::deque<Tracepoint> tracepoints;
  std::unique_ptr<ptx::Program> program;

 private:
  std::uint64_t block_ = 0, latest_version_ = 0;
  std::vector<TracepointListener*> listeners_;
  std::map<std::tuple<const Variable*, unsigned, int>, KeptValue> kept_;
};

}  // namespace course::sim::inspect
