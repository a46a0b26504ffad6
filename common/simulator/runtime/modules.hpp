#pragma once

// This file keeps the kernels and the device variables that the program's object files register
// when the program starts.

#include <vector_types.h>

#include <optional>

#include "common/simulator/compiler/machine_code.hpp"
#include "common/simulator/memory/region.hpp"

namespace course::sim {

namespace ptx {
class File;
class Module;
struct FunctionText;
}  // namespace ptx

// A Kernel is one __global__ function, with its PTX, its machine code and its attributes.
class Kernel {
 public:
  // A Parameter says where one argument lies in Launch::parameters.
  struct Parameter {
    std::size_t offset, bytes;
  };

  Kernel(ptx::Module& module, std::string symbol);

  const std::string& symbol() const { return symbol_; }
  const std::string& name() const { return name_; }  // An example is "tiled<16>".
  const std::vector<Parameter>& parameters() const { return parameters_; }
  std::size_t parameter_bytes() const {
    return parameters_.empty() ? 0 : parameters_.back().offset + parameters_.back().bytes;
  }

  // These limits come from __launch_bounds__ and __block_size__. Each is 0 if it was not given.
  unsigned most_threads() const;
  unsigned required_threads() const;
  unsigned most_blocks_in_cluster() const;

  // These two come from __cluster_dims__, which may leave the size to the launch.
  std::optional<dim3> declared_cluster() const;
  bool needs_cluster() const;

  // These functions give the code of the kernel's file, and what ptxas made of the kernel for a
  // GPU. The last two may throw InputError.
  const DeviceCode& device_code() const;
  const CompiledKernel& compiled(const Gpu& gpu, Detail detail) const;
  Resources resources(const Gpu& gpu) const { return compiled(gpu, Detail::kResources).resources; }

  // This finds a __device__ or __constant__ variable that the kernel's code names, or gives null.
  const Region* variable(const std::string& symbol) const;

  ptx::Module& module() const { return module_; }

  ptx::File& file() const { return *file_; }

  // cudaFuncSetAttribute sets these.
  std::optional<std::size_t> most_dynamic_shared_bytes;
  int preferred_carveout = -1;
  dim3 required_cluster = {0, 0, 0};
  bool allows_large_clusters = false;

 private:
  unsigned product_of(std::string_view directive) const;

  ptx::Module& module_;
  std::string symbol_, name_;
  const ptx::FunctionText* text_;
  ptx::File* file_;
  std::vector<Parameter> parameters_;
  mutable std::map<std::pair<int, Detail>, const CompiledKernel*> compiled_;
};

// `function` is a __global__ function's address on the host, or a cudaKernel_t. For anything else,
// the result is null.
Kernel* find_kernel(const void* function);

// This does the same for a pointer that the module's device code has made.
Kernel* find_kernel(ptx::Module& module, Address pointer);

// The result lists the kernels that the program has launched or asked about.
std::vector<const Kernel*> known_kernels();

// `symbol` is the host's stand-in for a device variable, or the address of a managed variable. For
// anything else, the result is null.
Region* find_variable(const void* symbol);

// After cudaDeviceReset, variables get their first values again. The kernels' attributes stay.
void reset_modules();

}  // namespace course::sim
