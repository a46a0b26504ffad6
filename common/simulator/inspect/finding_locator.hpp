#pragma once

// This file finds the moments of a playback that a finding is about. A finding's notes name threads
// and lines, but a thread may come to a line many times.

#include "common/simulator/inspect/playback_recorder.hpp"

namespace course::sim::inspect {

// The locator must get each event after the recorder does, because the recorder counts the moments.
class FindingLocator final : public Observer, public TracepointListener {
 public:
  FindingLocator(const InspectedBlock& inspected, const Finding& finding,
                 PlaybackRecorder& recorder);

  void on_tracepoint(const Tracepoint& tracepoint, const ptx::Warp& warp) override;
  void on_access(const WarpAt& who, const Access& access) override;
  void on_invalid_access(const WarpAt& who, const InvalidAccess& invalid) override;
  void on_row_overrun(const WarpAt& who, const RowOverrun& overrun) override;
  void on_unset_use(const WarpAt& who, const UnsetValue& value, Use use) override;
  void on_non_finite_store(const WarpAt& who, const NonFiniteValue& value) override;
  void on_misuse(const WarpAt& who, const Misuse& misuse) override;
  void on_block_barrier(std::span<const WarpAt> waiting) override;
  void on_failure(const Failure& failure);

  bool is_sure() const;  // If this is true, no later event can change the marks.
  std::vector<Playback::Mark> marks() const;

 private:
  // Evidence says why a moment seems to be the right one. The weakest kind comes first.
  enum class Evidence : std::uint8_t {
    kNone,
    kVisit,        // The thread has come to the line.
    kNamedAccess,  // The thread has touched the element that the note names.
    kTrouble,      // Something has gone wrong for the thread at that line.
    kRace,         // Two of the threads have touched one byte, with no barrier between.
  };

  // A Suspect is a thread that a note names, with the best moment for that note so far.
  struct Suspect {
    const Note* note;
    Playback::Mark mark;
    Evidence evidence = Evidence::kNone;
    std::uint64_t latest_visit = 0;

    // This has the moment of each access since the last barrier. The key has the address, and is
    // true for a write.
    std::map<std::pair<Address, bool>, std::uint64_t> accesses = {};

    void settle(Evidence found, std::uint64_t moment,
                std::optional<Playback::Mark::Cell> cell = {});
  };

  std::vector<Suspect*> suspects_in(const WarpAt& who, const SourceLine& where);
  void note_trouble(const WarpAt& who, std::optional<Playback::Mark::Cell> cell = {});
  void look_for_race(Suspect& suspect, const Access& access, Playback::Mark::Cell cell);

  const InspectedBlock& inspected_;
  PlaybackRecorder& recorder_;
  std::vector<Suspect> suspects_;
  bool is_race_;
};

}  // namespace course::sim::inspect
