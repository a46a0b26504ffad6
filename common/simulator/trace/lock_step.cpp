#include "common/simulator/trace/lock_step.hpp"

#include <algorithm>
#include <array>

namespace course::sim {
namespace {

constexpr std::uint64_t kFinished = ~std::uint64_t{0};

}  // namespace

inline std::uint64_t Trail::order_at(std::size_t position) const {
  if (position == events_.size()) return kFinished;
  const Event& event = events_[position];
  if (event.order % (1 << kKindBits) != kLoop) return event.order;
  // Looked up only now, because a later lane may have found the loop to be longer.
  return event.order | *reinterpret_cast<const Code*>(event.detail) << kKindBits;
}

void Trail::walk(std::span<Trail> lanes, std::uint32_t unfinished,
                 const std::function<void(Code, const Request&)>& on_request) {
  const int count = static_cast<int>(lanes.size());
  std::array<std::size_t, kLanes> position{};
  std::array<std::uint64_t, kLanes> next;
  next.fill(kFinished);
  std::uint32_t run_out = 0;
  const auto look_ahead = [&](int lane) {
    next[lane] = lanes[lane].order_at(position[lane]);
    if (next[lane] == kFinished) run_out |= 1U << lane;
  };
  for (int lane = 0; lane < count; ++lane) look_ahead(lane);

  Request request;
  while (!(run_out & unfinished)) {
    const std::uint64_t order = *std::min_element(next.begin(), next.end());
    if (order == kFinished) break;
    request.lanes = 0;
    for (int lane = 0; lane < count; ++lane) {
      if (next[lane] != order) continue;
      const Event& event = lanes[lane].events_[position[lane]++];
      request.lanes |= 1U << lane;
      request.addresses[lane] = event.detail >> 8;
      request.width = static_cast<int>(event.detail & 0xFF);
      look_ahead(lane);
    }
    const std::uint64_t kind = order % (1 << kKindBits);
    if (kind >= kCall) continue;
    if (kind != kStep) request.operation = static_cast<Operation>(kind);
    on_request((order >> kKindBits) % (Code{1} << kCodeBits), request);
  }

  for (int lane = 0; lane < count; ++lane) {
    std::vector<Event>& events = lanes[lane].events_;
    events.erase(events.begin(), events.begin() + static_cast<std::ptrdiff_t>(position[lane]));
  }
}

}  // namespace course::sim
