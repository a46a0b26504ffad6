// This file fills the constant banks with what the driver would put there.

#include "common/simulator/sass/constant_banks.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>

#include "common/simulator/sass/instruction.hpp"

namespace course::sim::sass {
namespace {

// The banks hold the launch's sizes and arguments, the compiler's literals, the __constant__
// variables, and the addresses of global variables and of the driver's functions.
enum Bank { kLaunchBank = 0, kLiteralBank = 2, kVariableBank = 3, kAddressBank = 4 };

void put(std::vector<std::uint8_t>& bytes, std::size_t offset, const void* from,
         std::size_t count) {
  bytes.resize(std::max(bytes.size(), offset + count));
  std::copy_n(static_cast<const std::uint8_t*>(from), count, bytes.data() + offset);
}

bool is_compilers_symbol(const std::string& symbol) {
  return symbol.starts_with('$') || symbol.starts_with("__");
}

// The driver puts things at these byte offsets in the launch's bank. NVIDIA does not document the
// offsets, but they can be read from the machine code that uses them.
constexpr std::size_t kArgumentsAt = 0x160, kGridWorkspaceAt = 0x8C, kReservedSharedAt = 0x124;
// Hopper has other offsets, and some more fields.
constexpr std::size_t kHopperArgumentsAt = 0x210, kHopperGridWorkspaceAt = 0x44;
constexpr std::size_t kClusterShapeAt = 0x140, kClusterBlocksAt = 0x188,
                      kPointerToArgumentsAt = 0x198;

}  // namespace

ConstantBanks::ConstantBanks(const KernelLaunch& launch, std::size_t stack_bytes)
    : launch_(launch) {
  const LaunchShape& shape = launch.shape;
  const struct {
    dim3 block, grid;
    std::uint64_t shared_window, local_window;
    std::uint32_t stack_top, dynamic_shared_bytes;
  } head = {shape.block,
            shape.grid,
            std::uint64_t{kSharedTag} << 32,
            std::uint64_t{kLocalTag} << 32,
            static_cast<std::uint32_t>(stack_bytes),
            static_cast<std::uint32_t>(shape.dynamic_shared_bytes)};
  put(banks_[kLaunchBank], 0, &head, sizeof head);
  add_arguments();
  if (launch.listing.architecture >= 90) add_cluster_shape();
  lay_out_variables();
  add_groups_memory();
}

// An argument is aligned within the bank, and not among the arguments. A kernel finds the address
// of a __grid_constant__ argument through a pointer to where the arguments start.
void ConstantBanks::add_arguments() {
  const bool is_hopper = launch_.listing.architecture >= 90;
  const std::size_t first = is_hopper ? kHopperArgumentsAt : kArgumentsAt;
  std::vector<std::uint8_t>& bank = banks_[kLaunchBank];
  bank.resize(first);
  for (std::size_t i = 0; i < launch_.arguments.size(); ++i) {
    const std::span<const std::byte> argument = launch_.arguments[i];
    const std::size_t alignment = launch_.kernel.parameter_alignments.at(i);
    put(bank, (bank.size() + alignment - 1) / alignment * alignment, argument.data(),
        argument.size());
  }
  const auto address = reinterpret_cast<Address>(compilers_data_.emplace_back(bank).data() + first);
  if (is_hopper) put(bank, kPointerToArgumentsAt, &address, sizeof address);
}

// A kernel divides by the cluster's size by multiplying with a reciprocal, and rounds down. So the
// reciprocal must not be too small.
void ConstantBanks::add_cluster_shape() {
  const dim3 size = launch_.shape.cluster;
  const auto reciprocal = [](unsigned n) {
    const float nearest = 1.0F / static_cast<float>(n);
    return std::has_single_bit(n) ? nearest : std::nextafter(nearest, 1.0F);
  };
  const std::uint32_t blocks = blocks_in_cluster(launch_.shape);
  const struct {
    std::uint32_t is_given;
    dim3 size;
    float reciprocals[3];
    dim3 clusters;
  } shape = {launch_.shape.has_explicit_cluster,
             size,
             {reciprocal(size.x), reciprocal(size.y), reciprocal(size.z)},
             grid_of_clusters(launch_.shape)};
  put(banks_[kLaunchBank], kClusterShapeAt, &shape, sizeof shape);
  put(banks_[kLaunchBank], kClusterBlocksAt, &blocks, sizeof blocks);
}

// The driver tells cooperative groups the address of their workspace, with the upper half first.
// Before Hopper, it also tells them of some shared memory after the kernel's own.
void ConstantBanks::add_groups_memory() {
  const bool is_hopper = launch_.listing.architecture >= 90;
  // The workspace has a word for its size, and a word for the grid's barrier.
  constexpr std::size_t kWorkspaceBytes = 8;
  grid_workspace_ = reinterpret_cast<Address>(compilers_data_.emplace_back(kWorkspaceBytes).data());
  const std::uint64_t swapped = std::rotl<std::uint64_t>(grid_workspace_, 32);
  put(banks_[kLaunchBank], is_hopper ? kHopperGridWorkspaceAt : kGridWorkspaceAt, &swapped,
      sizeof swapped);
  const std::size_t used =
      launch_.kernel.resources.shared_bytes + launch_.shape.dynamic_shared_bytes;
  const auto reserved =
      static_cast<std::uint32_t>((used + kLineBytes - 1) / kLineBytes * kLineBytes);
  if (!is_hopper) put(banks_[kLaunchBank], kReservedSharedAt, &reserved, sizeof reserved);
}

void ConstantBanks::lay_out_variables() {
  const KernelLaunch& launch = launch_;
  const std::map<std::string, DataSection>& sections = launch.listing.data;
  std::map<std::string, Address> addresses;
  for (const auto& [name, section] : sections) {
    if (name == ".nv.constant2." + launch.kernel.symbol) banks_[kLiteralBank] = section.bytes;
    const bool is_constant = name == ".nv.constant3";
    if (!is_constant && !name.starts_with(".nv.global")) continue;
    std::vector<std::uint8_t>& bytes = compilers_data_.emplace_back(section.bytes);
    for (const auto& [symbol, offset] : section.symbols) {
      const Region* variable = is_compilers_symbol(symbol) ? nullptr : launch.variable(symbol);
      addresses[symbol] =
          variable ? variable->start : reinterpret_cast<Address>(bytes.data() + offset);
      if (variable && is_constant)
        put(bytes, offset, reinterpret_cast<const void*>(variable->start), variable->bytes);
    }
    if (is_constant) banks_[kVariableBank] = bytes;
  }
  if (!sections.contains(".nv.constant4")) return;
  for (const auto& [offset, symbol] : sections.at(".nv.constant4").pointers) {
    if (!addresses.contains(symbol)) {
      system_calls_.push_back(symbol);
      addresses[symbol] = system_calls_.size();
    }
    put(banks_[kAddressBank], offset, &addresses[symbol], sizeof(Address));
  }
}

std::string ConstantBanks::system_call_at(Address address) const {
  return address - 1 < system_calls_.size() ? system_calls_[address - 1] : "";
}

// In machine code, a function pointer is an offset into a table of addresses in the literals' bank.
// A pointer that the PTX interpreter has left in memory is another number, which lies beyond any
// bank.
std::uint64_t ConstantBanks::code_address_of(std::uint32_t pointer) const {
  const std::string prefix = '$' + launch_.kernel.symbol + '$';
  for (const auto& [label, index] : launch_.kernel.labels) {
    if (label.starts_with(prefix) &&
        static_cast<std::uint32_t>(launch_.function(label.substr(prefix.size()))) == pointer)
      return index * kInstructionBytes;
  }
  throw CannotReplay("it calls through a pointer to no function");
}

std::uint64_t ConstantBanks::read(int bank, std::uint64_t offset) const {
  constexpr std::uint64_t kBytesInBank = 1 << 16;  // Each bank of constant memory has 64 KB.
  if (bank == kLiteralBank && offset >= kBytesInBank) return code_address_of(offset);
  const std::vector<std::uint8_t>& bytes = banks_.at(bank);
  std::uint64_t value = 0;
  if (offset < bytes.size())
    std::memcpy(&value, &bytes[offset], std::min(sizeof value, bytes.size() - offset));
  return value;
}

bool ConstantBanks::is_compilers_data(Address address, int width) const {
  return std::ranges::any_of(compilers_data_, [&](const std::vector<std::uint8_t>& bytes) {
    const Range range{reinterpret_cast<Address>(bytes.data()), bytes.size()};
    return range.contains(address) && range.contains(address + width - 1);
  });
}

}  // namespace course::sim::sass
