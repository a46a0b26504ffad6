#include "common/simulator/sass/spaces.hpp"

#include <algorithm>

#include "common/simulator/memory/global_memory.hpp"
#include "common/support/text.hpp"

namespace course::sim {
namespace {

void put(std::vector<std::uint8_t>& bytes, std::size_t offset, const void* from,
         std::size_t count) {
  bytes.resize(std::max(bytes.size(), offset + count));
  std::memcpy(bytes.data() + offset, from, count);
}

// The simulator's variable for a symbol that has so much room, give or take its padding.
const Region* variable_for(const std::string& symbol, const DataSection& section) {
  const std::size_t start = section.symbols.at(symbol);
  std::size_t end = section.bytes.size();
  for (const auto& [other, offset] : section.symbols) {
    if (offset > start) end = std::min(end, offset);
  }
  const std::string name = split(full_name(symbol), ':').back();
  const Region* latest = nullptr;
  for (const Region& variable : GlobalMemory::instance().variables()) {
    if (variable.name && variable.name == name && end - start - variable.bytes < 16)
      latest = &variable;
  }
  return latest;
}

}  // namespace

Spaces::Spaces(const Listing& listing, const CompiledKernel& kernel, const LaunchSite& site,
               const LaunchShape& shape, const KernelCall& call)
    : block_size(shape.block),
      arrays_(site, call),
      shared_arrays_(kernel.shared_arrays),
      first_shared_(listing.architecture >= 90 ? 1024 : 0),
      stack_bytes_((kernel.resources.stack_bytes + 15) / 16 * 16 + kRoomForRecursion),
      shared_(2048 + kernel.resources.shared_bytes + shape.dynamic_shared_bytes),
      local_(stack_bytes_ * threads_in(shape)) {
  // The first bank of constants starts with these, and has the arguments further on.
  const std::uint32_t head[] = {shape.block.x,
                                shape.block.y,
                                shape.block.z,
                                shape.grid.x,
                                shape.grid.y,
                                shape.grid.z,
                                0,
                                kSharedWindow,
                                0,
                                kLocalWindow,
                                static_cast<std::uint32_t>(stack_bytes_),
                                static_cast<std::uint32_t>(shape.dynamic_shared_bytes)};
  put(banks_[0], 0, head, sizeof head);
  pass_arguments(kernel, call, listing.architecture >= 90 ? 0x210 : 0x160);
  lay_out_data(listing, kernel);
}

void Spaces::pass_arguments(const CompiledKernel& kernel, const KernelCall& call,
                            std::size_t offset) {
  if (kernel.parameters.size() != call.argument_count)
    throw CannotReplay("an argument is left to its default");
  for (std::size_t i = 0; i < call.argument_count; ++i) {
    const Parameter& parameter = kernel.parameters[i];
    const Argument& argument = call.arguments[i];
    const auto narrow = static_cast<float>(argument.real);
    const void* value = argument.value;
    if (argument.is_number && parameter.type == Parameter::kInteger) {
      value = &argument.whole;
    } else if (argument.is_number && parameter.type == Parameter::kFloat) {
      value = parameter.bytes == sizeof narrow ? static_cast<const void*>(&narrow) : &argument.real;
    } else if (argument.is_number || argument.bytes != parameter.bytes) {
      throw CannotReplay("an argument is converted to another type");
    }
    offset = (offset + parameter.alignment - 1) / parameter.alignment * parameter.alignment;
    put(banks_[0], offset, value, parameter.bytes);
    offset += parameter.bytes;
  }
}

// Bank 2 has the compiler's constants, 3 the __constant__ variables, and 4 the addresses of others.
void Spaces::lay_out_data(const Listing& listing, const CompiledKernel& kernel) {
  std::map<std::string, Address> addresses;
  for (const auto& [name, section] : listing.data) {
    if (name == ".nv.constant2." + kernel.symbol) banks_[2] = section.bytes;
    if (name != ".nv.constant3" && !name.starts_with(".nv.global")) continue;
    std::vector<std::uint8_t>& bytes = own_data_.emplace_back(section.bytes);
    for (const auto& [symbol, offset] : section.symbols) {
      const Region* variable = variable_for(symbol, section);
      addresses[symbol] =
          variable ? variable->start : reinterpret_cast<Address>(bytes.data() + offset);
      if (variable)
        put(bytes, offset, reinterpret_cast<const void*>(variable->start), variable->bytes);
    }
    if (name == ".nv.constant3") banks_[3] = bytes;
  }
  if (!listing.data.contains(".nv.constant4")) return;
  for (const auto& [offset, symbol] : listing.data.at(".nv.constant4").pointers)
    put(banks_[4], offset, &addresses[symbol], sizeof(Address));
}

std::uint64_t Spaces::constant(int bank, std::uint64_t offset) const {
  const std::vector<std::uint8_t>& bytes = banks_.at(bank);
  std::uint64_t value = 0;
  if (offset < bytes.size())
    std::memcpy(&value, &bytes[offset], std::min(sizeof value, bytes.size() - offset));
  return value;
}

bool Spaces::is_own_data(Address address, int width) const {
  return std::ranges::any_of(own_data_, [&](const std::vector<std::uint8_t>& bytes) {
    const Range range{reinterpret_cast<Address>(bytes.data()), bytes.size()};
    return range.contains(address) && range.contains(address + width - 1);
  });
}

std::uint64_t Spaces::trace_global(Code code, Address address, int width, Use use) {
  if (!latest_array_ || !latest_array_->region.contains(address))
    latest_array_ = arrays_.find(address);
  const Region* region = latest_array_ ? &latest_array_->region : nullptr;
  if (!region || !region->contains(address) || !region->contains(address + width - 1) ||
      region->freed_at || region->kind == MemoryKind::kHost ||
      (region->is_const && use != Use::kLoad)) {
    throw StrayAccess(code);
  }
  const std::size_t offset = address - region->start, first = offset / kUndoBytes * kUndoBytes;
  if (use != Use::kLoad && keeps_undo &&
      std::exchange(latest_undo_, region->start + first) != region->start + first) {
    const auto* old = reinterpret_cast<const std::uint8_t*>(latest_undo_);
    undo_.try_emplace(latest_undo_, old, old + std::min(kUndoBytes, region->bytes - first));
  }
  return latest_array_->traced_start + offset;
}

std::uint64_t Spaces::trace_shared(std::uint64_t offset) const {
  const auto before = std::ranges::count_if(
      shared_arrays_, [&](const auto& array) { return array.first <= offset; });
  return (kFirstSharedArray + before) << Array::kOffsetBits;
}

void Spaces::undo_stores() {
  for (const auto& [address, old] : undo_)
    std::ranges::copy(old, reinterpret_cast<std::uint8_t*>(address));
  undo_.clear();
  latest_undo_ = 0;
}

std::string Spaces::array_name(std::uint64_t number) const {
  if (number < kLocalArray) return arrays_.all()[number].name;
  if (number == kFirstSharedArray) return "(shared memory)";
  return std::next(shared_arrays_.begin(), static_cast<int>(number - kFirstSharedArray - 1))
      ->second;
}

Lanes<std::uint8_t*> Spaces::reach(Execution& x, Space space, Lanes<std::uint64_t> addresses,
                                   int width, Use use, bool is_counted) {
  const std::uint64_t first = addresses[x.first_lane()], window = first >> 32;
  if (space == Space::kGeneric)
    space = window == kSharedWindow  ? Space::kShared
            : window == kLocalWindow ? Space::kLocal
                                     : Space::kGlobal;
  constexpr Operation kOperations[2][3] = {
      {Operation::kGlobalLoad, Operation::kGlobalStore, Operation::kGlobalAtomic},
      {Operation::kSharedLoad, Operation::kSharedStore, Operation::kSharedAtomic}};
  Request request{kOperations[space == Space::kShared][static_cast<int>(use)], width, x.active};
  const bool is_own = space == Space::kGlobal && is_own_data(first, width);
  const std::uint64_t shared_array =
      space == Space::kShared ? trace_shared(static_cast<std::uint32_t>(first - first_shared_)) : 0;

  Lanes<std::uint8_t*> places{};
  x.reads_data = space == Space::kGlobal && !is_own;
  for (int lane = 0; lane < kLanes; ++lane) {
    if (!request.has(lane)) continue;
    const Address address = addresses[lane];
    const std::uint64_t offset = static_cast<std::uint32_t>(address);
    const std::size_t thread = x.warp.number * kLanes + lane;
    if (address & (width - 1)) throw CannotReplay("an access is misaligned");
    if (space == Space::kShared && offset >= first_shared_ && offset + width <= shared_.size()) {
      places[lane] = &shared_[offset];
      request.addresses[lane] = shared_array + offset - first_shared_;
      for (std::uint64_t word = offset / 4; 4 * word < offset + width; ++word) {
        if (use != Use::kLoad) is_data_[word] = x.stores_data;
        x.reads_data = x.reads_data || is_data_[word];
      }
    } else if (space == Space::kLocal && offset + width <= stack_bytes_) {
      places[lane] = &local_[thread * stack_bytes_ + offset];
      // In the caches, the lanes' stacks are interleaved.
      request.addresses[lane] = (kLocalArray << Array::kOffsetBits) +
                                (x.warp.number * stack_bytes_ + offset) * kLanes + lane * width;
    } else if (space == Space::kGlobal && (!is_own || is_own_data(address, width))) {
      places[lane] = reinterpret_cast<std::uint8_t*>(address);
      if (!is_own) request.addresses[lane] = trace_global(x.code, address, width, use);
    } else {
      throw CannotReplay("an address lies outside shared or local memory");
    }
  }
  has_read_global = has_read_global || (space == Space::kGlobal && !is_own && use != Use::kStore);
  effort += 3;
  if (is_counted && !is_own) count(x, request, space);
  return places;
}

void Spaces::count(Execution& x, Request& request, Space space) {
  effort += 3 * (tally != nullptr) + 3 * (meter != nullptr);
  if (tally && space != Space::kLocal) tally->add(x.code, request);
  if (!meter) return;
  if (x.has("POPC"))
    request.operation = Operation::kSharedStore;  // Lanes at one address add up first.
  const Meter::Route route{
      .skips_l1 = x.has("BYPASS") || x.has("STRONG"),
      .is_of_floats = x.has("F32") || x.has("F64") || x.has("F16x2") || x.has("BF16x2")};
  x.delay = meter->access(x.code, request, route, x.warp.now.cycles);
  effort += 2 * std::exchange(meter->lines_seen, 0);
}

}  // namespace course::sim
