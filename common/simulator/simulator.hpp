#pragma once

// This header is the simulator's interface to the rest of the course, apart from CUDA's own calls.
// No file outside this folder includes any other header of the simulator.

// A Recording collects the findings and the counters of launches, in a Report.
#include "common/simulator/runtime/listener.hpp"
#include "common/simulator/runtime/progress.hpp"
#include "common/simulator/runtime/recording.hpp"

// These headers describe the GPUs that can be simulated, and turn reports into text, drawings and
// web pages. The `gpu` build has these parts too.
#include "common/simulator/gpus/chosen_gpu.hpp"
#include "common/simulator/gpus/gpus.hpp"
#include "common/simulator/gpus/rates.hpp"
#include "common/simulator/report/drawing.hpp"
#include "common/simulator/report/estimate_text.hpp"
#include "common/simulator/report/page.hpp"
#include "common/simulator/report/program_text.hpp"
#include "common/simulator/report/text.hpp"

// The grader uses these headers to build kernels while it runs.
#include "common/simulator/compiler/cache.hpp"
#include "common/simulator/compiler/programs.hpp"
#include "common/simulator/tool/plugins.hpp"
