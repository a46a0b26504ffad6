// This is the part of the WarpRunner that calls functions and returns from them.

#include "common/simulator/ptx/block.hpp"
#include "common/simulator/ptx/taint_flow.hpp"

namespace course::sim::ptx {

// The values come from the warp's present frame.
void WarpRunner::pass_values(std::span<const Operand> sources, Frame& to,
                             std::span<const Operand> targets) {
  Frame& from = *warp.frame;
  const auto copy = [&]<class T>(const Operand& source, const Operand& target, T /*type*/) {
    enter(from);
    if (warp.is_uniform<T>(source)) {
      const T value = warp.read_uniform<T>(source);
      enter(to);
      return warp.write_uniform(target, value, warp.active);
    }
    const Values<T> values = warp.read<T>(source);
    enter(to);
    warp.write_lanewise(target, [&](int lane) { return values[lane]; });
  };
  for (std::size_t i = 0; i < std::min(sources.size(), targets.size()); ++i) {
    if (sources[i].width != targets[i].width) {
      enter(from);
      warp.fail(Failure::Kind::kCrash, "calls a function through a pointer of another type");
    }
    targets[i].width == Operand::Width::k64 ? copy(sources[i], targets[i], std::uint64_t{})
                                            : copy(sources[i], targets[i], std::uint32_t{});
    copy_taint(from, sources[i], to, targets[i], warp.active);
  }
}

// Lanes that ran ahead may be waiting inside this very call. The latecomers join them in their
// frame, so that the two can become one path again.
Frame* WarpRunner::call_under_way(const Path& path, const Function& callee) const {
  for (const Path& other : paths_) {
    for (Frame* frame = other.frame; frame->depth > path.frame->depth; frame = frame->caller) {
      if (frame->caller == path.frame && frame->call == path.next && &frame->function == &callee)
        return frame;
    }
  }
  return nullptr;
}

bool WarpRunner::call(Path& path, Mask lanes) {
  const Instruction& instruction = *path.next;
  std::span<const Operand> arguments = instruction.inputs();
  const Function* callee = static_cast<const CallSite*>(instruction.detail)->callee;
  add_path({path.next + 1, path.frame, path.lanes & ~lanes});
  if (!callee) {  // Lanes that have other pointers come back to this instruction.
    announce_use(warp, arguments.back(), Use::kAddress);
    const Values<Address> pointers = warp.read<Address>(arguments.back());
    const Address first = pointers[first_lane(lanes)];
    warp.active = lanes & lanes_where([&](int lane) { return pointers[lane] == first; });
    add_path({path.next, path.frame, lanes & ~warp.active});
    arguments = arguments.first(arguments.size() - 1);
    callee = warp.block.program.function_at(first);
    if (!callee)
      warp.fail(Failure::Kind::kCrash, "calls through a pointer that is no __device__ function's");
  }

  Frame* const joined = call_under_way(path, *callee);
  Frame& frame = joined ? *joined : warp.block.take_frame(*callee, path.frame, path.next);
  if (frame.depth > warp.block.program.deepest_call ||
      frame.stack_start + callee->local_bytes > warp.block.program.variables.stack_bytes)
    warp.fail(Failure::Kind::kStackOverflow);
  frame.lanes = warp.active | (joined ? frame.lanes : 0);
  if (callee->local_bytes > 0 && warp.block.follows_taints()) {
    warp.block.memory.forget_local(warp.number, warp.active, frame.stack_start,
                                   callee->local_bytes);
    std::erase_if(unset_in_stack,
                  [&](const auto& entry) { return entry.first >= frame.stack_start; });
  }
  pass_values(arguments, frame, callee->parameters);
  path = {callee->code.data(), &frame, warp.active};
  return true;
}

bool WarpRunner::return_from_call(Path& path, Mask lanes) {
  Frame& frame = *path.frame;
  add_path({path.next + 1, &frame, path.lanes & ~lanes});
  pass_values(frame.function.results, *frame.caller, frame.call->outputs());
  path = {frame.call + 1, frame.caller, lanes};
  frame.lanes &= ~lanes;
  if (!frame.lanes) warp.block.give_back(frame);
  if (paths_.empty()) return true;
  add_path(path);  // Others may still be in the call.
  return false;
}

void WarpRunner::finish(Frame* frame, Mask lanes) {
  alive_ &= ~lanes;
  for (; frame; frame = frame->caller) {
    frame->lanes &= ~lanes;
    if (!frame->lanes) warp.block.give_back(*frame);
  }
}

}  // namespace course::sim::ptx
