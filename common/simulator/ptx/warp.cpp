#include "common/simulator/ptx/warp.hpp"

#include "common/simulator/ptx/block.hpp"

namespace course::sim::ptx {

template <class T>
void Warp::blend(const Operand& to, const Lanes<T>& values, Mask lanes) {
  Lanes<T>& old = spread<T>(to);
  mark_as_varying(to);
  constexpr int kFewLanes = 6;
  if (std::popcount(lanes) <= kFewLanes) {
    for (const int lane : EachLane(lanes)) old[lane] = values[lane];
    return;
  }
  const Lanes<T> bits = for_lanes([&](int lane) { return -T{has_lane(lanes, lane)}; });
  old = for_lanes([&](int lane) { return old[lane] ^ ((old[lane] ^ values[lane]) & bits[lane]); });
}

void Warp::write_some(const Operand& to, const Lanes<std::uint32_t>& values, Mask lanes) {
  blend(to, values, lanes);
}

void Warp::write_some(const Operand& to, const Lanes<std::uint64_t>& values, Mask lanes) {
  blend(to, values, lanes);
}

void Warp::write_some(const Operand& to, std::uint32_t value, Mask lanes) {
  blend(to, for_lanes([=](int) { return value; }), lanes);
}

void Warp::write_some(const Operand& to, std::uint64_t value, Mask lanes) {
  blend(to, for_lanes([=](int) { return value; }), lanes);
}

WarpAt Warp::here(Mask lanes) const {
  return {block.id, number, lanes, frame->code_of(instruction)};
}

void Warp::announce(const Misuse& misuse, Mask lanes) const {
  block.tell(&Observer::on_misuse, here(lanes), misuse);
}

void Warp::count(CountedWork kind, std::uint64_t amount) const {
  block.tell(&Observer::on_counted_work, kind, amount);
}

void Warp::fail(Failure::Kind kind, std::string cause, std::string hint) const {
  throw Failure{kind, here(active), std::move(cause), std::move(hint)};
}

}  // namespace course::sim::ptx
