// This file has a function for each directive. The function returns the Markdown that follows the
// directive in a page.

#include "docs/generator/blocks.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <future>
#include <optional>
#include <regex>

#include "common/grader/exercise.hpp"
#include "common/report/plots.hpp"
#include "common/support/error.hpp"
#include "common/support/files.hpp"
#include "common/support/temporary.hpp"
#include "common/support/text.hpp"
#include "docs/generator/accuracy.hpp"
#include "docs/generator/scatter.hpp"

namespace course::docs {
namespace {

namespace fs = std::filesystem;

// This function returns a chapter's published records whose problem starts with `problem`. If
// `steps` is not empty, it keeps only those steps.
Records published(const std::string& chapter, const std::string& problem, const Words& steps = {}) {
  Records records = records_from_csv(read_file("docs/benchmarks/" + chapter + ".csv"));
  std::erase_if(records, [&](const Record& record) {
    const bool named = steps.empty() || std::count(steps.begin(), steps.end(), record.step);
    return !named || !(record.problem + " ").starts_with(problem + " ");
  });
  if (records.empty())
    throw InputError(fmt::format("{} has no results for '{}'", chapter, problem));
  return records;
}

std::string size_of(const Record& record) {
  return join(split(split(record.problem, ' ').back(), 'x'), "×");
}

std::size_t index_of(Words& words, const std::string& word) {
  if (std::find(words.begin(), words.end(), word) == words.end()) words.push_back(word);
  return std::find(words.begin(), words.end(), word) - words.begin();
}

Words::const_iterator find_line(Words::const_iterator from, Words::const_iterator end,
                                const std::string& text) {
  const auto line = std::find_if(
      from, end, [&](const std::string& l) { return l.find(text) != std::string::npos; });
  if (line == end) throw InputError(fmt::format("no line of the file has '{}'", text));
  return line;
}

// This function quotes words with brackets or stars, which a shell would take for patterns of file
// names.
std::string as_typed(Words words) {
  for (std::string& word : words) {
    if (word.find_first_of("[*") != std::string::npos) word = fmt::format("'{}'", word);
  }
  return join(words, " ");
}

// This function removes `--line FILE TEXT` from the end of a command. It returns the number of the
// line of FILE that has TEXT.
std::optional<std::string> take_line(const fs::path& page, Words& command) {
  const auto flag = std::find(command.begin(), command.end(), "--line");
  if (flag == command.end()) return std::nullopt;
  if (command.end() - flag != 3) throw InputError("end it with --line FILE TEXT");
  const Words lines = split(read_file(locate(page, flag[1])), '\n');
  const auto number = find_line(lines.begin(), lines.end(), flag[2]) - lines.begin() + 1;
  command.erase(flag, command.end());
  return std::to_string(number);
}

}  // namespace

Finished run_as_launcher(const Words& words) {
  const fs::path bin = own_folder();
  Command command(words.begin() + 1, words.end());
  if (words.at(0) == "run") {
    for (const auto& entry : fs::directory_iterator(".")) {
      const std::string name = entry.path().filename();
      if (name.starts_with(words.at(1) + "_")) command[0] = bin / name;
    }
  } else if (words[0] == "sim") {
    command.insert(command.begin(), bin / "course-sim");
  } else {
    command.insert(command.begin(), {bin / "course-exercises", words[0]});
  }
  Finished finished = capture_program(command);
  if (finished.status > kWrongResult) throw InputError(trim(finished.output));
  finished.output =  // Only a slow or busy machine prints these.
      std::regex_replace(finished.output, std::regex("simulator: in progress.*\n"), "");
  return finished;
}

std::string listing(Page& page, const Words& words) {
  const fs::path file = locate(page.path, words.at(0));
  const Words lines = split(trim(read_file(file)), '\n');
  auto first = lines.begin(), last = lines.end() - 1;
  if (words.size() > 1) last = first = find_line(first, lines.end(), words[1]);
  if (words.size() > 2)
    last = words[2].starts_with('+') ? std::min(first + std::stoi(words[2]), lines.end() - 1)
                                     : find_line(first + 1, lines.end(), words[2]);
  std::size_t indent = std::string::npos;
  for (auto line = first; line <= last; ++line) {
    if (!line->starts_with('#')) indent = std::min(indent, line->find_first_not_of(' '));
  }
  std::string text = "```" + language_of(file) + '\n';
  for (auto line = first; line <= last; ++line) {
    text += line->substr(std::min({indent, line->find_first_not_of(' '), line->size()})) + '\n';
  }
  return text + "```\n";
}

static std::string table_of(const Words& words, bool with_error) {
  const Records records = published(words.at(0), words.at(1), {words.begin() + 2, words.end()});
  Table table = timing_table(records, with_error);
  for (Table::Row& row : table.rows) {
    row[0] = '`' + row[0] + '`';
    if (records[&row - table.rows.data()].status != Status::kWrong) row[1].clear();
  }
  return fmt::format("{}\n*{} on {}.*\n", table.to_markdown(), size_of(records.front()),
                     devices_of(records));
}

std::string results(Page& /*page*/, const Words& words) { return table_of(words, false); }
std::string errors(Page& /*page*/, const Words& words) { return table_of(words, true); }

std::string layers(Page& /*page*/, const Words& words) {
  const Records records = published(words.at(0), words.at(1), {words.begin() + 2, words.end()});
  return fmt::format("{}\n*Time, speed against `{}` in brackets, and workspace. On {}.*\n",
                     summary_table(records).to_markdown(), records.front().baseline,
                     devices_of(records));
}

std::string by_size(Page& /*page*/, const Words& words) {
  const Records records = published(words.at(0), words.at(1), {words.begin() + 2, words.end()});
  const bool speed_up = records.front().step == records.front().baseline;
  Table table{{"step"}};
  Words steps;
  for (const Record& record : records) {
    const std::size_t row = index_of(steps, record.step);
    const std::size_t column = index_of(table.header, size_of(record));
    table.rows.resize(steps.size());
    for (Table::Row& cells : table.rows) cells.resize(table.header.size());
    table.rows[row][0] = '`' + record.step + '`';
    std::string& cell = table.rows[row][column] = describe_rate(record);
    if (record.ratio && record.step != record.baseline) {
      cell += speed_up ? fmt::format(" ({}×)", three_digits(*record.ratio))
                       : fmt::format(" ({}%)", three_digits(100 * *record.ratio));
    }
    if (record.status == Status::kExtrapolated) cell += " †";
  }
  std::string caption = "On " + devices_of(records) + ".";
  if (!records.front().baseline.empty()) {
    caption += fmt::format(" In brackets: {} `{}`.", speed_up ? "speed-up over" : "share of",
                           records.front().baseline);
  }
  const std::string markdown = table.to_markdown();
  if (markdown.find("†") != std::string::npos) caption += " † Extrapolated from the first rows.";
  return fmt::format("{}\n*{}*\n", markdown, caption);
}

std::string plot(Page& page, const Words& words) {
  page.figures[page.path.parent_path() / words.at(0)] =
      course::plot(published(words.at(1), words.at(2)), page.plot_layout);
  return fmt::format("![The rate of each step of {}, {}]({})\n", words[1], words[2], words[0]);
}

std::string ladder(Page& page, const Words& words) {
  Records rungs;
  for (std::size_t i = 2; i < words.size(); ++i) {
    const Words parts = split(words[i], '/');
    Record record = published(parts.at(0), parts.at(1) + " " + words[1], {parts.at(2)}).front();
    record.problem = "Multiplying " + size_of(record);
    if (record.step != record.baseline) record.step = parts[0].substr(0, 2) + " " + record.step;
    rungs.push_back(record);
  }
  page.figures[page.path.parent_path() / words.at(0)] = course::plot(rungs, page.plot_layout);
  return fmt::format("![The rate of steps from several chapters]({})\n", words[0]);
}

std::string scatter(Page& page, const Words& words) {
  const bool of_error = words.at(1) == "error";
  page.figures[page.path.parent_path() / words[0]] =
      course::scatter(published(words.at(2), words.at(3), {words.begin() + 4, words.end()}),
                      of_error ? Cost::kError : Cost::kWorkspace);
  return fmt::format("![{}]({})\n", of_error ? "Error against speed" : "Workspace against time",
                     words[0]);
}

std::string exercises(Page& page, const Words& /*words*/) {
  const std::string chapter = *page.path.begin();
  Words entries;
  int number = 0;
  for (const Exercise& exercise : exercises_of(chapter)) {
    ++number;
    if (page_of(chapter, exercise) != page.path) continue;
    std::string& text =
        entries.emplace_back(fmt::format("**{}. {}.** `./course check {} {}`\n\n", number,
                                         exercise.title, chapter.substr(0, 2), exercise.name));
    for (std::size_t i = 0; i < exercise.hints.size(); ++i) {
      // On one line, the hint is HTML and not Markdown, so its * and _ stay as they are.
      const std::string hint =
          join(split(join(split(exercise.hints[i], '&'), "&amp;"), '<'), "&lt;");
      text += fmt::format("<details><summary>Hint {}</summary>{}</details>\n", i + 1,
                          join(split(hint, '`'), ""));
    }
  }
  return join(entries, "\n") + '\n';
}

std::string output(Page& /*page*/, const Words& words) {
  Words lines = split(trim(run_as_launcher(words).output), '\n');
  const bool has_title = words[0] == "run" && lines[0].starts_with(words[1] + "_");
  if (has_title) lines.erase(lines.begin(), lines.begin() + 2);
  return fmt::format("```console\n$ ./course {}\n{}\n```\n", as_typed(words), join(lines, "\n"));
}

std::string excerpt(Page& page, const Words& words) {
  const Words command(words.begin() + 2, words.end());
  Words lines = split(output(page, command), '\n');
  const auto first = find_line(lines.begin() + 2, lines.end(), words.at(0));
  lines.erase(find_line(first, lines.end(), words.at(1)) + 1, lines.end() - 2);
  lines.erase(lines.begin() + 2, first);
  return join(lines, "\n");
}

std::string report(Page& /*page*/, const Words& words) {
  return fmt::format("```sh\n./course {} --report {}\n```\n",
                     join({words.begin() + 1, words.end()}, " "), words.at(0));
}

PlaybackDirective::PlaybackDirective(const fs::path& page, const Words& words)
    : file(words.at(0)), command(words.begin() + 1, words.end()) {
  const bool shows_banks = std::erase(command, "--banks") > 0;
  const std::optional<std::string> line = take_line(page, command);
  opening = "alone" + (line ? "&line=" + *line : "") + (shows_banks ? "&banks" : "");
}

std::string playback(Page& page, const Words& words) {
  PlaybackDirective directive(page.path, words);
  directive.command.insert(directive.command.begin(), directive.file);
  return report(page, directive.command);
}

std::string estimates(Page& page, const Words& words) {
  const auto calibrate = [](const char* name, const char* gpu) {
    return std::async(std::launch::async, [=] { return Calibration(name, gpu).trials(); });
  };
  Table table{{"kernels", "launches", "median error", "within 2×", "pairs in the right order"}};
  const auto add = [&](const std::string& kernels, const std::vector<Trial>& trials) {
    const EstimateAccuracy accuracy = accuracy_of(trials);
    table.rows.push_back({kernels, std::to_string(trials.size()),
                          fmt::format("{:.0f}%", 100 * accuracy.median_error),
                          fmt::format("{:.0f}%", 100 * accuracy.within_two),
                          fmt::format("{} of {}", accuracy.pairs_in_order, accuracy.pairs)});
    return trials;
  };
  auto newer = calibrate("held_out", "h200");
  const std::vector<Trial> held_out = add("Held out, H100", calibrate("held_out", "h100").get());
  std::vector<Trial> steps;
  for (const char* chapter : {"02_naive_gpu", "03_tiled_shared", "05_transpose"})
    std::ranges::copy(trials_of_chapter(chapter), std::back_inserter(steps));
  add("Held out, H200", newer.get());
  add("Steps of chapters 02, 03 and 05, H100", steps);
  add("Tensor cores, held out, H100", calibrate("tensor_held_out", "h100").get());
  add("BF16 steps of chapter 04, H100", trials_of_chapter("04_column_major", "bf16"));
  page.figures[page.path.parent_path() / words.at(0)] = plot_trials(held_out, steps);
  return fmt::format("{}\n![Estimated against measured time]({})\n", table.to_markdown(), words[0]);
}

std::string programs(Page& /*page*/, const Words& /*words*/) {
  Table table{{"program", "measured ms", "estimated ms", "estimate over measured"}};
  std::vector<Trial> trials;
  for (const auto& [name, trial] : whole_programs()) {
    table.rows.push_back({'`' + name + '`', three_digits(trial.measured),
                          three_digits(trial.estimated),
                          fmt::format("{:.2f}", trial.estimated / trial.measured)});
    trials.push_back(trial);
  }
  const EstimateAccuracy accuracy = accuracy_of(trials);
  return fmt::format(
      "Of the {} programs, {:.0f}% are within 2×, and the median error is {:.0f}%. {} of {} pairs "
      "are in "
      "the right order.\n\n<details><summary>Each program</summary>\n\n{}\n</details>\n",
      trials.size(), 100 * accuracy.within_two, 100 * accuracy.median_error,
      accuracy.pairs_in_order, accuracy.pairs, table.to_markdown());
}

std::string drawing(Page& page, const Words& words) {
  const TemporaryFolder folder;
  Words command(words.begin() + 2, words.end());
  if (const std::optional<std::string> line = take_line(page.path, command))
    command.insert(command.end(), {"--line", *line});
  command.insert(command.end(), {"--draw", folder / "drawing.svg"});
  run_as_launcher(command);
  page.figures[page.path.parent_path() / words.at(0)] = read_file(folder / "drawing.svg");
  return fmt::format("![{}]({})\n", words.at(1), words[0]);
}

}  // namespace course::docs
