#pragma once

// This file finds the operations that make an infinity or a NaN from finite values, and taints
// their results.

#include <optional>

#include "common/simulator/ptx/frame.hpp"
#include "common/simulator/ptx/types.hpp"
#include "common/simulator/ptx/warp.hpp"

namespace course::sim::ptx {

class Translator;

// In the debug PTX, it follows each floating-point operation with an instruction that looks at the
// result. A function of the maths library, such as expf, counts as one operation.
class NonFiniteWatch {
 public:
  explicit NonFiniteWatch(Translator& translator) : translator_(translator) {}

  void add_before(const Statement& statement);
  void add_after();

  struct Operation {
    std::string name;
    bool is_exponential = false, mixes_lanes = false;
    std::size_t output_count = 0;
    std::vector<Type> types = {};  // Those of the outputs come first, and then those of the inputs.
  };

 private:
  void watch_arithmetic(const Statement& statement, const std::vector<Type>& types);
  void watch_product(const Statement& statement, const std::vector<Type>& types);
  void watch_call(const Statement& statement, const std::vector<Type>& types);
  void add_outputs(const Term& term, Type type);
  void add_inputs(const Term& term, Type type);

  Translator& translator_;
  std::optional<Operation> operation_;  // The present statement completes this one.
  std::vector<Operand> operands_;

  // This is the call that is being set up, or whose result is about to be fetched.
  std::vector<std::pair<Term, Type>> arguments_;
  std::string_view library_function_;
};

// Call this for the lanes of a store to global memory whose value has such a taint.
void announce_non_finite_store(const Warp& warp, const Operand& value, const TaintedLanes& taint);

// This is one lane's atomic sum, which has just been done.
struct AtomicSum {
  Type type;
  std::uint64_t old, sum;
  const Operand& value;
  const std::byte* shared_place;  // It is null in global memory.
};
void watch_atomic_sum(Warp& warp, int lane, const AtomicSum& atomic);

}  // namespace course::sim::ptx
