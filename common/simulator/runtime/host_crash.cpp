// This file handles the signals of a crash, and guesses the cause from the signal and the address.

#include "common/simulator/runtime/host_crash.hpp"

#include <fmt/format.h>
#include <sys/resource.h>

#include <csignal>
#include <cstdio>

#include "common/simulator/runtime/entry.hpp"
#include "common/simulator/runtime/host_checks.hpp"
#include "common/support/text.hpp"

namespace course::sim {
namespace {

void (*finish_after_crash)() = nullptr;
Address stack_top = 0;

struct CrashCause {
  std::string description, hint;
};

std::size_t stack_limit() {
  rlimit limit{};
  getrlimit(RLIMIT_STACK, &limit);
  return limit.rlim_cur;
}

CrashCause cause_of_crash(int signal, Address address) {
  // An address below the first limit comes from a null pointer. An address within the second limit
  // of the stack's top comes from a stack overflow.
  constexpr Address kReachOfNull = 1 << 16, kLargestFrame = Address{1} << 32;
  if (signal == SIGFPE) return {"divides an integer by zero", "check the divisor first."};
  if (signal == SIGILL || signal == SIGTRAP) {
    return {"runs an illegal instruction",
            "a function that should return a value may have ended without one."};
  }
  if (is_in_runtime) {
    return {fmt::format("uses the invalid address {:#x} inside this call", address),
            "check the call's host pointers, and that each host array has as many bytes as the "
            "call is told."};
  }
  if (address < stack_top && stack_top - address < kLargestFrame) {
    return {"overflows its stack",
            fmt::format("local variables must fit in {}. Keep a large array in a std::vector.",
                        as_bytes(stack_limit()))};
  }
  return {fmt::format("uses the invalid address {:#x}", address),
          address < kReachOfNull
              ? "the pointer is null, or nearly so. Check that it was given memory."
              : "check this line's pointers and indices. This is host code, so no kernel is at "
                "fault."};
}

// A signal handler may not usually do this much. But the process is about to die in any case.
void on_host_crash(int signal, siginfo_t* details, void* /*context*/) {
  const CrashCause cause = cause_of_crash(signal, reinterpret_cast<Address>(details->si_addr));
  is_in_runtime = true;
  std::fflush(stdout);
  report_mistake(Fault::kCrash, host_caller(), "the host crashed", "the host " + cause.description,
                 cause.hint);
  finish_after_crash();
  std::raise(signal);
}

}  // namespace

void report_host_crashes(void (*finish)()) {
  finish_after_crash = finish;
  stack_top = reinterpret_cast<Address>(__builtin_frame_address(0));

  // The stack may be what overflowed, so the handler needs a stack of its own.
  const Range spare = *new Mapping(4 << 20);
  const stack_t stack{reinterpret_cast<void*>(spare.start), 0, spare.bytes};
  sigaltstack(&stack, nullptr);

  struct sigaction action {};
  action.sa_sigaction = on_host_crash;
  action.sa_flags = SA_SIGINFO | SA_ONSTACK | SA_RESETHAND;
  for (const int signal : {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP})
    sigaction(signal, &action, nullptr);
}

}  // namespace course::sim
