#pragma once

#include "common/simulator/ptx/translator.hpp"

namespace course::sim::ptx {

// An ld.param or an st.param of so many elements, from that byte of a call's argument or result.
void decode_call_parameter(Decoder& decoder, const CallParameter& parameter, std::int64_t offset,
                           int length);

}  // namespace course::sim::ptx
