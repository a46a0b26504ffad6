#include "common/simulator/trace/arrays.hpp"

#include <link.h>

#include <algorithm>
#include <climits>

#include "common/simulator/diagnosis/symbols.hpp"
#include "common/simulator/memory/global_memory.hpp"
#include "common/support/text.hpp"

namespace course::sim {
namespace {

// Appends the addresses of the executable and of each library.
void add_program_images(std::vector<Range>& ranges) {
  const auto add = [](dl_phdr_info* image, std::size_t, void* result) {
    Address low = ~Address{0}, high = 0;
    for (int i = 0; i < image->dlpi_phnum; ++i) {
      const auto& segment = image->dlpi_phdr[i];
      if (segment.p_type != PT_LOAD) continue;
      low = std::min<Address>(low, segment.p_vaddr);
      high = std::max<Address>(high, segment.p_vaddr + segment.p_memsz);
    }
    static_cast<std::vector<Range>*>(result)->push_back({image->dlpi_addr + low, high - low});
    return 0;
  };
  dl_iterate_phdr(add, &ranges);
}

}  // namespace

std::vector<std::string> split_arguments(std::string_view text) {
  std::vector<std::string> arguments(1);
  int depth = 0;
  for (const char c : text) {
    depth += (c == '(' || c == '[' || c == '{') - (c == ')' || c == ']' || c == '}');
    if (c == ',' && depth == 0) {
      arguments.emplace_back();
    } else {
      arguments.back() += c;
    }
  }
  for (std::string& argument : arguments) argument = trim(argument);
  return arguments;
}

Arrays::Arrays(const LaunchSite& site, const KernelCall& call)
    : program_{{reinterpret_cast<Address>(call.closure), call.closure_bytes},
               built_in_variables()} {
  add_program_images(program_);
  GlobalMemory& memory = GlobalMemory::instance();
  for (const Region& variable : memory.variables()) {
    if (variable.name) global_.push_back(add(variable, variable.name));
  }

  const std::vector<std::string> names = split_arguments(site.arguments);
  for (std::size_t i = 0; i < call.argument_count; ++i) {
    const auto address = reinterpret_cast<Address>(call.arguments[i].pointer);
    const std::string name =
        names.size() == call.argument_count ? names[i] : "argument " + std::to_string(i + 1);
    if (call.arguments[i].is_null) null_arguments_.push_back(name);
    if (!address) continue;
    pointers_.push_back({address, call.arguments[i].element_bytes, name});
    // A host's static array is part of the program, but no more within a kernel's reach for that.
    if (!is_program(address) || memory.find(address)) continue;
    if (const std::optional<Range> variable = variable_at(address)) {
      global_.push_back(add({*variable, MemoryKind::kHost, {}}, pointers_.back().name));
    }
  }
}

Array* Arrays::add(const Region& region, std::string name) {
  return &arrays_.emplace_back(region, std::move(name), arrays_.size() << Array::kOffsetBits);
}

Array* Arrays::find_new(Address address) {
  const std::size_t window = shared_memory_.window_of(address);
  if (window < shared_memory_.variables().size()) return add_shared(window);

  const Region* region = GlobalMemory::instance().find(address);
  if (!region) return nullptr;
  for (Array* array : global_) {
    if (array->region.start == region->start) return array;  // The address is in its red zone.
  }
  return global_.emplace_back(add_allocation(*region));
}

// An allocation has no name or type of its own, so it borrows those of an argument.
Array* Arrays::add_allocation(Region region) {
  const auto pointer = std::find_if(pointers_.begin(), pointers_.end(), [&](const Pointer& p) {
    return p.address - region.start <= region.bytes;
  });
  const bool passed = pointer != pointers_.end();
  const std::size_t element_bytes = passed ? pointer->element_bytes : 1;
  region.layout = {region.bytes, element_bytes, {element_bytes}};
  if (!passed) {
    Array* array = add(region, "(" + with_commas(region.bytes) + " unnamed bytes)");
    array->has_type = false;
    return array;
  }
  const bool at_start = pointer->address == region.start;
  return add(region, at_start ? pointer->name : "(allocation of " + pointer->name + ")");
}

Array* Arrays::add_shared(std::size_t window) {
  const Region& region = shared_memory_.variables()[window];
  Array* array = add(region, region.name);
  array->cells.emplace(region.bytes);
  if (window != SharedMemory::kDynamicWindow) {
    // On a GPU the variables follow one another, which decides the bank that each starts in.
    array->traced_start += (static_shared_bytes_ + 15) / 16 * 16;
    static_shared_bytes_ += region.bytes;
  }
  shared_.resize(std::max(shared_.size(), window + 1));
  return shared_[window] = array;
}

Stray Arrays::trace_back(Address address) const {
  Stray stray{address, null_arguments_};
  Address nearest = 0;
  for (const Pointer& pointer : pointers_) {
    const Region* region = GlobalMemory::instance().find(pointer.address);
    if (!region && nearest < pointer.address && pointer.address <= address) {
      nearest = pointer.address;
      stray.argument = pointer.name;
    }
    // An int that has wrapped around is 2^32 below an index that would have been right.
    const auto element = static_cast<std::int64_t>(pointer.element_bytes);
    const std::int64_t index = static_cast<std::int64_t>(address - pointer.address) / element;
    const bool is_huge = INT_MIN <= index && index < -(1 << 24) && GlobalMemory::in_arena(address);
    if (region && index < 0 && region->contains(address + (element << 32))) {
      return {address, {}, pointer.name, index};
    }
    if (region && is_huge && !stray.wrapped_index) stray = {address, {}, pointer.name, index};
  }
  return stray;
}

}  // namespace course::sim
