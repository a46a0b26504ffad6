#pragma once

#include <map>

#include "common/simulator/checks/phrases.hpp"

namespace course::sim {

// Values that nothing has set, and that then reach a store, an address or a branch.
class UnsetValueCheck : public Observer {
 public:
  explicit UnsetValueCheck(const Phrases& phrases) : say_(phrases) {}

  void on_unset_use(const WarpAt& who, const UnsetValue& value, Use use) override;

  // A read is also unset if it comes before the store that it should have waited for. Then the race
  // is the better explanation. So the findings are held back until the races are known.
  void report(const std::function<bool(Code)>& is_in_race);

 private:
  struct Held {
    Finding finding;
    std::uint64_t count = 0;
  };

  bool is_in_library(Code code);
  Finding explain(const WarpAt& who, const UnsetValue& value, int lane) const;
  Finding explain_global(const Culprit& reader, const Target& what) const;
  Finding explain_local(const Culprit& reader, const Target& what, bool looks_shared) const;

  const Phrases& say_;
  std::map<Code, Held> held_;  // By the code of the read.
  std::map<Code, bool> is_in_library_;
};

}  // namespace course::sim
