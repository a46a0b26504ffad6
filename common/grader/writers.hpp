#pragma once

// Finds out what wrote the first wrong entry. The wrong case is run once more for that, after the
// examination, so a right answer pays nothing.

#include <span>

#include "common/grader/examiner_process.hpp"

namespace course {

// This watches one entry during a call of the answer. The simulator tells it of kernels and copies.
class EntryWatcher : public sim::Listener {
 public:
  virtual void start(std::span<const std::byte> entry, bool is_on_host);
  virtual void stop();

  const EntryWrites& writes() const { return writes_; }

 protected:
  void add_writer(sim::Note writer, std::uint64_t count = 1);
  bool has_changed();  // On the host, since this was last asked.
  void note_unseen_write();

 private:
  std::span<const std::byte> watched_bytes() const override;
  void on_watched_writes(const sim::WatchedWrites& launch) override;
  void on_memory_use(const sim::MemoryUse& use) override;

  std::span<const std::byte> entry_;
  bool is_on_host_ = false;
  std::vector<std::byte> content_;
  int launches_ = 0;
  EntryWrites writes_;
};

// It does not if the case is so large that the learner would have to wait, unless --case chose it.
bool wants_writer(const Task& task, const std::vector<Step>& steps);

// Adds the writes to the sheet's first wrong result. `steps` should be a fresh copy of the answer.
void find_writer(const Task& task, const std::vector<Step>& steps, EntryWatcher& watcher);

}  // namespace course
