// This file defines the functions through which nvcc's host code registers its kernels and
// variables. It then finds them again by their addresses on the host.

#include "common/simulator/runtime/modules.hpp"

#include <link.h>

#include "common/simulator/compiler/deferred.hpp"
#include "common/simulator/memory/global_memory.hpp"
#include "common/simulator/ptx/module.hpp"
#include "common/simulator/runtime/entry.hpp"
#include "common/support/error.hpp"

namespace course::sim {
namespace {

using ptx::Form;

// nvcc's host code holds a handle to a Registration, which stands for one fat binary.
struct Registration {
  ptx::Module module;
  // Each entry has the host's pointer to a managed variable, and the variable's name.
  std::vector<std::pair<void**, const char*>> managed_variables;
};

struct Symbol {
  ptx::Module* module;
  const char* name;
};

struct Registry {
  // Object files have added this code, and no fat binary has been registered for it yet.
  std::vector<DeviceCode> unclaimed;
  std::deque<Registration> registrations;
  std::map<const void*, Symbol> functions, variables;  // The key is the address on the host.
  std::map<const void*, Kernel> kernels;
  std::deque<std::string> deferred_packages;
};

Registry& registry() {
  // The registry is never destroyed, because static objects may still launch kernels.
  static auto& all = *new Registry;
  return all;
}

Registration& registration_of(void** handle) { return *reinterpret_cast<Registration*>(handle); }

Region* storage_of(ptx::Module& module, std::string_view name, ptx::File* file = nullptr) {
  const auto variable = module.find_variable(Form::kOptimised, name, file);
  if (!variable || variable.text->space == "shared") return nullptr;
  return &module.storage(Form::kOptimised, variable);
}

// Each kernel of a deferred file gets a module of its own.
ptx::Module* module_with_code_of(const Symbol& kernel) {
  const std::deque<ptx::File>& files = kernel.module->files();
  if (files.empty() || files.front().code.preprocessed.empty()) return kernel.module;
  Registry& all = registry();
  all.deferred_packages.push_back(compile_deferred(files.front().code, kernel.name));
  ptx::Module& module = all.registrations.emplace_back().module;
  module.add(unpack(all.deferred_packages.back().data()));
  return &module;
}

// The stand-in of a const variable has the variable's value, so the host may read it.
bool is_read_only(Address address) {
  const auto visit = [](dl_phdr_info* image, std::size_t, void* wanted) {
    for (const auto& segment : std::span(image->dlpi_phdr, image->dlpi_phnum)) {
      const Range range{image->dlpi_addr + segment.p_vaddr, segment.p_memsz};
      if (segment.p_type == PT_LOAD && !(segment.p_flags & PF_W) &&
          range.contains(*static_cast<Address*>(wanted)))
        return 1;
    }
    return 0;
  };
  return dl_iterate_phdr(visit, &address) == 1;
}

}  // namespace

Kernel::Kernel(ptx::Module& module, std::string symbol)
    : module_(module), symbol_(std::move(symbol)), name_(kernel_name(symbol_)) {
  const auto definition = module.find_function(Form::kOptimised, symbol_);
  text_ = definition.text;
  file_ = definition.file;
  const std::vector<std::size_t> offsets = ptx::parameter_offsets(*text_);
  for (std::size_t i = 0; i < text_->parameters.size(); ++i)
    parameters_.push_back({offsets[i], text_->parameters[i].bytes});
}

unsigned Kernel::product_of(std::string_view directive) const {
  const auto found = text_->directives.find(directive);
  if (found == text_->directives.end()) return 0;
  unsigned product = 1;
  for (const std::int64_t factor : found->second) product *= factor;
  return product;
}

unsigned Kernel::most_threads() const { return product_of("maxntid"); }
unsigned Kernel::required_threads() const { return product_of("reqntid"); }
unsigned Kernel::most_blocks_in_cluster() const { return product_of("maxclusterrank"); }
bool Kernel::needs_cluster() const { return text_->directives.contains("explicitcluster"); }

std::optional<dim3> Kernel::declared_cluster() const {
  const auto found = text_->directives.find("reqnctapercluster");
  if (found == text_->directives.end()) return std::nullopt;
  std::vector<std::int64_t> size = found->second;
  size.resize(3, 1);
  return dim3(size[0], size[1], size[2]);
}

const DeviceCode& Kernel::device_code() const { return file_->code; }

const CompiledKernel& Kernel::compiled(const Gpu& gpu, Detail detail) const {
  const CompiledKernel*& kernel = compiled_[{gpu.architecture, detail}];
  if (!kernel) kernel = listing_of(device_code(), gpu.architecture, detail).find(symbol_);
  if (!kernel)
    throw InputError("nvcc makes no code of `" + name_ + "` for " + std::string(gpu.title));
  return *kernel;
}

const Region* Kernel::variable(const std::string& symbol) const {
  return storage_of(module_, symbol, file_);
}

Kernel* find_kernel(const void* function) {
  Registry& all = registry();
  if (const auto known = all.kernels.find(function); known != all.kernels.end())
    return &known->second;
  const auto symbol = all.functions.find(function);
  if (symbol == all.functions.end()) return nullptr;
  ptx::Module* const module = module_with_code_of(symbol->second);
  const char* const name = symbol->second.name;
  if (!module->find_function(Form::kOptimised, name)) return nullptr;
  return &all.kernels.try_emplace(function, *module, name).first->second;
}

Kernel* find_kernel(ptx::Module& module, Address pointer) {
  for (const auto& [on_host, symbol] : registry().functions) {
    if (symbol.module != &module) continue;
    const auto function = module.find_function(Form::kOptimised, symbol.name);
    if (function && module.address_of(function) == pointer) return find_kernel(on_host);
  }
  return nullptr;
}

std::vector<const Kernel*> known_kernels() {
  std::vector<const Kernel*> kernels;
  for (const auto& [function, kernel] : registry().kernels) kernels.push_back(&kernel);
  return kernels;
}

Region* find_variable(const void* symbol) {
  if (const auto known = registry().variables.find(symbol); known != registry().variables.end())
    return storage_of(*known->second.module, known->second.name);
  Region* region = GlobalMemory::instance().find(reinterpret_cast<Address>(symbol));
  return region && region->kind == MemoryKind::kManaged && region->is_variable() ? region : nullptr;
}

void reset_modules() {
  for (Registration& registration : registry().registrations) registration.module.reset_variables();
}

}  // namespace course::sim

using namespace course::sim;

// nvcc's host code calls these functions before main(). crt/host_runtime.h declares them.
// NOLINTBEGIN(bugprone-reserved-identifier, readability-identifier-naming)
extern "C" {

void course_sim_add_device_code(const char* package) {
  const ApiLock lock;
  registry().unclaimed.push_back(unpack(package));
}

// The fat binary itself is for a real GPU, and is ignored. An ordinary object file has just added
// its own code. A device link takes all the relocatable code so far.
void** __cudaRegisterFatBinary(void* /*fat_binary*/) {
  const ApiLock lock;
  std::vector<DeviceCode>& unclaimed = registry().unclaimed;
  Registration& registration = registry().registrations.emplace_back();
  const bool is_ordinary = !unclaimed.empty() && !unclaimed.back().is_relocatable;
  const auto first = is_ordinary ? unclaimed.end() - 1 : unclaimed.begin();
  for (auto code = first; code != unclaimed.end(); ++code) registration.module.add(*code);
  unclaimed.erase(first, unclaimed.end());
  return reinterpret_cast<void**>(&registration);
}

void __cudaRegisterFatBinaryEnd(void** /*handle*/) {}
void __cudaUnregisterFatBinary(void** /*handle*/) {}

// If several files instantiate one template, the linker keeps one host function. The first
// registration counts.
void __cudaRegisterFunction(void** handle, const char* on_host, char* /*on_device*/,
                            const char* name, int /*thread_limit*/, uint3* /*thread*/,
                            uint3* /*block*/, dim3* /*block_size*/, dim3* /*grid_size*/,
                            int* /*warp_size*/) {
  const ApiLock lock;
  registry().functions.try_emplace(on_host, Symbol{&registration_of(handle).module, name});
}

void __cudaRegisterVar(void** handle, char* on_host, char* /*on_device*/, const char* name,
                       int /*is_extern*/, std::size_t bytes, int /*is_constant*/,
                       int /*is_global*/) {
  const ApiLock lock;
  ptx::Module& module = registration_of(handle).module;
  registry().variables.try_emplace(on_host, Symbol{&module, name});
  const auto start = reinterpret_cast<Address>(on_host);
  const auto variable = is_read_only(start) ? ptx::Definition<ptx::Declaration>{}
                                            : module.find_variable(Form::kOptimised, name);
  if (!variable) return;
  Region stand_in = ptx::region_for(variable, MemoryKind::kStandIn);
  static_cast<Range&>(stand_in) = {start, bytes};
  GlobalMemory::instance().declare(stand_in);
}

void __cudaRegisterManagedVar(void** handle, void** on_host, char* /*on_device*/, const char* name,
                              int /*is_extern*/, std::size_t /*bytes*/, int /*is_constant*/,
                              int /*is_global*/) {
  const ApiLock lock;
  registration_of(handle).managed_variables.emplace_back(on_host, name);
}

// The host calls this before it first uses a __managed__ variable.
char __cudaInitModule(void** handle) {
  const ApiLock lock;
  Registration& registration = registration_of(handle);
  for (const auto& [on_host, name] : registration.managed_variables) {
    if (const Region* region = storage_of(registration.module, name))
      *on_host = reinterpret_cast<void*>(region->start);
  }
  return 1;
}

}  // extern "C"
// NOLINTEND(bugprone-reserved-identifier, readability-identifier-naming)
