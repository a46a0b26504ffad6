// This file checks each access of the replay, finds its bytes, and passes it on as a Request to the
// listeners.

#include "common/simulator/sass/address_spaces.hpp"

#include <algorithm>

#include "common/simulator/memory/global_memory.hpp"

namespace course::sim::sass {
namespace {

// This is true if every lane's value is from `least` to `most`. A value outside makes one of the
// two differences wrap around, which sets its top bit. So the loop needs no branch.
template <class T>
bool all_between(const Lanes<T>& values, T least, T most) {
  T differences = 0;
  for (const T value : values) differences |= (value - least) | (most - value);
  return differences >> (8 * sizeof(T) - 1) == 0;
}

// This function checks offsets into shared or local memory. Only the bytes from `start` to `end`
// may be used.
Lanes<std::uint32_t> checked_offsets(const Lanes<Address>& addresses, int width, std::size_t start,
                                     std::size_t end) {
  const auto offsets = for_lanes([&](int l) { return static_cast<std::uint32_t>(addresses[l]); });
  if (!all_between<std::uint32_t>(offsets, start, end - width))
    throw CannotReplay("an address lies outside shared or local memory");
  return offsets;
}

bool leaves_block(const Execution& x, const Lanes<Address>& addresses) {
  return x.active & lanes_where([&](int lane) {
           return static_cast<int>(static_cast<std::uint32_t>(addresses[lane]) >> kRankShift) !=
                  x.warp.rank;
         });
}

}  // namespace

// On Hopper, the driver keeps this many bytes at the start of a block's shared memory. On older
// GPUs, cooperative groups use as many after the kernel's own memory. So a block gets room for
// both.
constexpr std::size_t kReservedShared = 1024;
constexpr std::size_t kStackAlignment = 16;  // The widest access needs this alignment.

// A request takes the replay about as long as this many other instructions, and as long again for
// each listener.
constexpr int kEffortForRequest = 3;

AddressSpaces::AddressSpaces(const KernelLaunch& launch)
    : gpu(launch.gpu),
      block_size(launch.shape.block),
      stack_bytes((launch.kernel.resources.stack_bytes + kStackAlignment - 1) / kStackAlignment *
                      kStackAlignment +
                  kRoomForRecursion),
      constants(launch, stack_bytes),
      launch_(launch),
      first_shared_(launch.listing.architecture >= 90 ? kReservedShared : 0) {
  const LaunchShape& shape = launch.shape;
  blocks.resize(blocks_in_cluster(shape));
  for (Block& block : blocks) {
    block.warps.resize((threads_in(shape) + kLanes - 1) / kLanes);
    block.shared.resize(2 * kReservedShared + launch.kernel.resources.shared_bytes +
                        shape.dynamic_shared_bytes);
    block.is_data.resize(block.shared.size() / 4 + 1);
    block.local.resize(stack_bytes * threads_in(shape));
  }
}

std::string AddressSpaces::array_name(std::uint64_t number) const {
  if (number < kLocalArray) return launch_.arrays.named(*arrays_[number]).name;
  if (number == kFirstSharedArray) return "(shared memory)";
  const auto before = static_cast<int>(number - kFirstSharedArray - 1);
  return std::next(launch_.kernel.shared_arrays.begin(), before)->second;
}

// Arrays are numbered in the order in which they are first used.
std::size_t AddressSpaces::array_holding(const Execution& x, Address address, std::size_t bytes,
                                         Action action) {
  std::size_t number = 0;
  while (number < arrays_.size() && !arrays_[number]->contains(address)) ++number;
  const bool is_new = number == arrays_.size();
  const Region* region = is_new ? GlobalMemory::instance().find(address) : arrays_[number];
  if (!region || !region->contains(address) || !region->contains(address + bytes - 1) ||
      region->freed_at || region->kind == MemoryKind::kStandIn ||
      (region->kind == MemoryKind::kConstant && action != Action::kRead)) {
    throw OutOfBoundsAccess(x.index);
  }
  if (is_new) arrays_.push_back(region);
  return number;
}

Places AddressSpaces::in_global(Execution& x, const Lanes<Address>& addresses, Action action) {
  const std::size_t first = array_holding(x, addresses[0], request_.width, action);
  const Region& region = *arrays_[first];
  if (all_between(addresses, region.start, region.end() - request_.width)) {
    const std::uint64_t shift = start_of_array(first) - region.start;
    request_.addresses = for_lanes([&](int lane) { return addresses[lane] + shift; });
  } else {
    for (int lane = 0; lane < kLanes; ++lane) {
      const std::size_t number = array_holding(x, addresses[lane], request_.width, action);
      request_.addresses[lane] = start_of_array(number) + addresses[lane] - arrays_[number]->start;
    }
  }
  if (action != Action::kRead && undo_log) {
    for (const std::uint64_t address : request_.addresses)
      undo_log->save(*arrays_[array_at(address)], address % start_of_array(1), request_.width);
  }
  x.reads_data = true;
  has_read_global = has_read_global || action != Action::kWrite;
  return for_lanes([&](int lane) { return reinterpret_cast<std::uint8_t*>(addresses[lane]); });
}

void AddressSpaces::follow_shared_data(Execution& x, const Lanes<std::uint32_t>& offsets,
                                       Action action) {
  const int words = std::max(1, request_.width / 4);
  std::vector<std::uint8_t>& words_from_data = block_of(x.warp).is_data;
  for (const std::uint32_t offset : offsets) {
    for (int word = 0; word < words; ++word) {
      std::uint8_t& is_data = words_from_data[offset / 4 + word];
      if (action != Action::kRead) is_data = x.stores_data;
      x.reads_data = x.reads_data || is_data;
    }
    if (x.reads_data && action == Action::kRead) return;
  }
}

Places AddressSpaces::in_shared(Execution& x, const Lanes<Address>& addresses, Action action) {
  std::vector<std::uint8_t>& shared = block_of(x.warp).shared;
  const Address kept = blocks.size() > 1 ? kOffsetInBlock : ~Address{0};
  const auto offsets = checked_offsets(for_lanes([&](int lane) { return addresses[lane] & kept; }),
                                       request_.width, 0, shared.size());
  std::uint64_t array = kFirstSharedArray;
  for (const auto& [start, name] : launch_.kernel.shared_arrays)
    array += first_shared_ + start <= offsets[x.first_lane()];
  const std::uint64_t shift =
      start_of_array(array) - (offsets[x.first_lane()] < first_shared_ ? 0 : first_shared_);
  request_.addresses = for_lanes([&](int lane) { return offsets[lane] + shift; });
  follow_shared_data(x, offsets, action);
  return for_lanes([&, start = shared.data()](int lane) { return start + offsets[lane]; });
}

// Only a block's own shared memory says which words came from the program's arrays. So a value from
// another block always counts as such data.
Places AddressSpaces::in_cluster(Execution& x, const Lanes<Address>& addresses, Action action) {
  in_shared(x, addresses, Action::kRead);
  x.reads_data = true;
  return for_lanes([&](int lane) {
    const auto address = static_cast<std::uint32_t>(addresses[lane]);
    return reinterpret_cast<std::uint8_t*>(action != Action::kRead && x.stores_data
                                               ? shared_bytes_for_data(address, request_.width)
                                               : shared_bytes(address, request_.width));
  });
}

std::byte* AddressSpaces::shared_bytes(std::uint32_t address, std::uint32_t bytes) {
  const std::size_t rank = address >> kRankShift, offset = address & kOffsetInBlock;
  if (rank >= blocks.size() || offset + bytes > blocks[rank].shared.size())
    throw CannotReplay("an address lies outside shared memory");
  return reinterpret_cast<std::byte*>(blocks[rank].shared.data() + offset);
}

std::byte* AddressSpaces::shared_bytes_for_data(std::uint32_t address, std::uint32_t bytes) {
  std::byte* place = shared_bytes(address, bytes);
  std::fill_n(&blocks[address >> kRankShift].is_data[(address & kOffsetInBlock) / 4],
              (bytes + 3) / 4, true);
  return place;
}

const std::byte* AddressSpaces::descriptor_at(const Execution& x, Address address,
                                              std::uint32_t bytes) {
  if (!constants.is_compilers_data(address, static_cast<int>(bytes)))
    array_holding(x, address, bytes, Action::kRead);
  return reinterpret_cast<const std::byte*>(address);
}

BulkAccess AddressSpaces::locate_in_bulk(Execution& x, Address address, std::uint32_t bytes,
                                         Action action) {
  constexpr std::uint32_t kPiece = 16;  // The undo log takes at most this many bytes at once.
  const std::size_t number = array_holding(x, address, std::max(1U, bytes), action);
  const std::size_t offset = address - arrays_[number]->start;
  const bool stores = action != Action::kRead;
  for (std::uint32_t done = 0; stores && undo_log && done < bytes; done += kPiece)
    undo_log->save(*arrays_[number], offset + done, std::min(kPiece, bytes - done));
  has_read_global = has_read_global || !stores;
  effort += 1 + bytes / kLineBytes;
  if (counter) counter->count_bulk_bytes(bytes, stores);
  BulkAccess access{reinterpret_cast<std::byte*>(address), {}};
  if (timing)
    access.latency =
        timing->serve_in_bulk(x.index, start_of_array(number) + offset, bytes, stores).delay;
  return access;
}

// In the caches, the lanes' stacks are interleaved.
Places AddressSpaces::in_local(const Execution& x, const Lanes<Address>& addresses) {
  const auto offsets = checked_offsets(addresses, request_.width, 0, stack_bytes);
  const std::size_t warps_start = x.warp.number * stack_bytes * kLanes;
  request_.addresses = for_lanes([&](int lane) {
    return start_of_array(kLocalArray) + warps_start + offsets[lane] * kLanes +
           lane * request_.width;
  });
  return for_lanes([&](int lane) {
    return &block_of(x.warp)
                .local[warps_start + offsets[lane] +
                       (has_lane(x.active, lane) ? lane : x.first_lane()) * stack_bytes];
  });
}

Places AddressSpaces::check(Execution& x, Space space, const Lanes<Address>& asked, Action action) {
  const Address first = asked[x.first_lane()];
  Lanes<Address> filled;
  if (x.active != kAllLanes)
    filled = for_lanes([&](int lane) { return has_lane(x.active, lane) ? asked[lane] : first; });
  const Lanes<Address>& addresses = x.active == kAllLanes ? asked : filled;

  Address any_bits = 0;
  for (const Address address : addresses) any_bits |= address;
  if (any_bits & (request_.width - 1)) throw CannotReplay("an access is misaligned");
  if (space == Space::kShared) return in_shared(x, addresses, action);
  if (space == Space::kCluster) return in_cluster(x, addresses, action);
  return space == Space::kGlobal ? in_global(x, addresses, action) : in_local(x, addresses);
}

COURSE_WIDE_VECTORS Places AddressSpaces::check_with_wide_vectors(Execution& x, Space space,
                                                                  const Lanes<Address>& addresses,
                                                                  Action action) {
  return check(x, space, addresses, action);
}

Places AddressSpaces::locate(Execution& x, Space space, const Lanes<Address>& addresses, int width,
                             Action action, Announce audience) {
  const Address first = addresses[x.first_lane()];
  effort += kEffortForRequest;
  x.reads_data = false;
  if (space == Space::kGeneric) {
    space = space_of(first);
    if (space == Space::kShared && blocks.size() > 1 && leaves_block(x, addresses))
      space = Space::kCluster;
  }
  if (space == Space::kGlobal && !GlobalMemory::in_arena(first) &&
      constants.is_compilers_data(first, width)) {
    return for_lanes([&](int lane) {
      const Address address = has_lane(x.active, lane) ? addresses[lane] : first;
      if (!constants.is_compilers_data(address, width))
        throw CannotReplay("an address lies outside one of the compiler's tables");
      return reinterpret_cast<std::uint8_t*>(address);
    });
  }
  request_.operation = operation_of(action, space == Space::kShared || space == Space::kCluster);
  request_.width = width;
  request_.lanes = x.active;
  const Places places = has_wide_vectors() ? check_with_wide_vectors(x, space, addresses, action)
                                           : check(x, space, addresses, action);
  if (audience != Announce::kToNobody)
    announce(x, space, audience == Announce::kToAll && space != Space::kLocal);
  if (space == Space::kGlobal && x.has("STRONG")) watch_for_polling(x, first, action);
  return places;
}

void AddressSpaces::watch_for_polling(Execution& x, Address address, Action action) {
  // A warp that reads one address this often in a row is waiting for another block to change it.
  constexpr int kMostPolls = 1000;
  if (x.instruction.out.kind != Operand::kRegister) return;
  has_taken_ticket = has_taken_ticket || action == Action::kAtomic;
  x.warp.polls = std::exchange(x.warp.polled, address) == address ? x.warp.polls + 1 : 0;
  // This many tickets show a work queue. A block that takes one tile takes only one ticket.
  constexpr int kManyTickets = 8;
  has_taken_many_tickets |= action == Action::kAtomic && x.warp.polls >= kManyTickets;
  if (gives_up_waiting && x.warp.polls > kMostPolls) throw WaitsForOtherBlock();
}

void AddressSpaces::announce(Execution& x, Space space, bool is_counted) {
  effort += std::uint64_t{kEffortForRequest} * ((counter != nullptr) + (timing != nullptr));
  if (counter && is_counted) counter->count_request(x.index, request_);
  if (!timing) return;
  // With POPC, the lanes at one address add up first, and so do not take turns.
  if (x.has("POPC")) request_.operation = Operation::kSharedStore;
  const TimingModel::Route route{
      .skips_l1 = x.has("BYPASS") || x.has("STRONG"),
      .is_of_floats = x.has("F32") || x.has("F64") || x.has("F16x2") || x.has("BF16x2"),
      .is_copy = x.instruction.opcode->name == "LDGSTS",
      .is_local = space == Space::kLocal,
      .is_to_other_block = space == Space::kCluster};
  const TimingModel::Service service = timing->serve(x.index, request_, route, x.warp.now.cycles);
  x.delay = service.delay;
  effort += 2 * service.cache_lines;
  if (!queues_stores || service.store_cycles == 0) return;
  Delay& free = block_of(x.warp).stores_free;
  free = std::max(free, x.warp.now) + Delay{service.store_cycles};
  x.warp.awaited.postpone_to({free + Delay{-kStoreQueueCycles}, x.index});
}

}  // namespace course::sim::sass
