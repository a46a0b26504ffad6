// The simulator's side of NVIDIA's interfaces is held against NVIDIA's own headers.

#include <cuda_runtime_api.h>
#include <fmt/format.h>

#include <algorithm>
#include <regex>

#include "common/simulator/compiler/programs.hpp"
#include "common/support/text.hpp"
#include "common/testing/testing.hpp"

using namespace course;
using namespace course::testing;

namespace {

// nvcc's messages, or the preprocessed text.
Finished give_nvcc(const std::string& source, Command options) {
  const TemporaryFolder folder;
  write_file(folder / "agreement.cu", source);
  options.insert(options.begin(), {sim::find_nvcc(), "-std=c++17", folder / "agreement.cu"});
  if (options.back() == "-cuda") options.insert(options.end(), {"-o", folder / "agreement.ii"});
  return capture_program(options);
}

// What one header declares, with its macros expanded.
std::string declarations_in(const std::string& header) {
  const Finished expanded = give_nvcc("#include \"" + header + "\"\n", {"-E"});
  REQUIRE(expanded.status == 0);
  std::string text;
  bool is_wanted = false;
  for (const std::string& line : split(expanded.output, '\n')) {
    if (line.starts_with("# ")) is_wanted = static_cast<bool>(contains(line, header));
    if (is_wanted && !line.starts_with('#')) text += line + ' ';
  }
  return text;
}

void for_each_match(const std::string& text, const char* pattern, const auto& use) {
  const std::regex form(pattern);
  std::for_each(std::sregex_iterator(text.begin(), text.end(), form), std::sregex_iterator(), use);
}

// Lines that compile against NVIDIA's headers only if those say the same.
std::string as_assertions(const std::string& ours) {
  std::string lines = "#include <cublas_v2.h>\n";
  for_each_match(ours, R"(\b(CUBLAS_\w+) = (\(?-?\d+\)?))", [&](const auto& value) {
    lines += fmt::format("static_assert({} == {});\n", value.str(1), value.str(2));
  });
  for_each_match(ours, R"((\w+_t|const char\*) (cublas\w+)\(([^)]*)\))", [&](const auto& call) {
    lines += fmt::format("{} (*call{})({}) = {};\n", call.str(1), lines.size(), call.str(3),
                         call.str(2));
  });
  return lines;
}

}  // namespace

TEST_CASE("every error that a program is likely to meet has NVIDIA's name") {
  int count = 0;
  for_each_match(declarations_in("driver_types.h"), R"(\b(cudaError\w+) += +(\d+))",
                 [&](const auto& error) {
                   const std::string ours =
                       cudaGetErrorName(static_cast<cudaError_t>(std::stoi(error.str(2))));
                   if (ours == "unrecognized error code")
                     return;  // A later toolkit may have added it.
                   CHECK(ours == error.str(1));
                   ++count;
                 });
  CHECK(count > 100);
}

TEST_CASE("our cublas_v2.h agrees with NVIDIA's in symbols, values and signatures") {
  if (give_nvcc("#include <cublas_api.h>", {"-DCUBLASAPI=", "-E"}).status != 0)
    return skip("this toolkit has no cuBLAS");
  const std::string lines =
      as_assertions(declarations_in(in_source("common/simulator/runtime/include/cublas_v2.h")));
  for (const char* some : {"CUBLAS_OP_T ==", "= cublasSgemm_v2;", "= cublasGemmEx;"})
    REQUIRE(contains(lines, some));
  const Finished nvcc = give_nvcc(lines, {"-cuda"});
  CHECK_MESSAGE(nvcc.status == 0, nvcc.output);

  const Finished wrong =
      give_nvcc(as_assertions("CUBLAS_OP_T = 2; cublasStatus_t cublasDestroy_v2(int);"), {"-cuda"});
  for (const char* place : {".cu(2)", ".cu(3)"}) CHECK(contains(wrong.output, place));
}
