// This file builds nvcc's command line, so that any path or macro reaches the compiler unchanged.

#include "common/simulator/compiler/nvcc.hpp"

#include <fmt/format.h>

#include <cstdlib>
#include <optional>

#include "common/simulator/compiler/programs.hpp"
#include "common/support/error.hpp"
#include "common/support/files.hpp"
#include "common/support/text.hpp"
#include "simulator_settings.hpp"

namespace course::sim {
namespace {

namespace fs = std::filesystem;

constexpr int kHopper = 90;  // This is Hopper's compute capability, 9.0.

// CUDA's own headers come before the program's text, and their templates have parameters such as T
// and N. So a macro with a short name is defined after those headers. So is a macro that a shell
// would change.
std::optional<std::string> as_late_macro(const std::string& option) {
  if (!option.starts_with("-D")) return std::nullopt;
  const std::size_t equals = std::min(option.find('='), option.size());
  const std::string name = option.substr(2, equals - 2);
  if (name.size() > 2 && is_plain(option)) return std::nullopt;
  return fmt::format("#define {} {}\n", name,
                     equals < option.size() ? option.substr(equals + 1) : "1");
}

// An option such as -include=cstdio names a header that the compiler has to search for.
bool names_header_to_search_for(const std::string& option) {
  constexpr std::string_view kPrefix = "-include=";
  return option.starts_with(kPrefix) && is_plain(option) &&
         !fs::exists(option.substr(kPrefix.size()));
}

// The C++ compiler reads its flags from a file, so no shell sees them.
std::string as_response_file(const Command& flags) {
  std::string text;
  for (const std::string& flag : flags)
    text += fmt::format("\"{}\"\n", replace_all(replace_all(flag, "\\", "\\\\"), "\"", "\\\""));
  return text;
}

}  // namespace

// Hopper's own instructions need "90a". With -arch=sm_90a, nvcc would compile for plain 90 as well.
Command nvcc_for(int architecture) {
  Command command{find_nvcc(), fmt::format("-gencode=arch=compute_{0}{1},code=sm_{0}{1}",
                                           architecture, architecture == kHopper ? "a" : "")};
  if (*settings::kNvccHost && !std::getenv("NVCC_CCBIN"))
    command.push_back(fmt::format("-ccbin={}", settings::kNvccHost));
  return command;
}

Nvcc::Nvcc(const fs::path& source, const Command& options, int architecture, Command host_flags,
           const std::string& epilogue)
    : command_(nvcc_for(architecture)) {
  const auto plain = [&](const fs::path& path) { return links_.plain_name(path, folder_.path()); };
  std::string name = plain(source);
  if (!links_.all().empty() || !epilogue.empty()) {
    // nvcc would follow a link to the source itself, so it gets a copy that takes the link's name.
    const std::string copy = file("source" + fs::path(name).extension().string());
    write_file(copy, fmt::format("#line 1 \"{}\"\n{}\n{}", name, read_text(source), epilogue));
    name = copy;
    host_flags.push_back("-iquote" + plain(fs::absolute(source).parent_path()));
  }

  // Headers are read in this order: the simulator's own, the late macros, and then the user's.
  std::string late_macros;
  Command users_headers;
  for (std::string option : options) {
    const bool is_users_header = option.starts_with("-include=") &&
                                 option.find(settings::kSpareHeaders) == std::string::npos;
    for (const std::string prefix : {"-I", "-isystem=", "-include="}) {
      if (option.starts_with(prefix) && !names_header_to_search_for(option))
        option.replace(prefix.size(), option.npos, plain(option.substr(prefix.size())));
    }
    if (const std::optional<std::string> macro = as_late_macro(option)) {
      late_macros += *macro;
    } else {
      (is_users_header ? users_headers : command_).push_back(option);
    }
  }
  write_file(file("macros.h"), late_macros);
  command_.insert(command_.end(), {"-include", file("macros.h")});
  command_.insert(command_.end(), users_headers.begin(), users_headers.end());

  // NVIDIA's wheels lack these headers. If a toolkit has them, its own copies come first.
  host_flags.push_back("-idirafter" + plain(settings::kSpareHeaders));
  for (const Links::Link& link : links_.all())
    host_flags.push_back(fmt::format("-ffile-prefix-map={}={}", link.name, link.real));
  write_file(file("host_flags"), as_response_file(host_flags));
  command_.insert(command_.end(), {fmt::format("-Xcompiler=@'{}'", file("host_flags").string()),
                                   "-keep-dir", folder_.path(), name});
}

Finished Nvcc::run(const Command& options) const {
  Command command = command_;
  command.insert(command.end(), options.begin(), options.end());
  Finished finished = capture_compiler(command);
  finished.output = links_.restore_in_text(finished.output);
  return finished;
}

std::string Nvcc::kept(const std::string& extension) const {
  for (const fs::path& path : fs::directory_iterator(folder_.path())) {
    if (path.string().ends_with(extension)) return read_file(path);
  }
  throw InputError(fmt::format("{} made no {} file; check that it is CUDA 12's or 13's nvcc",
                               command_[0], extension));
}

}  // namespace course::sim
