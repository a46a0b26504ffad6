#pragma once

// The steps of each table in main.cpp.

#include <course/conv_shape.hpp>

#include "common/harness/step.hpp"

std::vector<course::Step> nchw_on_cpu();
std::vector<course::Step> nhwc_on_cpu();
std::vector<course::Step> nchw_on_gpu();
std::vector<course::Step> nhwc_on_gpu();
std::vector<course::Step> nhwc_on_tensor_cores();
std::vector<course::Step> in_both_modes(course::ConvPass pass);
