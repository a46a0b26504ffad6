#pragma once

// This file decodes the instructions for tensor cores. The replay does not compute their results,
// and only counts their work.

#include "common/simulator/sass/instruction.hpp"

namespace course::sim::sass {

// This function sets `tensor_work`, `shared_wavefronts` and `ends_group`. `parts` are the pieces of
// the instruction's name, such as HGMMA, 64x256x16, F32 and BF16.
void decode_product(const std::vector<std::string>& parts, std::string_view text,
                    Instruction& instruction);

}  // namespace course::sim::sass
