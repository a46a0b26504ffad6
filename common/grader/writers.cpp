// This file runs a wrong case again while it watches the first wrong entry, and records the latest
// writes to that entry.

#include "common/grader/writers.hpp"

#include <algorithm>

#include "common/grader/cases.hpp"

namespace course {

void EntryWatcher::start(std::span<const std::byte> entry, bool is_on_host) {
  entry_ = entry;
  is_on_host_ = is_on_host;
  if (is_on_host) content_.assign(entry.begin(), entry.end());
}

void EntryWatcher::stop() {
  note_unseen_write();
  if (launches_ != 1) writes_.block_of_only_launch.clear();
  entry_ = {};
  is_on_host_ = false;
}

void EntryWatcher::add_writer(sim::Note writer, std::uint64_t count) {
  std::vector<sim::Note>& latest = writes_.latest;
  writes_.count += count;
  std::erase_if(latest, [&](const sim::Note& earlier) {
    return earlier.where == writer.where && earlier.text == writer.text;
  });
  if (latest.size() == sim::WatchedWrites::kMostWriters) latest.erase(latest.begin());
  latest.push_back(std::move(writer));
}

bool EntryWatcher::has_changed() {
  if (!is_on_host_ || std::ranges::equal(entry_, content_)) return false;
  content_.assign(entry_.begin(), entry_.end());
  return true;
}

void EntryWatcher::note_unseen_write() {
  if (has_changed()) add_writer({{}, "the host writes it, perhaps in a call such as memcpy"});
}

std::span<const std::byte> EntryWatcher::watched_bytes() const {
  return is_on_host_ ? std::span<const std::byte>() : entry_;
}

void EntryWatcher::on_watched_writes(const sim::WatchedWrites& launch) {
  ++launches_;
  writes_.count += launch.count;
  for (const sim::Note& writer : launch.latest) add_writer(writer, 0);
  writes_.block_of_only_launch = launch.block;
}

// The simulator does not report where in host memory a copy writes. So a copy also counts as a
// writer if the entry's value has changed.
void EntryWatcher::on_memory_use(const sim::MemoryUse& use) {
  if (use.by != sim::MemoryUse::By::kCopy || entry_.empty()) return;
  const auto holds_entry = [&](std::span<const std::byte> part) {
    return part.data() < entry_.data() + entry_.size() && entry_.data() < part.data() + part.size();
  };
  const bool writes_entry = std::ranges::any_of(use.arrays, [&](const sim::ArrayUse& array) {
    return array.is_written && std::ranges::any_of(array.parts, holds_entry);
  });
  if (has_changed() || writes_entry) add_writer(use.note(use.name + " writes it"));
}

bool wants_writer(const Task& task, const std::vector<Step>& steps) {
  // A case with more work than this, in the problem's own unit, is too slow to run again.
  constexpr double kMostWork = 1e8;
  if (task.state.results.wrong.empty()) return false;
  const WrongResult& wrong = task.state.results.wrong.front();
  if (!wrong.verdict.wrong_output || !wrong.verdict.wrong_output->location) return false;
  const TestCase test_case = case_at(task.kind, steps, wrong.case_id);
  return !task.request.only_case.empty() || test_case.problem.work(test_case.shape) <= kMostWork;
}

void find_writer(const Task& task, const std::vector<Step>& steps, EntryWatcher& watcher) {
  WrongResult& wrong = task.state.results.wrong.front();
  const WrongOutput& shown = wrong.verdict.wrong_output.value();
  const WrongOutput::Location& location = shown.location.value();
  TestCase test_case = case_at(task.kind, steps, wrong.case_id);
  test_case.step.call = [&, call = test_case.step.call](const Operands& x) {
    const void* array = location.is_in_workspace ? x.workspace : x.output;
    watcher.start({static_cast<const std::byte*>(array) + location.offset, shown.bytes},
                  task.exercise.where != kGpu);
    call(x);
    watcher.stop();
  };
  RunPlan plan = plan_for_case(task, test_case);
  plan.options.simulation.listener = &watcher;

  // An answer that keeps something from call to call may go wrong in another way this time.
  const std::optional<WrongOutput> again =
      rerun_for_inspection(task, test_case, plan).verdict.wrong_output;
  if (again && again->entry == shown.entry) wrong.writes = watcher.writes();
}

}  // namespace course
