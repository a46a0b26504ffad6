// These tests check that a class's marks survive a spreadsheet, and an update of the course.

#include "common/grader/marking/mark_book.hpp"

#include "common/grader/grade.hpp"
#include "common/grader/tests/classroom.hpp"

using namespace course;
using namespace course::testing;
namespace fs = std::filesystem;

namespace {

// Each student has a row with a file and one without, whose reasons are the student's name.
struct Book : Class {
  void write(const std::set<std::string>& class_list) {
    names = class_list;
    MarkBook book(csv, names);
    for (const std::string& name : names) {
      for (const std::string exercise : {"cpu", "naive"}) {
        Table::Row row = {name, "05_transpose", exercise,
                          exercise == "cpu" ? "in/" + name + "/cpu.cpp" : ""};
        row.resize(mark_columns().size() + 1);
        book.set(row, "text of " + name);
        book.set_cell(row, "reason", "of " + name);
      }
    }
    book.save();
    clean = read_file(csv);
  }
  void rename(const std::string& from, const std::string& to) const {
    write_file(csv, replace_all(read_file(csv), "\n" + from + ",", "\n" + to + ","));
  }
  std::string reopened() const {
    MarkBook(csv, names).save();
    return read_file(csv);
  }

  std::set<std::string> names;
  std::string clean;
};

}  // namespace

TEST_CASE_FIXTURE(Book, "names that a spreadsheet took for numbers or dates come back") {
  write({"00123", "0123", "123", "00456", "20261234567891", "20261234567892", "12e3", "true",
         "MAR1", "=x", "Zoë"});
  for (const auto& change : Files{{"00123", "123"},
                                  {"0123", "123"},
                                  {"00456", "456"},
                                  {"20261234567891", "2.02612E+13"},
                                  {"20261234567892", "2.02612E+13"},
                                  {"12e3", "1.20E+04"},
                                  {"true", "TRUE"},
                                  {"MAR1", "01-Mar"},
                                  {"'=x", "=x"}})
    rename(change.first, change.second);
  CHECK(reopened() == clean);
  CHECK(MarkBook(csv, names).is_marked_from({"00123", "05_transpose", "cpu"}, "text of 00123"));

  fs::remove(folder / ".marks.csv.from");
  rename("00456", "456");
  CHECK(reopened() == clean);
}

TEST_CASE_FIXTURE(Book, "a new student does not take the row of one with a like name") {
  write({"123"});
  names.insert("00123");
  CHECK(reopened() == clean);
  names.erase("123");
  CHECK(reopened() == clean);
}

TEST_CASE_FIXTURE(Book, "separators, line ends and empty cells may change") {
  write({"ann", "bo"});
  for (const std::string& saved :
       {"\xEF\xBB\xBF" + replace_all(clean, "\n", "\r\n"), replace_all(clean, ",", ";"),
        "sep=;\n" + replace_all(clean, ",", ";"), replace_all(clean, ",", "\t"),
        replace_all(clean, "\n", "\r"), replace_all(clean, ",", ", "),
        replace_all(clean, ",cpu,", ",Cpu,"), replace_all(clean, "\n", ",,\n") + ",,,\n",
        replace_all(clean, ",,,\n", "\n")}) {
    write_file(csv, saved);
    CHECK(reopened() == clean);
  }
}

TEST_CASE_FIXTURE(Book, "what cannot be worked back is refused, and left as it is") {
  write({"Zoë"});
  const std::string last_row = clean.substr(clean.rfind("\nZ") + 1);
  for (const std::string& saved :
       {replace_all(clean, "ë", "\xEB"), clean + replace_all(last_row, "of ", "edited ")}) {
    write_file(csv, saved);
    CHECK_THROWS_AS(reopened(), InputError);
    CHECK(read_file(csv) == saved);
  }
}

TEST_CASE_FIXTURE(Class, "resuming after a spreadsheet leaves one row for each student") {
  hand_in("00123/cpu.cpp", "oops");
  mark({"05", "cpu"});
  write_file(csv, replace_all(read_file(csv), "\n00123,", "\n123,"));
  CHECK(contains(mark({"05", "cpu"}).output, "0 to mark, and 1 marked before"));
  CHECK(column("passed") == std::map<std::string, std::string>{{"00123", "no"}});
}

TEST_CASE_FIXTURE(Class, "the marks of version 0.2 keep their cells, and gain the new columns") {
  const fs::path released = in_source("docs/released/class");
  fs::copy(released, folder.path(), fs::copy_options::recursive);
  students = folder / "hand-ins";
  const Table before = Table::from_csv(read_file(csv));
  const Finished resumed = mark({"05", "flip", "--exercises", folder / "exercises"});
  CHECK(contains(resumed.output, "0 to mark, and 2 marked before"));
  Table after = Table::from_csv(read_file(csv));
  CHECK(column("points", "flip") ==
        std::map<std::string, std::string>{{"ann", "1"}, {"bo", "0"}, {"cy", "0"}});
  after.header.resize(before.header.size());
  for (Table::Row& row : after.rows) row.resize(before.header.size());
  CHECK(after.to_csv() == before.to_csv());
}
