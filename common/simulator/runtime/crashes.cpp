#include "common/simulator/runtime/crashes.hpp"

#include <sys/time.h>

#include <array>

#include "common/simulator/diagnosis/findings.hpp"
#include "common/simulator/runtime/block.hpp"
#include "common/support/host.hpp"
#include "common/support/text.hpp"

namespace course::sim {
namespace {

constexpr std::array kSignals = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT};
std::array<struct sigaction, kSignals.size()> previous_actions;
std::uint64_t most_seconds = 0;

std::string cause_of(int signal, Address address) {
  if (signal == SIGFPE) return "divides an integer by zero";
  if (signal == SIGABRT) return "fails an assertion";
  if (signal == SIGILL) return "runs off the end of a function that should return a value";
  if (!FiberPool::is_stack(address)) return "uses an invalid address";
  if (!address_limit()) return "overflows its stack";
  return "overflows its stack, which `ulimit -v` keeps under " + as_bytes(FiberPool::stack_bytes());
}

// The kernel itself raised the signal, so no other work was interrupted, and it is safe to do
// more here than a handler usually may.
void on_signal(int signal, siginfo_t* information, void* /*context*/) {
  Block::listener = nullptr;
  Block& block = *Block::running();
  const Culprit who = block.culprit(block.tracer() ? block.tracer()->latest_code() : 0);
  if (!block.is_quiet) {
    flag({Fault::kCrash, who.code}, [&] {
      return explain_crash(who, cause_of(signal, reinterpret_cast<Address>(information->si_addr)));
    });
  }
  block.stop(signal == SIGSEGV ? cudaErrorIllegalAddress : cudaErrorLaunchFailure);
}

// It comes to whichever worker is busy. That may be between two threads' turns, and must then wait.
void on_second(int /*signal*/, siginfo_t* /*information*/, void* /*context*/) {
  Block* block = Block::running();
  if (block && static_cast<std::uint64_t>(++block->seconds) > most_seconds && block->is_in_thread)
    block->stop(cudaErrorLaunchTimeout);
}

void handle(int signal, void (*handler)(int, siginfo_t*, void*), struct sigaction* previous) {
  struct sigaction action {};
  action.sa_sigaction = handler;
  action.sa_flags = SA_SIGINFO | SA_ONSTACK | SA_NODEFER | SA_RESTART;  // It may never return.
  sigaction(signal, &action, previous);
}

void tick_every(int seconds) {  // Of the CPU's time.
  const itimerval timer{{seconds, 0}, {seconds, 0}};
  setitimer(ITIMER_VIRTUAL, &timer, nullptr);
}

}  // namespace

CrashGuard::CrashGuard() {
  for (std::size_t i = 0; i < kSignals.size(); ++i)
    handle(kSignals[i], on_signal, &previous_actions[i]);
}

CrashGuard::~CrashGuard() {
  for (std::size_t i = 0; i < kSignals.size(); ++i)
    sigaction(kSignals[i], &previous_actions[i], nullptr);
}

SpareStack::SpareStack() {
  static thread_local const Range spare = *new Mapping(1 << 20);
  const stack_t stack{reinterpret_cast<void*>(spare.start), 0, spare.bytes};
  sigaltstack(&stack, &previous_);
}

SpareStack::~SpareStack() { sigaltstack(&previous_, nullptr); }

Watchdog::Watchdog(std::uint64_t loop_limit) {
  constexpr std::uint64_t kLeastTripsInASecond = 10'000'000;
  most_seconds = 1 + loop_limit / kLeastTripsInASecond;
  handle(SIGVTALRM, on_second, nullptr);
  tick_every(1);
}

Watchdog::~Watchdog() { tick_every(0); }

}  // namespace course::sim
