#include "common/simulator/checks/restrict_pointers.hpp"

#include <fmt/format.h>

#include "common/simulator/memory/global_memory.hpp"

namespace course::sim {

// Two pointers into one allocation are no bug yet, since they may keep to different parts of it.
RestrictCheck::RestrictCheck(const Phrases& phrases) : phrases_(phrases) {
  GlobalMemory& memory = GlobalMemory::instance();
  for (const PointerArgument& one : phrases_.arrays.pointers()) {
    const Region* region = one.is_restrict ? memory.find(one.address) : nullptr;
    for (const PointerArgument& other : phrases_.arrays.pointers()) {
      if (!region || &other == &one || !region->contains(other.address)) continue;
      suspects_.try_emplace(one.offset, one, *region);
      suspects_.try_emplace(other.offset, other, *region);
    }
  }
}

std::vector<std::size_t> RestrictCheck::suspects() const {
  std::vector<std::size_t> offsets;
  offsets.reserve(suspects_.size());
  for (const auto& [offset, suspect] : suspects_) offsets.push_back(offset);
  return offsets;
}

void RestrictCheck::on_access_through(const WarpAt& who, const Access& access,
                                      const KernelPointer& pointer) {
  Suspect& own = suspects_.at(pointer.offset);
  if (access.region != &own.region) return;
  const bool reads = access.action == Action::kRead;
  for (const int lane : EachLane(who.lanes)) {
    const ThreadAt now = thread_at(who, lane, access.action);
    const std::size_t offset = access.offset(lane);
    own.uses.for_each(offset, access.width,
                      [&](Uses& uses, int /*bytes*/) { (reads ? uses.read : uses.write) = now; });
    for (auto& entry : suspects_) {
      Suspect& other = entry.second;
      if (&other == &own || &other.region != &own.region ||
          !(own.argument.is_restrict || other.argument.is_restrict))
        continue;
      other.uses.for_each(offset, access.width, [&](const Uses& uses, int /*bytes*/) {
        const ThreadAt& earlier = uses.write.code || reads ? uses.write : uses.read;
        if (!earlier.code) return;
        flag({Fault::kAliasing, now.code, earlier.code}, [&] {
          const auto at = static_cast<std::ptrdiff_t>(offset);
          return explain(other, earlier, own, now, phrases_.target(own.region, at, access.width));
        });
      });
    }
  }
}

Finding RestrictCheck::explain(const Suspect& one, const ThreadAt& earlier, const Suspect& other,
                               const ThreadAt& later, const Target& what) const {
  const std::string& first = one.argument.parameter_name;
  const std::string& second = other.argument.parameter_name;
  const std::string promise =
      one.argument.is_restrict && other.argument.is_restrict
          ? "both are"
          : fmt::format("`{}` is", one.argument.is_restrict ? first : second);
  return {Fault::kAliasing,
          fmt::format("`{}` and `{}` are the same array, but {} __restrict__",
                      one.argument.offset < other.argument.offset ? first : second,
                      one.argument.offset < other.argument.offset ? second : first, promise),
          {phrases_.access(earlier, what, " through `" + first + "`"),
           phrases_.in_block(later, fmt::format("{} it through `{}`", verb(later.action), second))},
          "__restrict__ promises that what is written through one pointer is not reached through "
          "another, so the compiler may move a load before a store. Pass two arrays, or remove "
          "__restrict__ from a kernel that works in place."};
}

}  // namespace course::sim
