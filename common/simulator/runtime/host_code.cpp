// This file unwinds the host's stack, and looks up the source lines of its addresses with libdw.

#include "common/simulator/runtime/host_code.hpp"

#include <dwarf.h>
#include <elfutils/libdwfl.h>
#include <link.h>
#include <unistd.h>
#include <unwind.h>

#include <fstream>
#include <map>
#include <mutex>
#include <string_view>

namespace course::sim {
namespace {

// For each call that is under way, CallSites has an address inside the calling instruction. The
// innermost call comes first.
using CallSites = std::vector<Address>;

std::uint64_t libraries_ever_loaded() {
  std::uint64_t count = 0;
  dl_iterate_phdr(
      [](dl_phdr_info* image, std::size_t, void* result) {
        *static_cast<std::uint64_t*>(result) = image->dlpi_adds;
        return 1;
      },
      &count);
  return count;
}

// This function opens the program and the libraries that are loaded now. It uses only the debug
// information in those files, and not the C library's, which a system may keep elsewhere.
Dwfl* open_loaded_files() {
  static constexpr Dwfl_Callbacks kCallbacks = {
      .find_elf = dwfl_linux_proc_find_elf,
      .find_debuginfo = [](Dwfl_Module*, void**, const char*, Dwarf_Addr, const char*, const char*,
                           GElf_Word, char**) { return -1; },
      .section_address = nullptr,
      .debuginfo_path = nullptr};
  Dwfl* files = dwfl_begin(&kCallbacks);
  dwfl_linux_proc_report(files, getpid());
  dwfl_report_end(files, nullptr, nullptr);
  return files;
}

// A file's name may be relative to the folder that the compiler ran in.
SourceLine source_line_in(Dwarf_Die* unit, const char* file, int line) {
  if (!file) return {};
  Dwarf_Attribute attribute;
  const char* folder = dwarf_formstring(dwarf_attr(unit, DW_AT_comp_dir, &attribute));
  return {file[0] == '/' || !folder ? file : std::string(folder) + '/' + file, line};
}

SourceLine call_of_inlined(Dwarf_Die* unit, Dwarf_Die* function) {
  Dwarf_Attribute attribute;
  Dwarf_Word file = 0, line = 0;
  Dwarf_Files* files = nullptr;
  dwarf_formudata(dwarf_attr(function, DW_AT_call_file, &attribute), &file);
  dwarf_formudata(dwarf_attr(function, DW_AT_call_line, &attribute), &line);
  dwarf_getsrcfiles(unit, &files, nullptr);
  return source_line_in(unit, dwarf_filesrc(files, file, nullptr, nullptr), static_cast<int>(line));
}

// This function searches below `parent` for the functions that were inlined at `address`, and adds
// the lines that call them. A lambda's code is described inside its parent, though its addresses
// lie elsewhere.
bool add_inlined_calls(Dwarf_Die* unit, Dwarf_Die* parent, Dwarf_Addr address, CallStack& lines) {
  Dwarf_Die child;
  for (int status = dwarf_child(parent, &child); status == 0;
       status = dwarf_siblingof(&child, &child)) {
    const bool is_here = dwarf_haspc(&child, address) == 1;
    const bool is_inlined = dwarf_tag(&child) == DW_TAG_inlined_subroutine;
    if (is_inlined && !is_here) continue;
    const bool is_below = add_inlined_calls(unit, &child, address, lines);
    if (is_inlined) lines.push_back(call_of_inlined(unit, &child));
    if (is_here || is_below) return true;
  }
  return false;
}

bool is_generated_or_ours(const SourceLine& where) {
  const auto has = [&](const char* part) { return where.file.find(part) != std::string::npos; };
  return has("simulator/runtime/") || has("/course-simulator/") || has(".cudafe1.");
}

// The path is empty if every loaded file may be the user's.
std::string& users_library() {
  static auto& path = *new std::string;
  return path;
}

bool may_be_users(Dwfl_Module* file) {
  if (users_library().empty()) return true;
  return file && users_library() == dwfl_module_info(file, nullptr, nullptr, nullptr, nullptr,
                                                     nullptr, nullptr, nullptr);
}

CallStack read_lines_at(Dwfl* files, Address address) {
  Dwfl_Module* file = dwfl_addrmodule(files, address);
  if (!may_be_users(file)) return {};
  Dwarf_Addr bias = 0;
  // clang++ writes no index of addresses, so each compilation unit is asked in turn.
  for (Dwarf_Die* unit = nullptr; (unit = dwfl_module_nextcu(file, unit, &bias));) {
    if (dwarf_haspc(unit, address - bias) != 1) continue;
    Dwarf_Line* row = dwarf_getsrc_die(unit, address - bias);
    int line = 0;
    dwarf_lineno(row, &line);
    CallStack lines = {source_line_in(unit, dwarf_linesrc(row, nullptr, nullptr), line)};
    add_inlined_calls(unit, unit, address - bias, lines);
    std::erase_if(lines, is_generated_or_ours);
    return users_lines(lines);
  }
  return {};
}

CallStack lines_of_calls(const CallSites& calls) {
  static constinit std::mutex one_at_a_time;
  static auto& known = *new std::map<Address, CallStack>;
  static Dwfl* files = nullptr;
  static std::uint64_t libraries = 0;
  const std::lock_guard lock(one_at_a_time);
  if (std::exchange(libraries, libraries_ever_loaded()) != libraries_ever_loaded()) {
    dwfl_end(std::exchange(files, open_loaded_files()));
    known.clear();
  }
  CallStack all;
  for (const Address call : calls) {
    const auto [entry, is_new] = known.try_emplace(call);
    if (is_new) entry->second = read_lines_at(files, call);
    all.insert(all.end(), entry->second.begin(), entry->second.end());
  }
  return all;
}

Code intern_calls(const CallSites& calls) {
  static constinit std::mutex one_at_a_time;
  // The map is never destroyed, because static objects may still use CUDA.
  static auto& codes = *new std::map<CallSites, Code>;
  const std::lock_guard lock(one_at_a_time);
  Code& code = codes[calls];
  if (!code) code = reserve_codes(1, [calls](std::uint32_t) { return lines_of_calls(calls); });
  return code;
}

// For `cudaMalloc((void**)&a, bytes)`, the result is "a". It is empty unless the line has exactly
// one such call.
std::string pointer_allocated_in(std::string_view line) {
  constexpr std::string_view kNameLetters =
      "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_.[]";
  std::vector<std::string_view> names;
  for (const std::string_view call : {"cudaMalloc", "cudaHostAlloc", "cudaHostRegister"}) {
    for (std::size_t at = line.find(call); at != line.npos; at = line.find(call, at + 1)) {
      const std::size_t comma = line.find(',', at);
      if (comma == line.npos) return "";
      const std::string_view text = line.substr(0, line.find_last_not_of(") ", comma - 1) + 1);
      names.push_back(text.substr(text.find_last_not_of(kNameLetters) + 1));
    }
  }
  return std::string(names.size() == 1 ? names.front() : "");
}

}  // namespace

// Unlike backtrace(), the unwinder says which address is that of an instruction that crashed.
Code host_caller() {
  CallSites calls;
  _Unwind_Backtrace(
      [](_Unwind_Context* frame, void* result) {
        constexpr std::size_t kMostCalls = 64;  // The rest of a deeper stack is ignored.
        CallSites& found = *static_cast<CallSites*>(result);
        int was_interrupted = 0;
        const Address next = _Unwind_GetIPInfo(frame, &was_interrupted);
        if (next) found.push_back(was_interrupted ? next : next - 1);
        return found.size() < kMostCalls ? _URC_NO_REASON : _URC_END_OF_STACK;
      },
      &calls);
  return intern_calls(calls);
}

void show_only_lines_of(std::string library) { users_library() = std::move(library); }

Code code_of_call(const void* return_address) {
  return intern_calls({reinterpret_cast<Address>(return_address) - 1});
}

std::string describe_allocation(const Region& region) {
  if (region.is_variable())
    return (region.layout.strides.empty() ? "variable `" : "array `") + region.name + "`";
  const SourceLine where = line_of(region.made_at);
  std::ifstream file(where.file);
  std::string line;
  for (int number = 0; number < where.line; ++number) std::getline(file, line);
  const std::string name = pointer_allocated_in(line);
  return name.empty() ? "memory" : "array `" + name + "`";
}

}  // namespace course::sim
