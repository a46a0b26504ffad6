// This file has cp.async.bulk and cp.reduce.async.bulk, of plain bytes or of a tensor's box;
// st.async and red.async.

#include <fmt/format.h>

#include <cstring>

#include "common/simulator/memory/tensor_box.hpp"
#include "common/simulator/ptx/accesses.hpp"
#include "common/simulator/ptx/instructions/atomics.hpp"
#include "common/simulator/ptx/instructions/bulk_transfer.hpp"
#include "common/simulator/ptx/instructions/memory_modifiers.hpp"
#include "common/simulator/ptx/translator.hpp"

namespace course::sim::ptx {
namespace {

constexpr const char* kBulkCopyHint =
    "a bulk copy has no guard at the edge. Its size is in bytes, and both arrays must have that "
    "many from their addresses on.";
constexpr const char* kTensorCopyHint =
    "the tile must have room for the whole box. The tensor map's sizes count elements, the "
    "innermost first, and its strides count bytes.";
constexpr const char* kTensorMapHint =
    "pass the CUtensorMap by value, as a `const __grid_constant__` parameter, and give the copy "
    "its address.";

// This is what becomes of the bytes that a target holds already.
struct Delivery {
  std::optional<AtomicOperation> reduction = {};
  Type type = Type::kNone;
  bool flushes_subnormals = false;  // It concerns FP32, and only a tensor map can ask for it.

  void operator()(std::byte* to, const std::byte* from, std::size_t bytes) const {
    if (!reduction) {
      std::memmove(to, from, bytes);
      return;
    }
    // It adds as an atomic on global memory does, except that it may keep subnormal numbers.
    const bool is_like_shared = type == Type::kF32 && !flushes_subnormals;
    const std::size_t width = bits_of(type) / 8;
    for (std::size_t done = 0; done < bytes; done += width) {
      std::uint64_t old = 0, value = 0;
      std::memcpy(&old, to + done, width);
      std::memcpy(&value, from + done, width);
      const std::uint64_t result =
          combine_atomically(*reduction, type, old, value, 0, is_like_shared);
      std::memcpy(to + done, &result, width);
    }
  }
};

Type type_of_element(TensorElement element) {
  constexpr std::array kTypes = {Type::kU8,  Type::kU16, Type::kU32, Type::kS32, Type::kU64,
                                 Type::kS64, Type::kF16, Type::kF32, Type::kF64, Type::kBf16,
                                 Type::kF32, Type::kF32, Type::kF32};
  return kTypes.at(static_cast<std::size_t>(element));
}

bool can_reduce(AtomicOperation operation, Type type) {
  const auto is_one_of = [&](std::initializer_list<Type> types) {
    return std::ranges::count(types, type) > 0;
  };
  const bool has_most = is_one_of({Type::kU32, Type::kS32, Type::kU64});
  switch (operation) {
    case AtomicOperation::kAdd:
      return has_most || !is_integer(type);
    case AtomicOperation::kMin:
    case AtomicOperation::kMax:
      return has_most || is_one_of({Type::kS64, Type::kF16, Type::kBf16});
    case AtomicOperation::kInc:
    case AtomicOperation::kDec:
      return type == Type::kU32;
    default:
      return has_most;
  }
}

void require_multiple(const Warp& warp, const char* what, std::uint64_t value, unsigned unit) {
  if (value % unit == 0) return;
  warp.fail(
      Failure::Kind::kMisalignedAddress,
      fmt::format("starts an asynchronous copy whose {} is no multiple of {} bytes", what, unit),
      "a bulk copy moves multiples of 16 bytes, between addresses that are multiples of 16. "
      "Declare the tile of a tensor copy with __align__(128), or 1024 if it is swizzled.");
}

TensorMap fetch_tensor_map(Warp& warp, Address address, int lane) {
  const AccessKind kind{Action::kRead, kTensorMapBytes};
  const Addresses<Address> addresses{nullptr, 0, address};
  Access access = access_of(kind);
  if (Mask lanes = kLaneBit[lane];
      !warp.block.memory.locate(access, warp.number, addresses, lanes)) {
    drop_invalid_lanes(warp, kind, addresses, lanes);
    warp.fail(Failure::Kind::kInvalidAccess);
  }
  if (window_of(address) != 0)
    warp.fail(Failure::Kind::kCrash, "gives TMA a tensor map in local or shared memory",
              kTensorMapHint);
  if (address % kTensorMapAlignment != 0)
    warp.fail(Failure::Kind::kCrash, "gives TMA a tensor map that is not aligned to 64 bytes",
              kTensorMapHint);
  const std::optional<TensorMap> map = read_tensor_map(access.first_byte);
  if (!map) {
    warp.fail(Failure::Kind::kCrash, "gives TMA the address of something that is no tensor map",
              "check that cuTensorMapEncodeTiled succeeded. Then " + std::string(kTensorMapHint));
  }
  return *map;
}

// The place of each operand among the instruction's inputs is found as they are decoded.
class BulkCopy {
 public:
  BulkCopy(Decoder& decoder, bool reduces) {
    const auto take_is_shared = [&] {
      const int space = decoder.take_one_of({"global", "shared::cta", "shared::cluster"});
      if (space < 0) decoder.refuse();
      return space > 0;
    };
    const bool is_to_shared = take_is_shared(), is_from_shared = take_is_shared();
    if (!decoder.take(is_to_shared ? "mbarrier::complete_tx::bytes" : "bulk_group"))
      decoder.refuse();
    delivery_.type = decoder.type();
    if (reduces) delivery_.reduction = take_atomic_operation(decoder);
    if (reduces && !is_to_shared) decoder.translator().program.depends_on_order = true;
    if (decoder.take("tensor")) rank_ = 1 + decoder.take_one_of({"1d", "2d", "3d", "4d", "5d"});
    const bool has_offsets = decoder.take_one_of({"im2col", "im2col_no_offs", "tile"}) == 0;
    const bool multicasts = decoder.take("multicast::cluster");
    decoder.take("L2::cache_hint");

    to_ = take_address(decoder, is_to_shared);
    from_ = take_address(decoder, is_from_shared);
    if (rank_ == 0) bytes_ = take_numbers(decoder, 1);
    if (is_to_shared) mbarrier_ = take_address(decoder, true);
    if (has_offsets) offsets_ = take_numbers(decoder, rank_ - 2);
    if (multicasts) receivers_ = take_numbers(decoder, 1);
    skip_cache_policy(decoder);
  }

  void operator()(Warp& warp, const Instruction& /*copy*/) const {
    for (const int lane : EachLane(warp.active)) {
      const Address to = address_in(warp, to_, lane), from = address_in(warp, from_, lane);
      if (!mbarrier_) {
        rank_ > 0 ? store_box(warp, lane, to, from)
                  : copy_bytes(warp, lane, to, from, std::nullopt);
        continue;
      }
      const auto load = [&](Address target, Address mbarrier) {
        rank_ > 0 ? load_box(warp, lane, target, from, mbarrier)
                  : copy_bytes(warp, lane, target, from, mbarrier);
      };
      const Address mbarrier = address_in(warp, *mbarrier_, lane);
      if (!receivers_) load(to, mbarrier);
      for (const int rank : EachLane(receivers(warp, lane)))
        load(shared_address::with_rank(to, rank), shared_address::with_rank(mbarrier, rank));
    }
  }

 private:
  int take_numbers(Decoder& decoder, int count) {
    decoder.input<std::uint32_t>(count);
    return std::exchange(inputs_, inputs_ + count);
  }

  // In global memory, a tensor copy has [map, {coordinates}] in place of an address.
  int take_address(Decoder& decoder, bool is_shared) {
    if (is_shared || rank_ == 0) {
      decoder.address(is_shared);
      return inputs_++;
    }
    Translator& translator = decoder.translator();
    const std::vector<Term>& parts = decoder.next_term().parts;
    if (parts.size() != 2 || std::ssize(parts[1].parts) != rank_) decoder.refuse();
    decoder.add_input(
        translator.address({.kind = Term::Kind::kAddress, .parts = {parts[0]}}, false));
    for (const Term& coordinate : parts[1].parts)
      decoder.add_input(translator.input(coordinate, Type::kS32));
    decoder.skip_term();
    coordinates_ = inputs_ + 1;
    return std::exchange(inputs_, coordinates_ + rank_);
  }

  static Address address_in(const Warp& warp, int input, int lane) {
    return warp.addresses(warp.instruction->in(input))[lane];
  }
  static std::uint32_t number_in(const Warp& warp, int input, int lane) {
    return warp.read<std::uint32_t>(warp.instruction->in(input))[lane];
  }

  // A multicast delivers to the same offsets in each of these blocks.
  Mask receivers(const Warp& warp, int lane) const {
    if (!receivers_) return 0;
    const Mask ranks = static_cast<std::uint16_t>(number_in(warp, *receivers_, lane));
    const unsigned blocks = blocks_in_cluster(warp.block.settings.shape);
    if (ranks >> blocks != 0) {
      warp.fail(
          Failure::Kind::kCrash,
          fmt::format("multicasts with the mask {:#b}, in a cluster whose last rank is {}", ranks,
                      blocks - 1),
          "the mask has a bit for each rank. Check it, and the size of the launch's clusters.");
    }
    return ranks;
  }

  TensorBox box_of(const Warp& warp, int lane, const TensorMap& map) const {
    if (map.rank != rank_) {
      warp.fail(Failure::Kind::kIllegalInstruction,
                fmt::format("gives {} coordinates for a tensor map of rank {}", rank_, map.rank),
                "the instruction's .1d to .5d must be the rank that the map was encoded with.");
    }
    std::vector<std::int32_t> coordinates(rank_), offsets(offsets_ ? rank_ - 2 : 0);
    for (int i = 0; i < std::ssize(coordinates); ++i)
      coordinates[i] = static_cast<std::int32_t>(number_in(warp, coordinates_ + i, lane));
    for (int i = 0; offsets_ && i < std::ssize(offsets); ++i)
      offsets[i] = static_cast<std::uint16_t>(number_in(warp, *offsets_ + i, lane));
    TensorBox box(map, coordinates, offsets);
    if (const std::optional<std::string> fault = box.fault(!mbarrier_)) {
      warp.fail(Failure::Kind::kIllegalInstruction,
                "starts a tensor copy that a GPU refuses: " + *fault,
                "coordinates count elements, and the innermost one comes first.");
    }
    return box;
  }

  void copy_bytes(Warp& warp, int lane, Address to, Address from,
                  std::optional<Address> mbarrier) const {
    const std::uint32_t bytes = number_in(warp, bytes_, lane);
    require_multiple(warp, "size", bytes, kSwizzleChunkBytes);
    require_multiple(warp, "source address", from, kSwizzleChunkBytes);
    require_multiple(warp, "target address", to, kSwizzleChunkBytes);
    if (bytes == 0) return;
    BulkTransfer transfer(warp, lane, kBulkCopyHint);
    const std::byte* source = transfer.add_source(from, bytes);
    std::byte* target = transfer.add_target(to, bytes, delivery_.reduction.has_value());
    transfer.trace_bytes();
    const auto move = [=, deliver = delivery_] { deliver(target, source, bytes); };
    mbarrier ? transfer.start_with_mbarrier(*mbarrier, bytes, move) : transfer.start_in_group(move);
  }

  void load_box(Warp& warp, int lane, Address to, Address map_address, Address mbarrier) const {
    const TensorMap map = fetch_tensor_map(warp, map_address, lane);
    TensorBox box = box_of(warp, lane, map);
    require_multiple(warp, "address in shared memory", to, kTileAlignment);
    BulkTransfer transfer(warp, lane, kTensorCopyHint);
    for (const BoxRun& run : box.runs()) transfer.add_source(run.global, run.bytes);
    std::byte* tile = transfer.add_target(to, box.tile_bytes(), false);
    transfer.trace_box(map, box, true);
    const std::uint32_t bytes = box.transaction_bytes();
    transfer.start_with_mbarrier(
        mbarrier, bytes, [=, box = std::move(box)] { box.load(tile, shared_address::offset(to)); });
  }

  void store_box(Warp& warp, int lane, Address map_address, Address from) const {
    const TensorMap map = fetch_tensor_map(warp, map_address, lane);
    TensorBox box = box_of(warp, lane, map);
    require_multiple(warp, "address in shared memory", from, kTileAlignment);
    BulkTransfer transfer(warp, lane, kTensorCopyHint);
    const std::byte* tile = transfer.add_source(from, box.tile_bytes());
    for (const BoxRun& run : box.stored_runs())
      transfer.add_target(run.global, run.bytes, delivery_.reduction.has_value());
    transfer.trace_box(map, box, false);
    const Delivery deliver{
        delivery_.reduction, type_of_element(map.element),
        map.element == TensorElement::kF32Ftz || map.element == TensorElement::kTf32Ftz};
    if (deliver.reduction && !can_reduce(*deliver.reduction, deliver.type)) {
      warp.fail(
          Failure::Kind::kIllegalInstruction,
          "starts a reduction that the tensor map's type does not have",
          "the PTX manual lists the types of each operation under cp.reduce.async.bulk.tensor.");
    }
    transfer.start_in_group([=, box = std::move(box)] {
      if (!deliver.reduction) return box.store(tile, shared_address::offset(from));
      const std::vector<std::byte> values = box.unswizzled(tile, shared_address::offset(from));
      for (const BoxRun& run : box.stored_runs())
        deliver(reinterpret_cast<std::byte*>(run.global), &values[run.offset], run.bytes);
    });
  }

  static constexpr unsigned kTileAlignment = 128;

  Delivery delivery_;
  int rank_ = 0;  // This is the tensor's. It is 0 for a copy of plain bytes.
  int inputs_ = 0, to_ = 0, from_ = 0, bytes_ = 0, coordinates_ = 0;
  std::optional<int> mbarrier_, offsets_, receivers_;
};

// An example is st.async.shared::cluster.mbarrier::complete_tx::bytes.v2.b32 [to], {%r1, %r2},
// [mbarrier].
void decode_async_store(Decoder& decoder) {
  if (!decoder.take("mbarrier::complete_tx::bytes")) decoder.refuse();
  const MemoryModifiers modifiers = take_memory_modifiers(decoder);
  Delivery deliver{.type = decoder.type()};
  if (decoder.is("red")) deliver.reduction = take_atomic_operation(decoder);
  const int length = modifiers.vector_length, width = bits_of(decoder.type()) / 8;
  const std::uint32_t bytes = length * width;
  if (bytes > sizeof(StoredValues::Value) || width < 4 || width > 8) decoder.refuse();
  decoder.address(modifiers.is_shared());
  for (int part = 0; part < length; ++part) {
    decoder.add_input(decoder.translator().input(decoder.next_term(), decoder.type()));
    decoder.skip_term();
  }
  decoder.address(modifiers.is_shared());
  decoder.run([=](Warp& warp, const Instruction& i) {
    const Lanes<Address> targets = warp.addresses(i.in(0)),
                         mbarriers = warp.addresses(i.inputs().back());
    for (const int lane : EachLane(warp.active)) {
      StoredValues::Value value{};
      for (int part = 0; part < length; ++part) {
        const std::uint64_t bits = read_lane_bits(warp, i.in(1 + part), lane);
        std::memcpy(&value.at(std::size_t(part) * width), &bits, width);
      }
      require_multiple(warp, "target address", targets[lane], bytes);
      BulkTransfer transfer(warp, lane, nullptr, AsyncOperation::Kind::kAsyncStore);
      std::byte* target = transfer.add_target(targets[lane], bytes, deliver.reduction.has_value());
      transfer.start_with_mbarrier(mbarriers[lane], bytes,
                                   [=] { deliver(target, value.data(), bytes); });
    }
  });
}

void decode_bulk_operation(Decoder& decoder) {
  if (decoder.has("prefetch")) {
    decoder.skip_the_rest();  // It only warms the cache.
  } else if (decoder.take("commit_group")) {
    decoder.run([](Warp& warp, const Instruction&) { commit_bulk_group(warp); });
  } else if (decoder.take("wait_group")) {
    const GroupWait wait{Queue::kBulkCopies, static_cast<unsigned>(decoder.immediate()),
                         decoder.take("read")};
    decoder.run([wait](Warp& warp, const Instruction&) { wait_for_bulk_groups(warp, wait); });
  } else {
    decoder.run(BulkCopy(decoder, decoder.take("reduce")));
  }
}

}  // namespace

bool decode_bulk_copy(Decoder& decoder) {
  if (decoder.is("cp") && decoder.take("bulk") && decoder.take("async")) {
    decode_bulk_operation(decoder);
  } else if ((decoder.is("st") || decoder.is("red")) && decoder.take("async")) {
    decode_async_store(decoder);
  } else {
    return false;
  }
  decoder.set_taint_rule(TaintRule::kUses);
  decoder.translator().program.has_async_operations = true;
  return true;
}

}  // namespace course::sim::ptx
