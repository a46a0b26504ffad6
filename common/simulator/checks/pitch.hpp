#pragma once

#include <map>
#include <optional>

#include "common/simulator/checks/phrases.hpp"

namespace course::sim {

// cudaMallocPitch pads each row. A kernel may touch that padding on purpose, with wide accesses or
// to clear it. One that indexes by the width gives itself away: it never gets to the last rows.
class PitchCheck : public Observer {
 public:
  explicit PitchCheck(const Phrases& phrases) : phrases_(phrases) {}

  void on_access(const WarpAt& who, const Access& access) override;

  void finish();  // Call this at the end of the launch.
  bool explains(Code code) const;

 private:
  struct Padding {
    ThreadAt who;
    Target what;
  };

  struct Use {
    std::size_t end = 0;                 // This is where the last touched bytes end.
    std::map<Code, Padding> in_padding;  // The first such access of each instruction.
  };

  static bool is_indexed_by_width(const Region& array, const Use& use);

  const Phrases& phrases_;
  std::map<const Region*, Use> uses_;
};

}  // namespace course::sim
