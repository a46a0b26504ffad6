#include "common/simulator/runtime/host_code.hpp"

#include <link.h>

#include <fstream>
#include <regex>
#include <string_view>
#include <utility>

#include COURSE_BACKTRACE_HEADER  // It is in GCC's own folder, where clang++ does not look.

namespace course::sim {
namespace {

void ignore_error(void* /*data*/, const char* /*message*/, int /*number*/) {}

// libbacktrace knows only the libraries that were there when it started.
backtrace_state* debug_information() {
  static backtrace_state* state = nullptr;
  static std::uint64_t libraries = 0;
  dl_iterate_phdr(
      [](dl_phdr_info* image, std::size_t, void*) {
        if (std::exchange(libraries, image->dlpi_adds) != image->dlpi_adds)
          state = backtrace_create_state(nullptr, 0, ignore_error, nullptr);
        return 1;
      },
      nullptr);
  return state;
}

}  // namespace

SourceLine line_of(Code code) {
  // Called for each inlined function at that address, innermost first, until it returns 1.
  const auto visit = [](void* result, std::uintptr_t, const char* file, int line, const char*) {
    if (!file) return 0;
    *static_cast<SourceLine*>(result) = {file, line};
    return std::string_view(file).find("simulator/include/") == std::string_view::npos &&
                   std::string_view(file).find("/course-simulator/") == std::string_view::npos
               ? 1
               : 0;
  };
  SourceLine where;
  backtrace_pcinfo(debug_information(), code - 1, visit, ignore_error, &where);  // In the call.
  return where;
}

Symbol symbol_at(Address address) {
  const auto visit = [](void* result, Address, const char* name, Address start, std::size_t bytes) {
    if (name) *static_cast<Symbol*>(result) = {{start, bytes}, name};
  };
  Symbol symbol;
  backtrace_syminfo(debug_information(), address, visit, ignore_error, &symbol);
  return symbol;
}

std::string describe_allocation(const Region& region) {
  if (region.name)
    return std::string(region.layout.strides[0] ? "array `" : "variable `") + region.name + "`";
  const SourceLine where = line_of(region.made_at);
  std::ifstream file(where.file);
  std::string line;
  for (int number = 0; number < where.line; ++number) std::getline(file, line);
  const std::regex call(
      R"(cuda(?:Malloc\w*|HostAlloc|HostRegister)\s*\([^,]*?([\w.\[\]]+)\)?\s*,)");
  const std::sregex_iterator first(line.begin(), line.end(), call), end;
  return std::distance(first, end) == 1 ? "array `" + first->str(1) + "`" : "memory";
}

std::optional<Range> variable_at(Address address) {
  const Symbol symbol = symbol_at(address);
  return symbol.name.empty() ? std::nullopt : std::optional<Range>(symbol);
}

}  // namespace course::sim
