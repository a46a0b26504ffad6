// This file has the rule that an answer must not leak device memory.
//
// An answer may be allowed to keep a workspace in a static pointer, for use in its next call. Such
// a workspace does not grow with the number of calls, but a leak does. So memory counts as leaked
// when a line allocates again, while its allocation from an earlier call has not been freed.

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "common/device/check.hpp"
#include "common/grader/rules/rule.hpp"
#include "common/support/text.hpp"

namespace course {
namespace {

std::vector<sim::Allocation> allocations_now() {
  if constexpr (kSimulated) return sim::live_allocations();
  return {};
}

class NoLeaks final : public Rule {
 public:
  explicit NoLeaks(bool may_keep) : may_keep_(may_keep) {}

  void before_call(const Operands& /*operands*/) override {
    before_.clear();
    left_.clear();
    for (const sim::Allocation& allocation : allocations_now()) before_.insert(allocation.start);
  }

  void after_call(const Operands& /*operands*/) override {
    std::set<const void*> live;
    for (const sim::Allocation& allocation : allocations_now()) {
      live.insert(allocation.start);
      if (!before_.contains(allocation.start))
        left_.push_back({allocation.start, allocation.bytes, allocation.note("")});
    }
    std::erase_if(kept_, [&](const Unfreed& memory) { return !live.contains(memory.start); });
  }

  // After a failure, a function may well have returned before it got to its cudaFree.
  void judge(Outcome& outcome) override {
    if (outcome.failed()) return left_.clear();
    sim::Finding finding{sim::Fault::kBadCall, "", {}, "give each cudaMalloc its cudaFree."};
    double bytes = 0;
    for (const Unfreed& memory : left_) {
      if (may_keep_ && !has_kept_from_same_line(memory)) continue;
      bytes += static_cast<double>(memory.bytes);
      if (finding.notes.size() == kMostLines) continue;
      finding.notes.push_back(memory.made);
      finding.notes.back().text =
          may_keep_ ? "this allocates again, and has not freed its last" : "this is never freed";
    }
    kept_.insert(kept_.end(), left_.begin(), left_.end());
    if (finding.notes.empty()) return;
    finding.title = fmt::format("a leak: {} of device memory were not freed", as_bytes(bytes));
    if (may_keep_) {
      finding.hint +=
          " You may keep a workspace in a static pointer for the next call, if you free it before "
          "you allocate a larger one.";
    }
    outcome.report.findings.push_back(finding);
  }

  bool wants_second_call() const override { return !left_.empty(); }

 private:
  // A finding names at most this many lines.
  static constexpr std::size_t kMostLines = 4;

  struct Unfreed {
    const void* start;
    std::size_t bytes;
    sim::Note made;
  };

  bool has_kept_from_same_line(const Unfreed& memory) const {
    return std::ranges::any_of(kept_, [&](const Unfreed& earlier) {
      return earlier.made.where == memory.made.where &&
             earlier.made.called_from == memory.made.called_from;
    });
  }

  const bool may_keep_;
  std::set<const void*> before_;
  std::vector<Unfreed> left_;  // The latest call left these allocations unfreed.
  std::vector<Unfreed> kept_;  // Earlier calls left these, and they are still not freed.
};

}  // namespace

std::unique_ptr<Rule> no_leaks_rule(bool may_keep) { return std::make_unique<NoLeaks>(may_keep); }

}  // namespace course
