#pragma once

// This file divides a block's run into moments, and writes a range of those moments into a
// Playback.

#include <unordered_map>

#include "common/simulator/inspect/playback_arrays.hpp"

namespace course::sim::inspect {

class PlaybackRecorder final : public Observer, public TracepointListener {
 public:
  // The moments before `first_kept` are only counted.
  PlaybackRecorder(const InspectedBlock& inspected, std::uint64_t first_kept);

  void on_tracepoint(const Tracepoint& tracepoint, const ptx::Warp& warp) override;
  void on_access(const WarpAt& who, const Access& access) override;
  void on_invalid_access(const WarpAt& who, const InvalidAccess& invalid) override;
  void on_block_barrier(std::span<const WarpAt> waiting) override;
  void on_block_end(const BlockId& block) override;

  Playback finish(Ending ending);

  std::uint64_t present_moment() const { return started_ - 1; }
  bool is_full() const { return playback_.has_moments_after; }
  const SourceLine& line_at(Code code);
  PlaybackArrays& arrays() { return arrays_; }

 private:
  struct WarpState {
    const Tracepoint* tracepoint = nullptr;  // The warp passed this tracepoint last.
    int depth = 0;
    std::optional<std::size_t> latest_kept = {};  // This is an index into the playback's moments.
    std::map<const Variable*, std::string> signatures = {};
    std::map<const Variable*, Lanes<std::string>> values = {};
  };

  void start_moment(Playback::Moment::Kind kind, const SourceLine& where, unsigned warp);
  void end_moment();
  void enter_line(const SourceLine& where, unsigned warp, Mask lanes);
  bool is_kept() const;  // This is true if the present moment goes into the playback.
  std::vector<const Variable*> listed_variables(const Tracepoint& tracepoint) const;
  std::optional<std::string> signature_of(const Variable& variable, WarpFrame frame) const;
  void add_variables(Playback::Moment& moment);
  std::size_t number_of(const Variable& variable);

  const InspectedBlock& inspected_;
  Playback playback_;
  PlaybackArrays arrays_;
  ptx::Block* block_ = nullptr;  // This is null before the first tracepoint, and after the run.
  std::vector<WarpState> warps_;

  std::optional<Playback::Moment> moment_;
  const Tracepoint* passed_loop_head_ = nullptr;  // The present moment has passed this.
  std::uint64_t started_ = 0;
  std::size_t bytes_ = 0;  // The kept values take this much text.

  std::unordered_map<Code, SourceLine> lines_;
  std::map<const Variable*, std::size_t> variable_numbers_;
};

}  // namespace course::sim::inspect
