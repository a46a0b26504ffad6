#include "common/simulator/runtime/recording.hpp"
#include "common/simulator/tests/prebuilt.hpp"
#include "common/simulator/tool/session.hpp"
#include "common/support/text.hpp"
#include "common/testing/testing.hpp"

using namespace course;
using testing::contains;

namespace {

struct Planted {
  std::string name, finding;
};

std::vector<std::string> marked_lines(const std::filesystem::path& file, const std::string& name) {
  std::vector<std::string> places;
  for (int number = 1; const std::string& line : split(read_file(file), '\n')) {
    if ((line + ' ').find("<- " + name + " ") != std::string::npos)
      places.push_back(file.filename().string() + ":" + std::to_string(number) + " ");
    ++number;
  }
  REQUIRE(!places.empty());
  return places;
}

// Each is found once, at its lines, and its twin is clean.
void check_planted(const std::string& file, const std::vector<Planted>& bugs,
                   sim::Recording::Mode mode = sim::Recording::kCheck) {
  const std::filesystem::path source = testing::in_source("common/simulator/tests") / file;
  const std::string planted = testing::prebuilt(file);
  setenv(sim::session::kLoopLimit, "200000", 1);
  setenv(sim::session::kMode, std::to_string(mode).c_str(), 1);
  setenv(sim::session::kGpu, "h100", 1);
  setenv(sim::session::kSource, file.c_str(), 1);
  for (const Planted& bug : bugs) {
    INFO(bug.name);
    const Finished broken = capture_program({planted, bug.name});
    CHECK(broken.status == (bug.finding.starts_with("warning: ") ? 0 : 1));
    CHECK(contains(broken.output, bug.finding));
    for (const std::string& place : marked_lines(source, bug.name))
      CHECK(contains(broken.output, place));
    CHECK_MESSAGE(broken.output.find("Hint:") == broken.output.rfind("Hint:"), broken.output);

    const Finished fixed = capture_program({planted, bug.name, "fixed"});
    CHECK(fixed.status == 0);
    CHECK(contains(fixed.output, "no findings"));
  }
}

}  // namespace

TEST_CASE("infinities, NaNs and aliases") {
  const std::string infinity = "warning: an infinity is made from finite values";
  const std::vector<Planted> bugs = {
      {"softmax_overflows", infinity},
      {"half_sum_overflows", infinity},
      {"pair_overflows", infinity},
      {"atomic_overflows", infinity},
      {"tensor_sum_overflows", infinity},
      {"log_of_zero", infinity},
      {"empty_mean", "warning: a NaN is made from finite values"},
      {"meant_infinities", "warning: a NaN is made from finite values"},
      {"same_restrict", "`in` and `out` are the same array, but both are __restrict__"},
      {"shifted_restrict", "writes it through `out`"},
      {"one_restrict", "but `in` is __restrict__"},
      {"restrict_in_typedef", "but `in` is __restrict__"},
      {"restrict_in_macro", "but `out` is __restrict__"},
      {"restrict_in_template", "but `out` is __restrict__"},
      {"extern_twice", "`keys` and `values` are the same memory"},
      {"pitch_ignored", "writes rows[100], which lies in the padding after row 0"},
      {"unset_in_next_round", "reads sums[0] before it is set"},
      {"overrun_in_inlined_helper", "reads data[-1]"},
  };
  check_planted("planted_numbers.cu", bugs);
}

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
      {"same_value",
       "warning: two threads write one element of global array `data`, with the same"},
      {"unfilled", "uninitialised read of shared array `row`"},
      {"skipped_barrier", "thread 32 finishes without coming"},
      {"two_barriers", "threads wait at different barriers"},
      {"skipped_shuffle", "some lanes skip"},
      {"early_return", "warning: some threads return before a barrier"},
      {"named_barrier_short", "a barrier never opens"},
      {"named_barrier_race", "race on shared array `row`"},
      {"no_wait", "missing wait for an asynchronous copy into shared array `row`"},
      {"no_barrier_after_wait", "race on shared array `row`"},
      {"endless", "endless loop"},
      {"endless_barriers", "endless loop"},
      {"trap", "calls __trap()"},
      {"assertion", "fails an assertion: !bug || T < 40"},
      {"by_zero", "thread 7 of block 0 divides an integer by zero"},
      {"through_helper", "in a call from here"},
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
      {"never_set", "uninitialised read of local variable `total`"},
      {"unset_branch", "reads limit before it is set"},
      {"unset_accumulator", "reads sums[0] before it is set"},
      {"unset_then_kept", "which no thread of the block has written"},
      {"unset_on_one_path", "thread 40 of block 0 reads place before it is set"},
      {"unset_in_helper", "reads values[1][1] before it is set"},
      {"unset_member", "uninitialised read of local variable `pair`"},
      {"unset_struct", "uninitialised read of shared variable `one`"},
      {"vector_in_shared", "uninitialised read of local variable `point`"},
      {"half_of_pair", "uninitialised read of local variable `pair`"},
      {"half_as_argument", "uninitialised read of shared array `row`"},
      {"partly_set_number", "reads count, of which only some bytes are set"},
      {"member_as_address", "uninitialised read of local variable `link`"},
      {"member_in_atomic", "uninitialised read of local variable `pair`"},
      {"vector_in_global", "a value that was only partly set was stored here"},
      {"vector_in_variable", "a value that was only partly set was stored here"},
      {"vector_in_managed", "a value that was only partly set was stored here"},
      {"vector_copied_on", "a value that was only partly set was stored here"},
      {"vector_to_host", "warning: uninitialised memory is copied to the host"},
      {"overflowed_product", "data[-1794967296], which is 2500000000 cut to 32 bits"},
      {"tile_not_shared", "`own` is each thread's own"},
      {"local_overrun", "writes recent[4], but `recent` has 4 elements"},
      {"row_overrun", "with 8 as its second index, which lands on tile[1][0]"},
      {"constant_row_overrun", "with 9 as its second index"},
      {"row_overrun_in_helper", "out-of-bounds index into shared array `tile`"},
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
      {"one_byte_cleared", "the first 1 of its 128 bytes"},
      {"half_an_element", "of which only some bytes are set"},
      {"host_overrun", "the host writes byte 128 of it, but it has 128 bytes"},
      {"device_to_file", "the host reads memory from cudaMalloc"},
      {"file_to_device", "the host writes memory from cudaMalloc"},
      {"compared_early", "the host uses managed array `managed` too early"},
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
      {"in_helper", "256 bytes from byte 0 of the source"},
      {"atomic_early", "kernel `count` updates it"},
      {"in_thread", "device pointer used on the host"},
      {"symbol_copied", "passes the address of the __device__ variable `total`"},
      {"after_reset", "cudaDeviceReset freed it here"},
      {"pageable_copy", "pageable memory"},
      {"freed_in_other_stream", "cudaFreeAsync writes it"},
      {"stream_destroyed", "a stream that does not exist"},
      {"event_destroyed", "an event that does not exist"},
      {"narrow_pitch", "wider than its pitch"},
      {"limit_of_other_kernel", "raised for `twice`"},
      {"cooperative_grid", "only 4224 fit"},
      {"host_null", "the host crashed"},
      {"host_stack", "overflows its stack"},
      {"blas_side", "alpha points to device memory"},
      {"blas_scalar", "alpha is read as a __half"},
      {"blas_types", "types that cuBLAS does not combine"},
  };
  check_planted("planted_host.cu", bugs);
}

TEST_CASE("bugs in launches that are too large to be checked whole") {
  const std::vector<Planted> bugs = {
      {"in_the_middle", "thread 3 of block 2345 writes values[1048576]"},
      {"in_last_busy_row", "race on shared array `row`"},
      {"in_a_late_launch", "race on shared array `row`"},
      {"unset_after_large", "uninitialised read of global array `total`"},
      {"padding_before_large", "uninitialised read of local variable `point`"},
      {"missing_grid_sync", "race on global array `values`"},
  };
  check_planted("planted_large.cu", bugs, sim::Recording::kSpotCheck);
}

TEST_CASE("kernels that diverge, call and wait for one another are right, and get no finding") {
  const Finished finished = testing::run_prebuilt("scheduling.cu");
  CHECK(contains(finished.output, "0 failures"));
  CHECK(contains(finished.output, "no findings"));
  CHECK(finished.status == 0);
}

TEST_CASE("asynchronous copies, mbarriers, wgmma and clusters") {
  const std::vector<Planted> bugs = {
      {"copy_not_committed", "waited here, but had not committed the copy"},
      {"copy_left_pending", "waited here for all but its latest group"},
      {"commit_after_wait", "the commit comes after the wait"},
      {"pipeline_not_awaited", "missing wait for an asynchronous copy"},
      {"one_lane_arrives", "race on shared array `tile`"},
      {"one_lane_waits", "race on shared array `tile`"},
      {"arrival_is_no_wait", "race on shared array `tile`"},
      {"no_barrier_after_init", "race on shared variable `full`"},
      {"no_init", "an mbarrier that has not been initialised"},
      {"too_few_arrivals", "phase 0 (parity 0) of `full`, which has had 4 of its 128 arrivals"},
      {"lanes_apart", "the lanes of a warp disagree"},
      {"lanes_skip", "thread 1 finishes without coming"},
      {"all_initialise", "warning: two threads write one element of shared variable `full`"},
      {"no_wait", "`tile` is read before its copy has landed"},
      {"stale_parity", "waited here for parity 0, which passed at once"},
      {"too_many_bytes", "expects 1024 bytes and has got 512"},
      {"too_few_bytes", "expect_tx counts too few bytes at `full`"},
      {"no_expect", "which counted no copy"},
      {"refilled_early", "`tile` is refilled too early"},
      {"first_parity", "warp 3 of block 0 waits for phase 0 (parity 0) of `empty`"},
      {"released_early", "`tile` is refilled too early"},
      {"copy_too_long", "out-of-bounds access to shared array `tile`"},
      {"copy_misaligned", "source address is no multiple of 16 bytes"},
      {"local_map", "__grid_constant__"},
      {"store_without_fence", "missing proxy fence before a bulk copy reads"},
      {"store_without_barrier", "race on shared array `tile`"},
      {"source_reused", "overwritten while a bulk copy may still read it"},
      {"target_read_early", "only until the source had been read"},
      {"exit_during_store", "a block exits while a bulk copy still uses"},
      {"operand_without_fence", "missing proxy fence before wgmma reads shared array `a`"},
      {"operand_refilled", "while wgmma may still read it"},
      {"operand_overwritten", "`a` is overwritten while wgmma may still read it"},
      {"accumulator_read_early", "an accumulator is used before wgmma has finished"},
      {"register_overwritten", "a register of A is overwritten"},
      {"no_wgmma_fence", "no wgmma.fence"},
      {"wrong_descriptor", "wgmma finds its operands by their descriptors"},
      {"half_a_warpgroup", "only some warps of a warpgroup"},
      {"half_a_warp", "the lanes of a warp disagree"},
      {"released_before_wait", "`b` is refilled too early"},
      {"too_many_registers", "for 240 registers a thread, but can get only"},
      {"exit_early", "another that may have exited"},
      {"start_late", "another that may not have started"},
      {"block_barrier_only", "no barrier of the cluster in between"},
      {"global_across_blocks", "race on global array `data`"},
      {"no_such_rank", "beyond its cluster, whose last rank is 1"},
      {"arrival_after_exit", "another that may have exited"},
      {"multicast_refill", "`tile` is refilled too early"},
      {"odd_grid", "cannot be cut into clusters of (2,1,1) blocks"},
      {"large_cluster", "may have 1 to 8"}};
  check_planted("planted_hopper.cu", bugs);
}

TEST_CASE("counters, locks and flags") {
  const std::vector<Planted> bugs = {
      {"third_block", "thread 0 of block 1 reads data[0]"},
      {"warp_of_third_block", "thread 32 of block 2 reads data[0]"},
      {"third_to_add", "thread 0 of block 2 updates"},
      {"third_at_grid_barrier", "thread 0 of block 2 reads data[0]"},
      {"reader_among_polls", "thread 0 of block 2 reads data[0]"},
      {"flag_before_data", "race on global array `data`"},
      {"ticket_lock", "race on shared variable `total`"},
      {"block_atomic", "this is atomic only within its own block"},
      {"mixed_scopes", "this is atomic only within its own block"},
      {"block_fence", "race on global array `data`"},
      {"block_flag", "this is atomic only within its own block"},
      {"wrong_flag", "thread 0 of block 2 reads data[1]"},
      {"reset_by_luck", "thread 127 of block 2 writes it in the same launch"},
      {"reset_in_shared", "race on shared variable `count`"},
  };
  check_planted("planted_flags.cu", bugs);
}

TEST_CASE("threads and kernels that something orders, but not enough") {
  const std::string relaxed = "this lies in between, but it is .relaxed";
  const std::vector<Planted> bugs = {
      {"third_reader", "thread 45 of block 0 reads value"},
      {"third_warp", "thread 32 of block 0 reads row[0]"},
      {"third_in_global", "thread 64 of block 0 reads data[0]"},
      {"third_before_refill", "`tile` is refilled too early"},
      {"third_warp_to_add", "race on shared variable `sum`"},
      {"half_warp_barrier", "race on shared array `row`"},
      {"two_ptx_barriers", "threads wait at different barriers"},
      {"last_to_add", "race on shared variable `sum`"},
      {"relaxed_arrival", relaxed},
      {"fence_too_late", relaxed},
      {"relaxed_wait", relaxed},
      {"relaxed_cluster", relaxed},
      {"no_init_fence", relaxed},
      {"no_grid_wait", "missing griddepcontrol.wait before global array"},
      {"one_thread_waits", "waits here, but no barrier puts the access after that"},
      {"copy_before_wait", "kernel `produce` writes it, and may not have finished"},
      {"overwritten_input", "kernel `read_late` reads it"},
      {"wait_for_wrong_kernel", "kernel `produce` writes it"},
      {"no_grid_wait_in_graph", "missing griddepcontrol.wait"},
      {"programmatic_edge", "kernel `produce` writes it, and may not have finished"},
      {"edge_of_two", "kernel `produce` writes it, and may not have finished"},
      {"captured_edge", "kernel `produce` writes it, and may not have finished"},
      {"worker_in_launch", "device pointer used on the host"},
      {"worker_in_callback", "device pointer used on the host"},
  };
  check_planted("planted_ordering.cu", bugs);
}

TEST_CASE("unset values and swizzles in the tiles of bulk copies and tensor cores") {
  const std::string misaligned = "which is 128 bytes past a multiple of 1024";
  const std::vector<Planted> bugs = {
      {"copied_in", "the first 400 of its 16,384 bytes"},
      {"copied_out", "reads tile[100], which no thread of the block has written"},
      {"added_to_unset", "which nothing has written or copied to"},
      {"box_of_unset", "reads arrays.part[100], which is not set"},
      {"stored_box", "reads tile[69], which no thread of the block has written"},
      {"row_of_a", "reads a[140]"},
      {"column_of_b", "reads b[20]"},
      {"depth_unset", "uninitialised read of shared array `a`"},
      {"staged_result", "uninitialised read of shared array `a`"},
      {"split_product", "split_product: uninitialised read of shared array `a`"},
      {"mma_padding", "reads matrix[48]"},
      {"rows_misaligned", "each row that ldmatrix or stmatrix moves must start"},
      {"load_misaligned", misaligned},
      {"swizzle_in_call", misaligned},
      {"store_misaligned", misaligned},
      {"operand_misaligned", misaligned},
      {"base_offset", "wgmma and TMA disagree on the swizzle"},
  };
  check_planted("planted_tiles.cu", bugs);
}
