#pragma once

// Mistakes that host code makes with device memory. Each check reports what it finds.

#include <optional>
#include <string_view>

#include "common/simulator/checks/finding.hpp"
#include "common/simulator/memory/access.hpp"

namespace course::sim {

// Reports a finding with one note. Returns false.
bool refuse(Fault fault, Code code, std::string title, std::string description, std::string hint);

// If the host may make this access: a range around it, all of which it may use in the same way.
std::optional<Range> harmless_around(const Range& access, Action action);
void report_host_access(const Range& access, Action action, Code code);  // If it may not.

// A pointer that the host passes to a kernel or a copy is not the bare name of a __device__
// variable.
bool check_is_no_symbol(Address address, Code code);

// The __device__ or __constant__ variable that a call such as cudaMemcpyToSymbol names, or null.
const Region* check_symbol(const void* symbol, Code code);

// One end of a cudaMemcpy or cudaMemset. `role` is "source" or "destination". Or an operand of a
// library.
enum class Side { kHost, kDevice, kEither };
bool check_transfer(const void* pointer, std::size_t bytes, Side expected, std::string_view role,
                    Code code, const char* library_call = nullptr);

bool refuse_wrong_free(std::string description, Code code);
bool check_free(const void* pointer, bool as_pinned, Code code);

// So that a finding can say that this call freed the memory, though it does not look like a free.
void note_device_reset(Code code);

}  // namespace course::sim
