#pragma once

#include <map>

#include "common/simulator/checks/phrases.hpp"

namespace course::sim {

// This finds values that nothing has set, and that then reach a store, an address or a branch.
class UnsetValueCheck : public Observer {
 public:
  explicit UnsetValueCheck(const Phrases& phrases) : phrases_(phrases) {}

  void on_unset_use(const WarpAt& who, const UnsetValue& value, Use use) override;

  // A read is also unset if it comes before the store that it should have waited for. Then the race
  // is the better explanation. So the findings are held back until the races are known.
  // By then the stores must have been undone, so that the words tell what was set before the
  // launch.
  void report(const std::string& kernel, const std::function<bool(Code)>& is_in_race);

 private:
  struct Held {
    std::function<Finding()> explain;
    std::uint64_t count = 0;
    bool may_be_harmless = true;  // It has only been stored, and may be padding in a workspace.
  };

  bool is_in_library(Code code);
  std::function<Finding()> explainer(const WarpAt& who, const UnsetValue& value, int lane) const;
  Finding explain_absent_lane(const ThreadAt& reader, std::size_t source, Code stored_at) const;
  Finding explain_shared(const ThreadAt& reader, const Target& what, bool is_partly_set) const;
  Finding explain_global(const ThreadAt& reader, const Target& what, bool is_partly_set) const;
  Finding explain_local(const ThreadAt& reader, const Target& what, bool looks_shared,
                        bool is_partly_set) const;
  Finding explain_spoilt(const ThreadAt& reader, const Target& what, Code spoilt_at) const;

  const Phrases& phrases_;
  std::map<Code, Held> held_;  // They are indexed by the code of the read.
  std::map<Code, bool> is_in_library_;
};

// Call this when the host waits. It reports the unset values from tiles that have become results.
void report_stored_padding();

// Call this when a copy of so many bytes gives the host some that are spoilt.
void warn_of_spoilt_copy(Code copy, const SetBytes& source, std::size_t spoilt, std::size_t bytes);

}  // namespace course::sim
