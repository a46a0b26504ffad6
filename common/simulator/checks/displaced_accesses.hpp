#pragma once

// A Cell has room for two readers and one atomic. That is not enough where an mbarrier, a named
// barrier or a fence orders some threads and not others. So the accesses that lose their place in a
// cell are kept here. Most words never have any, and then they take no memory.
//
// A word may be used by thousands of clusters, but few of their accesses need be kept. If the
// clusters signal through one counter or one lock, a thread that has acquired one access has also
// acquired all that were published before it. So the access that is published last *stands for* the
// others. If each cluster has a flag of its own, that may hide a race, but it cannot invent one.

#include <optional>

#include "common/simulator/checks/hazards.hpp"
#include "common/simulator/checks/shadow.hpp"

namespace course::sim {

// All offsets are those of the cells.
class DisplacedAccesses {
 public:
  DisplacedAccesses(std::size_t bytes, Scope scope) : bytes_(bytes), scope_(scope) {}

  // Call these before the cells record the access. `read` is that of any one of the lanes.
  void before_read(Shadow<Cell>& cells, std::size_t offset, int width, const AccessRecord& read,
                   Mask lanes, const Clock& clock);
  void before_atomic(const Cell& cell, std::size_t offset, int width, const AccessRecord& atomic,
                     const Clock& clock, bool keeps_all);

  // These two return the worst that is wrong with an access. The first is for all but atomics. The
  // second is for all but reads, and after a store it forgets the word's past.
  Hazard check_against_atomics(std::size_t offset, int width, const AccessRecord& access,
                               const Clock& clock);
  Hazard check_write(std::size_t offset, int width, const AccessRecord& write, const Clock& clock);

  bool has_readers() const { return readers_.has_value(); }

  // This calls visit(read, offset) for each thread's read of that range.
  void for_each_reader(std::size_t offset, std::size_t bytes,
                       const std::function<void(const AccessRecord&, std::size_t)>& visit);
  void forget(std::size_t offset, std::size_t bytes);
  std::optional<Code> read_by(std::size_t offset, int width, const AccessRecord& thread);

  std::size_t bytes() const;  // Its records take this much memory.

 private:
  using List = std::vector<WarpAccess>;
  using Lists = std::optional<Shadow<List>>;

  // `kept` is the word's record that stands for the accesses of other clusters.
  void keep(const AccessRecord& leaving, AccessRecord& kept, Lists& lists, std::size_t offset,
            int width, const Clock& clock);
  void add(const WarpAccess& access, AccessRecord& kept, Lists& lists, std::size_t offset,
           int width, const Clock& clock);
  void add(const WarpAccess& access, AccessRecord& kept, List& list, const Clock& clock);
  bool absorb(const WarpAccess& access, AccessRecord& kept, const Clock& clock) const;
  bool is_obsolete(const WarpAccess& access, const Clock& clock) const;
  bool is_of_other_cluster(const AccessRecord& record, const Clock& clock) const;

  Hazard against(Lists& lists, std::size_t offset, int width, const AccessRecord& later,
                 const Clock& clock) const;
  Hazard against(const AccessRecord& earlier, const AccessRecord& later, const Clock& clock) const;
  bool are_concurrent(const AccessRecord& earlier, const AccessRecord& later,
                      const Clock& clock) const;

  std::size_t bytes_, list_bytes_ = 0;
  Scope scope_;
  Lists readers_;
  std::optional<Shadow<AccessRecord>> updaters_;  // A word's second atomic needs no list.
  Lists more_updaters_;
};

}  // namespace course::sim
