// This file copies the project's pages into mdBook's layout, rewrites their links, and writes the
// book's table of contents.

#include "docs/generator/book.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <tuple>

#include "common/simulator/simulator.hpp"
#include "common/support/files.hpp"
#include "common/support/text.hpp"
#include "docs/generator/blocks.hpp"
#include "docs/generator/links.hpp"

namespace course::docs {
namespace {

namespace fs = std::filesystem;

bool is_picture(const fs::path& file) { return contains({".svg", ".png"}, file.extension()); }

// This function returns the path that a project's file or folder has in the book. It drops a dot at
// the start of a name, because web servers hide such names.
fs::path place_of(const fs::path& file) {
  if (file.filename() == "README.md") return file.parent_path() / "index.md";
  if (file.extension() == ".md" || is_picture(file)) return file;
  return replace_all("source/" + file.string(), "/.", "/") +
         (fs::is_directory(file) ? "/index.md" : ".md");
}

std::string entry_for(const fs::path& file, const std::string& title, int depth) {
  return fmt::format("{:{}}- [{}]({})\n", "", 2 * depth, title, place_of(file).string());
}

// The contents list the lessons and then the manual, in the order of the README's two tables. A
// folder with a row in the first has a row in the contents too, with its other pages folded under
// it.
std::string contents_of_pages() {
  std::vector<fs::path> lessons, manual;
  for (const fs::path& page : all_pages()) {
    if (page != "README.md") (page.string().starts_with('0') ? lessons : manual).push_back(page);
  }
  const std::string readme = read_file("README.md");
  std::ranges::sort(lessons, {}, [&](const fs::path& page) {
    const std::string link = fmt::format("({}/README.md)", page.parent_path().string());
    return std::tuple(readme.find(link, readme.find("## Chapters")), page.parent_path(),
                      page.stem() != "README", page.stem() != "further", page);
  });
  std::ranges::sort(manual, {}, [&](const fs::path& page) { return readme.rfind(page.string()); });

  const auto title_of = [](const fs::path& page) {
    return split(read_file(page), '\n')[0].substr(2);
  };
  std::string text = "[Welcome](index.md)\n\n# Lessons\n\n";
  for (const fs::path& page : lessons) {
    const bool is_first = page.filename() == "README.md";
    const std::string title = title_of(page);
    text += entry_for(page, is_first ? title : title.substr(title.find(' ', 3) + 1), !is_first);
  }
  text += "\n# Manual\n\n";
  for (const fs::path& page : manual) text += entry_for(page, title_of(page), 0);
  return text;
}

class BookWriter {
 public:
  explicit BookWriter(const fs::path& folder) : pages_(folder / "src") {}

  void add_page(const fs::path& page) {
    const std::string text = with_links(read_file(page), [&](const std::string& target) {
      const std::string name = target.substr(0, target.find('#'));
      return name.empty() ? target : link(page, locate(page, name)) + target.substr(name.size());
    });
    std::string result;
    Words directive;
    for (const std::string& line : split(text, '\n')) {
      result += line + '\n';
      if (line == kEnd) result += plot_for_phone(page, directive) + after_block(page, directive);
      if (Words words = words_of_comment(line); !words.empty()) directive = std::move(words);
    }
    write(place_of(page), result);
  }

  // A file is shown whole, and a folder as a list of what is in it.
  void add_source(const fs::path& path) {
    if (!sources_.insert(path).second) return;
    std::string text =
        fmt::format("# `{}`\n\n<div class=\"source-page\"></div>\n\n", path.string());
    if (fs::is_directory(path)) {
      for (const fs::path& file : std::set<fs::path>(fs::directory_iterator(path), {})) {
        const std::string name = '`' + file.filename().string() + '`';
        if (is_hidden(file)) continue;
        text += fs::is_directory(file) || file.extension() == ".npy"
                    ? fmt::format("- {}\n", name)
                    : fmt::format("- [{}]({})\n", name, link(path, file));
      }
    } else {
      text += fmt::format("````{}\n{}\n````\n", language_of(path), trim(read_file(path)));
    }
    write(place_of(path), text);
  }

  void add_contents() const {
    std::map<std::string, std::string> groups;
    for (const fs::path& path : sources_) {
      const std::string top = *path.begin();
      const bool of_chapter = top.starts_with('0');
      groups[of_chapter ? top : "Other files"] +=
          entry_for(path, of_chapter ? path.lexically_relative(top) : path, 1);
    }
    std::string text = contents_of_pages() + "\n# Source\n\n";
    for (const auto& [name, entries] : groups) text += fmt::format("- [{}]()\n{}", name, entries);
    write("SUMMARY.md", text);
  }

 private:
  // This function adds a file to the book, and returns the relative link to it from `page`.
  std::string link(const fs::path& page, const fs::path& file) {
    if (is_picture(file)) {
      write(file, read_file(file));
    } else if (file.extension() != ".md") {
      add_source(file);
    }
    return place_of(file).lexically_relative(place_of(page).parent_path());
  }

  // A bar chart is drawn again for a narrow screen. The style sheet shows one of the two.
  std::string plot_for_phone(const fs::path& path, const Words& directive) const {
    if (directive.at(0) != "plot" && directive[0] != "ladder") return "";
    Words words(directive.begin() + 1, directive.end());
    words.at(0) = fs::path(words[0]).replace_extension(".phone.svg");
    Page page{.path = path, .plot_layout = PlotLayout::kPhone};
    const std::string image = directive[0] == "plot" ? plot(page, words) : ladder(page, words);
    for (const auto& [file, content] : page.figures) write(file, content);
    return '\n' + image + '\n';
  }

  // This function returns what the book adds after a generated block, which GitHub cannot show.
  std::string after_block(const fs::path& page, const Words& directive) {
    constexpr std::string_view kAside = "\n<div class=\"aside\">\n\n[{}]({})\n\n</div>\n\n";
    if (directive.at(0) == "listing") {
      const fs::path file = locate(page, directive.at(1));
      return fmt::format(kAside, "All of `" + file.filename().string() + '`', link(page, file));
    }
    if (directive[0] == "report") {
      write_report(page, directive.at(1), {directive.begin() + 2, directive.end()});
      return fmt::format(kAside, "Open this report", directive[1]);
    }
    if (directive[0] == "playback") {
      const PlaybackDirective playback(page, {directive.begin() + 1, directive.end()});
      write_report(page, playback.file, playback.command);
      return fmt::format(
                 "\n<iframe class=\"playback\" src=\"{}#{}\" title=\"A playback of one block\" "
                 "loading=\"lazy\"></iframe>\n",
                 playback.file, replace_all(playback.opening, "&", "&amp;")) +
             fmt::format(kAside, "Open it as a whole page", playback.file);
    }
    return "";
  }

  void write_report(const fs::path& page, const std::string& name, Words command) const {
    const fs::path report = pages_ / page.parent_path() / name;
    require_folder(report.parent_path());
    command.insert(command.end(), {"--report", report});
    run_as_launcher(command);
  }

  // mdBook's highlighter knows C++, and not CUDA.
  void write(const fs::path& place, const std::string& content) const {
    require_folder((pages_ / place).parent_path());
    write_file(pages_ / place, replace_all(content, "```cuda\n", "```cpp\n"));
  }

  fs::path pages_;
  std::set<fs::path> sources_;
};

}  // namespace

std::string gpus_script() {
  std::string text = "const GPUS = [\n";
  for (const std::string& name : sim::gpu_names()) {
    const sim::Gpu& gpu = sim::gpu_named(name);
    text += fmt::format(
        "  {{ name: '{}', title: '{}', architecture: {}, sharedKilobytes: {}, mostWarps: {}, "
        "mostBlocks: {} }},\n",
        name, gpu.title, gpu.architecture, gpu.shared_kilobytes, gpu.most_warps, gpu.most_blocks);
  }
  return text + "];\n";
}

void write_book(const fs::path& folder) {
  require_folder(folder);
  fs::copy("docs/book", folder, fs::copy_options::recursive | fs::copy_options::overwrite_existing);
  write_file(folder / "gpus.js", gpus_script());

  BookWriter book(folder);
  for (const fs::path& page : all_pages()) book.add_page(page);
  for (const fs::path& file : course_files()) {
    if (file.string().find("/steps/") != std::string::npos) book.add_source(file);
  }
  book.add_contents();
}

}  // namespace course::docs
