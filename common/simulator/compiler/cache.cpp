// This file stores each cached result in one file, whose first line is a fingerprint of the inputs.

#include "common/simulator/compiler/cache.hpp"

#include "common/support/error.hpp"
#include "common/support/files.hpp"
#include "common/support/text.hpp"
#include "simulator_settings.hpp"

namespace course::sim {

std::string cached(const std::string& subject, std::string_view inputs,
                   const std::function<std::string()>& make, Cache cache) {
  const std::string folder =
      std::string(settings::kCache) + (cache == Cache::kOfCode ? "_of_code" : "");
  const std::filesystem::path file = std::filesystem::path(folder) / fingerprint(subject);
  const std::string version = fingerprint(inputs) + '\n';
  if (const std::string kept = exists(file) ? read_file(file) : ""; kept.starts_with(version))
    return kept.substr(version.size());
  std::string made = make();
  try {
    require_folder(file.parent_path());
    write_file(file, version + made);
  } catch (const InputError&) {
    // A shared build may be read-only. The result is then made every time.
  }
  return made;
}

}  // namespace course::sim
