#include "common/testing/wrong_cases.hpp"

#include "08_backprop/problems/attention.hpp"
#include "08_backprop/problems/softmax.hpp"
#include "08_backprop/problems/sums.hpp"

using namespace course;
using namespace course::testing;

TEST_CASE("sums, softmax and attention show the values that their checks want") {
  CHECK(mend_entry_by_entry(Sums(), {33}).inputs.at(0).is_vector);
  CHECK(mend_entry_by_entry(Sums(true), {5, 20}).inputs.at(0).cols.focus == 19);
  CHECK(mend_entry_by_entry(Softmax(Softmax::Scores::kHuge), {3, 10}).entry == "[2][9]");
  const WrongOutput attention = mend_entry_by_entry(Attention({}), {1, 2, 2, 64, 1});
  CHECK(attention.entry == "[1][1][63]");
  CHECK(attention.inputs.at(1).slice == "[head=1][key][d]");
}
