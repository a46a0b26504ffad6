#include "common/simulator/ptx/warp.hpp"

#include "common/simulator/ptx/block.hpp"

namespace course::sim::ptx {

WarpAt Warp::here(Mask lanes) const { return {block.id, number, lanes, frame->code_of(instruction)}; }

void Warp::announce(const Mishap& mishap, Mask lanes) const {
  block.tell(&Observer::on_mishap, here(lanes), mishap);
}

void Warp::count(CountedWork kind, std::uint64_t amount) const {
  if (block.is_checked()) block.tell(&Observer::on_counted_work, kind, amount);
}

void Warp::fail(Failure::Kind kind, std::string cause) const {
  throw Failure{kind, here(active), std::move(cause)};
}

}  // namespace course::sim::ptx
