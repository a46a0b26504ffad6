// This file evaluates the expressions of one --show at each visit to its line, and words the
// result.

#include "common/simulator/inspect/line_visits.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>

#include "common/simulator/inspect/expressions.hpp"
#include "common/source/lexer.hpp"
#include "common/support/error.hpp"
#include "common/support/text.hpp"

namespace course::sim::inspect {
namespace {

constexpr std::uint64_t kUsualVisits = 8;   // Without --visit, this many visits are shown.
constexpr std::size_t kMostRows = 100'000;  // Later rows are not kept.
constexpr int kMostNumbersInValue = 16;     // An array or a struct shows this many numbers.

// The user may give a whole path, a path from the present folder, or just the end of one.
bool is_same_file(const std::string& file, const std::string& given) {
  namespace fs = std::filesystem;
  std::error_code ignored;
  return ('/' + fs::path(file).lexically_normal().string())
             .ends_with('/' + fs::path(given).lexically_normal().relative_path().string()) ||
         fs::equivalent(file, given, ignored);
}

std::string count_times(std::uint64_t count) {
  return count == 1 ? "once" : count == 2 ? "twice" : with_commas(count) + " times";
}

}  // namespace

std::vector<const Tracepoint*> find_tracepoints(const InstrumentedProgram& program,
                                                const SourceLine& where) {
  const auto& kernel = program.program->kernel().definition;
  const std::string file =
      where.file.empty() ? kernel.file->debug_info().function(kernel.text->name).declared_at.file
                         : where.file;
  std::map<std::string, bool> is_meant;  // This says for each file whether the user meant it.
  std::map<int, std::vector<const Tracepoint*>> by_line;
  for (const Tracepoint& tracepoint : program.tracepoints) {
    const auto [known, is_new] = is_meant.try_emplace(tracepoint.where.file);
    if (is_new) known->second = is_same_file(tracepoint.where.file, file);
    const int line = tracepoint.where.line;
    const bool spans_it = tracepoint.function_declared_at.line <= where.line && where.line < line;
    if (known->second && tracepoint.counts_visit && (line == where.line || spans_it))
      by_line[line].push_back(&tracepoint);
  }
  return by_line.empty() ? std::vector<const Tracepoint*>{} : by_line.begin()->second;
}

LineVisits::LineVisits(const InspectedBlock& inspected, const InspectionRequest& request,
                       const ShowRequest& show)
    : inspected_(inspected),
      request_(request),
      show_(show),
      visits_(request.visits.value_or(NumberRange{1, kUsualVisits})),
      visit_counts_(threads_in(inspected.say.shape)) {
  const dim3 size = inspected.say.shape.block;
  const std::optional<NumberRange> threads =
      request.threads.value_or(Selection{}).within({size.x, size.y, size.z});
  if (!threads) {
    throw InputError(fmt::format("{}{} has no such thread; the last of a block is {}",
                                 inspected.kernel, inspected.shape,
                                 inspected.say.thread_name(visit_counts_.size() - 1)));
  }
  threads_ = *threads;

  // A line may belong to two functions, as when it has a lambda in it. The names in the expressions
  // tell which function is meant.
  std::optional<std::string> first_error;
  for (const Tracepoint* tracepoint : find_tracepoints(inspected.program, show.where)) {
    try {
      for (const std::string& expression : show.expressions)
        require_known_names(expression, inspected.program, *tracepoint);
      tracepoints_.push_back(tracepoint);
    } catch (const InputError& error) {
      if (!first_error) first_error = error.what();
    }
  }
  if (tracepoints_.empty()) throw InputError(first_error.value_or("the line has no code"));
}

void LineVisits::on_tracepoint(const Tracepoint& tracepoint, const ptx::Warp& warp) {
  if (error_ || std::ranges::find(tracepoints_, &tracepoint) == tracepoints_.end()) return;
  for (const int lane : EachLane(warp.active)) {
    const unsigned thread = warp.number * kLanes + lane;
    const std::uint64_t visit = ++visit_counts_[thread];
    if (!threads_.contains(thread) || !visits_.contains(visit) || ++rows_ > kMostRows) continue;
    const ThreadView view(inspected_.program, warp.block, inspected_.say.arrays,
                          {warp.number, warp.frame->depth}, lane);
    try {
      for (const std::string& expression : show_.expressions) {
        const Value value = evaluate(expression, inspected_.program, tracepoint, view);
        values_[visit][thread].push_back(view.text_of(value, kMostNumbersInValue));
      }
    } catch (const InputError& error) {
      error_ = error.what();
      return;
    }
  }
}

bool LineVisits::is_reached() const { return std::ranges::max(visit_counts_) > 0; }

std::string LineVisits::describe_reach(Ending ending) const {
  std::vector<std::uint64_t> counts = visit_counts_;
  std::erase(counts, 0);
  const std::string until = ending == Ending::kFailed    ? " before the launch fails"
                            : ending == Ending::kStopped ? " before the block is cut short"
                                                         : "";
  if (counts.empty()) return "No thread of this block reaches the line" + until + '.';
  const auto [fewest, most] = std::ranges::minmax(counts);
  const std::string all = with_commas(visit_counts_.size());
  const std::string who = visit_counts_.size() == 1 ? "Its one thread reaches"
                          : counts.size() == 1      ? "One of its " + all + " threads reaches"
                          : counts.size() == visit_counts_.size()
                              ? "All " + all + " threads reach"
                              : with_commas(counts.size()) + " of its " + all + " threads reach";
  const std::string times =
      fewest == most ? count_times(most)
                     : fmt::format("{} to {} times", with_commas(fewest), with_commas(most));
  return fmt::format("{} the line {}{}.", who, times, until);
}

std::vector<std::string> LineVisits::explain(const ValueTable& values) const {
  std::vector<std::string> notes;
  const Tracepoint& tracepoint = *tracepoints_.front();
  const auto has_unset = [](const Table::Row& row) {
    return std::ranges::any_of(row, [](const std::string& value) {
      return replace_all(value, "'?'", "").find(kNotSet) != std::string::npos;
    });
  };
  if (std::ranges::any_of(values.table.rows, has_unset)) {
    notes.emplace_back("? is a value that has not been set, or was computed from such a value.");
    for (const Variable* variable : tracepoint.variables) {
      if (variable->declared_at == tracepoint.where && contains(show_.expressions, variable->name))
        notes.push_back(
            fmt::format("This line declares `{}`, so show a later one.", variable->name));
    }
  }
  if (values.is_folded)
    notes.emplace_back("A row with .. stands for several threads, whose values go in even steps.");
  if (values.is_cut) {
    notes.emplace_back(
        "Threads are left out at each gap. Choose them with --thread 32-63, or --thread all.");
  }
  const std::uint64_t most_visits = std::ranges::max(visit_counts_);
  if (!request_.visits && most_visits > kUsualVisits) {
    notes.push_back(fmt::format(
        "These are the first {} visits. Choose others with --visit {}-{}, or --visit all.",
        kUsualVisits, kUsualVisits + 1, std::min(most_visits, 2 * kUsualVisits)));
  }
  if (rows_ > kMostRows)
    notes.push_back(fmt::format("Only the first {} rows were kept.", with_commas(kMostRows)));
  return notes;
}

std::string LineVisits::describe(Ending ending) const {
  if (error_) throw InputError(*error_);
  const Tracepoint& tracepoint = *tracepoints_.front();
  const SourceLine& where = tracepoint.where;
  const std::string source = trim(inspected_.program.source.line(where));
  std::string text = fmt::format("{}  {}\n", to_string(where), source);
  const auto add = [&](const std::string& sentence) { text += wrap("  " + sentence, "  ") + '\n'; };
  if (where.line != show_.where.line) {
    add(fmt::format("No statement with any code starts at line {}, so this is the next that has.",
                    show_.where.line));
  }
  add(fmt::format("Block {} of launch {}, {}{}.", inspected_.say.block_name(inspected_.block),
                  inspected_.launch, inspected_.kernel, inspected_.shape));
  if (values_.empty()) {
    add(describe_reach(ending));
    if (is_reached()) add("But --thread or --visit has chosen none of these visits.");
    return text;
  }
  // The head of a `do` loop is an ordinary statement.
  const Tokens tokens = lex(source).code;
  const bool tests_loop = tracepoint.is_loop_head && (std::ranges::count(tokens, "for") > 0 ||
                                                      std::ranges::count(tokens, "while") > 0);
  add(describe_reach(ending) + (tests_loop
                                    ? " The values are from just before each test of the loop."
                                    : " The values are from just before it runs."));
  const ValueTable values = tabulate(show_.expressions, values_, inspected_.say,
                                     std::ranges::max(visit_counts_) > 1, !request_.threads);
  text += '\n' + replace_all(values.table.to_text(), "\n\n", "\n  ...\n");
  const std::vector<std::string> notes = explain(values);
  if (!notes.empty()) text += '\n';
  std::ranges::for_each(notes, add);
  return text;
}

}  // namespace course::sim::inspect
