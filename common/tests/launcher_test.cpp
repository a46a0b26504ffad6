#include "common/testing/testing.hpp"

using namespace course;
using namespace course::testing;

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

TEST_CASE(
    "a toolkit that is older than the GPU builds PTX, and one that is too old is passed over") {
  const TemporaryFolder bin;
  const auto choice = [&](const std::string& toolkit, const std::string& gpu) {
    write_file(bin / "nvidia-smi", "#!/bin/sh\necho " + gpu);
    write_file(bin / "nvcc", "#!/bin/sh\n[ $1 = --version ] && echo release " + toolkit +
                                 " || echo compute_75 compute_90 compute_89");
    capture_program({"chmod", "+x", bin / "nvcc", bin / "nvidia-smi"});
    return capture_program({"sh", "-c", R"(PATH=$0:$PATH CUDACXX= COURSE_BACKEND= cmake -P "$1")",
                            bin.path(), in_source("cmake/ChooseBackend.cmake")})
        .output;
  };
  CHECK(choice("12.0", "8.9") == "gpu there is a GPU and a CUDA Toolkit\n");
  CHECK(choice("12.0", "12.0") ==
        "gpu there is a GPU; CUDA 12.0 is older, so it builds PTX for compute_90\n");
  CHECK(choice("11.8", "8.9").starts_with("sim there is a GPU, but the CUDA Toolkit is 11.8"));
}
