// This file has the instructions that take an address in shared memory from one block of a cluster
// to another.

#include "common/simulator/ptx/block.hpp"
#include "common/simulator/ptx/translator.hpp"

namespace course::sim::ptx {
namespace {

// An example is mapa.u64 %rd1, %rd2, rank. The rank has the same bits in a generic address as in a
// shared one.
template <class Word>
void decode_mapa(Decoder& decoder) {
  if (decoder.translator().program.variables.shared.size() >
      shared_address::kMostVariablesInCluster)
    throw Unsupported("`mapa` in a kernel with so many shared variables");
  decoder.lanewise([](Word address, std::uint32_t rank) {
    return static_cast<Word>(shared_address::with_rank(address, rank));
  });
}

unsigned rank_of_owner(const Warp& warp, Address address) {
  const int rank = shared_address::rank(address);
  return rank == kOwnBlock ? warp.block.id.rank : rank;
}

void decode_getctarank(Decoder& decoder) {
  decoder.output<std::uint32_t>();
  decoder.input<std::uint32_t>();
  decoder.run([](Warp& warp, const Instruction& i) {
    const Values<std::uint32_t> addresses = warp.read<std::uint32_t>(i.in(0));
    warp.write(i.out(0), [&](int lane) { return rank_of_owner(warp, addresses[lane]); });
  });
}

// isspacep.shared holds only for the block's own shared memory.
void decode_is_own_shared(Decoder& decoder) {
  decoder.output<bool>();
  decoder.input<Address>();
  decoder.run([](Warp& warp, const Instruction& i) {
    const Values<Address> addresses = warp.read<Address>(i.in(0));
    const bool is_alone = blocks_in_cluster(warp.block.settings.shape) == 1;
    warp.write(i.out(0), [&](int lane) {
      return window_of(addresses[lane]) == kSharedWindow &&
             (is_alone || rank_of_owner(warp, addresses[lane]) == warp.block.id.rank);
    });
  });
}

}  // namespace

bool decode_cluster(Decoder& decoder) {
  if (decoder.is("mapa")) {
    decoder.take("shared::cluster");
    decoder.type() == Type::kU64 ? decode_mapa<std::uint64_t>(decoder)
                                 : decode_mapa<std::uint32_t>(decoder);
  } else if (decoder.is("getctarank")) {
    decoder.take("shared::cluster");
    decode_getctarank(decoder);
  } else if (decoder.is("isspacep") && decoder.take_one_of({"shared", "shared::cta"}) >= 0) {
    decode_is_own_shared(decoder);
  } else {
    return false;
  }
  return true;
}

}  // namespace course::sim::ptx
