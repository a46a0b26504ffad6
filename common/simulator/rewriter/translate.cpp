#include "common/simulator/rewriter/translate.hpp"

#include <fmt/format.h>

#include <map>
#include <optional>
#include <string>

#include "common/simulator/rewriter/rewrite.hpp"
#include "common/support/files.hpp"
#include "common/support/text.hpp"

namespace course::sim {
namespace {

namespace fs = std::filesystem;

std::string as_literal(const fs::path& path) {
  const std::string name =
      replace_all(fs::absolute(path).lexically_normal().string(), "\\", "\\\\");
  return '"' + replace_all(replace_all(name, "\"", "\\\""), "\n", "\\n") + '"';
}

class Translation {
 public:
  Translation(const Source& source, fs::path output, bool watch_locals)
      : source_(source), output_(std::move(output)), watch_locals_(watch_locals) {}

  // Returns the file to compile in place of `path`. That is `path` itself for a header with no
  // CUDA in it, which ordinary C++ may be including too.
  fs::path add(const fs::path& path) {
    const bool is_main = stand_ins_.empty();
    fs::path copy =
        is_main ? output_ : fs::path(fmt::format("{}.{}.hpp", output_.string(), stand_ins_.size()));
    if (const auto [entry, is_new] = stand_ins_.try_emplace(path, copy); !is_new)
      return entry->second;

    const std::string source = read_source(path);
    const bool can_be_included = path.string().find_first_of("\"\n") == std::string::npos;
    bool changed = is_main || !can_be_included || rewrite(source) != source;
    const std::string text = rewrite(
        source,
        [&](const std::string& name, bool is_quoted) {
          const std::optional<fs::path> header = locate(name, is_quoted ? path.parent_path() : "");
          if (!header) {
            include_early(name);
            return name;
          }
          const fs::path stand_in = add(*header);
          changed |= stand_in != *header;
          return stand_in.string();
        },
        watch_locals_, &kernels_);
    if (!changed) return stand_ins_[path] = path;

    const std::string prelude = fmt::format(
        "#include <sim/prelude.hpp>\n#define COURSE_SIM_UNIT {}\n{}{}#include <assert.h>\n",
        as_literal(path), early_, source_.macros());
    write_file(copy, (is_main ? prelude : "") + text);
    return copy;
  }

  std::vector<fs::path> files() const {
    std::vector<fs::path> files;
    files.reserve(stand_ins_.size());
    for (const auto& [path, stand_in] : stand_ins_) files.push_back(path);
    return files;
  }

 private:
  // Our headers come before the user's macros, which may well be called N or T.
  void include_early(const std::string& name) {
    for (const char* ours :
         {"cooperative_groups", "cuda_bf16", "cuda_fp16", "cuda_pipeline", "mma"}) {
      if (name.starts_with(ours)) early_ += fmt::format("#include <{}.h>\n", ours);
    }
    if (name.starts_with("cublas")) early_ += "#include <cuda_bf16.h>\n";
  }

  std::optional<fs::path> locate(const std::string& name, const fs::path& beside) const {
    if (!beside.empty() && fs::is_regular_file(beside / name)) return fs::canonical(beside / name);
    for (const fs::path& folder : source_.include_folders) {
      if (fs::is_regular_file(folder / name)) return fs::canonical(folder / name);
    }
    return std::nullopt;
  }

  const Source& source_;
  fs::path output_;
  bool watch_locals_;
  std::string early_;
  Kernels kernels_;
  std::map<fs::path, fs::path> stand_ins_;
};

}  // namespace

std::string read_source(const fs::path& path) {
  return fmt::format("#line 1 {}\n{}\n", as_literal(path), read_text(path));
}

std::string Source::macros() const {
  std::string text;
  for (std::string define : defines) {
    const std::size_t equals = define.find('=');
    text +=
        fmt::format("#define {}\n",
                    equals == std::string::npos ? define + " 1" : define.replace(equals, 1, " "));
  }
  return text;
}

std::vector<fs::path> translate(const Source& source, const fs::path& output, bool watch_locals) {
  Translation translation(source, fs::absolute(output), watch_locals);
  translation.add(fs::absolute(source.file).lexically_normal());
  return translation.files();
}

}  // namespace course::sim
