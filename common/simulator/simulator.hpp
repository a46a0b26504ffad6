#pragma once

// All that the rest of the course uses of the simulator, apart from CUDA's own calls. No file
// outside this folder includes any other of its headers.

// A Recording collects the findings and the counters of launches, in a Report.
#include "common/simulator/runtime/listener.hpp"
#include "common/simulator/runtime/progress.hpp"
#include "common/simulator/runtime/recording.hpp"

// The GPUs that can be simulated, and reports as text, drawings and web pages. The gpu build has
// these too.
#include "common/simulator/gpus/chosen_gpu.hpp"
#include "common/simulator/gpus/gpus.hpp"
#include "common/simulator/gpus/rates.hpp"
#include "common/simulator/report/drawing.hpp"
#include "common/simulator/report/estimate_text.hpp"
#include "common/simulator/report/page.hpp"
#include "common/simulator/report/program_text.hpp"
#include "common/simulator/report/text.hpp"

// For the grader, which builds kernels while it runs.
#include "common/simulator/compiler/cache.hpp"
#include "common/simulator/compiler/programs.hpp"
#include "common/simulator/tool/plugins.hpp"
