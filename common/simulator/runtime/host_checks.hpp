#pragma once

// Mistakes that host code makes with device memory. Each check reports what it finds.

#include <array>
#include <sim/runtime_api.hpp>
#include <string_view>

#include "common/simulator/trace/access.hpp"

namespace course::sim {

// Reports a finding with one note. Returns false.
bool refuse(Fault fault, Code code, std::string title, std::string deed, std::string hint);

void check_host_access(const Access& access);

// The allocations that lately passed that check while the device was idle. They need no other until
// it is given work, or memory is freed.
inline constinit std::array<Range, 4> harmless_to_host;

// The variable at that address, if the rewriter did not see it: a template or a macro declares it.
Region* adopt_variable(Address address);

// A pointer that the host passes to a kernel or a copy is not the bare name of a __device__
// variable.
bool check_is_no_symbol(Address address, Code code);

// One end of a cudaMemcpy or cudaMemset. `role` is "source" or "destination". Or an operand of a
// library.
enum class Side { kHost, kDevice, kEither };
bool check_transfer(const void* pointer, std::size_t bytes, Side expected, std::string_view role,
                    Code code, const char* library_call = nullptr);

bool refuse_wrong_free(std::string deed, Code code);
bool check_free(const void* pointer, bool as_pinned, Code code);

}  // namespace course::sim
