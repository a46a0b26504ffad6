// This file records each access to the watched entry, and decides afterwards whether the access was
// a write.

#include "common/grader/cpu/store_watcher.hpp"

namespace course {

void StoreWatcher::start(std::span<const std::byte> entry, bool is_on_host) {
  EntryWatcher::start(entry, is_on_host);
  start_ = reinterpret_cast<std::uintptr_t>(entry.data());
  end_ = start_ + entry.size();
  active_ = this;
}

void StoreWatcher::stop() {
  active_ = nullptr;
  judge_latest_access();
  EntryWatcher::stop();
}

void StoreWatcher::before_access_to_entry(bool is_store) {
  const std::lock_guard lock(mutex_);
  judge_latest_access();
  latest_ = Access{return_addresses(), is_store};
}

// For `c[i] += x`, the compiler reports only the load. So a load also counts as a write if the
// entry has changed since that load.
void StoreWatcher::judge_latest_access() {
  if (!latest_) return note_unseen_write();
  if (!has_changed() && !latest_->is_store) return;
  const auto [known, is_new] = lines_.try_emplace(latest_->calls);
  if (is_new) known->second = line_in_answer(latest_->calls, answer_);
  add_writer({known->second, "this line writes it"});
}

}  // namespace course
