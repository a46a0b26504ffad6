#include "common/simulator/ptx/bit_fields.hpp"

#include <algorithm>

#include "common/simulator/ptx/block.hpp"
#include "common/simulator/ptx/taint_flow.hpp"

namespace course::sim::ptx {
namespace {

bool is_load_of_bit_field(const Body& body, const Statement& load) {
  constexpr std::ptrdiff_t kLongestUpdate = 8;  // It counts statements.
  if (!load.name.starts_with("ld.u") || load.operands.size() != 2 ||
      load.operands[1].parts.size() != 1)
    return false;
  const Statement* const first = &load + 1;
  const std::span update(
      first, std::min(kLongestUpdate, body.statements.data() + body.statements.size() - first));
  const Term& address = load.operands[1].parts[0];
  const auto clears_bits = [&](const Statement& one) {
    return one.name.starts_with("and.b") && one.operands.at(1).name == load.operands[0].name &&
           one.operands.at(2).kind == Term::Kind::kInteger;
  };
  const auto stores_back = [&](const Statement& one) {
    return one.name.starts_with("st.u") && one.operands.at(0).parts.at(0).name == address.name &&
           one.operands[0].parts[0].value == address.value;
  };
  return std::any_of(std::ranges::find_if(update, clears_bits), update.end(), stores_back);
}

// A struct may also lie in memory that has no known type, such as the compiler's temporaries or
// what `new` has made, and in an array of bytes.
bool may_hold_bit_fields(const Warp& warp, const Region& region) {
  const Layout& layout = warp.block.settings.arrays.layout_of(region);
  return layout.is_of_structs || layout.element_bytes <= 1;
}

}  // namespace

void excuse_bit_field_load(Translator& translator, const Statement& statement) {
  if (translator.program.form != Form::kDebug || !is_load_of_bit_field(translator.body, statement))
    return;
  const Operand word = translator.output(statement.operands[0], Type::kU32);
  translator.add({}, {&word, 1}, TaintRule::kOwn, [](Warp& warp, const Instruction& excuse) {
    const TaintedLanes unset = taint_in(warp, excuse.in(0));
    const UnsetValue* value = unset.as<UnsetValue>();
    if (value && value->region && may_hold_bit_fields(warp, *value->region))
      set_taint(warp, excuse.in(0), {});
  });
}

}  // namespace course::sim::ptx
