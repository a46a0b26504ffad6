#include "common/simulator/checks/bounds.hpp"

#include <fmt/format.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>

#include "common/simulator/compiler/sources.hpp"
#include "common/simulator/memory/address_spaces.hpp"
#include "common/simulator/memory/global_memory.hpp"
#include "common/support/text.hpp"

namespace course::sim {
namespace {

using Cause = InvalidAccess::Cause;

bool is_mapped(Address address) {
  const auto page = static_cast<Address>(sysconf(_SC_PAGESIZE));
  unsigned char resident = 0;
  return mincore(reinterpret_cast<void*>(address / page * page), 1, &resident) == 0;
}

Fault fault_of(Cause cause) {
  return cause == Cause::kFreed        ? Fault::kUseAfterFree
         : cause == Cause::kMisaligned ? Fault::kMisaligned
                                       : Fault::kOutOfBounds;
}

const char* hint_for_misalignment(const AccessKind& access) {
  if (access.fragment_move == FragmentMove::kByRows) {
    return "each row that ldmatrix or stmatrix moves must start at a multiple of 16 bytes. Declare "
           "the "
           "tile with __align__(16), pad its rows by a multiple of 16 bytes (8 halves), and start "
           "at such a column.";
  }
  return "an access must start at a multiple of its size. With float4, the array's start, the row "
         "length and the index must all be multiples of 4 floats. Test the address, and otherwise "
         "move one float at a time.";
}

const char* hint_for_overrun(const Region& region) {
  if (region.is_dynamic) {
    return "the size of an `extern __shared__` array is the launch's third parameter, in bytes: "
           "<<<grid, block, count * sizeof(float)>>>.";
  }
  if (region.kind == MemoryKind::kShared) {
    return "index shared memory by the thread's place in its block, not in the grid, and make the "
           "array as large as the block needs.";
  }
  if (region.kind == MemoryKind::kLocal) {
    return "a local array keeps the length that it was declared with. Make the loop's bound the "
           "same constant. Its last index is one less than its length.";
  }
  return "a rounded-up grid has threads beyond the edge, so guard each access. The last valid "
         "index "
         "is n - 1: test `i < n` or `i >= n`, not `<=` or `>`. If the guard is right, check which "
         "size the index multiplies by, and the size of the allocation in bytes.";
}

// This gives where the subscript that starts at this `[` ends.
std::size_t past_subscript(const std::string& text, std::size_t at) {
  int depth = 0;
  do {
    depth += (text[at] == '[') - (text[at] == ']');
  } while (++at < text.size() && depth > 0);
  return at;
}

// This tells whether the text has name[y][x], and uses it as more than the start of a walk, as in
// &tile[0][0] + i.
bool has_two_subscripts(const std::string& text, const std::string& name) {
  for (std::size_t at = 0; (at = text.find(name + '[', at)) != std::string::npos; ++at) {
    std::size_t end = at + name.size();
    int subscripts = 0;
    for (; end < text.size() && text[end] == '['; ++subscripts) end = past_subscript(text, end);
    const std::size_t next = text.find_first_not_of(')', end);
    const bool walks = at > 0 && text[at - 1] == '&' && next != std::string::npos &&
                       (text[next] == '+' || text[next] == '[');
    if (subscripts >= 2 && !walks) return true;
  }
  return false;
}

// A pointer to one element may walk through all the rows. The PTX of that looks the same as that of
// tile[y][x], but the source does not. A helper has a name of its own for the array.
bool is_indexed_by_rows(Code code, const std::string& name) {
  const std::string text = replace_all(Sources().line(line_of(code)), " ", "");
  const bool is_renamed = call_stack(code).size() > 1 && text.find(name) == std::string::npos;
  return has_two_subscripts(text, is_renamed ? "" : name);
}

}  // namespace

void BoundsCheck::on_invalid_access(const WarpAt& who, const InvalidAccess& invalid) {
  // WMMA has stricter rules, and the MisuseCheck has reported that they are broken.
  if (invalid.cause == Cause::kMisaligned && invalid.fragment_move == FragmentMove::kWmma) return;
  flag(
      {fault_of(invalid.cause), who.code},
      [&] { return explain(thread_at(who, invalid.lane, invalid.action), invalid); },
      who.block.number);
}

Finding BoundsCheck::explain(const ThreadAt& who, const InvalidAccess& invalid) const {
  if (!invalid.region)
    return explain_wild_pointer(who, phrases_.arrays.trace_back(invalid.address));
  const Target what = phrases_.target(*invalid.region, invalid.offset, invalid.width);
  if (invalid.cause == Cause::kOutOfBounds) {
    Finding finding = explain_out_of_bounds(who, what);
    if (invalid.hint) finding.hint = invalid.hint;
    return phrases_.about(what, finding);
  }
  if (invalid.cause == Cause::kFreed) {
    return phrases_.about(
        what, {Fault::kUseAfterFree,
               "use of " + what.array() + " after it was freed",
               {phrases_.access(who, what), note_at(what.region.freed_at, "it was freed here")},
               "call cudaFree only after the last launch or copy that uses the memory."});
  }
  if (invalid.cause == Cause::kReadOnly) {
    return {
        Fault::kOutOfBounds,
        "store to " + what.array(),
        {phrases_.access(who, what)},
        "a kernel can only read constant memory. Set it from the host with cudaMemcpyToSymbol."};
  }
  const std::string text =
      fmt::format("{0} {1} bytes at {2}, which is byte {3}: not a multiple of {1}",
                  verb(who.action), what.width, what.element(), what.offset);
  return phrases_.about(what, {Fault::kMisaligned,
                               "misaligned access to " + what.array(),
                               {phrases_.in_block(who, text)},
                               hint_for_misalignment(invalid)});
}

Finding BoundsCheck::explain_out_of_bounds(const ThreadAt& who, const Target& what) const {
  const std::size_t element_bytes = what.region.layout.element_bytes;
  const std::size_t count = what.region.bytes / element_bytes;
  std::string remark;
  if (static_cast<std::size_t>(what.width) > element_bytes)
    remark = fmt::format(" and on, {} bytes at once", what.width);
  remark += fmt::format(", but `{}` has {} element{}", what.region.name, with_commas(count),
                        count == 1 ? "" : "s");
  return {Fault::kOutOfBounds,
          "out-of-bounds access to " + what.array(),
          {phrases_.access(who, what, remark)},
          hint_for_overrun(what.region)};
}

Finding BoundsCheck::explain_wild_pointer(const ThreadAt& who, const WildPointer& pointer) const {
  constexpr Address kNearNull = 1 << 20;
  const auto& [address, null_arguments, argument, wrapped_index] = pointer;
  const std::string does = verb(who.action);
  if (wrapped_index) {
    return {
        Fault::kOutOfBounds,
        fmt::format("out-of-bounds access to global array `{}`, at a negative index", argument),
        {phrases_.in_block(who, fmt::format("{} {}[{}], which is {} cut to 32 bits", does, argument,
                                            *wrapped_index, *wrapped_index + (1LL << 32)))},
        "the index overflows an int, which counts to 2,147,483,647. Make one factor 64 bits "
        "wide before multiplying: size_t(row) * pitch."};
  }
  if (address < kNearNull && null_arguments.empty()) {
    return {Fault::kOutOfBounds,
            "null pointer in a kernel",
            {phrases_.in_block(who, fmt::format("{} address {:#x}", does, address))},
            "the pointer was never set. Check that cudaMalloc was called on it, and succeeded."};
  }
  if (address < kNearNull) {
    const std::string names = "`" + join(null_arguments, "` or `") + "`";
    return {
        Fault::kOutOfBounds,
        "null pointer in a kernel",
        {phrases_.in_block(who, fmt::format("{} address {:#x}, and the launch passes null for {}",
                                            does, address, names))},
        fmt::format("if {} may be null, test it before it is used. If not, check that "
                    "cudaMalloc was called on it, and succeeded.",
                    names)};
  }
  if (const int blocks = static_cast<int>(blocks_in_cluster(phrases_.shape));
      window_of(address) == kSharedWindow && shared_address::rank(address) >= blocks) {
    return {Fault::kOutOfBounds,
            "out-of-bounds access, to the shared memory of no block",
            {phrases_.in_block(
                who, fmt::format("{} an address beyond its cluster, whose last rank is {}", does,
                                 blocks - 1))},
            "check the rank that map_shared_rank or mapa is given, and that the kernel is launched "
            "with clusters of that size. If it uses neither, the index is wildly wrong."};
  }
  if (GlobalMemory::in_arena(address) || !is_mapped(address)) {
    return {Fault::kOutOfBounds,
            "out-of-bounds access, far from any array",
            {phrases_.in_block(who, does + " an address that nothing allocated")},
            "the index is wildly wrong: look for an unsigned value below zero, or an overflow."};
  }
  const std::string through = argument.empty() ? "" : fmt::format(" through `{}`", argument);
  return {Fault::kHostPointer,
          "host pointer in a kernel",
          {phrases_.in_block(who, does + " host memory" + through)},
          "a kernel cannot reach memory from malloc, new, a vector or a host array. Allocate "
          "with cudaMalloc, copy with cudaMemcpy, and pass the device pointer."};
}

void BoundsCheck::on_row_overrun(const WarpAt& who, const RowOverrun& overrun) {
  const Region& region = *overrun.access.region;
  const std::vector<std::size_t>& strides = region.layout.strides;
  const std::array pair = {overrun.row_bytes, overrun.step_bytes};
  const auto row_axis = std::search(strides.begin(), strides.end(), pair.begin(), pair.end());
  if (row_axis == strides.end()) return;
  const auto [known, is_new] = is_indexed_by_rows_.try_emplace(who.code);
  if (is_new) {
    // The compiler fills `float sums[8][8] = {}` with one loop over all of its elements.
    const bool initialises = region.kind == MemoryKind::kLocal &&
                             overrun.access.action == Action::kWrite &&
                             line_of(who.code) == line_of(region.made_at);
    known->second = !initialises && is_indexed_by_rows(who.code, region.name);
  }
  if (!known->second) return;

  flag({Fault::kOutOfBounds, who.code, 0, 1}, [&] {
    constexpr std::array kOrdinals = {"first", "second", "third", "fourth", "next"};
    const std::size_t axis = row_axis - strides.begin() + 1;
    const int lane = first_lane(who.lanes);
    const Target what = phrases_.target(region, std::ptrdiff_t(overrun.access.offset(lane)), 1);
    std::string declared = region.name;
    for (std::size_t outer = region.bytes; const std::size_t stride : strides)
      declared += fmt::format("[{}]", std::exchange(outer, stride) / stride);
    Finding finding{
        Fault::kOutOfBounds,
        "out-of-bounds index into " + what.array(),
        {phrases_.in_block(
            first_of(who),
            fmt::format("{} the array {} with {} as its {} index, which lands on {}",
                        verb(overrun.access.action), declared, overrun.index,
                        kOrdinals.at(std::min(axis, kOrdinals.size() - 1)), what.element()))},
        "each index must stay within its own length, or it reaches another row. Check the edge, "
        "and "
        "the order of the two sizes."};
    if (region.kind == MemoryKind::kShared)
      finding.hint += " In tile[y][x], the first is the block's height.";
    if (region.made_at) finding.notes.push_back(what.declaration());
    return finding;
  });
}

}  // namespace course::sim
