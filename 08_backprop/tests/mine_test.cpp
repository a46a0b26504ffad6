// ./course run 08 --mine

#include <regex>

#include "common/support/text.hpp"
#include "common/testing/testing.hpp"

using namespace course;
using namespace course::testing;

TEST_CASE("the network trains with the kernels that are solved, and ours for the rest") {
  const TemporaryFolder my;
  const auto solve = [&](const std::string& file, const std::string& text) {
    const std::filesystem::path answer = my / file, progress = answer.parent_path() / ".progress";
    create_directories(progress);
    write_file(answer, text);
    write_file(progress / (answer.stem() += ".csv"),
               "format,hints,solved\n1,0," + fingerprint(text) + "\n");
  };
  const std::string unpool = read_file(in_source("08_backprop/exercises/solutions/unpool.cu"));
  solve("03_tiled_shared/tiled.cu", read_file(in_source("03_tiled_shared/steps/1_tiled.cu")));
  solve("08_backprop/unpool.cu",
        "#include <cstdio>\n" +
            replace_all(unpool, "  unpool<<<", "  std::puts(\"my unpool\"); unpool<<<"));
  solve("08_backprop/delta.cu", "solved");
  write_file(my / "08_backprop/delta.cu", "and then broken");

  const Finished training =
      run("08_backprop", {"--mine", "--my", my.path(), "--limit", "640", "--epochs", "3"});
  REQUIRE_MESSAGE(training.status == 0, training.output);
  CHECK(contains(training.output, "2 of 5"));
  CHECK(contains(training.output, "my unpool"));
  CHECK(contains(training.output, "you have edited yours: ./course check 08 delta"));

  std::vector<double> losses;
  const std::regex line(R"(\n +\d+  (\d\.\d+)  #)");
  for (std::sregex_iterator match(training.output.begin(), training.output.end(), line), end;
       match != end; ++match)
    losses.push_back(std::stod(match->str(1)));
  REQUIRE(losses.size() == 10);
  CHECK(losses.back() < 0.8 * losses.front());
}

TEST_CASE("options of the full network are refused") {
  check_refusal(run("08_backprop", {"--mine", "--save", "w"}), "--save is for the full CNN");
  check_refusal(run("08_backprop", {"--mine", "--my", "absent"}), "there is no folder");
}
