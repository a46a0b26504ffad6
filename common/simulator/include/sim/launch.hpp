#pragma once

// What the rewriter turns a launch into. `add<<<grid, block>>>(x, n)` becomes
//
//   course::sim::launch({"add", "x, n", __FILE__, __LINE__, COURSE_SIM_UNIT},
//                       [=](const auto&... a) { add(a...); }, grid, block)(x, n)
//
// The lambda leaves it to the compiler to choose among templates and overloads.

#include <cstddef>
#include <cstdint>
#include <type_traits>
#include <utility>

#include "keywords.hpp"
#include "runtime_api.hpp"

namespace course::sim {

struct LaunchSite {
  const char* kernel;
  const char* arguments;  // As written, which is where findings get the names of arrays from.
  const char* file;
  int line;
  const char* unit = nullptr;  // The .cu file that was being compiled.
};

struct LaunchShape {
  dim3 grid;
  dim3 block;
  std::size_t dynamic_shared_bytes;
  cudaStream_t stream = nullptr;
};

inline unsigned threads_in(const LaunchShape& shape) {
  return shape.block.x * shape.block.y * shape.block.z;
}
inline std::uint64_t blocks_in(const LaunchShape& shape) {
  return std::uint64_t{shape.grid.x} * shape.grid.y * shape.grid.z;
}
inline uint3 block_at(const LaunchShape& shape, std::uint64_t number) {
  const auto row = static_cast<unsigned>(number / shape.grid.x);
  return {static_cast<unsigned>(number % shape.grid.x), row % shape.grid.y, row / shape.grid.y};
}

struct Argument {
  const volatile void* pointer = nullptr;  // Null for an argument that is not a pointer.
  std::size_t element_bytes = 1;
  bool is_null = false;

  // A number may have yet to be converted to its parameter's type.
  const void* value = nullptr;
  std::size_t bytes = 0;
  bool is_number = false;
  std::int64_t whole = 0;
  double real = 0;
};

// A kernel together with its arguments, without their types.
struct KernelCall {
  void (*run)(const void* closure);
  const void* closure;
  std::size_t closure_bytes;
  const Argument* arguments;
  std::size_t argument_count;
  Argument kernel;  // It has bytes if the launch names its kernel by a variable.
};

// Runs every thread of the grid, and returns when all have finished.
void run_grid(const LaunchSite& site, const LaunchShape& shape, const KernelCall& call);

// The rewriter starts each kernel with this, the names of its parameters, and its
// __launch_bounds__.
void enter_kernel(const char* parameters, unsigned most_threads = 0, unsigned least_blocks = 0,
                  unsigned most_in_cluster = 0);

template <class T>
Argument describe_argument(const T& value) {
  Argument argument{.is_null = std::is_null_pointer_v<T>,
                    .value = __builtin_addressof(value),
                    .bytes = sizeof value};
  using Element = std::remove_pointer_t<T>;
  if constexpr (std::is_arithmetic_v<T> || std::is_enum_v<T>) {
    argument.is_number = true;
    argument.real = static_cast<double>(value);
    argument.whole = static_cast<std::int64_t>(value);
  } else if constexpr (std::is_pointer_v<T> && !std::is_function_v<Element>) {
    argument.pointer = value;
    argument.is_null = !value;
    if constexpr (requires { sizeof(Element); }) argument.element_bytes = sizeof(Element);
  }
  return argument;
}

template <class Use, class Kernel, class... Values>
COURSE_SIM_INLINE void with_call(const Use& use, const Kernel& kernel, const Values&... values) {
  const auto closure = [kernel, values...] { kernel(values...); };
  const auto run = [](const void* self) { (*static_cast<decltype(&closure)>(self))(); };
  const Argument arguments[] = {describe_argument(values)..., {}};
  use(KernelCall{run,
                 &closure,
                 sizeof(closure),
                 arguments,
                 sizeof...(values),
                 {.value = &kernel, .bytes = std::is_empty_v<Kernel> ? 0 : sizeof kernel}});
}

template <class Kernel>
auto launch(LaunchSite site, Kernel kernel, dim3 grid, dim3 block, std::size_t shared_bytes = 0,
            cudaStream_t stream = nullptr) {
  // Both are inlined, so that the launch is at the caller's line.
  return [=](auto... values) __attribute__((always_inline)) {
    with_call(
        [&](const KernelCall& call) __attribute__((always_inline)) {
          run_grid(site, {grid, block, shared_bytes, stream}, call);
        },
        kernel, values...);
  };
}

// What a launch passes for a parameter that is a reference.
template <class T>
auto address_of(T&& object) {
  return __builtin_addressof(object);
}

// Some calls take a kernel as a `void*`. The rewriter puts this inside each such cast, so that the
// kernel's types are not lost with it.
class KeptCall;
KeptCall* keep(const KernelCall& call);
void remember_kernel(const void* kernel, const LaunchSite& site,
                     KeptCall* (*bind)(const void* kernel, void** arguments));

template <class... Parameters>
auto known_kernel(void (*kernel)(Parameters...), const char* name,
                  const char* file = __builtin_FILE(), int line = __builtin_LINE()) {
  const auto bind = [](const void* untyped, [[maybe_unused]] void** arguments) {
    KeptCall* kept = nullptr;
    if constexpr (!(std::is_reference_v<Parameters> || ...)) {
      [&]<std::size_t... kPlaces>(std::index_sequence<kPlaces...>) {
        with_call([&](const KernelCall& call) { kept = keep(call); },
                  reinterpret_cast<void (*)(Parameters...)>(const_cast<void*>(untyped)),
                  *static_cast<Parameters*>(arguments[kPlaces])...);
      }
      (std::index_sequence_for<Parameters...>{});
    }
    return kept;
  };
  remember_kernel(reinterpret_cast<const void*>(kernel), {name, "argument 1", file, line}, bind);
  return kernel;
}

}  // namespace course::sim

cudaError_t cudaLaunchKernel(const void* kernel, dim3 grid, dim3 block, void** arguments,
                             std::size_t shared_bytes = 0, cudaStream_t stream = nullptr);

template <class... Parameters>
COURSE_SIM_INLINE cudaError_t cudaLaunchKernel(void (*kernel)(Parameters...), dim3 grid, dim3 block,
                                               void** arguments, std::size_t shared_bytes = 0,
                                               cudaStream_t stream = nullptr,
                                               const char* file = __builtin_FILE(),
                                               int line = __builtin_LINE()) {
  return cudaLaunchKernel(
      reinterpret_cast<const void*>(course::sim::known_kernel(kernel, "kernel", file, line)), grid,
      block, arguments, shared_bytes, stream);
}
