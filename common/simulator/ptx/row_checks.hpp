#pragma once

// In tile[y][x], an x that is too large reaches the next row, which is still within the array. The
// debug PTX adds y's part and x's part to the address one after the other, so x can be checked.

#include "common/simulator/compiler/sources.hpp"
#include "common/simulator/ptx/translator.hpp"

namespace course::sim::ptx {

class RowChecks {
 public:
  explicit RowChecks(Translator& translator);

  // It adds a check only before a load or a store of that kind.
  void add_before(const Statement& statement);

 private:
  // This is what is added to an address: a register that holds an index times its stride.
  struct Index {
    Term bytes;
    std::size_t stride;
  };

  // This is an address, taken apart.
  struct Indexing {
    // It is null if it does not start from a variable of this function.
    const Region* array = nullptr;
    std::vector<Index> indices;  // The outermost comes first.
  };

  const Statement* definition_of(const Term& term) const;
  std::optional<std::size_t> stride_of(const Term& term) const;
  Indexing take_apart(const Term& address);
  bool has_subscript(const Statement& access, const Region& array, std::size_t axis,
                     bool has_variable_row);
  std::string line_of(const Statement& statement);
  void add_check(const Statement& access, const Term& address, const Index& index,
                 std::size_t row_bytes);

  Translator& translator_;
  Sources sources_;
  // It is null if there are two.
  std::unordered_map<std::string_view, const Statement*> definitions_;
};

}  // namespace course::sim::ptx
