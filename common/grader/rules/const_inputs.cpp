// This file has the rule that an answer must not change an input that is passed as a pointer to
// const.
//
// On every back end, the workbench compares the inputs with their originals after the call. The
// simulator also sees the write itself. So it can name the line, and can find a write that is
// undone before the call ends.

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "common/grader/rules/rule.hpp"
#include "common/grader/signature.hpp"

namespace course {
namespace {

bool overlap(std::span<const std::byte> a, std::span<const std::byte> b) {
  return a.data() < b.data() + b.size() && b.data() < a.data() + a.size();
}

class ConstInputs final : public Rule {
 public:
  explicit ConstInputs(const Kind& kind) {
    for (const PointerParameter& pointer : pointer_parameters(kind.signature.parameters)) {
      if (pointer.is_const) names_.push_back(pointer.name);
      if (!pointer.is_const && !pointer.is_void) ++writable_arrays_;
    }
  }

  // The pointers to const are the inputs, in order. If the signature passes some input as writable,
  // the rule cannot tell which one. It then allows changes to all inputs.
  void before_call(const Operands& x) override {
    inputs_.clear();
    writes_.clear();
    const std::size_t passed = x.inputs.size() - (x.problem->updates_output() ? 1 : 0);
    if (names_.size() < passed && writable_arrays_ > 1) return;
    const Extents extents = x.problem->extents(x.shape);
    for (std::size_t i = 0; i < std::min(passed, names_.size()); ++i)
      inputs_.emplace_back(x.input<std::byte>(i), extents.inputs[i].bytes());
  }

  void on_memory_use(const sim::MemoryUse& use) override {
    for (const sim::ArrayUse& array : use.arrays) {
      for (std::size_t i = 0; array.is_written && i < inputs_.size(); ++i) {
        const auto is_in_input = [&](auto part) { return overlap(part, inputs_[i]); };
        if (!writes_.contains(i) && std::ranges::any_of(array.parts, is_in_input))
          writes_[i] = use.note(fmt::format("{} writes to `{}`", use.name, names_[i]));
      }
    }
  }

  // A stray write may land in an input. The simulator's own finding then says more.
  void judge(Outcome& outcome) override {
    if (outcome.report.has_errors()) return;
    for (std::size_t i = 0; i < inputs_.size(); ++i) {
      if (!writes_.contains(i) && std::ranges::count(outcome.changed_inputs, i) == 0) continue;
      sim::Finding finding{sim::Fault::kBadCall,
                           fmt::format("the input `{}` is const, but is changed", names_[i]),
                           {},
                           "the caller still needs its data. Do not cast const away: keep what "
                           "you work out in an array of your own.",
                           "your function"};
      if (writes_.contains(i)) finding.notes.push_back(writes_[i]);
      outcome.report.findings.push_back(finding);
    }
  }

 private:
  std::vector<std::string> names_;  // These are the names of the pointers to const.
  int writable_arrays_ = 0;
  std::vector<std::span<const std::byte>> inputs_;
  std::map<std::size_t, sim::Note> writes_;  // This holds the first write to each input.
};

}  // namespace

std::unique_ptr<Rule> const_inputs_rule(const Kind& kind) {
  return std::make_unique<ConstInputs>(kind);
}

}  // namespace course
