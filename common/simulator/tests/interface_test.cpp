#include <fmt/format.h>

#include <algorithm>
#include <regex>

#include "common/simulator/compiler/nvcc.hpp"
#include "common/support/text.hpp"
#include "common/testing/testing.hpp"

using namespace course;
using namespace course::testing;

namespace {

// What those of our headers declare whose paths have `part` in them, with macros expanded.
std::string declarations_in(const std::string& part) {
  const std::filesystem::path headers = in_source("common/simulator/include");
  const Finished expanded = capture_program({"c++", "-std=c++20", "-E", "-DCOURSE_SIM_PROGRAM",
                                             "-I", headers, "-x", "c++", headers / "cublas_v2.h"});
  REQUIRE(expanded.status == 0);
  std::string text;
  bool is_wanted = false;
  for (const std::string& line : split(expanded.output, '\n')) {
    if (line.starts_with("# ")) is_wanted = contains(line, part) && !contains(line, "cuda12");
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
  std::string lines;
  for_each_match(ours, R"(\b((?:cuda|CUDA_|CUBLAS_)\w+) = (\(?-?\d+\)?))", [&](const auto& value) {
    lines += fmt::format("static_assert({} == {});\n", value.str(1), value.str(2));
  });
  const std::string bare =
      std::regex_replace(ours, std::regex(R"( = ([\w:]*\{[^}]*\})?[^,;)}]*)"), "");
  for_each_match(bare, R"((\w+_t|const char\*) (cu\w+)\(([^)]*)\))", [&](const auto& call) {
    lines += fmt::format("{} (*call{})({}) = {};\n", call.str(1), lines.size(), call.str(3),
                         call.str(2));
  });
  for_each_match(bare, R"(struct (cuda\w+) [^{;]*(\{[^}]*\}))", [&](const auto& type) {
    lines += fmt::format("struct our_{} {};\n", type.str(1), type.str(2));
    for_each_match(type.str(2), R"((\w+)(\[\d+\])?[,;])", [&](const auto& member) {
      lines += fmt::format(
          "static_assert(std::is_same_v<decltype({0}::{1}), decltype(our_{0}::{1})>);\n",
          type.str(1), member.str(1));
    });
  });
  return lines;
}

sim::Opinion compile(const std::string& lines) {
  const TemporaryFolder folder;
  write_file(folder / "agreement.cu",
             "#include <cublas_v2.h>\n#include <cuda_profiler_api.h>\n#include <cublasLt.h>\n"
             "#include <type_traits>\n" +
                 lines);
  return sim::ask_nvcc({folder / "agreement.cu"});
}

}  // namespace

TEST_CASE("our runtime calls and cuBLAS agree with NVIDIA's in names, values and signatures") {
  if (!has_compiled_code()) return;
  const std::string lines =
      as_assertions(declarations_in("/sim/api/") + declarations_in("/cublas_v2.h"));
  for (const char* some :
       {"cudaErrorAssert ==", "= cudaGraphLaunch;", "= cublasSgemm;", "cudaDeviceProp::warpSize"})
    REQUIRE(contains(lines, some));
  const sim::Opinion nvcc = compile(lines);
  CHECK_MESSAGE(nvcc.validity == sim::Opinion::kValid, nvcc.messages);

  const sim::Opinion wrong = compile(as_assertions(
      "cudaErrorAssert = 711; cudaError_t cudaFree(int); struct cudaPos { int x; };"));
  for (const char* place : {".cu:5:", ".cu:6:", ".cu:8:"}) CHECK(contains(wrong.messages, place));
}
