// The GPUs' files, and what follows from their figures alone.

#include "common/simulator/gpus/gpu_file.hpp"
#include "common/simulator/gpus/tensor_cores.hpp"
#include "common/support/text.hpp"
#include "common/testing/testing.hpp"

using namespace course;
using namespace course::testing;

TEST_CASE("occupancy follows NVIDIA's rules") {
  const auto fit = [](const char* gpu, int registers, std::size_t shared, unsigned threads) {
    const sim::Occupancy result =
        occupancy(sim::gpu_named(gpu), {.registers = registers, .shared_bytes = shared}, threads);
    return std::to_string(result.blocks) + " " + std::string(result.limit);
  };
  CHECK(fit("h100", 32, 0, 256) == "8 threads");
  CHECK(fit("h100", 33, 0, 256) == "6 registers");
  CHECK(fit("h100", 96, 0, 96) == "6 registers");
  CHECK(fit("h100", 16, 0, 32) == "32 blocks");
  CHECK(fit("h100", 16, 46080, 128) == "4 shared memory");
  CHECK(fit("t4", 16, 32768, 128) == "2 shared memory");
  CHECK(fit("rtx3060", 16, 0, 1024) == "1 threads");
}

TEST_CASE("tensor cores work at their data sheets' rates, in each format") {
  const auto tera_operations = [](const char* name, int bits, bool has_float_sums) {
    const sim::Gpu& gpu = sim::gpu_named(name);
    const double cycles = tensor_core_cycles(gpu, {1, bits, has_float_sums, true});
    return doctest::Approx(2e-3 * sim::kTensorCoresInSm * gpu.sms * gpu.tensor_gigahertz / cycles)
        .epsilon(0.01);
  };
  CHECK(tera_operations("h100", 16, true) == 989);
  CHECK(tera_operations("h100", 32, true) == 495);
  CHECK(tera_operations("h100", 8, false) == 1979);
  CHECK(tera_operations("a100", 64, false) == 19.5);
  CHECK(tera_operations("rtx4090", 16, true) == 165);
  CHECK(tera_operations("rtx4090", 16, false) == 330);
  CHECK(tera_operations("rtx4090", 8, false) == 661);
}

TEST_CASE("a GPU's file is read, and its mistakes are named") {
  const std::string text = read_file(in_source("common/simulator/gpus/data/t4.ini"));
  const TemporaryFolder folder;
  write_file(folder / "lab.ini", replace_all(text, "sms = 40", "sms=20  # Half of one."));
  const sim::Gpu& lab = sim::gpu_named((folder / "lab.ini").string());
  CHECK(lab.sms == 20);
  CHECK(&sim::gpu_named(lab.name) == &lab);
  const auto refuses = [&](const char* from, const char* to, const char* cause) {
    CHECK_THROWS_WITH(sim::read_gpu_file("lab.ini", replace_all(text, from, to)),
                      doctest::Contains(cause));
  };
  refuses("sms = 40", "", "lab.ini: the key `sms` is missing");
  refuses("sms = 40", "sms = 0", "lab.ini:4: `sms` must be a number above 0");
  refuses("sms = 40", "sms = 40.5", "`sms` must be a whole number");
  refuses("sms = 40", "sms 40", "write it as `key = value`");
  refuses("sms = 40", "sms = 40\nsms = 4", "`sms` is given twice");
  refuses("sms = 40", "sms = 40\ncores = 4", "a GPU has no key `cores`");
  refuses("architecture = 75", "architecture = 61", "and not 61");
}
