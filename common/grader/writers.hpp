#pragma once

// This file finds out which line and thread wrote the first wrong entry of an output. For that, the
// wrong case is run again after the examination. A right answer needs no such run.

#include <span>

#include "common/grader/examiner_process.hpp"

namespace course {

// This class watches one entry during a call of the answer. The simulator tells it about kernels
// and copies.
class EntryWatcher : public sim::Listener {
 public:
  virtual void start(std::span<const std::byte> entry, bool is_on_host);
  virtual void stop();

  const EntryWrites& writes() const { return writes_; }

 protected:
  void add_writer(sim::Note writer, std::uint64_t count = 1);
  // has_changed() returns whether an entry in host memory has changed since the last call of this
  // function.
  bool has_changed();
  // note_unseen_write() records a write by the host if the entry has changed, although no writer
  // was seen.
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

// wants_writer() returns whether the writer should be looked for. A large case is skipped, unless
// --case chose it, because the learner would have to wait.
bool wants_writer(const Task& task, const std::vector<Step>& steps);

// find_writer() adds the writes to the first wrong result. `steps` should be a fresh copy of the
// answer.
void find_writer(const Task& task, const std::vector<Step>& steps, EntryWatcher& watcher);

}  // namespace course
