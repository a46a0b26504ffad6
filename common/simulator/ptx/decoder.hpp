#pragma once

// This file shows how a family of instructions turns a statement into an Instruction. For most,
// that is one call:
//
//   if (decoder.is("add") && decoder.type() == Type::kF64)
//     decoder.vectorised([](double a, double b) { return a + b; });
//
// Operands are taken in the order in which they are written, and {%f1, %f2} counts as two. Whatever
// modifier or operand is left over makes the instruction unsupported, so none is ever ignored.

#include <initializer_list>
#include <memory>
#include <tuple>

#include "common/simulator/memory/wide_vectors.hpp"
#include "common/simulator/ptx/syntax.hpp"
#include "common/simulator/ptx/types.hpp"
#include "common/simulator/ptx/warp.hpp"

namespace course::sim::ptx {

class Translator;

class Decoder {
 public:
  Decoder(Translator& translator, const Statement& statement);
  // This is for an instruction that no statement spells out.
  explicit Decoder(Translator& translator);

  // These give the instruction's name and modifiers.

  std::string_view name() const { return words_.front(); }  // This is the "add" of add.rn.f32.
  bool is(std::string_view wanted) const { return name() == wanted; }

  // These are the modifiers that are types, in their order. They need not be taken.
  const std::vector<Type>& types() const { return types_; }
  Type type() const { return types_.empty() ? Type::kNone : types_.back(); }

  bool has(std::string_view modifier) const;  // It is written without its dot.
  bool take(std::string_view modifier);       // This returns whether it was there.
  // This takes the first modifier that is one of these, and returns its place in the list, or -1.
  int take_one_of(std::initializer_list<std::string_view> modifiers);
  std::string_view take_starting_with(std::string_view prefix);  // It is empty if none does.

  [[noreturn]] void refuse() const;  // This throws Unsupported.

  // These take its operands.

  int operands_left() const { return static_cast<int>(terms_.size() - next_); }
  int length_of(std::size_t written) const;  // It is 2 if that written operand is {a, b} or p|q.
  std::size_t written_count() const { return statement_.operands.size(); }

  // T is bool for a predicate. A register that is wider than T is extended or cut, as in ld and
  // cvt.
  template <class T>
  void output(int count = 1) {
    for (int i = 0; i < count; ++i) add_output(type_of<T>());
  }
  template <class T>
  void input(int count = 1) {
    for (int i = 0; i < count; ++i) add_input(type_of<T>());
  }
  // It does so even for an unsigned T.
  void extend_with_sign(bool extends) { extends_with_sign_ = extends; }
  void address(bool is_shared);  // This takes an input such as [%rd1+4]. See Warp::addresses().
  std::int64_t immediate();      // This takes a number that must be known now. It becomes no input.

  // This adds the carry flag to the operands, as a predicate: as the last input, or the second
  // output.
  void reads_carry();
  void writes_carry();

  // These say what it does.

  // These two take the operands too: the function's result is the output, and its parameters are
  // the inputs. The first is for common instructions. It works out all 32 lanes, with the
  // processor's widest vectors, so the function must be cheap, and safe on any value.
  template <class Function>
  void vectorised(Function function);

  // This one calls the function for active lanes alone. A std::tuple gives several outputs.
  template <class Function>
  void lanewise(Function function);

  // For all else, these take function(Warp&, const Instruction&). The second also uses the widest
  // vectors.
  template <class Function>
  void run(Function function) {
    set_handler(call<Function>, keep(std::move(function)));
  }
  template <class Function>
  void run_vectorised(Function function) {
    set_handler(has_wide_vectors() ? call_wide<Function> : call<Function>,
                keep(std::move(function)));
  }

  // This is what the scheduler needs to know, if the instruction has no handler.
  void set_detail(std::shared_ptr<const void> detail) { detail_ = std::move(detail); }
  void set_targets(std::vector<int> blocks) { targets_ = std::move(blocks); }
  void set_flow(Flow flow) { instruction_.flow = flow; }
  void set_taint_rule(TaintRule rule) { instruction_.taint_rule = rule; }

  Translator& translator() { return translator_; }
  const Statement& statement() const { return statement_; }
  const Term& next_term() const;
  void skip_term() { ++next_; }
  void skip_the_rest();  // This drops all modifiers and operands of a hint.
  void add_output(const Operand& operand) { outputs_.push_back(operand); }
  void add_input(const Operand& operand) { inputs_.push_back(operand); }

  void finish();  // This hands the instruction to the translator.

 private:
  template <class Function>
  static void call(Warp& warp, const Instruction& instruction) {
    (*static_cast<const Function*>(instruction.detail))(warp, instruction);
  }

  // Unlike make_shared, this has one kind of control block for all functions, and so compiles
  // faster.
  template <class Function>
  static std::shared_ptr<const void> keep(Function function) {
    void (*const destroy)(const void*) = [](const void* kept) {
      delete static_cast<const Function*>(kept);
    };
    return {static_cast<const void*>(new Function(std::move(function))), destroy};
  }

  // This is the same function, compiled again with AVX2.
  template <class Function>
  COURSE_WIDE_VECTORS static void call_wide(Warp& warp, const Instruction& instruction) {
    (*static_cast<const Function*>(instruction.detail))(warp, instruction);
  }

  void add_output(Type type);
  void add_input(Type type);
  void set_handler(Handler handler, std::shared_ptr<const void> detail);

  template <class Function, class Result, class... Inputs, std::size_t... kIndex>
  void vectorised(Function function, Result (Function::*)(Inputs...) const,
                  std::index_sequence<kIndex...>);
  template <class Function, class Result, class... Inputs, std::size_t... kIndex>
  void lanewise(Function function, Result (Function::*)(Inputs...) const,
                std::index_sequence<kIndex...>);

  Translator& translator_;
  const Statement& statement_;
  std::vector<std::string_view> words_;  // The name, and the modifiers that are left.
  std::vector<Type> types_;
  std::vector<const Term*> terms_;
  std::size_t next_ = 0;

  Instruction instruction_;
  std::shared_ptr<const void> detail_;
  std::vector<int> targets_;
  bool reads_carry_ = false, writes_carry_ = false, extends_with_sign_ = false;
  std::vector<Operand> outputs_, inputs_;
  struct Extension {
    Operand to, from;
    bool is_signed;
  };
  // These widen outputs into larger registers, after the instruction.
  std::vector<Extension> extensions_;
};

// Each family returns whether the statement is one of its own.
bool decode_integer(Decoder& decoder);
bool decode_bits(Decoder& decoder);
bool decode_comparison(Decoder& decoder);
bool decode_float(Decoder& decoder);
bool decode_half(Decoder& decoder);
bool decode_conversion(Decoder& decoder);
bool decode_move(Decoder& decoder);
bool decode_load_or_store(Decoder& decoder);
bool decode_atomic(Decoder& decoder);
bool decode_asynchronous(Decoder& decoder);
bool decode_bulk_copy(Decoder& decoder);
bool decode_mbarrier(Decoder& decoder);
bool decode_cluster(Decoder& decoder);
bool decode_warpgroup(Decoder& decoder);
bool decode_control(Decoder& decoder);
bool decode_barrier(Decoder& decoder);
bool decode_exchange(Decoder& decoder);
bool decode_matrix(Decoder& decoder);
bool decode_texture(Decoder& decoder);

template <class Function, class Result, class... Inputs>
constexpr auto input_indices(Result (Function::*)(Inputs...) const) {
  return std::index_sequence_for<Inputs...>{};
}

template <class Function>
void Decoder::vectorised(Function function) {
  vectorised(function, &Function::operator(), input_indices(&Function::operator()));
}

template <class Function, class Result, class... Inputs, std::size_t... kIndex>
void Decoder::vectorised(Function function, Result (Function::*)(Inputs...) const,
                         std::index_sequence<kIndex...>) {
  output<Result>();
  (input<Inputs>(), ...);
  run_vectorised([function](Warp& warp, const Instruction& instruction) {
    const Operand* const operands = instruction.operands;
    if ((warp.is_uniform<Inputs>(operands[1 + kIndex]) && ...)) {
      const Result result = function(warp.read_uniform<Inputs>(operands[1 + kIndex])...);
      return warp.write_uniform(operands[0], result, warp.active);
    }
    [&](const auto... inputs) {
      warp.write_lanewise(operands[0], [&](int lane) { return function(inputs[lane]...); });
    }(warp.read<Inputs>(operands[1 + kIndex])...);
  });
}

template <class Function>
void Decoder::lanewise(Function function) {
  lanewise(function, &Function::operator(), input_indices(&Function::operator()));
}

template <class Function, class Result, class... Inputs, std::size_t... kIndex>
void Decoder::lanewise(Function function, Result (Function::*)(Inputs...) const,
                       std::index_sequence<kIndex...>) {
  using Results = decltype(std::tuple(std::declval<Result>()));
  std::apply([&](auto... results) { (output<decltype(results)>(), ...); }, Results{});
  (input<Inputs>(), ...);
  run([function](Warp& warp, const Instruction& instruction) {
    for (const int lane : EachLane(warp.active)) {
      const Results results{function(warp.read<Inputs>(instruction.in(kIndex))[lane]...)};
      const Operand* to = instruction.operands;
      std::apply([&](auto... result) { (warp.write_lane(*to++, lane, result), ...); }, results);
    }
  });
}

}  // namespace course::sim::ptx
