#pragma once

// This file finds the mistakes that host code makes with device memory. Each check reports what it
// finds, and a check that returns a bool returns true if all is well.

#include <optional>
#include <string_view>

#include "common/simulator/checks/finding.hpp"
#include "common/simulator/memory/access.hpp"

namespace course::sim {

// This function reports a finding that has one note, at `code`. It always returns false.
bool report_mistake(Fault fault, Code code, std::string title, std::string description,
                    std::string hint);

// If the host may make this access, the result is a range around it that the host may use in the
// same way. Otherwise the result is empty.
std::optional<Range> allowed_range_around(const Range& access, Action action);
// Call this function for an access that the host may not make.
void report_host_access(const Range& access, Action action, Code code);

// The host must not pass the address of a __device__ variable to a kernel or a copy. On the host,
// that address is only a stand-in, which is no device memory.
bool check_is_no_symbol(Address address, Code code);

// The result is the __device__ or __constant__ variable that a call such as cudaMemcpyToSymbol
// names. It is null if there is no such variable.
const Region* check_symbol(const void* symbol, Code code);

// check_transfer() checks one end of a cudaMemcpy or cudaMemset, or an operand of a library's call.
// `role` is a word such as "source" or "destination".
enum class Side { kHost, kDevice, kEither };
bool check_transfer(const void* pointer, std::size_t bytes, Side expected, std::string_view role,
                    Code code, const char* library_call = nullptr);

bool report_wrong_free(std::string description, Code code);
bool check_free(const void* pointer, bool as_pinned, Code code);

// This function remembers the call, so that a later finding can say that the reset freed the
// memory.
void note_device_reset(Code code);

}  // namespace course::sim
