// This file has the rule that kernels must do all the work, for a function that takes host
// pointers.
//
// The host's code has to touch the inputs and the output, so the rule cannot forbid that. But the
// data is random, so each value shows where it came from. The rule asks two things. Each value of
// the output must be a value that a kernel has stored. And the host must give the device the
// inputs, and not finished results that a kernel only copies.

#include <fmt/format.h>

#include <algorithm>
#include <string_view>
#include <unordered_set>

#include "common/grader/rules/rule.hpp"
#include "common/support/text.hpp"

namespace course {
namespace {

class ResultsComeFromKernels final : public Rule {
  using By = sim::MemoryUse::By;
  using Values = std::unordered_set<std::size_t>;  // The set holds a hash of each value.

 public:
  void before_call(const Operands& x) override {
    // The rule skips a larger run, which is not traced in full.
    constexpr double kMostBytes = 4 << 20;
    const Extents extents = x.problem->extents(x.shape);
    inputs_ = stored_ = made_by_host_ = {};
    not_stored_ = 0;
    outputs_ = extents.output.count;
    element_bytes_ = extents.output.element_bytes;
    is_watching_ = extents.bytes() <= kMostBytes;
    if (!is_watching_) return;
    has_one_element_size_ = std::ranges::all_of(extents.inputs, [&](const Extent& input) {
      return input.element_bytes == extents.output.element_bytes;
    });
    for (std::size_t i = 0; i < x.inputs.size(); ++i)
      add({x.input<std::byte>(i), extents.inputs[i].bytes()}, inputs_);
    // An entry may be left as it was, or be set by cudaMemset.
    add({x.result<std::byte>(), extents.output.bytes()}, stored_);
    add(std::vector<std::byte>(element_bytes_), stored_);
  }

  void on_memory_use(const sim::MemoryUse& use) override {
    if (!is_watching_ || use.by == By::kHost) return;
    if (use.by == By::kKernel) return note_kernel(use.arrays);
    // The source may be pinned memory, and the destination a CUDA array.
    for (const sim::ArrayUse& array : use.arrays) {
      if (array.is_written) note_given(array);
    }
  }

  void after_call(const Operands& x) override {
    if (!is_watching_) return;
    for (const std::size_t value : values_in({x.result<std::byte>(), outputs_ * element_bytes_}))
      not_stored_ += stored_.contains(value) ? 0 : 1;
  }

  void judge(Outcome& outcome) override {
    // The host may give the device this many values of its own, such as sizes or a table of
    // pointers.
    constexpr std::size_t kFewValues = 64;
    const auto is_sampled = [](const auto& launch) { return launch.traced_blocks.has_value(); };
    if (!is_watching_ || outcome.failed() ||
        std::ranges::any_of(outcome.report.launches, is_sampled))
      return;
    const bool is_given_results =
        has_one_element_size_ && made_by_host_.size() > std::max(kFewValues, outputs_ / 2);
    if (not_stored_ == 0 && !is_given_results) return;
    outcome.verdict.complaint = "the result is right, but the CPU has a part in making it";
    outcome.verdict.details.push_back(
        not_stored_ > 0 ? fmt::format("no kernel stored {} of the output's {} values",
                                      with_commas(not_stored_), with_commas(outputs_))
                        : fmt::format("the device was given {} values that are in no input",
                                      with_commas(made_by_host_.size())));
    outcome.verdict.likely_causes.emplace_back(
        "kernels must do all the work: the host only allocates, copies, launches and frees");
  }

 private:
  std::vector<std::size_t> values_in(std::span<const std::byte> bytes) const {
    const std::string_view all(reinterpret_cast<const char*>(bytes.data()), bytes.size());
    std::vector<std::size_t> values;
    for (std::size_t at = 0; at + element_bytes_ <= all.size(); at += element_bytes_)
      values.push_back(std::hash<std::string_view>{}(all.substr(at, element_bytes_)));
    return values;
  }

  void add(std::span<const std::byte> bytes, Values& values) const {
    for (const std::size_t value : values_in(bytes)) values.insert(value);
  }

  void note_given(const sim::ArrayUse& array) {
    for (const std::span<const std::byte> part : array.parts) {
      for (const std::size_t value : values_in(part)) {
        if (!inputs_.contains(value) && !stored_.contains(value)) made_by_host_.insert(value);
      }
    }
  }

  // The arrays that a kernel only reads are checked before its stores are recorded. Otherwise, a
  // kernel that copies the host's results would make them look like its own.
  void note_kernel(const std::vector<sim::ArrayUse>& arrays) {
    const auto is_only_read = [&](const sim::ArrayUse& array) {
      return std::ranges::none_of(arrays, [&](const sim::ArrayUse& other) {
        return other.is_written && other.allocation == array.allocation;
      });
    };
    for (const sim::ArrayUse& array : arrays) {
      if (is_only_read(array)) note_given(array);
    }
    for (const sim::ArrayUse& array : arrays) {
      for (const std::span<const std::byte> part : array.parts) {
        if (array.is_written) add(part, stored_);
      }
    }
    for (const sim::ArrayUse& array : arrays) {
      if (!is_only_read(array)) note_given(array);
    }
  }

  bool is_watching_ = false, has_one_element_size_ = false;
  std::size_t outputs_ = 0, element_bytes_ = 1, not_stored_ = 0;
  Values inputs_, stored_, made_by_host_;
};

}  // namespace

std::unique_ptr<Rule> results_come_from_kernels_rule() {
  return std::make_unique<ResultsComeFromKernels>();
}

}  // namespace course
