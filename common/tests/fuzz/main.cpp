// Feeds one parser from libFuzzer. CONTRIBUTING.md says how to run it.

#include <algorithm>
#include <cstdint>
#include <cstdlib>

#include "common/support/error.hpp"
#include "common/support/files.hpp"
#include "common/tests/parsers.hpp"

using namespace course;

static const testing::Parser* parser = nullptr;

// The last argument is a folder with the parser's name, which gets its samples to start from.
extern "C" int LLVMFuzzerInitialize(const int* argc, char*** argv) {
  const int status = report_errors([&] {
    const std::filesystem::path folder = (*argv)[*argc - 1];
    const auto found =
        std::ranges::find(testing::parsers(), folder.filename().string(), &testing::Parser::name);
    if (found == testing::parsers().end())
      throw InputError("no parser has that name; see common/tests/parsers.cpp");
    parser = &*found;
    require_folder(folder);
    for (std::size_t i = 0; i < parser->samples.size(); ++i)
      write_file(folder / std::to_string(i), parser->samples[i]);
    return kSuccess;
  });
  if (status != kSuccess) std::exit(status);
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  try {
    if (!parser->is_sound_on({reinterpret_cast<const char*>(data), size})) std::abort();
  } catch (const InputError&) {
    return 0;  // A refusal is a right answer.
  }
  return 0;
}
