#include "08_backprop/mine/kernels.hpp"

#include <fmt/format.h>

#include <future>

#include "common/grader/catalogue.hpp"
#include "common/grader/plugin.hpp"
#include "common/support/table.hpp"
#include "common/support/terminal.hpp"

namespace course::backprop {
namespace {

struct Source {
  std::string chapter, exercise;
};

// One kernel, being built.
class Choice {
 public:
  // The first of the exercises that is solved gives it. If none is, the last one's worked answer
  // does.
  Choice(std::string job, const std::string& parameters, const std::vector<Source>& sources,
         const std::filesystem::path& my)
      : job(std::move(job)),
        kind_{.signature = {parameters, nullptr}, .problems = {}, .sizes = {}} {
    for (const Source& source : sources) {
      ExerciseOptions options;
      options.chapter = source.chapter;
      options.my = my;
      const ChapterExercises chapter = find_chapters(options).front();
      exercise_ = chapter.named(source.exercise);
      const MyWork work = chapter.work_on(exercise_);
      const std::string command =
          fmt::format("./course check {} {}", source.chapter, source.exercise);
      is_mine = work.state() == MyWork::State::kSolved;
      file = is_mine ? work.file() : exercise_.solution;
      if (is_mine) break;
      if (work.state() == MyWork::State::kChangedSinceSolved)
        advice = "you have edited yours: " + command;
      if (advice.empty() && &source == &sources.back()) advice = "for yours: " + command;
    }
    plugin_.emplace(exercise_, kind_, file);
    built_ = std::async(std::launch::async, [this] { plugin_->build(Build::kUnchecked); });
  }

  template <class Function>
  void give(Function*& function) try {
    built_.get();
    function = *static_cast<Function**>(plugin_->entry(exercise_.parts.front()));
  } catch (const BuildError& error) {
    throw InputError(
        fmt::format("{} no longer builds; check it again:\n{}", display_path(file), error.what()));
  }

  std::string job, advice;
  std::filesystem::path file;
  bool is_mine = false;

 private:
  Exercise exercise_;
  Kind kind_;
  std::optional<Plugin> plugin_;
  std::future<void> built_;
};

}  // namespace

Kernels build_kernels(const std::filesystem::path& my) {
  if (!my.empty() && !is_directory(my))
    throw InputError(fmt::format("there is no folder '{}'; check --my", my.string()));
  if (!is_directory(course_folder() / "08_backprop"))
    throw InputError("--mine needs the course's source; use ./course run 08 --mine in a checkout");
  Choice product("product", "const float*, const float*, float*, int, int, int",
                 {{"03", "fastest"},
                  {"03", "double_buffer"},
                  {"03", "warp_tiles"},
                  {"03", "wide_loads"},
                  {"03", "register_tile"},
                  {"03", "tiled"},
                  {"03", "barriers"},
                  {"02", "coalesced"},
                  {"02", "grid"}},
                 my);
  Choice delta("delta", "const float*, const float*, const float*, float*, int, int, int",
               {{"08", "delta"}}, my);
  Choice unpool("unpool", "const float*, const float*, float*, int, int, int, int",
                {{"08", "unpool"}}, my);
  Choice col2im("col2im", "course::ConvShape, const float*, float*", {{"08", "col2im"}}, my);
  Choice softmax("softmax", "const float*, const float*, float*, int, int",
                 {{"08", "find_the_bug"}}, my);

  Table table{{"kernel", "whose", "from"}};
  int mine = 0;
  for (const Choice* choice : {&product, &delta, &unpool, &col2im, &softmax}) {
    table.rows.push_back(
        {choice->job, choice->is_mine ? paint("yours", Colour::kGreen) : "ours",
         choice->is_mine ? display_path(choice->file) : "the worked answer; " + choice->advice});
    mine += choice->is_mine;
  }
  print_heading("Your kernels", fmt::format("{} of {}", mine, table.rows.size()));
  fmt::print("{}", table.to_text());

  const Progress progress("building them");
  Kernels kernels{};
  product.give(kernels.product);
  delta.give(kernels.delta);
  unpool.give(kernels.unpool);
  col2im.give(kernels.col2im);
  softmax.give(kernels.softmax);
  return kernels;
}

}  // namespace course::backprop
