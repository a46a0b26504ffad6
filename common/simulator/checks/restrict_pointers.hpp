#pragma once

#include <map>

#include "common/simulator/checks/phrases.hpp"
#include "common/simulator/checks/shadow.hpp"

namespace course::sim {

// __restrict__ promises that what a kernel changes through one pointer, it reaches through no
// other.
class RestrictCheck : public Observer {
 public:
  explicit RestrictCheck(const Phrases& phrases);

  // This gives the pointers that could break that promise, by their offsets among the parameters.
  std::vector<std::size_t> suspects() const;

  void on_access_through(const WarpAt& who, const Access& access,
                         const KernelPointer& pointer) override;

 private:
  // The code of an access that has not happened is 0.
  struct Uses {
    ThreadAt read, write;
  };

  struct Suspect {
    Suspect(const PointerArgument& argument, const Region& region)
        : argument(argument), region(region), uses(region.bytes) {}

    const PointerArgument& argument;
    const Region& region;
    Shadow<Uses> uses;
  };

  Finding explain(const Suspect& one, const ThreadAt& earlier, const Suspect& other,
                  const ThreadAt& later, const Target& what) const;

  const Phrases& phrases_;
  std::map<std::size_t, Suspect> suspects_;
};

}  // namespace course::sim
