// This file is a recursive-descent evaluator for the expressions of --show.

#include "common/simulator/inspect/expressions.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>

#include "common/source/lexer.hpp"
#include "common/support/error.hpp"
#include "common/support/text.hpp"

namespace course::sim::inspect {
namespace {

const Variable* find_variable(std::string_view name, const InstrumentedProgram& program,
                              const Tracepoint& tracepoint) {
  for (const auto* variables : {&tracepoint.variables, &program.file_variables}) {
    const auto found = std::ranges::find(*variables, name, &Variable::name);
    if (found != variables->end()) return *found;
  }
  return nullptr;
}

// A member function sees the members of `this`, and a lambda sees what it has captured.
const DataType* type_of_this(const InstrumentedProgram& program, const Tracepoint& tracepoint) {
  const Variable* self = find_variable("this", program, tracepoint);
  return self ? self->type->element : nullptr;
}

std::optional<std::string> find_constant(const std::string& name, InstrumentedProgram& program,
                                         const Tracepoint& tracepoint) {
  SourceText& source = program.source;
  std::optional<std::string> text =
      source.template_argument(tracepoint.function_declared_at, tracepoint.function, name);
  if (!text) text = source.constant(tracepoint.where.file, name);
  for (const std::string& file : program.files) {
    if (!text) text = source.constant(file, name);
  }
  return text;
}

[[noreturn]] void refuse_name(std::string_view name, const InstrumentedProgram& program,
                              const Tracepoint& tracepoint) {
  std::vector<std::string> names;
  for (const auto* variables : {&tracepoint.variables, &program.file_variables}) {
    for (const Variable* variable : *variables) names.push_back(variable->name);
  }
  if (const DataType* self = type_of_this(program, tracepoint)) {
    for (const DataType::Member& member : self->members) names.push_back(member.name);
  }
  names.insert(names.end(), {"threadIdx", "blockIdx", "blockDim", "gridDim"});
  throw InputError(fmt::format("`{}` is not known at {}; the variables there are {}", name,
                               to_string(tracepoint.where), join(names, ", ")));
}

// An Evaluation works out the value while it reads the expression. It has one function for each
// level of precedence.
class Evaluation {
 public:
  Evaluation(const std::string& text, InstrumentedProgram& program, const Tracepoint& tracepoint,
             const ThreadView& thread, int depth)
      : text_(text),
        tokens_(lex(text).code),
        program_(program),
        tracepoint_(tracepoint),
        thread_(thread),
        depth_(depth) {}

  Value whole() {
    Value value = sum();
    if (next_ < tokens_.size()) refuse_token();
    return value;
  }

 private:
  Token peek(std::size_t ahead = 0) const {
    return next_ + ahead < tokens_.size() ? tokens_[next_ + ahead] : "";
  }

  bool take(Token token) {
    if (peek() != token) return false;
    ++next_;
    return true;
  }

  [[noreturn]] void refuse(const std::string& cause) const {
    throw InputError(fmt::format("in `{}`, {}", text_, cause));
  }

  [[noreturn]] void refuse_token() const {
    refuse(peek().empty() ? "the end is missing"
                          : fmt::format("`{}` is not understood; use names, members, indices, "
                                        "whole numbers and + - * / %",
                                        peek()));
  }

  Value sum() {
    Value value = product();
    while (peek() == "+" || peek() == "-") {
      const char sign = tokens_[next_++][0];
      value = combine(value, sign, product());
    }
    return value;
  }

  Value product() {
    Value value = prefixed();
    while (peek() == "*" || peek() == "/" || peek() == "%") {
      const char sign = tokens_[next_++][0];
      value = combine(value, sign, prefixed());
    }
    return value;
  }

  Value prefixed() {
    constexpr int kDeepest = 100;  // The limit keeps the recursion from overflowing the stack.
    if (++nesting_ > kDeepest) refuse("there is too much nesting");
    const Value zero = Value::of_bits(long_type(), 0);
    Value value = take("*")   ? element(prefixed(), zero)
                  : take("-") ? combine(zero, '-', prefixed())
                              : with_suffixes(primary());
    --nesting_;
    return value;
  }

  Value with_suffixes(Value value) {
    while (true) {
      if (take("[")) {
        value = element(value, sum());
        if (peek().empty()) refuse("a `]` is missing; write two indices as tile[y][x]");
        if (!take("]")) refuse_token();
      } else if (take(".")) {
        value = member(value);
      } else if (peek() == "-" && peek(1) == ">") {
        next_ += 2;
        value = member(element(value, Value::of_bits(long_type(), 0)));
      } else {
        return value;
      }
    }
  }

  Value primary() {
    if (take("(")) {
      Value value = sum();
      if (!take(")")) refuse_token();
      return value;
    }
    const Token token = peek();
    if (!token.empty() && is_identifier(token)) return named(std::string(tokens_[next_++]));
    std::uint64_t number = 0;
    const Token digits = token.substr(0, token.find_last_not_of("uUlL") + 1);
    const char* const end = digits.data() + digits.size();
    const std::from_chars_result read = std::from_chars(digits.data(), end, number);
    if (read.ec != std::errc() || read.ptr != end) refuse_token();
    ++next_;
    return Value::of_bits(long_type(), number);
  }

  Value named(const std::string& name) {
    if (const Variable* variable = find_variable(name, program_, tracepoint_))
      return thread_.value_of(*variable);
    if (const DataType* self = type_of_this(program_, tracepoint_); self && self->member(name))
      return part_of(thread_.pointee(named("this")), *self->member(name));
    if (std::optional<Value> value = thread_.built_in(name)) return *value;
    const std::optional<std::string> text = find_constant(name, program_, tracepoint_);
    if (!text) refuse_name(name, program_, tracepoint_);
    return constant(*text);
  }

  // A constant that is not a simple whole number is shown as the source writes it.
  Value constant(const std::string& text) {
    constexpr int kLongestChain = 8;  // Constants may be defined by other constants, to this depth.
    static const auto& as_written = *new DataType;
    try {
      if (depth_ < kLongestChain)
        return Evaluation(text, program_, tracepoint_, thread_, depth_ + 1).whole();
    } catch (const InputError&) {
      return {&as_written, Value::Words{text}};
    }
    return {&as_written, Value::Words{text}};
  }

  Value part_of(const Value& whole, const DataType::Member& part) const {
    return thread_.through_reference(whole.part(*part.type, std::ptrdiff_t(part.offset)));
  }

  Value member(const Value& whole) {
    if (peek().empty()) refuse_token();
    const Token name = tokens_[next_++];
    if (const DataType::Member* found = whole.type->member(name)) return part_of(whole, *found);
    std::vector<std::string> names;
    names.reserve(whole.type->members.size());
    for (const DataType::Member& other : whole.type->members) names.push_back(other.name);
    refuse(fmt::format("there is no member `{}`{}", name,
                       names.empty() ? "" : "; the members are " + join(names, ", ")));
  }

  Value loaded_integer(const Value& value) const {
    if (!value.type->is_integer()) refuse("only whole numbers can be indices, or be computed with");
    return thread_.load(value);
  }

  Value element(const Value& array, const Value& index) const {
    const DataType* type = array.type->element;
    if (!type) refuse("something that is no array or pointer is used as one");
    const Value loaded = loaded_integer(index);
    if (std::holds_alternative<Value::Words>(loaded.content)) return {type, loaded.content};
    const std::int64_t number = integer_in(loaded);
    if (array.type->kind == DataType::Kind::kPointer) return thread_.pointee(array, number);
    if (array.type->count > 0 && static_cast<std::size_t>(number) >= array.type->count)
      return {type, Value::Words{"out of bounds"}};
    return array.part(*type, static_cast<std::ptrdiff_t>(number * type->bytes));
  }

  // The arithmetic is that of `long long`, except that an overflow wraps around.
  Value combine(const Value& left, char sign, const Value& right) const {
    const std::array operands = {loaded_integer(left), loaded_integer(right)};
    for (const Value& operand : operands) {
      if (std::holds_alternative<Value::Words>(operand.content))
        return {&long_type(), operand.content};
    }
    const std::int64_t a = integer_in(operands[0]), b = integer_in(operands[1]);
    const auto result = [](std::uint64_t bits) { return Value::of_bits(long_type(), bits); };
    if (sign == '+') return result(std::uint64_t(a) + b);
    if (sign == '-') return result(std::uint64_t(a) - b);
    if (sign == '*') return result(std::uint64_t(a) * b);
    if (b == 0) return {&long_type(), Value::Words{"division by 0"}};
    if (b == -1) return result(sign == '/' ? -std::uint64_t(a) : 0);
    return result(sign == '/' ? a / b : a % b);
  }

  const std::string& text_;
  const Tokens tokens_;
  InstrumentedProgram& program_;
  const Tracepoint& tracepoint_;
  const ThreadView& thread_;
  const int depth_;
  std::size_t next_ = 0;
  int nesting_ = 0;
};

}  // namespace

Value evaluate(const std::string& expression, InstrumentedProgram& program,
               const Tracepoint& tracepoint, const ThreadView& thread) {
  return Evaluation(expression, program, tracepoint, thread, 0).whole();
}

void require_known_names(const std::string& expression, InstrumentedProgram& program,
                         const Tracepoint& tracepoint) {
  const Tokens tokens = lex(expression).code;
  const DataType* self = type_of_this(program, tracepoint);
  for (std::size_t i = 0; i < tokens.size(); ++i) {
    const std::string name(tokens[i]);
    const bool is_member = i > 0 && (tokens[i - 1] == "." || tokens[i - 1] == ">");
    if (!is_identifier(name) || is_member) continue;
    if (const Variable* variable = find_variable(name, program, tracepoint)) {
      if (!std::holds_alternative<Variable::Lost>(variable->home)) continue;
      throw InputError(fmt::format(
          "the compiler has kept no value of `{}`, which happens when nothing uses it", name));
    }
    const bool is_built_in =
        contains({"threadIdx", "blockIdx", "blockDim", "gridDim", "warpSize"}, name);
    if (!is_built_in && !(self && self->member(name)) && !find_constant(name, program, tracepoint))
      refuse_name(name, program, tracepoint);
  }
}

}  // namespace course::sim::inspect
