#include <algorithm>

#include "common/simulator/runtime/recording.hpp"
#include "common/simulator/tool/session.hpp"
#include "common/simulator/tool/toolchain.hpp"
#include "common/testing/testing.hpp"

using namespace course;
using testing::contains;

namespace {

struct Planted {
  std::string name, finding;
};

std::string marked_line(const std::filesystem::path& file, const std::string& name) {
  const std::string source = read_file(file);
  const std::size_t mark =
      std::min(source.find("<- " + name + "\n"), source.find("<- " + name + " "));
  REQUIRE(mark != std::string::npos);
  const std::string_view before = std::string_view(source).substr(0, mark);
  return file.filename().string() + ":" +
         std::to_string(1 + std::count(before.begin(), before.end(), '\n')) + " ";
}

// Each is found once, at its line, and its twin is clean.
void check_planted(const std::string& file, const std::vector<Planted>& bugs) {
  const std::filesystem::path source = testing::in_source("common/simulator/tests") / file;
  const TemporaryFolder folder;
  const Finished compiler = sim::compile_program({{source}, folder / "planted"});
  REQUIRE_MESSAGE(compiler.status == 0, compiler.output);
  setenv(sim::session::kLoopLimit, "200000", 1);
  setenv(sim::session::kMode, std::to_string(sim::Recording::kCheck).c_str(), 1);
  setenv(sim::session::kGpu, "h100", 1);
  for (const Planted& bug : bugs) {
    INFO(bug.name);
    const Finished broken = capture_program({folder / "planted", bug.name});
    CHECK(broken.status == (bug.finding.starts_with("warning: ") ? 0 : 1));
    CHECK(contains(broken.output, bug.finding));
    CHECK(contains(broken.output, marked_line(source, bug.name)));
    CHECK_MESSAGE(broken.output.find("Hint:") == broken.output.rfind("Hint:"), broken.output);

    const Finished fixed = capture_program({folder / "planted", bug.name, "fixed"});
    CHECK(fixed.status == 0);
    CHECK(contains(fixed.output, "no findings"));
  }
}

}  // namespace

TEST_CASE("bad accesses, barriers and launches") {
  const std::vector<Planted> bugs = {
      {"global_overrun", "thread 40 of block 0 writes data[256], but `data` has 256 elements"},
      {"global_underrun", "thread 0 of block 0 reads data[-1]"},
      {"wild_index", "far from any array"},
      {"shared_overrun", "thread 56 of block 0 writes tile[8][0]"},
      {"dynamic_overrun", "`row` has 16 elements"},
      {"misaligned", "reads 16 bytes at data[1]"},
      {"read_too_early", "race on shared array `tile`"},
      {"write_too_early", "race on shared array `row`"},
      {"trusts_the_warp", "Put __syncwarp()"},
      {"two_writers", "two threads write one element of global array `data` (32 times)"},
      {"two_blocks", "thread 0 of block 1 writes it too"},
      {"unfilled", "uninitialised read of shared array `row`"},
      {"skipped_barrier", "thread 32 finishes without coming"},
      {"two_barriers", "threads wait at different barriers"},
      {"skipped_shuffle", "some lanes skip"},
      {"early_return", "warning: some threads return before a barrier"},
      {"no_wait", "missing wait for an asynchronous copy into shared array `row`"},
      {"no_barrier_after_wait", "race on shared array `row`"},
      {"endless", "endless loop"},
      {"endless_barriers", "endless loop"},
      {"trap", "calls __trap()"},
      {"bottomless", "overflows its stack"},
      {"heap_pointer", "host pointer in a kernel"},
      {"static_pointer", "host pointer in a kernel"},
      {"stack_pointer", "host pointer in a kernel"},
      {"null_pointer", "null pointer in a kernel"},
      {"big_block", "a block of (32,33,1) threads is too large"},
      {"empty_grid", "Round the grid up"},
      {"tall_grid", "at most 65535 blocks"},
      {"much_shared", "needs 49153 bytes of shared memory"},
      {"host_read", "device pointer used on the host"},
      {"host_memcpy", "device pointer used on the host"},
      {"long_copy", "1028 bytes from byte 0 of the destination, which has 1024"},
      {"wrong_way", "the destination is host memory"},
      {"kernel_after_free", "after it was freed"},
      {"double_free", "it is freed again"},
  };
  check_planted("planted.cu", bugs);
}

TEST_CASE("values that threads do not have, or do not wait for") {
  const std::vector<Planted> bugs = {
      {"unset_scalar", "uninitialised read of local variable `sum`"},
      {"unset_on_one_path", "thread 40 of block 0 reads place before it is set"},
      {"unset_in_helper", "reads values[1][1] before it is set"},
      {"unset_member", "uninitialised read of local variable `pair`"},
      {"unset_struct", "uninitialised read of shared variable `one`"},
      {"overflowed_product", "data[-1794967296], which is 2500000000 cut to 32 bits"},
      {"tile_not_shared", "`own` is each thread's own"},
      {"local_overrun", "writes recent[4], but `recent` has 4 elements"},
      {"row_overrun", "with 8 as its second index, which lands on tile[1][0]"},
      {"local_row_overrun", "out-of-bounds index into local array `square`"},
      {"shifts_in_place", "race on global array `data`"},
      {"reads_another_block", "no barrier joins them"},
      {"plain_total", "atomicAdd"},
      {"lock_without_fence", "__threadfence()"},
      {"last_block_sums", "race on global array `data`"},
      {"narrow_mask", "is lane 16, and the mask is 0x0000ffff"},
      {"absent_lane", "thread 8 of block 0 reads lane 24"},
      {"wrong_format", "warning: printf's format does not fit"},
      {"launch_bounds", "33 threads, for a kernel declared with __launch_bounds__(32)"},
      {"overflowed_index", "the index overflows an int"},
  };
  check_planted("planted_values.cu", bugs);
}

TEST_CASE("host code that does not wait, or misuses a call") {
  const std::vector<Planted> bugs = {
      {"never_filled", "the kernel calls it `values`"},
      {"short_copy", "the first 32 of its 128 bytes"},
      {"short_grid", "warning: uninitialised memory is copied to the host"},
      {"managed_early", "the host uses managed array `managed` too early"},
      {"pinned_reused", "the host uses pinned array `pinned` too early"},
      {"two_streams", "nothing orders two streams that use global array `device`"},
      {"missing_edge", "race: no edge of the graph orders"},
      {"event_early", "an event's time is read too early"},
      {"clock_early", "warning: the clock is read before a kernel has been waited for"},
      {"exit_early", "warning: the program ends without waiting"},
      {"memset_float", "warning: cudaMemset sets bytes"},
      {"symbol_written", "writes the __device__ variable `total` directly"},
      {"free_pinned", "seen 0"},
      {"free_device", "seen 0"},
      {"free_by_libc", "free is given memory that CUDA allocated"},
      {"unregistered", "cudaErrorIllegalAddress, and then cudaErrorIllegalAddress"},
  };
  check_planted("planted_host.cu", bugs);
}
