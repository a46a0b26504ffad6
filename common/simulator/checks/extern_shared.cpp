#include "common/simulator/checks/extern_shared.hpp"

#include <fmt/format.h>

namespace course::sim {

void ExternSharedCheck::on_access(const WarpAt& who, const Access& access) {
  const Region* const array = access.region;
  if (!array->is_dynamic) return;
  Shadow<Cell>& cells =
      blocks_.try_emplace(who.block.slot_of(access.owner), array->bytes).first->second;
  const bool reads = access.action == Action::kRead || access.action == Action::kAtomic;
  if (reads) read_arrays_.insert(array);
  for (const int lane : EachLane(access.lanes)) {
    cells.for_each(access.offset(lane), access.width, [&](Cell& cell, int /*bytes*/) {
      if (reads) read(cell, access, lane);
      if (access.action == Action::kRead) return;
      if (cell.last.array != array) cell.lost = cell.is_read ? Store{} : cell.last;
      cell.last = {array, thread_at(who, lane, access.action)};
      cell.is_read = false;
    });
  }
}

void ExternSharedCheck::read(Cell& cell, const Access& access, int lane) {
  const Region& array = *access.region;
  cell.is_read = true;
  if (cell.lost.array != &array) return;
  const std::pair pair(array.made_at, cell.last.array->made_at);
  if (losses_.contains(pair)) return;
  const auto offset = static_cast<std::ptrdiff_t>(access.offset(lane));
  losses_.emplace(pair, Loss{cell.lost, cell.last, phrases_.target(array, offset, access.width)});
}

// An array that is never read is a view, through which the other is filled.
void ExternSharedCheck::finish() {
  for (const auto& entry : losses_) {
    const Loss& loss = entry.second;
    const Region &one = *loss.lost.array, &other = *loss.overwriting.array;
    if (!read_arrays_.contains(&other)) continue;
    flag({Fault::kAliasing, one.made_at, other.made_at}, [&] {
      const Target overwritten = phrases_.target(other, loss.what.offset, loss.what.width);
      return Finding{
          Fault::kAliasing,
          fmt::format("`{}` and `{}` are the same memory", one.name, other.name),
          {note_at(one.made_at, fmt::format("`{}` is declared extern __shared__", one.name)),
           note_at(other.made_at, fmt::format("and so is `{}`", other.name)),
           phrases_.access(loss.lost.who, loss.what),
           phrases_.in_same_block(
               loss.overwriting.who,
               "overwrites it, as " + overwritten.element() + ", before it is read")},
          fmt::format(
              "every `extern __shared__` array starts at one address. Declare one, and "
              "offset into it: `{} = {} + count`. The launch must ask for the bytes of both.",
              other.name, one.name)};
    });
  }
}

}  // namespace course::sim
