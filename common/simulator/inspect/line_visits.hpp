#pragma once

// This file collects what one --show asks for: some values of each thread, at each of the thread's
// visits to a line.

#include "common/simulator/inspect/inspected_block.hpp"
#include "common/simulator/inspect/value_table.hpp"
#include "common/simulator/report/inspection_request.hpp"

namespace course::sim::inspect {

// The result has the tracepoints that count visits to the line. If the line has no code, the next
// line of its function that has code is used. The result is empty if the line is in no function of
// the program.
std::vector<const Tracepoint*> find_tracepoints(const InstrumentedProgram& program,
                                                const SourceLine& where);

class LineVisits final : public TracepointListener {
 public:
  // The constructor throws InputError if a name is not in scope, or if the block has none of the
  // chosen threads.
  LineVisits(const InspectedBlock& inspected, const InspectionRequest& request,
             const ShowRequest& show);

  void on_tracepoint(const Tracepoint& tracepoint, const ptx::Warp& warp) override;

  bool is_reached() const;
  // This throws InputError if an expression made no sense.
  std::string describe(Ending ending) const;

 private:
  std::string describe_reach(Ending ending) const;
  std::vector<std::string> explain(const ValueTable& values) const;

  const InspectedBlock& inspected_;
  const InspectionRequest& request_;
  const ShowRequest& show_;
  std::vector<const Tracepoint*> tracepoints_;
  NumberRange threads_, visits_;

  std::vector<std::uint64_t> visit_counts_;  // The index is the thread's number.
  std::map<std::uint64_t, ThreadValues> values_;
  std::size_t rows_ = 0;
  std::optional<std::string> error_;
};

}  // namespace course::sim::inspect
