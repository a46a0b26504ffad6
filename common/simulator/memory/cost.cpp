#include "common/simulator/memory/cost.hpp"

#include <bit>

namespace course::sim {
namespace {

// An access is aligned to its width, so it lies in one sector and overlaps only its equals.
Cost global_cost(const Request& request) {
  Cost cost{.requests = 1};
  if (is_atomic(request.operation)) {
    for_each_sector(request, [&](std::uint64_t /*sector*/, int turns) {
      cost.transactions += turns;
      ++cost.needed;
    });
  } else {
    for_each_line(request, [&](std::uint64_t /*line*/, unsigned sectors, int bytes) {
      cost.transactions += std::popcount(sectors);
      cost.needed += bytes;
    });
  }
  return cost;
}

// The most distinct words that lanes [first, last) want from any one bank. A wide access covers
// neighbouring banks that all conflict alike, so its first word stands for the rest.
int deepest_bank(const Request& request, int first, int last) {
  std::array<std::array<std::uint64_t, kLanes>, kBanks> words;
  std::array<int, kBanks> depth{};
  int deepest = 0;
  for (int lane = first; lane < last; ++lane) {
    if (!request.has(lane)) continue;
    const std::uint64_t word = request.addresses[lane] / kBankBytes;
    const std::uint64_t bank = word % kBanks;
    const auto end = words[bank].begin() + depth[bank];
    const bool is_broadcast = request.operation != Operation::kSharedAtomic &&
                              std::find(words[bank].begin(), end, word) != end;
    if (is_broadcast) continue;
    *end = word;
    deepest = std::max(deepest, ++depth[bank]);
  }
  return deepest;
}

Cost shared_cost(const Request& request) {
  Cost cost{.requests = 1,
            .words = static_cast<std::uint64_t>(std::max(1, request.width / kBankBytes))};
  const int group = lanes_per_wavefront(request);
  for (int first = 0; first < kLanes; first += group) {
    const int wavefronts = deepest_bank(request, first, first + group);
    cost.transactions += wavefronts;
    cost.needed += wavefronts > 0;
  }
  return cost;
}

bool every_lane_agrees_with(const Request& request, int partner_bit) {
  for (int lane = 0; lane < kLanes; ++lane) {
    const int partner = lane ^ partner_bit;
    if (request.has(lane) && request.has(partner) &&
        request.addresses[lane] != request.addresses[partner]) {
      return false;
    }
  }
  return true;
}

}  // namespace

Cost& Cost::operator+=(const Cost& other) {
  requests += other.requests;
  transactions += other.transactions;
  needed += other.needed;
  words += other.words;
  return *this;
}

double Cost::efficiency() const {
  return transactions ? static_cast<double>(needed) / (kSectorBytes * transactions) : 0;
}

double Cost::conflict_degree() const {
  return needed ? static_cast<double>(transactions) / needed : 0;
}

int lanes_per_wavefront(const Request& request) {
  if (request.width <= kBankBytes) return kLanes;
  const int lanes = kBanks * kBankBytes / request.width;
  // When lanes read in pairs, one fetch feeds both, and twice as many lanes fit.
  const bool loads =
      request.operation == Operation::kSharedLoad || request.operation == Operation::kGlobalLoad;
  const bool in_pairs =
      loads && (every_lane_agrees_with(request, 1) || every_lane_agrees_with(request, 2));
  return in_pairs ? 2 * lanes : lanes;
}

std::uint64_t wavefronts_of(const Request& request) { return shared_cost(request).transactions; }

SortedAddresses::SortedAddresses(const Request& request) {
  for (int lane = 0; lane < kLanes; ++lane) {
    if (request.has(lane)) addresses_[count_++] = request.addresses[lane];
  }
  if (!std::is_sorted(begin(), end())) std::sort(addresses_.begin(), addresses_.begin() + count_);
}

Cost cost_of(const Request& request) {
  return is_global(request.operation) ? global_cost(request) : shared_cost(request);
}

}  // namespace course::sim
