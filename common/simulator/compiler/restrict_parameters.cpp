// This file writes and searches the list of a file's __restrict__ parameters.

#include "common/simulator/compiler/restrict_parameters.hpp"

#include <fmt/format.h>

namespace course::sim {
namespace {

constexpr std::string_view kRestrictLine = "__restrict__ parameter ";

}  // namespace

// A stub looks like `void __device_stub__Z3addPf(float *__restrict__ __par0) {`.
std::string list_restrict_parameters(std::string_view stubs) {
  constexpr std::string_view kParameter = "__restrict__ __par", kStub = "__device_stub_";
  std::string list;
  for (std::size_t at = stubs.find(kParameter); at != stubs.npos;
       at = stubs.find(kParameter, at + 1)) {
    const std::string_view name = stubs.substr(stubs.rfind(kStub, at) + kStub.size());
    const std::string_view number = stubs.substr(at + kParameter.size());
    list += fmt::format("{}{} of {}\n", kRestrictLine,
                        number.substr(0, number.find_first_not_of("0123456789")),
                        name.substr(0, name.find('(')));
  }
  return list;
}

// The stub of an `extern "C"` kernel has a mangled name, though the kernel itself does not.
bool is_restrict_parameter(std::string_view list, const std::string& kernel_symbol,
                           std::size_t number) {
  const std::string name = kernel_symbol.starts_with("_Z")
                               ? kernel_symbol + '\n'
                               : fmt::format("_Z{}{}", kernel_symbol.size(), kernel_symbol);
  return list.find(fmt::format("{}{} of {}", kRestrictLine, number, name)) != list.npos;
}

}  // namespace course::sim
