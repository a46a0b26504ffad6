#include "common/simulator/runtime/repeats.hpp"

#include <chrono>
#include <map>
#include <optional>

#include "common/simulator/memory/global_memory.hpp"

namespace course::sim {
namespace {

std::size_t digest_memory() {
  std::string parts;
  const auto add = [&](const Region& region) {
    const std::string_view content(reinterpret_cast<const char*>(region.start), region.bytes);
    if (!region.freed_at) parts += bytes_of(region.start, std::hash<std::string_view>{}(content));
  };
  for (const auto& [start, region] : GlobalMemory::instance().allocations()) add(region);
  for (const Region& variable : GlobalMemory::instance().variables()) add(variable);
  return std::hash<std::string>{}(parts);
}

}  // namespace

void run_unless_in_vain(const std::string& signature, const std::function<void()>& work) {
  // For work that takes several times as long as a digest: the memory that it last left unchanged.
  static auto& slow = *new std::map<std::string, std::optional<std::size_t>>;
  if (const auto known = slow.find(signature); known != slow.end()) {
    const std::size_t before = digest_memory();
    if (known->second == before) return void(++repeats_in_vain);
    work();
    if (digest_memory() == before) known->second = before;
    return;
  }
  const auto start = std::chrono::steady_clock::now();
  work();
  const GlobalMemory& memory = GlobalMemory::instance();
  const std::chrono::nanoseconds worth(1'000'000 + memory.capacity() - memory.available());
  if (std::chrono::steady_clock::now() - start > worth) slow[signature];
}

}  // namespace course::sim
