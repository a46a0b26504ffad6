// This file keeps one Schedule for each Recording that times a whole program.

#include "common/simulator/runtime/timing.hpp"

#include <optional>

#include "common/simulator/runtime/cost_phase.hpp"
#include "common/simulator/runtime/recording.hpp"
#include "common/simulator/runtime/stream_order.hpp"

namespace course::sim {

Schedule* current_schedule() {
  const Recording* recording = Recording::current();
  if (!recording || !recording->options.times_program) return nullptr;
  // The schedule is never destroyed, because static objects may still use CUDA.
  static auto& schedule = *new std::optional<Schedule>;
  static std::uint64_t scheduled_recording = 0;
  if (std::exchange(scheduled_recording, recording->number()) != recording->number()) {
    // Streams and events outlive a Recording, so each schedule starts where the last one ended.
    const double start_ms = schedule ? schedule->end_ms() : 0;
    // A chapter's step is timed after a warm-up, and a user's program from its start.
    const bool is_warmed_up = recording->options.mode == Recording::kOnlyEstimate;
    schedule.emplace(*recording->options.gpu, l2_contents_of(*recording), start_ms, is_warmed_up);
  }
  return &schedule.value();
}

StreamCall call_in(cudaStream_t stream, Code code) {
  StreamOrder& stream_order = StreamOrder::instance();
  return {code, stream_order.next_in(stream).ms, stream_order.stream(stream).is_of_graph};
}

}  // namespace course::sim
