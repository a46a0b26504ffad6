#pragma once

// This file has a value for each of a warp's 32 lanes, and sets of lanes.

#include <array>
#include <bit>
#include <cstdint>

#include "common/simulator/gpus/hardware.hpp"

namespace course::sim {

template <class T>
using Lanes = std::array<T, kLanes>;

using Mask = std::uint32_t;  // It has a bit for each lane.
inline constexpr Mask kAllLanes = ~Mask{0};

template <class Function>
constexpr auto for_lanes(Function function) {
  Lanes<decltype(function(0))> results;
  for (int lane = 0; lane < kLanes; ++lane) results[lane] = function(lane);
  return results;
}

// The compiler can vectorise a loop that reads this table, but not one that shifts by the lane.
inline constexpr Lanes<Mask> kLaneBit = for_lanes([](int lane) { return Mask{1} << lane; });

template <class Function>
Mask lanes_where(Function holds) {
  Mask mask = 0;
  for (int lane = 0; lane < kLanes; ++lane) mask |= kLaneBit[lane] & -Mask{holds(lane)};
  return mask;
}

inline bool has_lane(Mask mask, int lane) { return mask & kLaneBit[lane]; }
inline int first_lane(Mask mask) { return __builtin_ctz(mask); }  // There must be one.

// This allows `for (const int lane : EachLane(mask))`.
class EachLane {
 public:
  explicit EachLane(Mask mask) : left_(mask) {}

  EachLane begin() const { return *this; }
  static EachLane end() { return EachLane(0); }
  int operator*() const { return first_lane(left_); }
  void operator++() { left_ &= left_ - 1; }
  bool operator==(const EachLane&) const = default;

 private:
  Mask left_;
};

}  // namespace course::sim
