#pragma once

// This file defines the picture filters of --filter: edges, blur and sharpen. Each is a
// convolution.

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "common/files/picture/image.hpp"
#include "common/operations/convolution/example.hpp"

namespace course {

struct PictureFilter {
  std::string name;
  int side;
  // This holds one filter or two. Two filters give a gradient, and the picture shows its length.
  std::vector<float> weights;
  // If true, each pixel is weighted by its alpha, so a transparent pixel adds nothing.
  bool averages = false;

  // This function filters each colour separately, one band of rows at a time. Alpha does not
  // change.
  void apply(Image& image, const std::function<std::vector<float>(const Example&)>& convolve) const;
};

// This function throws InputError for an unknown name.
const PictureFilter& picture_filter(std::string_view name);

}  // namespace course
