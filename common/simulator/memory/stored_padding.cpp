#include "common/simulator/memory/stored_padding.hpp"

namespace course::sim {

// A block that was not traced may have loaded a value, or overwritten it. So where that is
// possible, the value gets the benefit of the doubt.
void StoredPadding::stop_following(bool was_traced_whole, bool blocks_exchange_data) {
  followed_ = nullptr;
  was_traced_whole_ = was_traced_whole;
  if (!was_traced_whole && blocks_exchange_data)
    std::erase_if(values_, [](const auto& entry) { return !entry.second.is_from_earlier_launch; });
}

void StoredPadding::start_noting_arrays() {
  if (!values_.empty()) arrays_used_.emplace();
}

void StoredPadding::note_use_of(const Range& array) {
  if (!arrays_used_) return;
  const std::scoped_lock lock(mutex_);
  arrays_used_->emplace(array.start, array.end());
}

void StoredPadding::end_launch() {
  const auto arrays_used = std::exchange(arrays_used_, std::nullopt);
  const auto may_have_been_used = [&](Address address) {
    if (!arrays_used) return true;
    const auto next = arrays_used->upper_bound(address);
    return next != arrays_used->begin() && address < std::prev(next)->second;
  };
  if (!std::exchange(was_traced_whole_, false)) {
    std::erase_if(values_, [&](const auto& entry) {
      return entry.second.is_from_earlier_launch && may_have_been_used(entry.first);
    });
  }
  for (auto& [address, value] : values_) value.is_from_earlier_launch = true;
}

StoredPadding::Values::iterator StoredPadding::first_in(const Range& range) {
  const auto next = values_.lower_bound(range.start);
  if (next == values_.begin()) return next;
  const auto before = std::prev(next);
  return before->first + before->second.bytes > range.start ? before : next;
}

void StoredPadding::store(const Range& range, const UnsetOrigin& origin) {
  values_[range.start] = {range.bytes, origin};
}

void StoredPadding::overwrite(const Range& range) {
  values_.erase(first_in(range), values_.lower_bound(range.end()));
}

UnsetOrigin StoredPadding::load(const Range& range) {
  UnsetOrigin origin;
  for (auto entry = first_in(range); entry != values_.end() && entry->first < range.end();
       ++entry) {
    entry->second.is_loaded = true;
    origin = entry->second.origin;
  }
  return origin;
}

std::set<Code> StoredPadding::take_results() {
  std::set<Code> reads;
  for (const auto& [address, value] : std::exchange(values_, {})) {
    if (!value.is_loaded) reads.insert(std::get<UnsetValue>(*value.origin).read.code);
  }
  return reads;
}

}  // namespace course::sim
