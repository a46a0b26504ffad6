// This file watches a block's run, and keeps the moment with the strongest evidence for each note
// of a finding.

#include "common/simulator/inspect/finding_locator.hpp"

#include <algorithm>

namespace course::sim::inspect {

FindingLocator::FindingLocator(const InspectedBlock& inspected, const Finding& finding,
                               PlaybackRecorder& recorder)
    : inspected_(inspected), recorder_(recorder) {
  for (std::size_t i = 0; i < finding.notes.size(); ++i) {
    const Note& note = finding.notes[i];
    if (note.who && note.who->block == inspected.block)
      suspects_.push_back({&note, {i, 0, note.who->thread}});
  }
  is_race_ = suspects_.size() > 1 && (finding.fault == Fault::kSharedRace ||
                                      finding.fault == Fault::kGlobalRace || !finding.is_error());
}

void FindingLocator::Suspect::settle(Evidence found, std::uint64_t moment,
                                     std::optional<Playback::Mark::Cell> cell) {
  if (found <= evidence) return;
  evidence = found;
  if (cell || moment != mark.moment) mark.cell = cell;
  mark.moment = moment;
}

std::vector<FindingLocator::Suspect*> FindingLocator::suspects_in(const WarpAt& who,
                                                                  const SourceLine& where) {
  std::vector<Suspect*> found;
  for (Suspect& suspect : suspects_) {
    const unsigned thread = suspect.mark.thread;
    if (who.block.number == inspected_.block && who.warp == thread / kLanes &&
        has_lane(who.lanes, static_cast<int>(thread % kLanes)) && where == suspect.note->where)
      found.push_back(&suspect);
  }
  return found;
}

void FindingLocator::on_tracepoint(const Tracepoint& tracepoint, const ptx::Warp& warp) {
  for (Suspect* suspect : suspects_in(warp.here(warp.active), tracepoint.where)) {
    suspect->latest_visit = recorder_.present_moment();
    suspect->settle(Evidence::kVisit, suspect->latest_visit);
  }
}

void FindingLocator::on_access(const WarpAt& who, const Access& access) {
  for (Suspect* suspect : suspects_in(who, recorder_.line_at(who.code))) {
    const auto offset =
        static_cast<std::ptrdiff_t>(access.offset(static_cast<int>(suspect->mark.thread % kLanes)));
    const Playback::Mark::Cell cell =
        recorder_.arrays().cell_at(*access.region, offset, access.width);
    const std::string description =
        verb(access.action) + ' ' +
        inspected_.say.target(*access.region, offset, access.width).element();
    suspect->latest_visit = recorder_.present_moment();
    if (suspect->note->text.find(description) != std::string::npos)
      suspect->settle(Evidence::kNamedAccess, suspect->latest_visit, cell);
    if (is_race_) look_for_race(*suspect, access, cell);
  }
}

void FindingLocator::look_for_race(Suspect& suspect, const Access& access,
                                   Playback::Mark::Cell cell) {
  const bool writes = access.action != Action::kRead;
  const Address first =
      access.region->start + access.offset(static_cast<int>(suspect.mark.thread % kLanes));
  for (Address byte = first; byte < first + access.width; ++byte) {
    suspect.accesses[{byte, writes}] = suspect.latest_visit;
    for (Suspect& other : suspects_) {
      auto earlier = other.accesses.find({byte, true});
      if (earlier == other.accesses.end() && writes) earlier = other.accesses.find({byte, false});
      if (other.mark.thread == suspect.mark.thread || earlier == other.accesses.end()) continue;
      other.settle(Evidence::kRace, earlier->second, cell);
      suspect.settle(Evidence::kRace, suspect.latest_visit, cell);
    }
  }
}

void FindingLocator::on_block_barrier(std::span<const WarpAt> waiting) {
  if (waiting.empty() || waiting.front().block.number != inspected_.block) return;
  for (Suspect& suspect : suspects_) suspect.accesses.clear();
}

void FindingLocator::note_trouble(const WarpAt& who, std::optional<Playback::Mark::Cell> cell) {
  if (is_race_) return;  // A race often leads to a read of something unset, at another moment.
  for (Suspect* suspect : suspects_in(who, recorder_.line_at(who.code))) {
    if (suspect->evidence != Evidence::kNone)
      suspect->settle(Evidence::kTrouble, suspect->latest_visit, cell);
  }
}

void FindingLocator::on_invalid_access(const WarpAt& who, const InvalidAccess& invalid) {
  if (!invalid.region) return note_trouble(who);
  note_trouble(who, recorder_.arrays().cell_at(*invalid.region, invalid.offset, invalid.width));
}

void FindingLocator::on_row_overrun(const WarpAt& who, const RowOverrun& /*overrun*/) {
  note_trouble(who);
}

// The note is at the line that read the value, which may lie well before the value's use.
void FindingLocator::on_unset_use(const WarpAt& who, const UnsetValue& value, Use /*use*/) {
  note_trouble(value.read.code ? value.read : who);
}

void FindingLocator::on_non_finite_store(const WarpAt& /*who*/, const NonFiniteValue& value) {
  for (Suspect* suspect : suspects_in(value.made, recorder_.line_at(value.made.code)))
    suspect->settle(Evidence::kTrouble, suspect->latest_visit);
}

void FindingLocator::on_misuse(const WarpAt& who, const Misuse& /*misuse*/) { note_trouble(who); }

// In a deadlock, every thread that a note names is stuck at its latest visit.
void FindingLocator::on_failure(const Failure& failure) {
  if (!failure.deadlock) return note_trouble(failure.who);
  for (Suspect& suspect : suspects_) {
    if (suspect.evidence != Evidence::kNone)
      suspect.settle(Evidence::kTrouble, suspect.latest_visit);
  }
}

bool FindingLocator::is_sure() const {
  return std::ranges::all_of(
      suspects_, [](const Suspect& suspect) { return suspect.evidence >= Evidence::kTrouble; });
}

std::vector<Playback::Mark> FindingLocator::marks() const {
  std::vector<Playback::Mark> marks;
  for (const Suspect& suspect : suspects_) {
    if (suspect.evidence != Evidence::kNone) marks.push_back(suspect.mark);
  }
  return marks;
}

}  // namespace course::sim::inspect
