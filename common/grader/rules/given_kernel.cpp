// This file has the rule that an answer must use the starter's kernel unchanged.
//
// Some exercises are about how a kernel is called. No counter can tell the starter's kernel from
// another good kernel, so this rule compares their source code.

#include <fmt/format.h>

#include <algorithm>

#include "common/grader/rules/rule.hpp"
#include "common/source/canonical.hpp"
#include "common/source/lexer.hpp"
#include "common/support/error.hpp"
#include "common/support/files.hpp"

namespace course {
namespace {

// code_of_function() returns the parameters and body of a void function, without comments, spacing
// or names. The result is empty if the source does not define the function.
std::string code_of_function(const std::string& source, std::string_view name) {
  const Tokens code = lex(source).code;
  for (std::size_t first = 1; first < code.size(); ++first) {
    if (code[first] != name || code[first - 1] != "void") continue;
    int depth = 0;
    for (std::size_t last = first; last < code.size() && (depth > 0 || code[last] != ";"); ++last) {
      if (code[last] == "{") ++depth;
      if (code[last] == "}" && --depth == 0)
        return without_names({code[first].data(), code[last].data() + 1});
    }
  }
  return {};
}

class GivenKernel final : public Rule {
 public:
  GivenKernel(const Exercise& exercise, const std::filesystem::path& answer)
      : name_(exercise.given_kernel),
        given_(code_of_function(read_file(exercise.starter), name_)),
        answer_(read_file(answer)),
        may_copy_(exercise.where == kGpuFromHost) {
    if (given_.empty()) {
      throw InputError(fmt::format("{}: the starter has no kernel `{}` to keep",
                                   exercise.description.string(), name_));
    }
  }

  void before_call(const Operands& /*operands*/) override { copy_.reset(); }

  // on_memory_use() notes the first copy that moves data on the device, because such a copy could
  // do the kernel's work. A fill does not count, because it reads nothing. A copy to the host does
  // not count, because it writes nothing on the device.
  void on_memory_use(const sim::MemoryUse& use) override {
    const auto written = std::ranges::count(use.arrays, true, &sim::ArrayUse::is_written);
    const bool moves_data = written > 0 && written < std::ssize(use.arrays);
    if (use.by == sim::MemoryUse::By::kCopy && moves_data && !may_copy_ && !copy_)
      copy_ = use.note("this copies data");
  }

  void judge(Outcome& outcome) override {
    if (outcome.failed()) return;
    for (const sim::LaunchCounters& launch : outcome.report.launches) {
      if (code_of_function(answer_, launch.kernel) == given_) continue;
      return refuse(outcome, launch.kernel == name_
                                 ? fmt::format("`{}` has been changed", name_)
                                 : fmt::format("`{}` is another kernel", launch.kernel));
    }
    if (copy_) refuse(outcome, fmt::format("{}  {}", to_string(copy_->where), copy_->text));
  }

 private:
  void refuse(Outcome& outcome, const std::string& detail) const {
    outcome.verdict.complaint =
        fmt::format("the result is right, but the starter's `{}` has not made it alone", name_);
    outcome.verdict.details = {detail};
    outcome.verdict.likely_causes = {
        "leave that kernel as it is, and change only how it is called"};
  }

  std::string name_, given_, answer_;
  bool may_copy_;
  std::optional<sim::Note> copy_;
};

}  // namespace

std::unique_ptr<Rule> given_kernel_rule(const Exercise& exercise,
                                        const std::filesystem::path& answer) {
  return std::make_unique<GivenKernel>(exercise, answer);
}

}  // namespace course
