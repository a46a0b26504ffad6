// This file has the rule that kernels must do all the work, for a function that takes device
// pointers.
//
// The inputs and the output are in device memory. So the CPU can affect the result only if it reads
// data from the device, and afterwards gives the device more work. The rule looks for that
// sequence. Reading the finished result, for example to print it, is allowed.

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "common/grader/rules/rule.hpp"

namespace course {
namespace {

class DataStaysOnDevice final : public Rule {
  using By = sim::MemoryUse::By;

 public:
  void before_call(const Operands& /*operands*/) override {
    written_by_device_.clear();
    read_.reset();
    later_work_.reset();
  }

  void on_memory_use(const sim::MemoryUse& use) override {
    const auto any_array = [&](auto test) { return std::ranges::any_of(use.arrays, test); };
    const bool reads_devices_data = any_array([&](const sim::ArrayUse& array) {
      return !array.is_written &&
             (!array.is_for_host_too || written_by_device_.contains(array.allocation));
    });
    const bool writes = any_array([](const sim::ArrayUse& array) { return array.is_written; });
    const bool writes_device_memory = any_array(
        [](const sim::ArrayUse& array) { return array.is_written && !array.is_for_host_too; });

    if (read_ && !later_work_ && (use.by == By::kKernel || writes_device_memory))
      later_work_ = use.note(use.name + " comes after that");
    if (use.by == By::kKernel || (use.by == By::kCopy && reads_devices_data)) note_writes(use);
    if (!read_ && reads_devices_data && use.by != By::kKernel && !writes) {
      read_ = use.note(use.by == By::kHost ? "the host reads what the device has written"
                                           : "this copies the device's data to the host");
    }
  }

  void judge(Outcome& outcome) override {
    if (outcome.failed() || !later_work_) return;
    outcome.verdict.complaint = "the result is right, but the CPU has a part in making it";
    for (const sim::Note& note : {*read_, *later_work_})
      outcome.verdict.details.push_back(fmt::format("{}  {}", clickable(note.where), note.text));
    outcome.verdict.likely_causes.emplace_back(
        "kernels must do all the work, so keep the data on the device until the last has run\n"
        "to look at a value on the way, call printf in a kernel");
  }

 private:
  void note_writes(const sim::MemoryUse& use) {
    for (const sim::ArrayUse& array : use.arrays) {
      if (array.is_written) written_by_device_.insert(array.allocation);
    }
  }

  // The host may read managed or pinned memory that holds only its own data, such as a table.
  std::set<const void*> written_by_device_;
  std::optional<sim::Note> read_, later_work_;
};

}  // namespace

std::unique_ptr<Rule> data_stays_on_device_rule() { return std::make_unique<DataStaysOnDevice>(); }

}  // namespace course
