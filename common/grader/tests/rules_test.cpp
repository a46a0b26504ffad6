// These tests check the rules, with answers that give the right result by allowed or forbidden
// means.

#include "common/grader/own_work.hpp"
#include "common/grader/tests/doubling.hpp"
#include "common/testing/exercises.hpp"

using namespace course;
using namespace course::testing;

namespace {

const Exercise& exercise_named(const std::vector<Exercise>& all, const std::string& name) {
  return *std::ranges::find(all, name, &Exercise::name);
}

}  // namespace

TEST_CASE_FIXTURE(Doublers, "every way of launching passes, and so does harmless carelessness") {
  for (const char* name :
       {"plain", "by_launch_kernel", "by_launch_kernel_ex", "by_cooperative_launch", "careless"})
    check_passes(name);
  CHECK(contains(grade("careless").to_text(), "with a warning"));
}

TEST_CASE_FIXTURE(Doublers, "the CPU may look at a result, but may have no part in making it") {
  check_passes("looks_at_result");
  check_passes("with_managed_table");
  check_fails("last_on_cpu", Topic::kRight, "this copies the device's data to the host");
  check_fails("on_cpu_as_argument", Topic::kRight, "kernel `set` comes after that");
  check_fails("on_cpu_in_managed", Topic::kRight, "the host reads what the device has written");
  check_fails("on_cpu_in_pinned", Topic::kRight, "doublers.cu:");
  check_fails("on_cpu_through_cuda_array", Topic::kRight,
              "this copies the device's data to the host");
  exercise.cpu_may_help = true;
  check_passes("last_on_cpu");
}

TEST_CASE_FIXTURE(Doublers, "with host pointers, each result must come from a kernel") {
  exercise.where = kGpuFromHost;
  check_passes("host_plain");
  check_passes("host_managed");
  check_fails("host_does_edge", Topic::kRight, "no kernel stored 6 of the output's 70 values");
  check_fails("host_uploads_result", Topic::kRight, "values that are in no input");
  check_fails("host_leaves_result_in_managed", Topic::kRight, "values that are in no input");
  check_passes("host_through_texture");
  check_fails("host_uploads_result_as_texture", Topic::kRight, "values that are in no input");
  check_fails("host_changes_input", Topic::kSafe, "`in` is const, but is changed");
}

TEST_CASE_FIXTURE(Doublers, "a const input is not changed, not even for a while") {
  check_fails("changes_input", Topic::kSafe, "the fill writes to `in`");
  check_fails("changes_input_and_back", Topic::kSafe, "kernel `scale` writes to `in`");
  kind.signature.parameters = "float* in, float* out, int n";
  check_passes("changes_input");
}

TEST_CASE_FIXTURE(Doublers, "a workspace may be kept, but memory may not pile up") {
  check_passes("keeps_workspace");
  check_fails("outgrows_workspace", Topic::kSafe, "allocates again");
  check_fails("leaks_at_one_size", Topic::kSafe, "280 bytes of device memory were not freed");
}

TEST_CASE("an answer may include helpers and what its starter does, but no worked code") {
  const std::vector<Exercise> all = exercises_of("03_tiled_shared");
  const auto may_include = [&](const std::string& exercise, const std::string& header) {
    return !find_borrowed_work(exercise_named(all, exercise), exercise_named(all, exercise).starter,
                               {canonical(in_source(header))});
  };
  CHECK(may_include("wide_loads", "03_tiled_shared/exercises/given/with_load4.cuh"));
  CHECK(may_include("fastest", "03_tiled_shared/exercises/given/tiles.cuh"));
  CHECK(may_include("tiled", "04_column_major/lib/include/course/gemm.hpp"));
  CHECK_FALSE(may_include("register_tile", "03_tiled_shared/exercises/given/with_load4.cuh"));
  CHECK_FALSE(may_include("tiled", "03_tiled_shared/exercises/solutions/registers.cu"));
  CHECK_FALSE(may_include("tiled", "02_naive_gpu/steps/2_x_on_columns.cu"));
  CHECK_FALSE(may_include("fastest", "04_column_major/lib/main_loop.cuh"));
}

TEST_CASE("worked code is found however it is included") {
  const TemporaryFolder folder;
  const auto grade = [&](const std::string& exercise, const std::string& name,
                         const std::string& text) {
    write_file(folder / name, text);
    return run("course-exercises", {"check", "05", exercise, "--file", folder / name});
  };
  std::filesystem::create_symlink(in_source("05_transpose/steps/1_cpu_naive.cpp"),
                                  folder / "my own.hpp");
  check_mistake(grade("cpu", "a.cpp",
                      "#define MINE \"my own.hpp\"\n#include MINE\n"
                      "void transpose_cpu(const float* a, float* b, int r, int c) {\n"
                      "  transpose_cpu_naive(a, b, r, c); }"),
                "It includes 05_transpose/steps/1_cpu_naive.cpp, which is worked code.");
  write_file(folder / "helper.cuh", "#include <01_cpu_gemm/../05_transpose/./steps/6_padded.cu>");
  check_mistake(grade("padded", "b.cu", "#include \"helper.cuh\""),
                "It includes 05_transpose/steps/6_padded.cu");
}
