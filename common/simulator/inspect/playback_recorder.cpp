// This file starts a new moment whenever the warp or the line changes, and records the accesses and
// the changed values of each moment.

#include "common/simulator/inspect/playback_recorder.hpp"

#include <algorithm>

#include "common/simulator/inspect/values.hpp"
#include "common/simulator/memory/cost.hpp"

namespace course::sim::inspect {
namespace {

using Moment = Playback::Moment;

constexpr std::size_t kMostTouchesInMoment = 16;  // A moment's later accesses are not recorded.
constexpr int kNumbersInPlayback = 8;             // An array or a struct shows this many numbers.

Cost cost_in_shared_memory(const Access& access) {
  Request request{operation_of(access.action, /*is_shared=*/true), access.width, access.lanes};
  for (const int lane : EachLane(access.lanes))
    request.addresses[lane] = shared_address::offset(access.region->start) + access.offset(lane);
  return cost_of(request);
}

std::size_t bytes_of_values(const Moment& moment) {
  constexpr std::size_t kAroundValue = 3;  // In JSON, a value has two quotes and a comma.
  std::size_t bytes = 0;
  for (const Playback::VariableChange& change : moment.variables) {
    const bool is_uniform = std::ranges::count(change.values, change.values[0]) == kLanes;
    for (const std::string& value : std::span(change.values).first(is_uniform ? 1 : kLanes))
      bytes += value.size() + kAroundValue;
  }
  for (const Playback::CellChange& change : moment.cells)
    bytes += change.value.size() + kAroundValue;
  return bytes;
}

}  // namespace

PlaybackRecorder::PlaybackRecorder(const InspectedBlock& inspected, std::uint64_t first_kept)
    : inspected_(inspected),
      arrays_(inspected, playback_.arrays),
      warps_((threads_in(inspected.say.shape) + kLanes - 1) / kLanes) {
  const dim3 size = inspected.say.shape.block;
  playback_.kernel = inspected.kernel;
  playback_.shape = inspected.shape;
  playback_.block = inspected.say.block_name(inspected.block);
  playback_.launch = inspected.launch;
  playback_.block_size = {size.x, size.y, size.z};
  playback_.moments_before = first_kept;
}

const SourceLine& PlaybackRecorder::line_at(Code code) {
  const auto [entry, is_new] = lines_.try_emplace(code);
  if (is_new) entry->second = line_of(code);
  return entry->second;
}

bool PlaybackRecorder::is_kept() const {
  return moment_ && present_moment() >= playback_.moments_before && !is_full();
}

void PlaybackRecorder::start_moment(Moment::Kind kind, const SourceLine& where, unsigned warp) {
  end_moment();
  if (playback_.moments.size() == Playback::kMostMoments || bytes_ >= Playback::kMostBytes)
    playback_.has_moments_after = true;
  moment_ = Moment{kind, where, warp};
  passed_loop_head_ = nullptr;
  ++started_;
}

void PlaybackRecorder::enter_line(const SourceLine& where, unsigned warp, Mask lanes) {
  if (!moment_ || moment_->warp != warp || moment_->where != where)
    start_moment(Moment::Kind::kRuns, where, warp);
  moment_->lanes |= lanes;
}

void PlaybackRecorder::end_moment() {
  if (is_kept()) {
    if (moment_->kind != Moment::Kind::kBarrier) {
      add_variables(*moment_);
      warps_[moment_->warp].latest_kept = playback_.moments.size();
    }
    if (block_) moment_->cells = arrays_.take_changes(*block_);
    bytes_ += bytes_of_values(*moment_);
    playback_.moments.push_back(std::move(*moment_));
  } else if (moment_ && moment_->kind != Moment::Kind::kBarrier) {
    warps_[moment_->warp].latest_kept.reset();
  }
  moment_.reset();
}

// A loop that is written on one line gets a moment for each iteration. The next moment starts
// before the counter is advanced, so that a moment shows the counter that its accesses have used.
void PlaybackRecorder::on_tracepoint(const Tracepoint& tracepoint, const ptx::Warp& warp) {
  block_ = &warp.block;
  if (passed_loop_head_ && (tracepoint.is_loop_tail || &tracepoint == passed_loop_head_))
    end_moment();
  enter_line(tracepoint.where, warp.number, warp.active);
  if (tracepoint.is_loop_head) passed_loop_head_ = &tracepoint;
  warps_[warp.number].tracepoint = &tracepoint;
  warps_[warp.number].depth = warp.frame->depth;
}

void PlaybackRecorder::on_access(const WarpAt& who, const Access& access) {
  if (who.block.number != inspected_.block || !warps_[who.warp].tracepoint) return;
  if (is_system_header(line_at(who.code).file)) return;
  enter_line(line_at(who.code), who.warp, who.lanes);
  const bool is_in_other_block =
      access.owner != kOwnBlock && access.owner != static_cast<int>(who.block.rank);
  if (!is_kept() || is_in_other_block) return;

  Playback::Touch touch{access.action, 0, access.lanes};
  for (const int lane : EachLane(access.lanes)) {
    const auto [array, index] =
        arrays_.cell_at(*access.region, std::ptrdiff_t(access.offset(lane)), access.width);
    if (lane == first_lane(access.lanes)) touch.array = array;
    touch.cells[lane] = index;
  }
  touch.cells_per_lane =
      std::max<std::size_t>(1, access.width / playback_.arrays[touch.array].cell_bytes);
  if (access.region->kind == MemoryKind::kShared) touch.cost = cost_in_shared_memory(access);
  if (access.action != Action::kRead) arrays_.note_store(touch);
  if (moment_->touches.size() < kMostTouchesInMoment) moment_->touches.push_back(touch);
}

// Invalid accesses are announced lane by lane, and are put together again here.
void PlaybackRecorder::on_invalid_access(const WarpAt& who, const InvalidAccess& invalid) {
  if (who.block.number != inspected_.block || !warps_[who.warp].tracepoint) return;
  enter_line(line_at(who.code), who.warp, who.lanes);
  if (!is_kept() || !invalid.region) return;
  const auto [array, index] = arrays_.cell_at(*invalid.region, invalid.offset, invalid.width);
  std::vector<Playback::Touch>& touches = moment_->touches;
  const bool goes_on = !touches.empty() && touches.back().is_invalid &&
                       touches.back().array == array && touches.back().action == invalid.action &&
                       !(touches.back().lanes & who.lanes);
  if (!goes_on && touches.size() >= kMostTouchesInMoment) return;
  if (!goes_on) touches.push_back({.action = invalid.action, .array = array, .is_invalid = true});
  touches.back().lanes |= who.lanes;
  touches.back().cells[invalid.lane] = index;
}

void PlaybackRecorder::on_block_barrier(std::span<const WarpAt> waiting) {
  if (waiting.empty() || waiting.front().block.number != inspected_.block || !block_) return;
  start_moment(Moment::Kind::kBarrier, line_at(waiting.front().code), 0);
  for (const WarpAt& who : waiting) {
    if (const std::optional<std::size_t> latest = warps_[who.warp].latest_kept)
      playback_.moments[*latest].kind = Moment::Kind::kWaits;
  }
  end_moment();
}

void PlaybackRecorder::on_block_end(const BlockId& block) {
  if (block.number != inspected_.block) return;
  end_moment();
  for (const WarpState& warp : warps_) {
    if (warp.latest_kept) playback_.moments[*warp.latest_kept].kind = Moment::Kind::kFinishes;
  }
}

// If the block did not get to its end, its memory is gone, and its last moment changes no values.
Playback PlaybackRecorder::finish(Ending ending) {
  block_ = nullptr;
  end_moment();
  if (ending == Ending::kStopped) playback_.has_moments_after = true;
  if (ending == Ending::kFailed && !is_full())
    playback_.remarks.emplace_back("The launch fails after the last of these moments.");
  return std::move(playback_);
}

// Shared variables are drawn as grids, and so are not listed for each lane.
std::vector<const Variable*> PlaybackRecorder::listed_variables(
    const Tracepoint& tracepoint) const {
  std::vector<const Variable*> variables = tracepoint.variables;
  std::erase_if(variables, [](const Variable* variable) {
    return std::holds_alternative<Variable::AtAddress>(variable->home) ||
           std::holds_alternative<Variable::Lost>(variable->home);
  });
  return variables;
}

std::size_t PlaybackRecorder::number_of(const Variable& variable) {
  const auto [entry, is_new] = variable_numbers_.try_emplace(&variable, playback_.variables.size());
  if (is_new) playback_.variables.push_back(variable.name);
  return entry->second;
}

// Turning values into text is slow, so it is done only when this signature changes. A value that
// may lie anywhere in memory has no signature.
std::optional<std::string> PlaybackRecorder::signature_of(const Variable& variable,
                                                          WarpFrame frame) const {
  const KeptValue& kept = inspected_.program.kept(variable, frame);
  const DataType* cell = variable.type;
  while (cell->kind == DataType::Kind::kArray) cell = cell->element;
  if (cell->kind == DataType::Kind::kStruct || cell->kind == DataType::Kind::kReference)
    return std::nullopt;
  std::string signature = std::to_string(kept.version);
  if (!std::holds_alternative<Variable::InFrame>(variable.home)) return signature;
  const std::size_t bytes = std::min(variable.type->bytes, kNumbersInPlayback * cell->bytes);
  for (const int lane : EachLane(kept.set_lanes)) {
    const ThreadView view(inspected_.program, *block_, inspected_.say.arrays, frame, lane);
    view.append_raw(kept.bits[lane], bytes, cell->bytes, signature);
  }
  return signature;
}

void PlaybackRecorder::add_variables(Moment& moment) {
  WarpState& warp = warps_[moment.warp];
  const WarpFrame frame{moment.warp, warp.depth};
  std::vector<std::size_t> scope;
  for (const Variable* variable : listed_variables(*warp.tracepoint)) {
    scope.push_back(number_of(*variable));
    if (!block_) continue;
    const std::optional<std::string> signature = signature_of(*variable, frame);
    if (signature && std::exchange(warp.signatures[variable], *signature) == *signature) continue;
    const unsigned threads = threads_in(inspected_.say.shape) - moment.warp * kLanes;
    Lanes<std::string> values;
    for (int lane = 0; lane < std::min<int>(kLanes, static_cast<int>(threads)); ++lane) {
      const ThreadView view(inspected_.program, *block_, inspected_.say.arrays, frame, lane);
      values[lane] = view.text_of(view.value_of(*variable), kNumbersInPlayback);
    }
    if (std::exchange(warp.values[variable], values) != values)
      moment.variables.push_back({scope.back(), std::move(values)});
  }
  moment.scope = std::ranges::find(playback_.scopes, scope) - playback_.scopes.begin();
  if (moment.scope == playback_.scopes.size()) playback_.scopes.push_back(scope);
}

}  // namespace course::sim::inspect
