// This file turns AddressSanitizer's report into a finding that a learner can read.

#include "common/grader/cpu/sanitizer.hpp"

#include <fmt/format.h>

#include <cstdlib>

#include "common/grader/cpu/answer_lines.hpp"
#include "common/grader/placement.hpp"
#include "common/grader/signature.hpp"
#include "common/simulator/simulator.hpp"

// These functions are weak symbols, so they are null unless the sanitizer's library is loaded.
// NOLINTBEGIN(bugprone-reserved-identifier, readability-identifier-naming)
extern "C" {
[[gnu::weak]] void __asan_set_error_report_callback(void (*callback)(const char*));
[[gnu::weak]] const char* __asan_get_report_description();
[[gnu::weak]] const char* __asan_get_report_address();
[[gnu::weak]] int __asan_get_report_access_type();
}
// NOLINTEND(bugprone-reserved-identifier, readability-identifier-naming)

namespace course {
namespace {

// This describes the call of the answer that is running, for the sanitizer's callback.
struct CurrentCall {
  std::string function;
  const Task& task;
  const Operands& operands;
};
const CurrentCall* current_call = nullptr;

// name_element() returns text such as "b[12], but `b` has 12 elements", if the address is in or
// near an operand. In a signature, the pointers to const are the inputs, in order, and the first
// other pointer is the output.
std::optional<std::string> name_element(const char* address) {
  // The sanitizer guards this many bytes on each side of an allocation. examine.cpp sets that size.
  constexpr std::ptrdiff_t kRedZone = 512;
  const Operands& x = current_call->operands;
  const Extents extents = x.problem->extents(x.shape);
  std::size_t inputs = 0;
  for (const PointerParameter& pointer :
       pointer_parameters(current_call->task.kind.signature.parameters)) {
    const bool is_input = pointer.is_const;
    if (is_input && inputs == x.inputs.size()) continue;
    const Extent& extent = is_input ? extents.inputs[inputs] : extents.output;
    const std::ptrdiff_t offset =
        address - static_cast<const char*>(is_input ? x.inputs[inputs++] : x.output);
    if (offset < -kRedZone || offset >= static_cast<std::ptrdiff_t>(extent.bytes()) + kRedZone)
      continue;
    return fmt::format("{0}[{1}], but `{0}` has {2} element{3}", pointer.name,
                       offset / extent.element_bytes, extent.count, extent.count == 1 ? "" : "s");
  }
  return std::nullopt;
}

// AddressSanitizer calls this function when it finds an error.
void on_sanitizer_error(const char* /*text*/) {
  if (!current_call) return;
  const std::string what = __asan_get_report_description();
  // The sanitizer says "unknown-crash" for an access that is only partly inside an array.
  const bool overruns = what.ends_with("flow") || what == "unknown-crash";
  std::string action = "AddressSanitizer stops here";
  if (overruns) {
    action = (__asan_get_report_access_type() ? "writes " : "reads ") +
             name_element(__asan_get_report_address())
                 .value_or(what.starts_with("stack") ? "beyond a local array" : "beyond an array");
  }
  const sim::Finding finding{
      sim::Fault::kOutOfBounds,
      overruns ? "out-of-bounds access, which overruns an array" : what,
      {{line_in_answer(return_addresses(), current_call->task.request.source), action}},
      overruns ? "the last valid index is n - 1. Check each loop's bound, and which size the index "
                 "multiplies by."
               : "look for a pointer that is null, or whose memory has been freed.",
      current_call->function};
  StateWriter& state = current_call->task.state;
  state.results.findings = FindingsAt{state.case_id, {finding}};
  state.begin(Activity::kFinished);
  std::_Exit(0);
}

}  // namespace

Step under_sanitizer(Step step, const Task& task) {
  __asan_set_error_report_callback(on_sanitizer_error);
  step.call = [name = step.name, &task, call = step.call](const Operands& x) {
    const CurrentCall now{name, task, x};
    current_call = &now;
    call(x);
    current_call = nullptr;
  };
  return with_unpadded_output(std::move(step));
}

}  // namespace course
