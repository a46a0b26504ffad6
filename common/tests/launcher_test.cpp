#include <map>

#include "common/support/text.hpp"
#include "common/testing/testing.hpp"

using namespace course;
using namespace course::testing;
namespace fs = std::filesystem;

namespace {

// A copy of the launcher, on a machine whose nvcc, GPU and pip are scripts of the test's own.
struct Machine {
  Machine() {
    fs::create_directories(folder / "course/01_chapter");
    for (const char* part : {"course", "cmake", "CMakeLists.txt"})
      fs::copy(in_source(part), folder / "course" / part, fs::copy_options::recursive);
    for (const fs::path bin : split(std::getenv("PATH"), ':')) {
      if (!fs::exists(bin / "nvcc")) path += ":" + bin.string();
    }
    add_nvcc("bin", "13.0", "error: exception specification is incompatible");
    add_nvcc("toolkit/bin", "13.0", "error: exception specification is incompatible");
    add_nvcc("wheel/nvidia/cu13/bin", "13.2");
    add_script("wheel/nvidia/cu13/bin/nvdisasm", "");
    add_script("bin/python3", R"sh(
      while [ $# -gt 0 ] && [ "$1" != --target ]; do shift; done
      [ $# = 0 ] || { echo install >>"$MACHINE/log"; cp -R "$MACHINE/wheel/nvidia" "$2"; })sh");
  }

  void add_script(const fs::path& file, const std::string& text) const {
    fs::create_directories((folder / file).parent_path());
    write_file(folder / file, "#!/bin/sh\n" + text + "\n");
    fs::permissions(folder / file, fs::perms::owner_all);
  }
  // With a complaint it compiles nothing, unless it is given a g++-15.
  void add_nvcc(const fs::path& bin, const std::string& version,
                const std::string& complaint = "") const {
    add_script(
        bin / "nvcc",
        "case $1 in --version) echo release " + version +
            ";; --list-gpu-arch) echo compute_75 compute_90 compute_89;; -ccbin=*/bin/g++-15) "
            "[ -e \"$MACHINE/bin/g++-15\" ];; *) echo trial >>\"$MACHINE/log\"; echo '" +
            complaint + "'; exit " + (complaint.empty() ? "0" : "1") + ";; esac");
  }

  Finished shell(const std::string& command) const {
    return capture_program({"env", "-i", "MACHINE=" + folder.path().string(), "PATH=" + path,
                            "CUDA_HOME=" + (folder / "toolkit").string(), "sh", "-c",
                            "cd \"$MACHINE/course\" && " + command});
  }
  // What a command that runs kernels does first.
  Finished require_nvcc(const std::string& setting = "") const {
    return shell(setting + R"( bash -euc 'root=$PWD; . cmake/setup.sh; . cmake/nvcc.sh; require_nvcc
                                          echo "chosen: $COURSE_NVCC ${NVCC_CCBIN:-}"')");
  }
  std::string log() const { return read_file(folder / "log"); }

  TemporaryFolder folder;
  std::string path = folder / "bin";
};

}  // namespace

TEST_CASE("the launcher refuses bad commands before it builds anything") {
  const std::string launcher = in_source("course");
  check_refusal(capture_program({launcher, "rnu"}), "no command 'rnu'");
  check_refusal(capture_program({launcher, "run", "99"}), "05_transpose");
  check_refusal(capture_program({launcher, "bench", "--csv", "/no/such/a.csv"}), "cannot write");
  check_refusal(capture_program({"env", "COURSE_BACKEND=tpu", launcher, "build"}), "gpu or sim");
  check_refusal(capture_program({launcher, "book", "--sevre"}), "no option '--sevre'");
  check_refusal(capture_program({"env", "PORT=70000", launcher, "book", "--serve"}), "1 to 65535");
  CHECK(contains(capture_program({launcher, "help"}).output, "./course run CHAPTER"));
}

TEST_CASE("the version is the changelog's latest, and no exercise claims a later one") {
  const std::string version =
      trim(split(capture_program({in_source("course"), "--version"}).output, ' ').back());
  const std::string changelog = read_file(in_source("CHANGELOG.md"));
  CHECK(changelog.find("\n## " + version + "\n") == changelog.find("\n## "));
  const Finished since = capture_program(
      {"sh", "-c", R"(cd "$0" && grep -rh --include=*.ini ^since 0*)", in_source("")});
  for (const std::string& line : split(trim(since.output), '\n'))
    CHECK(contains(changelog, "\n## " + split(line, ' ').back() + "."));
}

TEST_CASE_FIXTURE(Machine,
                  "a GPU is used only with a toolkit that works, and an older one builds PTX") {
  const auto choice = [&](const std::string& gpu) {
    add_script("bin/nvidia-smi", "echo " + gpu);
    return shell("rm -rf build && cmake -P cmake/ChooseBackend.cmake").output;
  };
  CHECK(contains(choice("8.9"), "sim there is a GPU, but " + (folder / "bin/nvcc").string() +
                                    " cannot compile a small file (error: exception spec"));
  check_refusal(shell("COURSE_BACKEND=gpu ./course build"), "cannot compile a small file");
  add_nvcc("bin", "11.8");
  CHECK(choice("8.9").starts_with("sim there is a GPU, but the CUDA Toolkit is 11.8"));
  add_nvcc("toolkit/bin", "12.0");
  CHECK(choice("8.9") == "gpu there is a GPU and a CUDA Toolkit\n");
  CHECK(choice("12.0") ==
        "gpu there is a GPU; CUDA 12.0 is older, so it builds PTX for compute_90\n");
}

TEST_CASE_FIXTURE(Machine,
                  "a broken nvcc does not hide the wheels, which are installed and tried once") {
  const Finished first = require_nvcc();
  CHECK(contains(first.output, "cannot compile a small file"));
  CHECK(contains(first.output, "330 MB"));
  CHECK(contains(first.output, "proprietary licence"));
  const std::string chosen =
      "chosen: " + (folder / "course/build/nvcc/nvidia/cu13/bin/nvcc").string();
  CHECK(contains(first.output, chosen));
  const std::string before = log();
  CHECK(require_nvcc().output == chosen + " \n");
  CHECK(log() == before);
  CHECK(contains(shell("./course nvcc").output, "the simulator uses them"));

  add_nvcc("toolkit/bin", "13.0");
  CHECK(contains(shell("./course nvcc").output,
                 "comes before them: " + (folder / "toolkit/bin/nvcc").string()));
  check_refusal(require_nvcc("COURSE_NVCC=../bin/nvcc"), "mend COURSE_NVCC");
}

TEST_CASE_FIXTURE(Machine, "an older g++ serves an nvcc that refuses the usual one") {
  add_nvcc("toolkit/bin", "13.0", "error: unsupported GNU version!");
  fs::remove(folder / "bin/nvcc");
  add_script("toolkit/bin/nvdisasm", "");
  add_script("bin/g++-15", "");
  CHECK(require_nvcc().output ==
        "chosen: " + (folder / "toolkit/bin/nvcc ").string() + (folder / "bin/g++-15\n").string());
}

TEST_CASE_FIXTURE(Machine, "a download that fails is an error, and is tried again") {
  fs::rename(folder / "wheel", folder / "out of reach");
  const Finished failed = require_nvcc();
  CHECK(failed.status == 2);
  CHECK(contains(failed.output, "could not be installed"));
  fs::rename(folder / "out of reach", folder / "wheel");
  CHECK(require_nvcc().status == 0);
}

TEST_CASE("the documented docker build has all that the Dockerfile copies") {
  std::vector<std::string> command;
  for (const std::string& line : split(read_file(in_source("docs/platforms.md")), '\n')) {
    if (line.starts_with("docker build")) command = split(line, ' ');
  }
  REQUIRE(command.size() > 3);
  const fs::path context = in_source(command.back());
  REQUIRE(command.end()[-3] == "-f");
  int copies = 0;
  for (const std::string& line : split(read_file(in_source(command.end()[-2])), '\n')) {
    if (!line.starts_with("COPY ")) continue;
    CHECK(fs::exists(context / split(line, ' ').at(1)));
    ++copies;
  }
  CHECK(copies > 0);
}

TEST_CASE("each of the quick tests exists") {
  const std::map<std::string, fs::path> folders = {{"grader", "common/grader"},
                                                   {"simulator", "common/simulator"}};
  for (const std::string& line : split(trim(read_file(in_source("cmake/quick_tests.txt"))), '\n')) {
    if (line.starts_with('#')) continue;
    const std::string group = split(line, '/').front(), topic = split(line, '/').back();
    const fs::path folder = folders.contains(group) ? folders.at(group) : fs::path(group);
    const std::string stem = in_source(folder) / "tests" / topic;
    CHECK_MESSAGE((fs::exists(stem + "_test.cpp") || fs::exists(stem + "_test.cu")), line);
  }
}
