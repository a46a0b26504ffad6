// Every form in edge_forms.txt gives the results that a real GPU gave, which edge_results.txt
// keeps.
//
// The gpu preset runs this test on the hardware. There, COURSE_EDGE_RECORD=FILE makes it write a
// new record, which is needed after a change to the forms or their operands. COURSE_EDGE_RAW=FILE
// keeps every result, under either preset, so that two runs can be compared in full.

#include <cstdlib>
#include <cstring>
#include <map>
#include <sstream>

#include "common/simulator/tests/edge_forms.hpp"
#include "common/testing/testing.hpp"

using namespace course;
using namespace course::edge;
using namespace course::testing;

namespace {

std::string read_edge_file(const std::string& name) {
  return read_file(in_source("common/simulator/tests") / name);
}

std::map<std::string, std::string> recorded_results() {
  std::map<std::string, std::string> records;
  std::istringstream lines(read_edge_file("edge_results.txt"));
  for (std::string line; std::getline(lines, line);) {
    if (const std::size_t equals = line.find(" = "); equals != std::string::npos)
      records[line.substr(0, equals)] = line.substr(equals + 3);
  }
  return records;
}

Finished run_edge_program(const TemporaryFolder& folder, const std::string& results) {
  const std::string source = in_source("common/simulator/tests/edge_values.cu");
  const std::string include = "-I" + folder.path().string(), operands = folder / "operands";
#ifdef COURSE_GPU_NVCC
  const Finished built =
      capture_program({COURSE_GPU_NVCC, "-arch=sm_90", include, source, "-o", folder / "edges"});
  REQUIRE_MESSAGE(built.status == 0, built.output);
  return capture_program({folder / "edges", operands, results});
#else
  return run("course-sim", {"--no-trace", include, source, "--", operands, results});
#endif
}

Form form_named(const std::string& line) { return parse_forms(line).front(); }

}  // namespace

TEST_CASE("each instruction form gives what a GPU gave") {
  const std::vector<Form> forms = parse_forms(read_edge_file("edge_forms.txt"));
  const TemporaryFolder folder;
  write_file(folder / "edge_forms.inc", source_of_forms(forms));
  write_file(folder / "operands", operand_file(forms));

  const char* const kept = std::getenv("COURSE_EDGE_RAW");
  const std::string raw_file = kept ? kept : (folder / "results").string();
  const Finished finished = run_edge_program(folder, raw_file);
  if (contains(finished.output, "no kernel image")) return skip("some forms need a Hopper GPU");
  REQUIRE(contains(finished.output, ": no error\n"));

  const std::string raw = read_file(raw_file);
  std::vector<Result> results(kCases);
  REQUIRE(raw.size() == forms.size() * kCases * sizeof(Result));

  const std::map<std::string, std::string> records = recorded_results();
  std::string new_record = "# Written by edge_values_test.cpp on: " + finished.output;
  for (std::size_t i = 0; i < forms.size(); ++i) {
    const Form& form = forms[i];
    std::memcpy(results.data(), &raw[i * kCases * sizeof(Result)], kCases * sizeof(Result));
    new_record += form.text + " = " + record_of(form, results) + "\n";
    const auto record = records.find(form.text);
    const std::string complaint = record == records.end()
                                      ? "It has not been recorded on a GPU."
                                      : differences(form, results, record->second);
    CHECK_MESSAGE(complaint.empty(), form.text, ": ", complaint);
  }
#ifdef COURSE_GPU_NVCC
  if (const char* file = std::getenv("COURSE_EDGE_RECORD")) write_file(file, new_record);
#endif
}

TEST_CASE("one wrong bit in an exact form is traced to its operands") {
  const Form form = form_named("i32 i32 : add.s32 d32, x32, y32");
  std::vector<Result> results(kCases);
  const std::string record = record_of(form, results);
  CHECK(differences(form, results, record).empty());
  results[3 * 40 + 4].first = 1;
  CHECK(contains(differences(form, results, record), "x = 0x3 y = 0x7 gives 0x1"));
}

TEST_CASE("an approximate form may be off by its bound, and no further") {
  const Form form = form_named("f32 : lg2.approx.f32 d32, x32 ~ f32 2 0x1p-30");
  const auto passes = [&](std::uint64_t ours, std::uint64_t theirs) {
    const std::string record = record_of(form, std::vector<Result>(kCases, {theirs, 0}));
    return differences(form, std::vector<Result>(kCases, {ours, 0}), record).empty();
  };
  CHECK(passes(0x3f800002, 0x3f800000));
  CHECK_FALSE(passes(0x3f800003, 0x3f800000));
  CHECK_FALSE(passes(0xbf800000, 0x3f800000));
  CHECK(passes(0x30000000, 0));  // 2^-31
  CHECK_FALSE(passes(0x31000000, 0));
  CHECK_FALSE(passes(0x7f800001, 0x7f800000));  // A NaN is not close to infinity.
}
