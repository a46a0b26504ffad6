#pragma once

// The published figures are the times in docs/benchmarks, which were measured on real hardware. A
// chapter shows them when there is no GPU.

#include "common/report/records.hpp"

namespace course {

// The first function returns all rows, and the second returns those of one problem.
const Records& published_figures();
Records published_figures(std::string_view chapter, std::string_view problem);

}  // namespace course
