#pragma once

// Each rule is given the position of the token that triggers it. If what surrounds the token makes
// no sense, the rule leaves it alone, and the compiler says what is wrong.

#include "common/simulator/rewriter/editor.hpp"
#include "common/simulator/rewriter/rewrite.hpp"

namespace course::sim {

// kernel<<<grid, block>>>(arguments): see sim/launch.hpp.
void rewrite_launch(const TokenView& tokens, int chevrons, const Kernels& kernels, Editor& editor);
int start_of_kernel(const TokenView& tokens, int chevrons);  // Negative if there is none.

// `(void*)add` becomes `(void*)known_kernel(add, "add")`.
void rewrite_untyped_kernel(const TokenView& tokens, int name, Editor& editor);

// These are of the whole directive, of an `asm`, and of a body that only the device runs.
void rewrite_include(const TokenView& tokens, const Redirect& redirect, Editor& editor);
void refuse_assembly(const TokenView& tokens, int keyword, Editor& editor);
void rewrite_device_only(const TokenView& tokens, int open, int close, Editor& editor);

// In and around such bodies, __CUDA_ARCH__ is an H100's, unless that would choose PTX over C++.
void rewrite_architecture(const Lexed& lexed, const Tokens& device_only, Editor& editor);

// `__shared__ float tile[32][33];` becomes a reference to a variable that the simulator knows:
//
//   typedef float sim_type_tile[32][33]; static auto& tile = shared<sim_type_tile>("tile");
void rewrite_shared(const TokenView& tokens, int keyword, Editor& editor);

// `__device__ float table[64];` stays, and is followed by a line that tells the simulator of it.
void announce_variable(const TokenView& tokens, int keyword, Editor& editor);

// The function that starts at this `__global__` or `__device__`, or at a macro that stands for one.
// A kernel gets a first statement, printf gets its arguments' types, and variables are watched.
// Returns where its body ends, or `keyword` if it has none. Adds to the kernels, and to the bodies
// that only the device runs.
int rewrite_function(const TokenView& tokens, int keyword, bool watch_locals, Kernels& kernels,
                     Tokens& device_only, Editor& editor);

// In the statement that starts here, each array and each variable without a value becomes a
// reference: `float sum;` gives `float sim_own_sum, &sum = local("sum", sim_own_sum, false);`.
void rewrite_locals(const TokenView& tokens, int first, Editor& editor);

}  // namespace course::sim
