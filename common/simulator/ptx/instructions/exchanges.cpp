// This file has the instructions by which a warp's lanes pass values: shuffles, votes, matches and
// reductions. When one runs, the scheduler has gathered the lanes that its mask names, and their
// first inputs.

#include <algorithm>

#include "common/simulator/ptx/block.hpp"
#include "common/simulator/ptx/decoder.hpp"
#include "common/simulator/ptx/taint_flow.hpp"

namespace course::sim::ptx {
namespace {

enum class ShuffleMode : std::uint8_t { kUp, kDown, kButterfly, kIndex };

// This gives the lanes that this one has met.
Mask group_of(const Warp& warp, const Instruction& instruction, int lane) {
  return warp.met & warp.read<Mask>(instruction.inputs().back())[lane];
}

// A lane that takes no part has no value to give.
void follow_shuffle(Warp& warp, const Instruction& shuffle, const Lanes<int>& sources) {
  const TaintedLanes offered = taint_in(warp, shuffle.in(0));
  const auto reads_from = [&](Mask lanes) {
    return warp.active & lanes_where([&](int lane) { return has_lane(lanes, sources[lane]); });
  };
  TaintedLanes result{reads_from(offered.lanes), offered.value};
  if (const Mask deprived = reads_from(~warp.met)) {
    const UnsetValue absent{UnsetValue::Source::kAbsentLane, warp.here(deprived), nullptr,
                            for_lanes([&](int lane) -> std::size_t { return sources[lane]; })};
    include(result, {deprived, std::make_shared<const Taint>(absent)});
  }
  set_taint(warp, shuffle.out(0), result);
  if (shuffle.output_count > 1) set_taint(warp, shuffle.out(1), {});
}

// The third input has the last lane that may be read, and the bits that choose a segment of the
// warp.
void shuffle(Warp& warp, const Instruction& instruction, ShuffleMode mode) {
  const Values<int> steps = warp.read<int>(instruction.in(1)),
                    limits = warp.read<int>(instruction.in(2));
  Lanes<int> sources;
  const Mask in_range = lanes_where([&](int lane) {
    const int step = steps[lane] & 31, segment = limits[lane] >> 8 & 31;
    const int limit = (lane & segment) | (limits[lane] & 31 & ~segment);
    const int source = mode == ShuffleMode::kUp          ? lane - step
                       : mode == ShuffleMode::kDown      ? lane + step
                       : mode == ShuffleMode::kButterfly ? lane ^ step
                                                         : (lane & segment) | (step & ~segment);
    const bool is_in_range = mode == ShuffleMode::kUp ? source >= limit : source <= limit;
    sources[lane] = is_in_range ? source : lane;
    return is_in_range;
  });
  if (warp.block.follows_taints() && (warp.has_taints || warp.met != kAllLanes))
    follow_shuffle(warp, instruction, sources);
  warp.write(instruction.out(0), [&](int lane) {
    return has_lane(warp.met, sources[lane]) ? std::uint32_t(warp.offered[sources[lane]]) : 0;
  });
  if (instruction.output_count > 1) warp.write_predicate(instruction.out(1), in_range);
}

void decode_shuffle(Decoder& decoder) {
  const int mode = decoder.take_one_of({"up", "down", "bfly", "idx"});
  if (mode < 0) decoder.refuse();
  decoder.output<std::uint32_t>();
  if (decoder.length_of(0) > 1) decoder.output<bool>();
  decoder.input<std::uint32_t>(4);
  decoder.set_taint_rule(TaintRule::kOwn);
  decoder.run_vectorised([mode](Warp& warp, const Instruction& instruction) {
    shuffle(warp, instruction, static_cast<ShuffleMode>(mode));
  });
}

void decode_vote(Decoder& decoder) {
  enum Mode : std::int8_t { kAll, kAny, kUniform, kBallot };
  const auto mode = static_cast<Mode>(decoder.take_one_of({"all", "any", "uni", "ballot"}));
  mode == kBallot ? decoder.output<Mask>() : decoder.output<bool>();
  decoder.input<bool>();
  decoder.input<Mask>();
  decoder.run([mode](Warp& warp, const Instruction& vote) {
    const Mask ayes = lanes_where([&](int lane) { return warp.offered[lane] != 0; });
    if (mode == kBallot)
      return warp.write(vote.out(0), [&](int lane) { return ayes & group_of(warp, vote, lane); });
    warp.write(vote.out(0), [&](int lane) {
      const Mask group = group_of(warp, vote, lane);
      const bool all = (ayes & group) == group, any = (ayes & group) != 0;
      return mode == kAll ? all : mode == kAny ? any : all || !any;
    });
  });
}

void decode_match(Decoder& decoder) {
  const bool needs_all = decoder.take_one_of({"any", "all"}) == 1;
  decoder.output<Mask>();
  if (decoder.length_of(0) > 1) decoder.output<bool>();
  decoder.type() == Type::kB64 ? decoder.input<std::uint64_t>() : decoder.input<std::uint32_t>();
  decoder.input<Mask>();
  decoder.run([needs_all](Warp& warp, const Instruction& match) {
    const Lanes<Mask> results = for_lanes([&](int lane) {
      const Mask group = group_of(warp, match, lane);
      const Mask same =
          group & lanes_where([&](int l) { return warp.offered[l] == warp.offered[lane]; });
      return !needs_all || same == group ? same : 0;
    });
    warp.write_bits(match.out(0), results, warp.active);
    if (match.output_count > 1)
      warp.write(match.out(1), [&](int lane) { return results[lane] != 0; });
  });
}

void decode_redux(Decoder& decoder) {
  enum Operation : std::int8_t { kAdd, kMin, kMax, kAnd, kOr, kXor };
  const auto operation =
      static_cast<Operation>(decoder.take_one_of({"add", "min", "max", "and", "or", "xor"}));
  if (operation < 0 || !is_integer(decoder.type())) decoder.refuse();
  // With its top bit flipped, a signed number compares like an unsigned one.
  const std::uint32_t flip = is_signed(decoder.type()) ? 1U << 31 : 0;
  const auto combine = [=](std::uint32_t a, std::uint32_t b) {
    const bool is_less = (a ^ flip) < (b ^ flip);
    const std::array results = {a + b, is_less ? a : b, is_less ? b : a, a & b, a | b, a ^ b};
    return results.at(operation);
  };
  decoder.output<std::uint32_t>();
  decoder.input<std::uint32_t>(2);
  decoder.run([combine](Warp& warp, const Instruction& redux) {
    Mask latest_group = 0;
    std::uint32_t total = 0;
    for (const int lane : EachLane(warp.active)) {
      const Mask group = group_of(warp, redux, lane) | kLaneBit[lane];
      if (std::exchange(latest_group, group) != group) {
        total = static_cast<std::uint32_t>(warp.offered[first_lane(group)]);
        for (const int other : EachLane(group & (group - 1)))
          total = combine(total, static_cast<std::uint32_t>(warp.offered[other]));
      }
      warp.write_lane(redux.out(0), lane, total);
    }
  });
}

void decode_elect(Decoder& decoder) {
  decoder.output<std::uint32_t>();
  decoder.output<bool>();
  decoder.input<Mask>();
  decoder.run([](Warp& warp, const Instruction& elect) {
    const Lanes<int> leaders =
        for_lanes([&](int lane) { return first_lane(group_of(warp, elect, lane)); });
    warp.write(elect.out(0), [&](int lane) { return leaders[lane]; });
    warp.write(elect.out(1), [&](int lane) { return leaders[lane] == lane; });
  });
}

}  // namespace

bool decode_exchange(Decoder& decoder) {
  if (decoder.is("activemask")) {
    decoder.output<Mask>();
    decoder.run([](Warp& warp, const Instruction& i) {
      warp.write(i.out(0), [&](int) { return warp.active; });
    });
    return true;
  }
  constexpr std::array<std::pair<std::string_view, void (*)(Decoder&)>, 5> kMeetings = {
      {{"shfl", decode_shuffle},
       {"vote", decode_vote},
       {"match", decode_match},
       {"redux", decode_redux},
       {"elect", decode_elect}}};
  for (const auto& [name, decode] : kMeetings) {
    if (!decoder.is(name) || !decoder.take("sync")) continue;
    decoder.set_flow(Flow::kWarpSync);
    decode(decoder);
    return true;
  }
  return false;
}

}  // namespace course::sim::ptx
