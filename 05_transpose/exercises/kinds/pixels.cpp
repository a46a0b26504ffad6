// The transpose of a picture, with pixels of each size that pictures have.

#include "05_transpose/problems/transposed_picture.hpp"
#include "common/grader/kind.hpp"
#include "common/operations/transpose/problem.hpp"

using namespace course;

COURSE_KIND(pixels) {
  return {
      .signature = COURSE_SIGNATURE(PixelTranspose::bind, const unsigned char* in,
                                    unsigned char* out, int rows, int cols, int pixel_bytes),
      .problems = each_of<PixelTranspose>(std::vector{3, 4, 1, 2, 6, 8}),
      .sizes = {.budget = {256, 256}, .timed_on_cpu = {2048, 2048}, .timed_on_gpu = {8192, 8192}},
      .on_picture = transposed,
      .moves_pixels = true,
      .picture_suffix = "transposed"};
}
