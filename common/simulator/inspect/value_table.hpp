#pragma once

// This file lays out the table of --show. It keeps the table short even for a block of 1,024
// threads.

#include <map>

#include "common/simulator/checks/phrases.hpp"
#include "common/support/table.hpp"

namespace course::sim::inspect {

using ThreadValues = std::map<unsigned, Table::Row>;  // The key is the thread's number.

struct ValueTable {
  Table table;
  bool is_folded = false;  // Some rows stand for several threads.
  bool is_cut = false;     // Some threads are left out.
};

ValueTable tabulate(const std::vector<std::string>& expressions,
                    const std::map<std::uint64_t, ThreadValues>& visits, const Phrases& say,
                    bool has_visit_column, bool may_shorten);

}  // namespace course::sim::inspect
