#include "common/simulator/checks/unset_values.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "common/simulator/memory/stored_padding.hpp"
#include "common/support/text.hpp"

namespace course::sim {
namespace {

constexpr const char* kPartlySet = ", of which only some bytes are set";
constexpr const char* kSpoilt = "a value that was only partly set was stored here";
constexpr const char* kSetEveryMember =
    "a copy of a struct or a vector is unset wherever the original was. Set every member before "
    "the store, or declare the variable with `= {}`.";

// These findings wait to see what becomes of some StoredPadding. They are indexed by the code of
// the read.
std::map<Code, Finding>& findings_for_padding() {
  static auto& findings = *new std::map<Code, Finding>;
  return findings;
}

}  // namespace

// CUB and Thrust fill up a tile with whatever is there, and take care that it does no harm.
bool UnsetValueCheck::is_in_library(Code code) {
  const auto [entry, is_new] = is_in_library_.try_emplace(code);
  if (!is_new) return entry->second;
  const CallStack stack = call_stack(code);
  const auto users = std::ranges::find_if_not(stack, is_system_header, &SourceLine::file);
  return entry->second = std::any_of(stack.begin(), users, [](const SourceLine& where) {
           return where.file.find("/cub/") != std::string::npos ||
                  where.file.find("/thrust/") != std::string::npos ||
                  where.file.find("/cooperative_groups/details/reduce") != std::string::npos ||
                  where.file.find("/cooperative_groups/details/scan") != std::string::npos;
         });
}

void UnsetValueCheck::on_unset_use(const WarpAt& who, const UnsetValue& value, Use use) {
  const Mask lanes =
      (who.lanes & value.read.lanes) ? who.lanes & value.read.lanes : value.read.lanes;
  const int lane = first_lane(lanes);
  if (value.source == UnsetValue::Source::kAbsentLane) {
    // That happens in a maximum, in a lane whose result nobody wants.
    if (use == Use::kBranch) return;
  } else if (value.is_compilers_own() || (value.may_be_copied && use == Use::kOperand)) {
    return;  // cp.async and stores to a surface copy a struct, but cannot say what is unset in it.
  }
  if (is_in_library(value.read.code) || is_in_library(who.code)) return;
  Held& held = held_[value.read.code];
  const bool may_be_harmless = value.may_be_padding && use == Use::kStored;
  if (held.count == 0 || (held.may_be_harmless && !may_be_harmless))
    held = {explainer(who, value, lane), 0, may_be_harmless};
  held.count += std::popcount(who.lanes);
}

void UnsetValueCheck::report(const std::string& kernel,
                             const std::function<bool(Code)>& is_in_race) {
  for (const auto& [code, held] : held_) {
    if (is_in_race(code)) continue;
    // Only the launch that read a value can name its thread and its array.
    const auto earlier = findings_for_padding().find(code);
    const bool is_explained = earlier != findings_for_padding().end();
    if (!held.may_be_harmless) {
      flag({.fault = Fault::kUninitialised, .here = code, .times = held.count},
           [&, &held = held] { return is_explained ? earlier->second : held.explain(); });
    } else if (!is_explained) {
      Finding& finding = findings_for_padding()[code] = held.explain();
      finding.kernel = kernel;
      finding.count = held.count;
    }
  }
}

void report_stored_padding() {
  const std::set<Code> results = StoredPadding::instance().take_results();
  for (const auto& [code, finding] : std::exchange(findings_for_padding(), {})) {
    if (!results.contains(code)) continue;
    blame_kernel(finding.kernel);
    flag({.fault = Fault::kUninitialised, .here = code, .times = finding.count},
         [&finding = finding] { return finding; });
    blame_kernel("");
  }
}

void warn_of_spoilt_copy(Code copy, const SetBytes& source, std::size_t spoilt, std::size_t bytes) {
  flag({Fault::kDubious, copy, source.spoilt_at}, [&] {
    return Finding{Fault::kDubious,
                   "uninitialised memory is copied to the host",
                   {note_at(copy, fmt::format("{} of these {} bytes are not set",
                                              with_commas(spoilt), with_commas(bytes))),
                    note_at(source.spoilt_at, kSpoilt)},
                   kSetEveryMember};
  });
}

std::function<Finding()> UnsetValueCheck::explainer(const WarpAt& who, const UnsetValue& value,
                                                    int lane) const {
  const ThreadAt reader = thread_at(value.read, lane);
  const std::size_t offset = value.offsets[lane];
  if (value.source == UnsetValue::Source::kAbsentLane)
    return [=, this] { return explain_absent_lane(reader, offset, who.code); };
  const Target what = phrases_.target(*value.region, static_cast<std::ptrdiff_t>(offset), 1);
  // A tile travels far from the line that read it, so the finding shows where it ends up.
  const Code used_at =
      value.may_be_padding && line_of(who.code) != line_of(reader.code) ? who.code : 0;
  const SetBytes* set = value.region->set.get();
  const Code spoilt_at = set && set->count_spoilt(offset, 1) > 0 ? set->spoilt_at : 0;
  return [=, this, looks_shared = value.looks_shared, is_partly_set = value.is_partly_set] {
    const MemoryKind kind = what.region.kind;
    Finding finding =
        kind == MemoryKind::kLocal ? explain_local(reader, what, looks_shared, is_partly_set)
        : kind == MemoryKind::kShared
            ? explain_shared(reader, what, is_partly_set)
            : phrases_.about(what, spoilt_at ? explain_spoilt(reader, what, spoilt_at)
                                             : explain_global(reader, what, is_partly_set));
    if (used_at)
      finding.notes.push_back(note_at(used_at, "what became of that value is used here"));
    return finding;
  };
}

Finding UnsetValueCheck::explain_absent_lane(const ThreadAt& reader, std::size_t source,
                                             Code stored_at) const {
  return {Fault::kBadShuffle,
          "a shuffle reads from a lane that takes no part, which gives an undefined value",
          {phrases_.in_block(reader,
                             fmt::format("reads lane {}, which is not in the mask, has returned "
                                         "or does not exist",
                                         source)),
           note_at(stored_at, "what became of that value is stored here")},
          "let every lane take part, those beyond the edge with a neutral value such as 0. Or use "
          "the result only where the other lane exists."};
}

Finding UnsetValueCheck::explain_shared(const ThreadAt& reader, const Target& what,
                                        bool is_partly_set) const {
  return {
      Fault::kUninitialised,
      "uninitialised read of " + what.array(),
      {phrases_.access(reader, what,
                       is_partly_set ? kPartlySet : ", which no thread of the block has written")},
      "shared memory starts out as rubbish. If this value is not needed, check the guard of the "
      "read. If it is, some thread must store it: threads beyond the edge must not return early, "
      "and may have to store zeros."};
}

Finding UnsetValueCheck::explain_global(const ThreadAt& reader, const Target& what,
                                        bool is_partly_set) const {
  const Region& region = what.region;
  const std::string title = "uninitialised read of " + what.array();
  const std::size_t set = region.set->count(0, region.bytes);
  if (set > 0 && region.set->filled_at && region.set->count(0, set) == set) {
    return {
        Fault::kUninitialised,
        title,
        {phrases_.access(reader, what, is_partly_set ? kPartlySet : ", which is not set"),
         note_at(region.set->filled_at,
                 fmt::format("the copy filled only part of the array: the first {} of its {} bytes",
                             with_commas(set), with_commas(region.bytes)))},
        "cudaMemcpy and cudaMemset count bytes: count * sizeof(float). If the size is right, "
        "check the guard of this read."};
  }
  return {Fault::kUninitialised,
          title,
          {phrases_.access(reader, what,
                           is_partly_set ? kPartlySet : ", which nothing has written or copied to"),
           note_at(region.made_at, "it was allocated here")},
          set > 0
              ? "other parts of it are set. Check the index and the guard of this read, and that "
                "whatever fills the array covers all of it."
              : "cudaMalloc does not clear memory. Copy the data in, or clear it with cudaMemset, "
                "before the launch."};
}

Finding UnsetValueCheck::explain_spoilt(const ThreadAt& reader, const Target& what,
                                        Code spoilt_at) const {
  return {
      Fault::kUninitialised,
      "uninitialised read of " + what.array(),
      {phrases_.access(reader, what, ", in a part that is not set"), note_at(spoilt_at, kSpoilt)},
      kSetEveryMember};
}

Finding UnsetValueCheck::explain_local(const ThreadAt& reader, const Target& what,
                                       bool looks_shared, bool is_partly_set) const {
  std::string hint = fmt::format(
      "a variable starts out as rubbish. Give it a value where it is declared, such as `{}`, or on "
      "every path that leads here.",
      what.region.layout.strides.empty() && !what.region.layout.is_of_structs ? "= 0" : "= {}");
  if (looks_shared) {
    hint = fmt::format(
        "`{}` is each thread's own, so what other threads stored before the barrier is in their "
        "copies. If the block is to share it, declare it __shared__.",
        what.region.name);
  }
  return {Fault::kUninitialised,
          "uninitialised read of " + what.array(),
          {phrases_.access(reader, what, is_partly_set ? kPartlySet : " before it is set"),
           what.declaration()},
          hint};
}

}  // namespace course::sim
