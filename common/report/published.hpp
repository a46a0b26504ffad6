#pragma once

#include "common/report/records.hpp"

namespace course {

// The rows of docs/benchmarks. They are shown where there is no GPU.
const Records& published_figures();
Records published_figures(std::string_view chapter, std::string_view problem);

}  // namespace course
