#pragma once

// A Cell has room for two readers and one atomic. That is not enough where an mbarrier, a named
// barrier or a fence orders some threads and not others. So the accesses that lose their place in a
// cell are kept here. Most words never have any, and then they take no memory.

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
                     const Clock& clock);

  // These return the worst that is wrong with an access. The second is for all but reads.
  Hazard check_read(std::size_t offset, int width, const AccessRecord& read, const Clock& clock);
  Hazard check_write(std::size_t offset, int width, const AccessRecord& write, const Clock& clock);

  bool has_readers() const { return readers_.has_value(); }

  // This calls visit(read, offset) for each thread's read of that range.
  void for_each_reader(std::size_t offset, std::size_t bytes,
                       const std::function<void(const AccessRecord&, std::size_t)>& visit);
  void forget_readers(std::size_t offset, std::size_t bytes);
  std::optional<Code> read_by(std::size_t offset, int width, const AccessRecord& thread);

  std::size_t bytes() const;  // Its records take this much memory.

 private:
  // These lanes of one warp have read a word with one instruction, between the same barriers.
  struct WarpRead {
    AccessRecord record;
    Mask lanes;
  };
  using WarpReads = std::vector<WarpRead>;

  void add(WarpReads& reads, WarpRead read, const Clock& clock);
  Hazard against(const AccessRecord& earlier, const AccessRecord& later, const Clock& clock) const;
  bool are_concurrent(const AccessRecord& earlier, const AccessRecord& later,
                      const Clock& clock) const;

  std::size_t bytes_, list_bytes_ = 0;
  Scope scope_;
  std::optional<Shadow<WarpReads>> readers_;
  std::optional<Shadow<AccessRecord>> updaters_;
};

}  // namespace course::sim
