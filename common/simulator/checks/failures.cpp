#include "common/simulator/checks/failures.hpp"

#include <fmt/format.h>

#include "common/simulator/checks/deadlocks.hpp"
#include "common/support/text.hpp"

namespace course::sim {
namespace {

Finding explain_crash(const Phrases& phrases, const Failure& failure, const std::string& cause) {
  return {Fault::kCrash,
          "the kernel crashed",
          {phrases.in_block(first_of(failure.who), cause)},
          failure.hint.empty() ? "look at the indices, divisors and local arrays near this line."
                               : failure.hint};
}

// `other` is where some of the other lanes are, if that is known.
Finding explain_lanes_apart(const Phrases& phrases, const WarpAt& who, const std::string& text,
                            Code other) {
  Finding finding{Fault::kSkippedBarrier,
                  "the lanes of a warp disagree at an .aligned instruction",
                  {phrases.in_block(first_of(who), text)},
                  "all 32 lanes must run the same mma, ldmatrix, wgmma or bar.sync together. "
                  "Launch whole warps, let no "
                  "lane return before it, and guard it by the warp, not by the thread."};
  if (other) finding.notes.push_back(note_at(other, "other lanes of its warp are here"));
  return finding;
}

Finding explain_register_in_use(const Phrases& phrases, const WarpAt& who, const Misuse& misuse) {
  const bool is_accumulator = misuse.kind == Misuse::Kind::kAccumulatorInUse;
  return {Fault::kMissingWait,
          is_accumulator ? "an accumulator is used before wgmma has finished with it"
                         : "a register of A is overwritten while wgmma may still read it",
          {phrases.in_block(first_of(who), is_accumulator ? "uses it" : "overwrites it"),
           note_at(misuse.other, "this wgmma " + misuse.cause)},
          "its registers belong to a wgmma until wgmma.commit_group and then wgmma.wait_group have "
          "covered "
          "it. The wait's count is how many of the latest groups may stay pending."};
}

Finding explain_failure(const Failure& failure, const Phrases& phrases) {
  using Kind = Failure::Kind;
  const auto note = [&](const std::string& text) {
    return phrases.in_block(first_of(failure.who), text);
  };
  switch (failure.kind) {
    case Kind::kTrap:
      return explain_crash(phrases, failure, "calls __trap()");
    case Kind::kStackOverflow:
      return {Fault::kCrash,
              "the kernel crashed",
              {note("overflows its stack")},
              "a thread's stack is small. Check that every recursion ends. If it must go deep, "
              "write it as a loop."};
    case Kind::kAssertion:
      return {Fault::kCrash,
              "an assertion failed",
              {note("fails an assertion: " + failure.cause)},
              "the kernel stops there, and every later call fails with cudaErrorAssert. Check the "
              "values that the condition tests."};
    case Kind::kEndlessLoop:
      return {
          Fault::kEndlessLoop,
          "endless loop",
          {note(fmt::format("is still looping after its block has made {} trips",
                            with_commas(failure.trips)))},
          "check that the loop's variable moves towards its bound, and that no block waits for "
          "one that has no room to start. The simulator runs a kernel to its end inside its "
          "launch, so the kernel cannot wait for later host code or a later kernel. If the loop "
          "is only long, use a smaller size or raise --loop-limit."};
    case Kind::kWarpDeadlock:
      return {
          Fault::kSkippedBarrier,
          "some lanes skip a warp's shuffle, vote or barrier",
          {note(fmt::format("waits for lanes {:#010x}, and not all come", failure.mask))},
          "every lane in the mask must make the same call with the same mask. Move the call out "
          "of the `if`, or get the right mask from __ballot_sync first."};
    case Kind::kWarpApart:
      return explain_lanes_apart(
          phrases, failure.who, "uses an instruction that needs all 32 lanes, without some of them",
          failure.other);
    case Kind::kBarrierDeadlock:
      return explain_deadlock(*failure.deadlock, phrases);
    case Kind::kUnsupported:
      return {Fault::kUnsupported,
              "the simulator cannot run " + failure.cause,
              {note_at(failure.who.code, "it is used here")},
              "run this program on a GPU."};
    default:
      return explain_crash(phrases, failure, failure.cause);
  }
}

Finding explain_misuse(const WarpAt& who, const Misuse& misuse, const Phrases& phrases) {
  switch (misuse.kind) {
    case Misuse::Kind::kLaneNotInMask:
      return {
          Fault::kBadShuffle,
          "a lane calls a shuffle, vote or barrier whose mask does not name it",
          {phrases.in_block(first_of(who), fmt::format("is lane {}, and the mask is {:#010x}",
                                                       first_lane(who.lanes), misuse.mask))},
          "the mask has a bit for each lane that makes the call, whatever the width. For a whole "
          "warp it is 0xffffffff."};
    case Misuse::Kind::kDivisionByZero:
      return {Fault::kCrash,
              "integer division by zero",
              {phrases.in_block(first_of(who), "divides an integer by zero")},
              "a GPU does not stop there, but its result is rubbish. Check the divisor."};
    case Misuse::Kind::kLanesDisagree:
      return explain_lanes_apart(phrases, who,
                                 misuse.other
                                     ? "runs " + misuse.cause + " without the rest of its warp"
                                     : "differs from other lanes of its warp in " + misuse.cause,
                                 misuse.other);
    case Misuse::Kind::kNoWgmmaFence:
      return {
          Fault::kMissingWait,
          "wgmma has no wgmma.fence before it",
          {phrases.in_block(first_of(who),
                            "starts a wgmma, and its warp has passed no such fence")},
          "wgmma.fence orders the warp's own use of the accumulators before the tensor cores'. Put "
          "one before the first wgmma of each group."};
    case Misuse::Kind::kAccumulatorInUse:
    case Misuse::Kind::kOperandInUse:
      return explain_register_in_use(phrases, who, misuse);
    case Misuse::Kind::kUncountedBytes:
      return explain_uncounted_bytes(who, *misuse.mbarrier, phrases);
    case Misuse::Kind::kPrintfFormat:
      return {
          Fault::kDubious,
          "printf's format does not fit its arguments",
          {note_at(who.code, misuse.cause)},
          "a GPU prints rubbish there. Use %d or %u for 32 bits, %lld or %llu for 64, and %f for "
          "a float or a double, with one argument for each."};
    default:
      return {
          Fault::kMisaligned,
          "a fragment is loaded or stored wrongly",
          {note_at(who.code, misuse.cause)},
          "all 32 lanes must name the same matrix. It must start at a multiple of 32 bytes, and "
          "its rows must be a multiple of 16 bytes apart."};
  }
}

}  // namespace

void report_failure(const Failure& failure, const Phrases& phrases) {
  if (failure.kind == Failure::Kind::kInvalidAccess) return;  // BoundsCheck has explained it.
  flag({Fault::kCrash, failure.who.code}, [&] { return explain_failure(failure, phrases); });
}

void MisuseCheck::on_misuse(const WarpAt& who, const Misuse& misuse) {
  const Signature signature{Fault::kDubious, who.code, 0, 1 + static_cast<int>(misuse.kind),
                            std::uint64_t(std::popcount(who.lanes))};
  flag(
      signature, [&] { return explain_misuse(who, misuse, phrases_); }, who.block.number);
}

}  // namespace course::sim
