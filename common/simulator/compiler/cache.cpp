#include "common/simulator/compiler/cache.hpp"

#include <fmt/format.h>

#include "common/source/includes.hpp"
#include "common/support/error.hpp"
#include "common/support/files.hpp"
#include "common/support/process.hpp"
#include "common/support/terminal.hpp"
#include "common/support/text.hpp"

namespace course::sim {

namespace fs = std::filesystem;

std::string cached(const std::string& subject, const Source& source, const std::string& setting,
                   const std::function<std::string()>& make) {
  std::set<fs::path> files;
  add_with_headers(source.file, source.include_folders, files);
  std::string inputs = setting;
  for (const fs::path& file : files) inputs += read_file(file);
  for (const fs::path& tool : {find_nvcc(), find_nvdisasm()})
    inputs += tool.empty() ? "none" : fmt::format("{} {}", tool.string(), fs::file_size(tool));
  const std::string version = fingerprint(inputs) + '\n';

  const fs::path file =
      own_folder().parent_path() / "cache" / fingerprint(subject + source.file.string());
  if (const std::string kept = fs::exists(file) ? read_file(file) : ""; kept.starts_with(version))
    return kept.substr(version.size());
  std::string made = make();
  try {
    if (!made.empty()) require_folder(file.parent_path());
    if (!made.empty()) write_file(file, version + made);
  } catch (const InputError&) {  // A build that is shared may be read-only. Then it is made again.
  }
  return made;
}

const Listing* cached_listing(const Source& source, const Gpu& gpu) {
  static std::map<std::pair<fs::path, int>, Listing> listings;
  const auto [entry, is_new] = listings.try_emplace({source.file, gpu.architecture});
  if (is_new && fs::exists(source.file)) {
    entry->second = parse_listing(cached(std::to_string(gpu.architecture), source, "", [&] {
      const Progress progress("nvcc is compiling " + source.file.filename().string());
      try {
        return ask_nvcc(source, gpu).listing(Detail::kSass);
      } catch (const InputError& error) {  // Then the counters come from the source.
        print_warning(error.what());
        return std::string();
      }
    }));
  }
  return entry->second.kernels.empty() ? nullptr : &entry->second;
}

}  // namespace course::sim
