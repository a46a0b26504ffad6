// These tests check which file is taken as a student's answer, however it was named and packed.

#include "common/grader/marking/submissions.hpp"
#include "common/grader/tests/classroom.hpp"

using namespace course;
using namespace course::testing;
namespace fs = std::filesystem;

namespace {

struct Tray : Class {
  // chosen() returns a text for each student: the file's path from the top of the hand-ins, "-" for
  // no file, or "? " and the reason.
  std::map<std::string, std::string> chosen(const std::string& chapter = "05",
                                            const std::string& only = "") const {
    ExerciseOptions options;
    options.chapter = chapter;
    options.exercise = only;
    const TemporaryFolder scratch;
    const std::vector<ChapterExercises> chapters = find_chapters(options);
    std::map<std::string, std::string> found;
    for (const Submission& submission : collect_submissions(
             students_in(students, scratch / "class"), chapters, options, scratch.path())) {
      if (submission.chapter->number() != "05" || submission.exercise->name != "tiled") continue;
      found[submission.student] =
          submission.is_missing() ? "-"
          : submission.grading_error.empty()
              ? fs::path(submission.shown_file).lexically_relative(students).string()
              : "? " + submission.grading_error;
    }
    return found;
  }
  // chosen_among() does the same for a class of one student, who has handed in these files.
  std::string chosen_among(const Files& files, const std::string& chapter = "05",
                           const std::string& only = "") const {
    fs::remove_all(students);
    for (const auto& [name, text] : files) hand_in(fs::path("s") / name, text);
    const std::string found = chosen(chapter, only)["s"];
    return found.starts_with("s/") ? found.substr(2) : found;
  }

  std::string answer = read_file(in_source("05_transpose/steps/5_tiled.cu"));
  std::string another =
      read_file(in_source("05_transpose/exercises/solutions/naive.cu")) + "void transpose_tiled();";
  std::string starter = read_file(in_source("05_transpose/exercises/3_tiled.cu"));
  std::string product = read_file(in_source("03_tiled_shared/steps/1_tiled.cu"));
};

}  // namespace

TEST_CASE_FIXTURE(
    Tray, "an answer is found under the names that people give it, even beside the starter") {
  for (const std::string name : {"03_homework/tiled.cu",
                                 "01/tiled.cu",
                                 "03/tiled.cu",
                                 "build/tiled.cu",
                                 "tries/tiled.cu",
                                 "tiled.cu.txt",
                                 "Tiled.CU.TXT",
                                 "tiled.cu.cu",
                                 "tiled.txt",
                                 "tiled.cc",
                                 "tiled (1).cu",
                                 "tiled(2).cu",
                                 "tiled-1.cu",
                                 "tiled - Copy.cu",
                                 "tiled copy 2.cu",
                                 "Copy of tiled.cu",
                                 "3_tiled.cu",
                                 "ann_tiled_final.cu",
                                 "tiled.v2.cu",
                                 "my/03_tiled_shared/tiled.cu",
                                 "a/b/c/d/e/f/g/h/i/tiled.cu",
                                 "05_transpose/exercises/3_tiled.cu"}) {
    for (const char* chapter : {"05", ""}) {
      if (!*chapter && name.starts_with("my/")) continue;  // Then it is chapter 03's too.
      CHECK(chosen_among({{name, answer}}, chapter) == name);
      CHECK(chosen_among(
                {{name, answer},
                 {"my/05_transpose/tiled.cu", "// Ann\r\n" + replace_all(starter, "\n", "\r\n")}},
                chapter) == name);
    }
  }
  CHECK(chosen_among({{"tiled.cu", starter}}) == "tiled.cu");
  CHECK(chosen_among({{"tiled.cu", answer}, {"tiled_old.cu", another}, {"tiled.pdf", "%PDF"}}) ==
        "tiled.cu");
  CHECK(
      chosen_among({{"homework.cu", answer}, {"main.cpp", "int main() {}"}, {"tiled.cu", starter}},
                   "05", "tiled") == "homework.cu");
}

TEST_CASE_FIXTURE(Tray, "a file that may be the answer gets a ? with its name, and never a fail") {
  for (const std::string name : {"homework.cu", "homework.txt", "hw.ipynb", "hw.zip", "hw.rar",
                                 "my/05_transpose/tiled.backup1.cu"}) {
    CHECK(contains(chosen_among({{name, answer}}), "? '" + name + "'"));
    CHECK(contains(chosen_among({{name, answer}, {"tiled.cu", starter}}), "? '" + name + "'"));
  }
  for (const std::string name : {"tiled.docx", "tiled.cu.rtf", "tiled.cu.gz"})
    CHECK(contains(chosen_among({{name, "?"}}), "? '" + name + "'"));
  CHECK(contains(chosen_among({{"tiled.cu", answer}, {"tiled (1).cu", another}}),
                 "? both 'tiled.cu' and 'tiled (1).cu'"));
  CHECK(contains(chosen_among({{"tiled.cu", std::string(4'000'001, ' ')}}), "limit of 4.00 MB"));
  fs::remove(students / "s/tiled.cu");
  fs::create_symlink("/absent", students / "s/tiled.cu");
  fs::create_directory_symlink(".", students / "s/loop");
  CHECK(contains(chosen()["s"], "? 'tiled.cu' is a link to nothing"));
}

TEST_CASE_FIXTURE(Tray, "what is plainly something else is not an answer") {
  CHECK(chosen_among(
            {{"notes.txt", "sorry"}, {"padded.cu", answer}, {"main.cpp", "int main() {}"}}) == "-");
  CHECK(chosen_among({{"my/03_tiled_shared/tiled.cu", product}}) == "-");
  CHECK(chosen_among({{"03/tiled.cu", product}}) == "-");
  CHECK(chosen_among({{"03/tiled.cu", product}, {"hw/tiled.cu", answer}}, "") == "hw/tiled.cu");
  CHECK(chosen_among({{"c/common/grader/examiner.cpp", "x"},
                      {"c/05_transpose/steps/5_tiled.cu", answer},
                      {"c/05_transpose/exercises/3_tiled.cu", starter},
                      {"c/05_transpose/exercises/3_tiled.ini", "x"},
                      {"c/docs/colab.ipynb", "x"},
                      {"c/course", "x"},
                      {"c/build/tiled.cu", answer}}) == "-");
}

TEST_CASE_FIXTURE(Tray, "archives are read, within their limits") {
  const std::string zip = packed({{"hw/tiled.cu", answer}, {"__MACOSX/hw/._tiled.cu", "x"}});
  CHECK(chosen_among({{"HW.ZIP", zip}}) == "HW.ZIP/hw/tiled.cu");
  CHECK(chosen_among({{"hw.zip", zip}, {"hw/tiled.cu", answer}}).ends_with("hw/tiled.cu"));
  CHECK(chosen_among({{"a.zip", packed({{"b.zip", zip}})}}) == "a.zip/b.zip/hw/tiled.cu");
  CHECK(chosen_among({{"a.zip", packed({{"hw\\tiled.cu", answer}})}}) == "a.zip/hw/tiled.cu");
  for (const std::string name : {"a.tar.gz", "a.7z"})
    CHECK(chosen_among({{name, packed({{"tiled.cu", answer}}, name)}}) == name + "/tiled.cu");

  const auto refusal = [&](const std::string& bytes) { return chosen_among({{"a.zip", bytes}}); };
  CHECK(contains(refusal(zip.substr(0, 300)), "? 'a.zip' cannot be unpacked"));
  CHECK(contains(refusal(packed({{"../../tiled.cu", answer}})), "an entry outside itself"));
  CHECK(contains(refusal(packed({{"tiled.cu", answer}, {"tiled.cu", another}})), "two entries"));
  CHECK(contains(refusal(packed({{"b.zip", packed({{"c.zip", packed({{"d.zip", zip}})}})}})),
                 "inside 3 other archives"));
  const std::string zeros(60'000'000, '\0');  // NOLINT(bugprone-string-constructor)
  CHECK(contains(refusal(packed({{"a", zeros}, {"b", zeros}})), "limit of 100 MB"));
  Files many;
  for (int i = 0; i <= 10'000; ++i) many.emplace_back(std::to_string(i), "");
  CHECK(contains(refusal(packed(many)), "10,000 entries"));
}

TEST_CASE_FIXTURE(Tray, "Canvas's and Moodle's downloads are read, unpacked or not") {
  const std::string zip = packed({{"tiled.cu", answer}});
  const Files download = {{"leeann_101_9001_tiled.cu", answer},
                          {"leeann_102_9002_notes.txt", ""},
                          {"de_la_cruz_LATE_103_9003_tiled-1.cu", answer},
                          {"wubo_104_9004_hw.zip", zip},
                          {"Cy Ng_105_assignsubmission_file_3_tiled.cu", answer},
                          {"Di Oh_106_assignsubmission_file_/tiled.cu", answer},
                          {"eve.zip", zip}};
  const std::map<std::string, std::string> expected = {
      {"leeann_101", download[0].first},
      {"leeann_102", "-"},
      {"de_la_cruz_103", download[2].first},
      {"wubo_104", "wubo_104_9004_hw.zip/tiled.cu"},
      {"Cy Ng_105", download[4].first},
      {"Di Oh_106_assignsubmission_file_", download[5].first},
      {"eve", "eve.zip/tiled.cu"}};
  for (const auto& [name, text] : download) hand_in(name, text);
  hand_in("marks_2026_10_05.csv", "");
  CHECK(chosen() == expected);
  students = folder / "submissions.zip";
  write_file(students, packed(download));
  CHECK(chosen() == expected);
}

TEST_CASE_FIXTURE(Tray,
                  "such files are marked, with their headers, and a message names the original") {
  hand_in("ann_1_2_cpu-1.cpp", "#include \"work.hpp\"\n");
  hand_in("ann_1_3_work-1.hpp", replace_all(right, "transpose_cpu_naive", "transpose_cpu"));
  hand_in("bo/hw.zip", packed({{"cpu.cpp", starting_with("oops;")}}));
  hand_in("cy/cpu.cpp.txt", right);
  hand_in("di/hw.zip", "not a zip file");
  const auto before = all_handed_in();
  CHECK(mark({"05", "cpu"}).status == 2);
  auto found = verdicts("cpu");
  CHECK(found["ann_1"] == "yes");
  CHECK(contains(found["bo"], "hand ins/bo/hw.zip/cpu.cpp:6:"));
  CHECK(found["cy"] == "yes");
  CHECK(found["di"].starts_with("not marked: 'hw.zip' cannot be unpacked"));
  CHECK(all_handed_in() == before);

  hand_in("cy/cpu (1).cpp", starting_with("return;"));
  CHECK(contains(mark({"05", "cpu"}).output, "cy keeps a pass in cpu, but now both"));
  CHECK(verdicts("cpu") == found);
}

TEST_CASE_FIXTURE(Tray, "a kernel is marked whatever its file is called") {
  hand_in("a/tiled.cu.txt", answer);
  CHECK(mark({"05", "tiled"}).status == 0);
}
