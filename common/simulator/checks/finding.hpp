#pragma once

// A finding is a bug that the simulator has found, in words.

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "common/simulator/compiler/source_line.hpp"

namespace course::sim {

enum class Fault : std::uint8_t {
  kOutOfBounds,
  kMisaligned,
  kSharedRace,
  kGlobalRace,
  kUninitialised,
  kSkippedBarrier,
  kEarlyReturn,  // This one is a warning.
  kMissingWait,
  kHostPointer,
  kDevicePointer,
  kUseAfterFree,
  kIllegalLaunch,
  kBadCall,
  kEndlessLoop,
  kCrash,
  kBadShuffle,
  kDubious,      // A warning: it runs, but hardly as was meant.
  kUnsupported,  // No bug: the program uses something that the simulator cannot run.
  kAliasing,
};

struct ThreadInGrid {
  std::uint64_t block;
  unsigned thread;
};

struct Note {
  SourceLine where;
  std::string text;
  // If `where` is in a helper, these are the user's lines that led there.
  CallStack called_from = {};
  // This is the thread that the text is about, if there is one.
  std::optional<ThreadInGrid> who = {};
};

struct Finding {
  Fault fault;
  std::string title;
  std::vector<Note> notes;
  std::string hint;
  std::string kernel = {};  // It is empty for a finding in host code.
  std::uint64_t count = 1;
  bool provisional = false;  // Another finding at the same lines may explain it better.

  bool is_error() const { return fault != Fault::kEarlyReturn && fault != Fault::kDubious; }
};

// A finding as the learner reads it. `subject` says whose it is; by default, the kernel's.
std::string describe(const Finding& finding, std::string_view subject = {});

// Each note gets an indented line, which starts with its file and line.
std::string describe(const std::vector<Note>& notes);

}  // namespace course::sim
