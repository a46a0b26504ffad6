#include "common/simulator/memory/code.hpp"

#include <map>
#include <mutex>

namespace course::sim {
namespace {

struct Reservations {
  std::mutex lock;
  std::map<Code, std::function<CallStack(std::uint32_t)>> by_first_code;
  Code next = 1;
};

Reservations& reservations() {
  // It is never destroyed, because static objects may still use CUDA.
  static auto& all = *new Reservations;
  return all;
}

}  // namespace

Code reserve_codes(std::uint32_t count, std::function<CallStack(std::uint32_t)> resolve) {
  Reservations& all = reservations();
  const std::lock_guard one_at_a_time(all.lock);
  const Code first = all.next;
  all.next += count;
  all.by_first_code.emplace(first, std::move(resolve));
  return first;
}

CallStack call_stack(Code code) {
  if (code == 0) return {};
  std::unique_lock one_at_a_time(reservations().lock);
  const auto& [first, resolve] = *std::prev(reservations().by_first_code.upper_bound(code));
  one_at_a_time.unlock();  // It may ask for its caller's stack.
  return resolve(code - first);
}

bool is_in_system_header(Code code) {
  const CallStack stack = call_stack(code);
  return !stack.empty() && is_system_header(stack.front().file);
}

SourceLine line_of(Code code) {
  const CallStack all = call_stack(code), own = users_lines(all);
  if (!own.empty()) return own.front();
  return all.empty() ? SourceLine{} : all.front();
}

}  // namespace course::sim
