#pragma once

// A finding's notes name threads and lines, but a thread may come to a line many times. This finds
// the very moments that the notes are about.

#include "common/simulator/inspect/playback_recorder.hpp"

namespace course::sim::inspect {

// It must hear of each event after the recorder has, since the recorder counts the moments.
class FindingLocator final : public Observer, public TracepointListener {
 public:
  FindingLocator(const Subject& subject, const Finding& finding, PlaybackRecorder& recorder);

  void on_tracepoint(const Tracepoint& tracepoint, const ptx::Warp& warp) override;
  void on_access(const WarpAt& who, const Access& access) override;
  void on_invalid_access(const WarpAt& who, const InvalidAccess& invalid) override;
  void on_row_overrun(const WarpAt& who, const RowOverrun& overrun) override;
  void on_unset_use(const WarpAt& who, const UnsetValue& value, Use use) override;
  void on_non_finite_store(const WarpAt& who, const NonFiniteValue& value) override;
  void on_misuse(const WarpAt& who, const Misuse& misuse) override;
  void on_block_barrier(std::span<const WarpAt> waiting) override;
  void on_failure(const Failure& failure);

  bool is_sure() const;  // Then nothing that comes later can change the marks.
  std::vector<Playback::Mark> marks() const;

 private:
  // From the weakest to the strongest.
  enum class Evidence : std::uint8_t {
    kNone,
    kVisit,        // The thread has come to the line.
    kNamedAccess,  // It has touched the element that the note names.
    kTrouble,      // Something has gone wrong for it there.
    kRace,         // Two of the threads have touched one byte, with no barrier between.
  };

  struct Suspect {
    const Note* note;
    Playback::Mark mark;
    Evidence evidence = Evidence::kNone;
    std::uint64_t latest_visit = 0;

    // The moments of its accesses since the last barrier, by their addresses and by whether they
    // write.
    std::map<std::pair<Address, bool>, std::uint64_t> accesses = {};

    void settle(Evidence found, std::uint64_t moment,
                std::optional<Playback::Mark::Cell> cell = {});
  };

  std::vector<Suspect*> suspects_in(const WarpAt& who, const SourceLine& where);
  void note_trouble(const WarpAt& who, std::optional<Playback::Mark::Cell> cell = {});
  void look_for_race(Suspect& suspect, const Access& access, Playback::Mark::Cell cell);

  const Subject& subject_;
  PlaybackRecorder& recorder_;
  std::vector<Suspect> suspects_;
  bool is_race_;
};

}  // namespace course::sim::inspect
