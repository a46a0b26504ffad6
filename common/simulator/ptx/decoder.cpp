#include "common/simulator/ptx/decoder.hpp"

#include <algorithm>

#include "common/simulator/ptx/translator.hpp"

namespace course::sim::ptx {

// A packed type holds several numbers, and a conversion may cut a number short.
static bool is_arithmetic(std::string_view opcode, std::span<const Type> types) {
  constexpr std::array<std::string_view, 17> kOpcodes = {
      "add", "sub", "mul", "mad",  "fma",   "div", "rem", "min", "max",
      "neg", "abs", "rcp", "sqrt", "rsqrt", "ex2", "lg2", "setp"};
  constexpr std::array kWholeWords = {Type::kU32, Type::kS32, Type::kF32,
                                      Type::kU64, Type::kS64, Type::kF64};
  const auto is_whole_word = [&](Type type) { return std::ranges::count(kWholeWords, type) > 0; };
  if (types.empty() || !std::ranges::all_of(types, is_whole_word)) return false;
  if (opcode == "cvt") return bits_of(types.front()) >= bits_of(types.back());
  return std::ranges::count(kOpcodes, opcode) > 0;
}

Decoder::Decoder(Translator& translator, const Statement& statement)
    : translator_(translator), statement_(statement) {
  for (std::size_t start = 0; start <= statement.name.size();) {
    const std::string_view word =
        statement.name.substr(start, statement.name.find('.', start) - start);
    start += word.size() + 1;
    if (const Type type = words_.empty() ? Type::kNone : type_named(word); type != Type::kNone) {
      types_.push_back(type);
    } else {
      words_.push_back(word);
    }
  }
  if (is_arithmetic(words_.front(), types_)) set_taint_rule(TaintRule::kArithmetic);
  for (const Term& term : statement.operands) {
    if (term.kind != Term::Kind::kList) terms_.push_back(&term);
    for (std::size_t i = 0; term.kind == Term::Kind::kList && i < term.parts.size(); ++i)
      terms_.push_back(&term.parts[i]);
  }
}

static const Statement& no_statement() {
  static const Statement& empty = *new Statement;
  return empty;
}

Decoder::Decoder(Translator& translator) : Decoder(translator, no_statement()) {}

bool Decoder::has(std::string_view modifier) const {
  return std::find(words_.begin() + 1, words_.end(), modifier) != words_.end();
}

bool Decoder::take(std::string_view modifier) { return take_one_of({modifier}) == 0; }

int Decoder::take_one_of(std::initializer_list<std::string_view> modifiers) {
  const auto word =
      std::find_first_of(words_.begin() + 1, words_.end(), modifiers.begin(), modifiers.end());
  if (word == words_.end()) return -1;
  const auto place = static_cast<int>(std::ranges::find(modifiers, *word) - modifiers.begin());
  words_.erase(word);
  return place;
}

std::string_view Decoder::take_starting_with(std::string_view prefix) {
  const auto word = std::find_if(words_.begin() + 1, words_.end(),
                                 [&](std::string_view one) { return one.starts_with(prefix); });
  if (word == words_.end()) return {};
  const std::string_view taken = *word;
  words_.erase(word);
  return taken;
}

void Decoder::refuse() const {
  throw Unsupported("the instruction `" + std::string(statement_.name) + "`");
}

int Decoder::length_of(std::size_t written) const {
  if (written >= statement_.operands.size()) refuse();
  const Term& term = statement_.operands[written];
  return term.kind == Term::Kind::kList ? static_cast<int>(term.parts.size()) : 1;
}

const Term& Decoder::next_term() const {
  if (next_ >= terms_.size()) refuse();
  return *terms_[next_];
}

void Decoder::add_output(Type type) {
  if (writes_carry_ && outputs_.size() == 1) return outputs_.push_back(translator_.carry_flag());
  const Operand to = translator_.output(next_term(), type);
  skip_term();
  if (to.width != Operand::Width::k64 || bits_of(type) == 64) return outputs_.push_back(to);
  outputs_.push_back(translator_.new_register(Operand::Width::k32));
  extensions_.push_back({to, outputs_.back(), is_signed(type) || extends_with_sign_});
}

void Decoder::add_input(Type type) {
  if (reads_carry_ && operands_left() == 0) return inputs_.push_back(translator_.carry_flag());
  inputs_.push_back(translator_.input(next_term(), type));
  skip_term();
}

void Decoder::address(bool is_shared) {
  inputs_.push_back(translator_.address(next_term(), is_shared));
  skip_term();
}

std::int64_t Decoder::immediate() {
  const Term& term = next_term();
  if (term.kind != Term::Kind::kInteger) refuse();
  skip_term();
  return term.value;
}

void Decoder::skip_the_rest() {
  words_.resize(1);
  next_ = terms_.size();
}

void Decoder::reads_carry() { reads_carry_ = true; }
void Decoder::writes_carry() { writes_carry_ = true; }

void Decoder::set_handler(Handler handler, std::shared_ptr<const void> detail) {
  instruction_.run = handler;
  detail_ = std::move(detail);
}

void Decoder::finish() {
  if (words_.size() > 1 || operands_left() > 0) refuse();
  const bool does_something = instruction_.run || instruction_.flow != Flow::kPlain;
  if (does_something) {
    instruction_.output_count = static_cast<std::uint16_t>(outputs_.size());
    instruction_.input_count = static_cast<std::uint16_t>(inputs_.size());
    outputs_.insert(outputs_.end(), inputs_.begin(), inputs_.end());
    translator_.add(instruction_, std::move(outputs_), std::move(detail_));
    translator_.set_targets(std::move(targets_));
  }
  for (const Extension& extension : extensions_)
    translator_.add_move(extension.to, extension.from, extension.is_signed);
}

}  // namespace course::sim::ptx
