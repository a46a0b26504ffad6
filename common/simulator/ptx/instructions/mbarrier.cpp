#include "common/simulator/ptx/instructions/mbarrier.hpp"

#include <cstring>

#include "common/simulator/ptx/block.hpp"
#include "common/simulator/ptx/instructions/memory_modifiers.hpp"
#include "common/simulator/ptx/translator.hpp"

namespace course::sim::ptx {
namespace {

// An arrival gives the thread a token, by which it waits for that phase.
std::uint64_t token_of(const Mbarrier& state) { return std::bit_cast<std::uint64_t>(state); }

template <class Function>
void run_in_each_lane(Decoder& decoder, Update update, Function function) {
  decoder.run([=](Warp& warp, const Instruction& instruction) {
    for (const int lane : EachLane(warp.active))
      function(warp, instruction, lane, MbarrierUse(warp, instruction.in(0), lane, update));
  });
}

std::uint32_t count_in(const Warp& warp, const Instruction& instruction, int lane) {
  return warp.read<std::uint32_t>(instruction.in(1))[lane];
}

void decode_init(Decoder& decoder, bool is_shared) {
  decoder.address(is_shared);
  decoder.input<std::uint32_t>();
  run_in_each_lane(decoder, Update::kReplaces,
                   [](Warp& warp, const Instruction& i, int lane, const MbarrierUse& barrier) {
                     barrier.write({0, count_in(warp, i, lane), count_in(warp, i, lane), 0});
                   });
}

void decode_arrive(Decoder& decoder, bool is_shared, bool drops_out) {
  const bool expects_bytes = decoder.take("expect_tx");
  decoder.take("noComplete");
  decoder.output<std::uint64_t>();
  decoder.address(is_shared);
  const bool has_count = decoder.operands_left() > 0;
  if (has_count) decoder.input<std::uint32_t>();
  run_in_each_lane(decoder, Update::kCombines,
                   [=](Warp& warp, const Instruction& i, int lane, const MbarrierUse& barrier) {
                     const unsigned count =
                         has_count && !expects_bytes ? count_in(warp, i, lane) : 1;
                     if (expects_bytes) barrier.expect_bytes(count_in(warp, i, lane));
                     Mbarrier state = barrier.read();
                     warp.write_lane(i.out(0), lane, token_of(state));
                     if (drops_out) state.expected_arrivals -= count;
                     barrier.write(state);
                     barrier.arrive(count);
                   });
}

void decode_transaction(Decoder& decoder, bool is_shared, int sign) {
  decoder.address(is_shared);
  decoder.input<std::uint32_t>();
  run_in_each_lane(decoder, Update::kCombines,
                   [=](Warp& warp, const Instruction& i, int lane, const MbarrierUse& barrier) {
                     barrier.expect_bytes(sign * std::int64_t{count_in(warp, i, lane)});
                   });
}

// What the hardware does on the side completes only now that a thread waits for it. So a thread
// that does not wait sees the old bytes.
bool has_completed(Block& block, const MbarrierUse& barrier, unsigned phase) {
  for (auto operation = block.async_operations.begin();
       barrier.read().phase == phase && operation != block.async_operations.end();) {
    const bool is_awaited = operation->barrier == barrier.address;
    if (is_awaited) operation->complete();
    operation = is_awaited ? block.async_operations.erase(operation) : std::next(operation);
  }
  return barrier.read().phase != phase;
}

void decode_wait(Decoder& decoder, bool is_shared) {
  const bool by_parity = decoder.take("parity");
  decoder.output<bool>();
  decoder.address(is_shared);
  by_parity ? decoder.input<std::uint32_t>() : decoder.input<std::uint64_t>();
  if (decoder.operands_left() > 0) decoder.skip_term();  // How long the hardware may wait.
  run_in_each_lane(
      decoder, Update::kCombines,
      [=](Warp& warp, const Instruction& i, int lane, const MbarrierUse& barrier) {
        const unsigned phase =
            by_parity ? count_in(warp, i, lane) % 2
                      : std::bit_cast<Mbarrier>(warp.read<std::uint64_t>(i.in(1))[lane]).phase;
        const bool passes = has_completed(warp.block, barrier, phase);
        warp.write_lane(i.out(0), lane, passes);
        if (passes) warp.block.tell(&Observer::on_pass, barrier.who, barrier.address);
        if (!passes) warp.has_polled = true;
      });
}

}  // namespace

MbarrierUse::MbarrierUse(Warp& warp, const Operand& operand, int lane, Update update)
    : address(warp.addresses(operand)[lane]), who(warp.here(kLaneBit[lane])), block_(&warp.block) {
  const AccessKind kind{Action::kAtomic, sizeof(Mbarrier), Ordering::kRelaxed, update};
  bytes_ = warp.locate(kind, warp.addresses(operand), kLaneBit[lane])[lane];
}

Mbarrier MbarrierUse::read() const {
  Mbarrier state;
  std::memcpy(&state, bytes_, sizeof state);
  return state;
}

void MbarrierUse::write(const Mbarrier& state) const { std::memcpy(bytes_, &state, sizeof state); }

void MbarrierUse::arrive(unsigned count) const {
  Mbarrier state = read();
  state.pending_arrivals -= count;
  update(state);
}

void MbarrierUse::expect_bytes(std::int64_t bytes) const {
  Mbarrier state = read();
  state.pending_bytes += bytes;
  update(state);
}

void MbarrierUse::update(Mbarrier state) const {
  block_->tell(&Observer::on_arrive, who, address);
  if (state.pending_arrivals == 0 && state.pending_bytes == 0) {
    state.phase ^= 1;
    state.pending_arrivals = state.expected_arrivals;
    block_->tell(&Observer::on_phase_complete, who.block, address);
  }
  write(state);
}

void decode_mbarrier(Decoder& decoder) {
  const bool is_shared = take_memory_modifiers(decoder).is_shared();
  if (decoder.take("init")) {
    decode_init(decoder, is_shared);
  } else if (const int arrival = decoder.take_one_of({"arrive", "arrive_drop"}); arrival >= 0) {
    decode_arrive(decoder, is_shared, arrival == 1);
  } else if (const int change = decoder.take_one_of({"expect_tx", "complete_tx"}); change >= 0) {
    decode_transaction(decoder, is_shared, change == 0 ? 1 : -1);
  } else if (decoder.take_one_of({"test_wait", "try_wait"}) >= 0) {
    decode_wait(decoder, is_shared);
  } else if (decoder.take("pending_count")) {
    decoder.lanewise([](std::uint64_t token) -> std::uint32_t {
      return std::bit_cast<Mbarrier>(token).pending_arrivals;
    });
  } else if (decoder.take("inval")) {
    decoder.skip_term();
  } else {
    decoder.refuse();
  }
}

}  // namespace course::sim::ptx
