// With the flags that the build has written, clangd finds no false error, and still finds real
// ones.

#include "common/support/text.hpp"
#include "common/testing/testing.hpp"

using namespace course;
using namespace course::testing;

namespace {

bool has_clangd() {
  if (capture_program({"sh", "-c", "clangd --version"}).status != 0) {
    skip("clangd is not installed");
  } else if (!exists(in_source("build/editor"))) {
    skip("only the presets' builds write the editors' flags");
  } else {
    return true;
  }
  return false;
}

// clangd reports the errors of the whole file. --check-lines spares it trying refactorings.
Finished check_with_clangd(const std::filesystem::path& file) {
  return capture_program({"clangd", "--check=" + file.string(), "--check-lines=1", "--log=error"});
}

}  // namespace

TEST_CASE("starters and steps have no false errors") {
  if (!has_clangd()) return;
  for (const char* file :
       {"01_cpu_gemm/exercises/1_naive.cpp", "03_tiled_shared/exercises/8_double_buffer.cu",
        "04_column_major/tensor_cores/steps/hopper/4_wgmma.cu"}) {
    const Finished clangd = check_with_clangd(in_source(file));
    CHECK_MESSAGE(clangd.status == 0, file, "\n", clangd.output);
  }
}

TEST_CASE("in a file of one's own, only the real error is shown") {
  if (!has_clangd()) return;
  const std::filesystem::path file = in_source("build/editor/answer.cu");
  write_file(file, R"(#include <course/conv_shape.hpp>
#include <vector>
__global__ void kernel(float* data, int n) {
  __shared__ float tile[32];
  tile[threadIdx.x] = __shfl_down_sync(~0U, __ldcs(data), 1) + __reduce_add_sync(~0U, n);
  __syncthreads();
  printf("%d %f\n", threadIdx.x, rsqrtf(tile[0]));
  __stcs(data, fmaxf(tiel[1], 0));
}
void launch(float* data, int n) { kernel<<<min(n, 8), 32>>>(data, std::vector<int>(n).size()); }
)");
  const Finished clangd = check_with_clangd(file);
  std::filesystem::remove(file);
  CHECK(contains(clangd.output, "Line 8: use of undeclared identifier 'tiel'"));
  CHECK_MESSAGE(split(trim(clangd.output), '\n').size() == 1, clangd.output);
}
