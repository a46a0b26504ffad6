#pragma once

// An inspection translates the kernel's debug PTX once more, with instructions of its own added.
// A *tracepoint* tells a listener that a warp has come to a line. Other instructions keep the
// latest value of each variable, since the register that holds one is soon used for something else.

#include <climits>
#include <tuple>
#include <variant>

#include "common/simulator/inspect/data_types.hpp"
#include "common/simulator/inspect/source_text.hpp"
#include "common/simulator/ptx/block.hpp"

namespace course::sim::inspect {

struct Variable {
  struct Lost {};         // The compiler has dropped it, because nothing uses it.
  struct InRegisters {};  // Its value is kept in a KeptValue.
  struct InFrame {};      // It is in local memory, and its address is kept in a KeptValue.
  struct AtAddress {      // It is in shared, global or constant memory.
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
  int last_line = INT_MAX;  // That can see it, if the debug information does not say.
};

struct Tracepoint {
  SourceLine where;
  std::string function;  // "tiled<16>"
  SourceLine function_declared_at;
  std::vector<const Variable*> variables;  // Those that the line sees, in the order of the source.

  // A line has several tracepoints if its code is in several pieces. One of them counts its
  // *visits*: the first or, in a `for` or a `while`, the one before the test of the condition.
  bool counts_visit = false;
  bool is_loop_head = false, is_loop_tail = false;
};

struct KeptValue {
  Lanes<std::uint64_t> bits{};
  Mask set_lanes = 0;
  std::uint64_t version = 0;  // It is new after each change.
};

// One warp's call of a function. The kernel's own has depth 0.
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
  // The kernel must have a debug form.
  InstrumentedProgram(ptx::Module& module, const std::string& kernel);

  // From now on, the listeners hear of the tracepoints of this block alone.
  void follow(std::uint64_t block, std::vector<TracepointListener*> listeners);
  const KeptValue& kept(const Variable& variable, WarpFrame frame) const;

  // The added instructions call these. All three concern the warp's active lanes.
  void keep(const Variable& variable, const ptx::Warp& warp, const Lanes<std::uint64_t>& bits,
            Mask set_lanes);
  void forget(const Variable& variable, const ptx::Warp& warp) { keep(variable, warp, {}, 0); }
  void announce(const Tracepoint& tracepoint, const ptx::Warp& warp) const;

  DataTypes types;
  SourceText source;
  std::deque<Variable> variables;
  std::vector<const Variable*> file_variables;  // Those that are declared outside functions.
  std::vector<std::string> files;               // The user's own.
  std::deque<Tracepoint> tracepoints;
  std::unique_ptr<ptx::Program> program;

 private:
  std::uint64_t block_ = 0, latest_version_ = 0;
  std::vector<TracepointListener*> listeners_;
  std::map<std::tuple<const Variable*, unsigned, int>, KeptValue> kept_;
};

}  // namespace course::sim::inspect
