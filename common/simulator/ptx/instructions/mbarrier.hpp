#pragma once

// An mbarrier is 8 bytes of shared memory. It counts the threads that have arrived and the bytes
// that copies have yet to deliver. When both are done, its phase completes, and it starts again.

#include "common/simulator/ptx/decoder.hpp"

namespace course::sim::ptx {

// Its layout is the hardware's secret, so we choose our own.
struct Mbarrier {
  std::uint64_t phase : 1, expected_arrivals : 20, pending_arrivals : 20;
  std::int64_t pending_bytes : 23;
};

// One thread's use of one.
class MbarrierUse {
 public:
  MbarrierUse(Warp& warp, const Operand& address, int lane, Update update = Update::kCombines);

  Mbarrier read() const;
  void write(const Mbarrier& state) const;

  // These may be called later, when an asynchronous operation completes.
  void arrive(unsigned count) const;
  void expect_bytes(std::int64_t bytes) const;  // Fewer, if it is negative.

  Address address;
  WarpAt who;

 private:
  void update(Mbarrier state) const;

  Block* block_;
  std::byte* bytes_;
};

void decode_mbarrier(Decoder& decoder);

}  // namespace course::sim::ptx
