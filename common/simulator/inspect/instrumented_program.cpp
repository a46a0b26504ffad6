// This file stores the copies of variables for the inspected block, and passes its tracepoints to
// the listeners.

#include "common/simulator/inspect/instrumented_program.hpp"

#include "common/simulator/inspect/tracepoint_inserter.hpp"

namespace course::sim::inspect {

InstrumentedProgram::InstrumentedProgram(ptx::Module& module, const std::string& kernel) {
  TracepointInserter inserter(*this);
  program = std::make_unique<ptx::Program>(
      module, ptx::Form::kDebug, module.find_function(ptx::Form::kDebug, kernel), &inserter);
}

void InstrumentedProgram::follow(std::uint64_t block, std::vector<TracepointListener*> listeners) {
  block_ = block;
  listeners_ = std::move(listeners);
  kept_.clear();
}

const KeptValue& InstrumentedProgram::kept(const Variable& variable, WarpFrame frame) const {
  static constexpr KeptValue kNothing;
  const auto found = kept_.find({&variable, frame.warp, frame.depth});
  return found == kept_.end() ? kNothing : found->second;
}

void InstrumentedProgram::keep(const Variable& variable, const ptx::Warp& warp,
                               const Lanes<std::uint64_t>& bits, Mask set_lanes) {
  if (warp.block.id.number != block_) return;
  KeptValue& value = kept_[{&variable, warp.number, warp.frame->depth}];
  for (const int lane : EachLane(warp.active)) value.bits[lane] = bits[lane];
  value.set_lanes = (value.set_lanes & ~warp.active) | (set_lanes & warp.active);
  value.version = ++latest_version_;
}

void InstrumentedProgram::announce(const Tracepoint& tracepoint, const ptx::Warp& warp) const {
  if (warp.block.id.number != block_) return;
  for (TracepointListener* listener : listeners_) listener->on_tracepoint(tracepoint, warp);
}

}  // namespace course::sim::inspect
