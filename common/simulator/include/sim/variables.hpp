#pragma once

// What the rewriter turns declarations of variables into.

#include <cstddef>
#include <type_traits>

namespace course::sim {

// Enough of a variable's type to check an access and to print it as `tile[1][0]`.
struct Layout {
  static constexpr int kMostAxes = 4;

  std::size_t bytes = 0;  // 0 for dynamic shared memory, whose size comes with the launch.
  std::size_t element_bytes = 1;
  std::size_t strides[kMostAxes] = {};  // In bytes, outermost first; 0 past the last axis.
};

template <class T, int Axis = 0>
constexpr Layout layout_of() {
  if constexpr (std::is_array_v<T> && Axis < Layout::kMostAxes) {
    using Element = std::remove_extent_t<T>;
    Layout layout = layout_of<Element, Axis + 1>();
    layout.bytes = std::extent_v<T> * sizeof(Element);
    layout.strides[Axis] = sizeof(Element);
    return layout;
  } else {
    return {sizeof(T), sizeof(T), {}};
  }
}

enum class Storage { kDevice, kConstant, kManaged };

void* declare_shared(const char* name, const Layout& layout);
void declare_variable(const char* name, const volatile void* address, const Layout& layout,
                      Storage storage, bool is_const);

void* declare_local(const char* name, const volatile void* address, const Layout& layout,
                    bool is_set);

// A kernel's array, or its variable that starts with no value, moves off the stack, to where the
// tracer can watch it.
template <class T>
[[gnu::always_inline]] inline T& local([[maybe_unused]] const char* name, T& variable,
                                       [[maybe_unused]] bool is_set) {
#ifdef COURSE_SIM_TRACED
  if constexpr (std::is_trivially_default_constructible_v<T> &&
                std::is_trivially_destructible_v<T>) {
    static constexpr Layout kLayout = layout_of<T>();
    return *static_cast<T*>(declare_local(name, __builtin_addressof(variable), kLayout, is_set));
  }
#endif
  return variable;
}

// A worker runs one block at a time, so one copy of each shared variable serves all of its blocks.
template <class T>
[[gnu::always_inline]] inline T& shared(const char* name) {
  static constexpr Layout kLayout = layout_of<T>();
  return *static_cast<T*>(declare_shared(name, kLayout));
}

template <class T>
bool variable(const char* name, T& variable, Storage storage) {
  constexpr Layout kLayout = layout_of<T>();
  declare_variable(name, __builtin_addressof(variable), kLayout, storage, std::is_const_v<T>);
  return true;
}

}  // namespace course::sim
