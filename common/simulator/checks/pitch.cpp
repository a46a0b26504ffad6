#include "common/simulator/checks/pitch.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace course::sim {

void PitchCheck::on_access(const WarpAt& who, const Access& access) {
  const Region& array = *access.region;
  if (array.row_bytes == array.pitch) return;
  Use& use = uses_[&array];
  for (const int lane : EachLane(access.lanes)) {
    const std::size_t offset = access.offset(lane);
    use.end = std::max(use.end, offset + access.width);
    if (offset % array.pitch < array.row_bytes || use.in_padding.contains(who.code)) continue;
    use.in_padding.emplace(
        who.code,
        Padding{thread_at(who, lane, access.action),
                phrases_.target(array, static_cast<std::ptrdiff_t>(offset), access.width)});
  }
}

// Without padding, the rows would end at `packed`. A missing guard may overshoot that by a row.
bool PitchCheck::is_indexed_by_width(const Region& array, const Use& use) {
  const std::size_t packed = array.bytes / array.pitch * array.row_bytes;
  return !use.in_padding.empty() && use.end <= packed + array.row_bytes &&
         use.end <= array.bytes - array.pitch + array.row_bytes;
}

void PitchCheck::finish() {
  for (const auto& [array, use] : uses_) {
    if (!is_indexed_by_width(*array, use)) continue;
    for (const auto& entry : use.in_padding) {
      const Padding& padding = entry.second;
      const Region& region = padding.what.region;
      flag({Fault::kOutOfBounds, padding.who.code}, [&] {
        return Finding{
            Fault::kOutOfBounds,
            "access to the padding of " + padding.what.array(),
            {phrases_.access(padding.who, padding.what,
                             fmt::format(", which lies in the padding after row {}",
                                         padding.what.offset / std::ptrdiff_t(region.pitch))),
             note_at(region.made_at,
                     fmt::format("its rows are {} bytes wide, but their pitch is {} bytes",
                                 region.row_bytes, region.pitch))},
            "the rows of an array from cudaMallocPitch are `pitch` bytes apart, not `width` "
            "elements. Row y of floats starts at (float*)((char*)array + y * pitch)."};
      });
    }
  }
}

bool PitchCheck::explains(Code code) const {
  return std::ranges::any_of(uses_, [&](const auto& entry) {
    return entry.second.in_padding.contains(code) &&
           is_indexed_by_width(*entry.first, entry.second);
  });
}

}  // namespace course::sim
