// This file reads the call stack with backtrace(), and turns an address into a line with the
// program addr2line.

#include "common/grader/cpu/answer_lines.hpp"

#include <dlfcn.h>
#include <execinfo.h>
#include <fmt/format.h>

#include <cstdlib>

#include "common/support/process.hpp"
#include "common/support/text.hpp"

namespace course {

ReturnAddresses return_addresses() {
  constexpr int kMostCalls = 64;
  ReturnAddresses calls(kMostCalls);
  calls.resize(backtrace(calls.data(), kMostCalls));
  return calls;
}

// The debug information calls the answer's file "answer", because the compiler read it through that
// link.
sim::SourceLine line_in_answer(const ReturnAddresses& calls, const std::filesystem::path& answer) {
  for (void* address : calls) {
    Dl_info library{};
    if (!dladdr(address, &library) || !std::string_view(library.dli_fname).ends_with("/answer.so"))
      continue;
    // A return address lies just after its call.
    const auto call = static_cast<char*>(address) - static_cast<char*>(library.dli_fbase) - 1;
    const Finished places = capture_program({"addr2line", "--inlines", "--basenames", "-e",
                                             library.dli_fname, fmt::format("{:#x}", call)});
    for (const std::string& place : split(places.output, '\n')) {
      if (place.starts_with("answer:")) return {answer, std::atoi(split(place, ':')[1].c_str())};
    }
  }
  return {answer};
}

}  // namespace course
