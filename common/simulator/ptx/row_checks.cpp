#include "common/simulator/ptx/row_checks.hpp"

#include <algorithm>

#include "common/simulator/ptx/accesses.hpp"
#include "common/simulator/ptx/subscripts.hpp"

namespace course::sim::ptx {
namespace {

[[gnu::noinline]] void announce_overruns(Warp& warp, Action action, std::size_t row_bytes,
                                         std::size_t step) {
  const Lanes<Address> addresses = warp.addresses(warp.instruction->in(0));
  const Values<std::int64_t> bytes = warp.read<std::int64_t>(warp.instruction->in(1));
  for (const int lane : EachLane(warp.active)) {
    Access access = access_of({action, 1});
    // If it misses the array too, the access itself will show that.
    if (static_cast<std::size_t>(bytes[lane]) < row_bytes ||
        !warp.block.memory.locate(access, warp.number, Addresses<Address>{addresses.data()},
                                  kLaneBit[lane]))
      continue;
    const RowOverrun overrun{access, row_bytes, step,
                             bytes[lane] / static_cast<std::int64_t>(step)};
    warp.block.tell(&Observer::on_row_overrun, warp.here(access.lanes), overrun);
  }
}

}  // namespace

RowChecks::RowChecks(Translator& translator) : translator_(translator) {
  if (translator.source.declared_at.line == 0 ||
      is_system_header(translator.source.declared_at.file))
    return;
  for (const Statement& statement : translator.body.statements) {
    if (statement.operands.empty() || statement.operands[0].name.empty()) continue;
    const auto [entry, is_new] = definitions_.try_emplace(statement.operands[0].name, &statement);
    if (!is_new) entry->second = nullptr;
  }
}

const Statement* RowChecks::definition_of(const Term& term) const {
  const auto found = definitions_.find(term.name);
  return found == definitions_.end() ? nullptr : found->second;
}

std::optional<std::size_t> RowChecks::stride_of(const Term& term) const {
  const Statement* made_by = definition_of(term);
  if (!made_by) return std::nullopt;
  const Term& last = made_by->operands.back();
  if (made_by->name.starts_with("cvt.s64") || made_by->name.starts_with("cvt.u64")) return 1;
  if (last.kind != Term::Kind::kInteger) return std::nullopt;
  if (made_by->name == "shl.b64") return std::size_t{1} << last.value;
  return made_by->name == "mul.lo.s64" ? std::optional<std::size_t>(last.value) : std::nullopt;
}

// A `mov` between registers ends the search, since that is how a pointer variable is set.
RowChecks::Indexing RowChecks::take_apart(const Term& address) {
  const Statement* made_by = definition_of(address);
  if (!made_by) return {};
  const std::vector<Term>& operands = made_by->operands;
  if (made_by->name == "add.u64" && operands[1].name == "%SP")
    return {translator_.local_at(operands[2].value), {}};
  if (made_by->name.starts_with("mov") && !operands[1].name.starts_with('%'))
    return {translator_.variable_named(operands[1].name), {}};
  if (made_by->name.starts_with("cvta")) {
    // A shared address is first made 64 bits wide, by the statement before, in a register %tmp.
    const Statement* before = made_by - 1;
    return take_apart(operands[1].name == "%tmp" ? before->operands.back() : operands[1]);
  }
  if (made_by->name != "add.s64") return {};
  Indexing indexing = take_apart(operands[1]);
  if (operands[2].kind == Term::Kind::kInteger) return indexing;
  const std::optional<std::size_t> stride = stride_of(operands[2]);
  if (!stride) return {};
  indexing.indices.push_back({operands[2], *stride});
  return indexing;
}

std::string RowChecks::line_of(const Statement& statement) {
  return sources_.line(translator_.source_line(statement.location));
}

// A correct program may treat a whole array as one long row, and only its source shows that. Such
// an access usually has no variable index for the row. So that case is checked only if the source
// leaves no doubt, and the other case is checked unless the source speaks against it.
bool RowChecks::has_subscript(const Statement& access, const Region& array, std::size_t axis,
                              bool has_variable_row) {
  const AxisUses uses = uses_of_axis(line_of(access), array.name, axis);
  return has_variable_row ? uses.subscripted > 0 || uses.flattened == 0
                          : uses.subscripted > 0 && uses.flattened == 0;
}

void RowChecks::add_before(const Statement& statement) {
  constexpr std::size_t kWidestElement = 16;
  const auto address = std::ranges::find(statement.operands, Term::Kind::kAddress, &Term::kind);
  if (definitions_.empty() || address == statement.operands.end() || address->parts.size() != 1 ||
      !(statement.name.starts_with("ld.") || statement.name.starts_with("st.")))
    return;
  const auto [array, indices] = take_apart(address->parts[0]);
  if (!array) {  // It may be a pointer to rows.
    for (std::size_t i = 1; i < indices.size(); ++i) {
      if (indices[i - 1].stride > std::max(kWidestElement, indices[i].stride) &&
          !indexes_an_expression(line_of(statement)))
        add_check(statement, *address, indices[i], indices[i - 1].stride);
    }
    return;
  }
  const std::vector<std::size_t>& strides = array->layout.strides;
  for (std::size_t axis = 1; axis < strides.size(); ++axis) {
    // A further index with the same stride moves a pointer, as the i of (&tile[y][x])[i] does.
    const auto index = std::ranges::find(indices, strides[axis], &Index::stride);
    const bool has_variable_row =
        std::ranges::count(indices, strides[axis - 1], &Index::stride) > 0;
    if (index != indices.end() && strides[axis] != strides[axis - 1] &&
        has_subscript(statement, *array, axis, has_variable_row))
      add_check(statement, *address, *index, strides[axis - 1]);
  }
  // In tile[y][8], the 8 is a part of the displacement.
  const std::int64_t displacement = address->parts[0].value;
  if (strides.size() == 2 && indices.size() == 1 && indices[0].stride == strides[0] &&
      displacement >= static_cast<std::int64_t>(strides[0]) &&
      has_subscript(statement, *array, 1, true)) {
    const Term bytes{.kind = Term::Kind::kInteger, .value = displacement};
    add_check(statement, *address, {bytes, strides[1]}, strides[0]);
  }
}

void RowChecks::add_check(const Statement& statement, const Term& address, const Index& index,
                          std::size_t row_bytes) {
  const Action action = statement.name.starts_with("ld") ? Action::kRead : Action::kWrite;
  const std::array inputs = {translator_.address(address, false),
                             translator_.input(index.bytes, Type::kU64)};
  const std::size_t step = index.stride;
  translator_.add({}, inputs, TaintRule::kComputes, [=](Warp& warp, const Instruction& check) {
    if (warp.is_uniform<std::uint64_t>(check.in(1)) &&
        warp.read_uniform<std::uint64_t>(check.in(1)) < row_bytes)
      return;
    const Values<std::uint64_t> bytes = warp.read<std::uint64_t>(check.in(1));
    // All lanes are within the row if none of these differences is negative.
    std::uint64_t signs = 0;
    for (int lane = 0; lane < kLanes; ++lane) signs |= bytes[lane] | (row_bytes - 1 - bytes[lane]);
    if (signs >> 63) announce_overruns(warp, action, row_bytes, step);
  });
}

}  // namespace course::sim::ptx
