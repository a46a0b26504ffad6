#pragma once

#include <functional>
#include <string>

namespace course::sim {

// A benchmark does the same work again and again. Once that is seen to leave all of the device's
// memory as it found it, it need not be done again while the memory is the same.
//
// `signature` stands for all that the work depends on besides that memory.
void run_unless_in_vain(const std::string& signature, const std::function<void()>& work);

template <class... Values>
std::string bytes_of(const Values&... values) {
  return (std::string(reinterpret_cast<const char*>(&values), sizeof values) + ...);
}

inline constinit std::size_t repeats_in_vain = 0;  // That were left out.

}  // namespace course::sim
