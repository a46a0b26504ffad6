#include "common/simulator/ptx/syntax.hpp"

#include <algorithm>
#include <cstdio>
#include <cstring>
#include <tuple>

#include "common/simulator/compiler/source_line.hpp"
#include "common/simulator/ptx/terms.hpp"
#include "common/simulator/ptx/types.hpp"
#include "common/simulator/ptx/vector_registers.hpp"

namespace course::sim::ptx {
namespace {

void apply_qualifier(std::string_view word, Scanner& scanner, Declaration& declaration) {
  if (word == "align") {
    declaration.alignment = read_integer(scanner);
  } else if (word == "attribute") {
    scanner.expect("(");
    declaration.is_managed = scanner.peek() == ".managed";
    scanner.skip_past(")");
  } else if (word == "extern") {
    declaration.is_extern = true;
  } else if (word == "visible" || word == "weak" || word == "common") {
    declaration.is_visible = true;
  } else if (const Type type = type_named(word); type != Type::kNone) {
    declaration.type = word;
    declaration.element_bytes = (bits_of(type) + 7) / 8;
    declaration.alignment =
        std::max(declaration.alignment, declaration.element_bytes * declaration.vector_length);
  } else if (word == "v2" || word == "v4") {
    declaration.vector_length = word[1] - '0';
  } else if (word == "ptr") {  // The space and the alignment that follow are of what it points to.
    while (scanner.peek().starts_with('.')) {
      if (scanner.next().ends_with("align")) scanner.next();
    }
  } else if (declaration.space.empty()) {
    declaration.space = word;
  }
}

// This reads all up to the name. Inline PTX may leave out the spaces, as in `.reg.b32`.
Declaration read_qualifiers(Scanner& scanner) {
  Declaration declaration;
  while (scanner.peek().starts_with('.') && scanner.peek() != ".func" &&
         scanner.peek() != ".entry") {
    for (std::string_view words = scanner.next(); !words.empty();) {
      const std::string_view word = words.substr(1, words.find('.', 1) - 1);
      words.remove_prefix(word.size() + 1);
      apply_qualifier(word, scanner, declaration);
    }
  }
  return declaration;
}

void flatten(Term term, std::vector<Term>& values) {
  if (term.kind != Term::Kind::kList) return values.push_back(std::move(term));
  for (Term& part : term.parts) flatten(std::move(part), values);
}

Declaration read_declarator(Scanner& scanner, Declaration declaration) {
  declaration.name = scanner.next();
  declaration.bytes = declaration.element_bytes * declaration.vector_length;
  if (scanner.take("<")) {
    declaration.register_count = static_cast<int>(read_integer(scanner));
    scanner.expect(">");
  }
  while (scanner.take("[")) {
    declaration.bytes *= scanner.peek() == "]" ? 0 : read_integer(scanner);
    scanner.expect("]");
  }
  if (scanner.take("=")) flatten(read_term(scanner), declaration.initialiser);
  declaration.bytes =
      std::max(declaration.bytes, declaration.initialiser.size() * declaration.element_bytes);
  return declaration;
}

std::vector<Declaration> read_declarators(Scanner& scanner, const Declaration& qualifiers) {
  std::vector<Declaration> all;
  do {
    all.push_back(read_declarator(scanner, qualifiers));
  } while (scanner.take(","));
  scanner.expect(";");
  return all;
}

std::vector<Declaration> read_parameters(Scanner& scanner) {
  std::vector<Declaration> all;
  if (!scanner.take("(")) return all;
  while (!scanner.take(")")) {
    scanner.take(",");
    all.push_back(read_declarator(scanner, read_qualifiers(scanner)));
  }
  return all;
}

void read_function(Scanner& scanner, bool is_visible, Unit& unit) {
  FunctionText function;
  function.is_kernel = scanner.next() == ".entry";
  function.is_visible = is_visible;
  function.results = read_parameters(scanner);
  function.name = scanner.next();
  function.parameters = read_parameters(scanner);
  while (scanner.peek().starts_with('.')) {
    std::vector<std::int64_t>& values = function.directives[scanner.next().substr(1)];
    if (scanner.peek().starts_with('"')) scanner.skip_past(";");  // A .pragma.
    while (scanner.peek().find_first_of("0123456789") == 0 || scanner.take(","))
      values.push_back(read_integer(scanner));
  }
  if (scanner.take(";")) return;  // It is only declared.
  function.body = scanner.braced_text();
  unit.functions[function.name] = std::move(function);
}

void read_file_name(std::string_view line, Unit& unit) {
  const std::size_t start = line.find('"') + 1;  // The name may hold quotes itself.
  unit.files[std::atoi(line.data())] =
      unescape_file_name(line.substr(start, line.rfind('"') - start));
}

class BodyReader {
 public:
  explicit BodyReader(std::string_view text) : scanner_(text) {}

  Body read() {
    while (!scanner_.at_end()) {
      if (scanner_.peek() == ".loc") {
        read_location(std::string(scanner_.rest_of_line()));
      } else if (scanner_.peek() == ".pragma" || scanner_.peek() == ";") {
        scanner_.skip_past(";");
      } else if (scanner_.peek().starts_with('.')) {
        for (Declaration& declaration : read_declarators(scanner_, read_qualifiers(scanner_)))
          add({.kind = Statement::Kind::kDeclaration, .declaration = std::move(declaration)});
      } else if (scanner_.take("{")) {
        add({.kind = Statement::Kind::kOpenScope});
      } else if (scanner_.take("}")) {
        add({.kind = Statement::Kind::kCloseScope});
      } else {
        read_label_or_instruction();
      }
    }
    if (has_vectors_) split_vector_registers(body_);
    return std::move(body_);
  }

 private:
  using Place = std::tuple<int, int, int>;  // It has a file, a line and a column.

  void add(Statement statement) {
    statement.location = location_;
    has_vectors_ |= statement.declaration.vector_length > 1;
    body_.statements.push_back(std::move(statement));
  }

  static Place read_place(const char* text) {
    char* end = nullptr;
    const auto next = [&] { return static_cast<int>(std::strtol(end ? end : text, &end, 10)); };
    return {next(), next(), next()};
  }

  // An example is ".loc 2 440 9, function_name $L__info_string1, inlined_at 1 20 3".
  void read_location(const std::string& line) {
    constexpr std::string_view kInlinedAt = "inlined_at";
    const Place place = read_place(line.c_str());
    Location location{std::get<0>(place), std::get<1>(place)};
    if (const std::size_t at = line.find(kInlinedAt); at != std::string::npos) {
      const Place caller = read_place(line.c_str() + at + kInlinedAt.size());
      const auto [entry, is_new] = latest_.try_emplace(caller, body_.locations.size());
      if (is_new) body_.locations.push_back({std::get<0>(caller), std::get<1>(caller)});
      location.inlined_at = entry->second;
    }
    latest_[place] = static_cast<int>(body_.locations.size());
    if (location.line != 0) location_ = latest_[place];
    body_.locations.push_back(location);
  }

  void read_label_or_instruction() {
    Statement statement;
    if (scanner_.take("@")) statement.guard = read_term(scanner_);
    statement.name = scanner_.next();
    if (!scanner_.take(":")) {
      statement.operands = statement.name.starts_with("call") ? read_operands_of_call()
                                                              : read_terms_until(scanner_, ";");
    } else if (scanner_.take(".branchtargets")) {
      statement.kind = Statement::Kind::kBranchTargets;
      statement.operands = read_terms_until(scanner_, ";");
    } else if (scanner_.take(".callprototype") || scanner_.take(".calltargets")) {
      return scanner_.skip_past(";");
    } else {
      statement.kind = Statement::Kind::kLabel;
    }
    add(std::move(statement));
  }

  // Only here do parentheses make a list.
  std::vector<Term> read_operands_of_call() {
    std::vector<Term> operands;
    do {
      operands.push_back(scanner_.take("(") ? Term{.kind = Term::Kind::kList,
                                                   .parts = read_terms_until(scanner_, ")")}
                                            : read_term(scanner_));
    } while (scanner_.take(","));
    scanner_.expect(";");
    return operands;
  }

  Scanner scanner_;
  Body body_;
  std::map<Place, int> latest_;
  int location_ = -1;
  bool has_vectors_ = false;
};

}  // namespace

Unit parse_unit(std::string_view text) {
  Unit unit;
  Scanner scanner(text);
  while (!scanner.at_end()) {
    const std::string_view word = scanner.peek();
    if (word == ".version" || word == ".target" || word == ".address_size") {
      scanner.rest_of_line();
    } else if (word == ".file") {
      read_file_name(scanner.rest_of_line(), unit);
    } else if (word == ".pragma") {
      scanner.skip_past(";");
    } else if (scanner.take(".alias")) {
      const std::vector<Term> names = read_terms_until(scanner, ";");
      unit.aliases[names.at(0).name] = names.at(1).name;
    } else if (scanner.take(".section")) {
      const std::string_view name = scanner.next().substr(1);
      unit.sections[name] = scanner.braced_text();
    } else if (const Declaration qualifiers = read_qualifiers(scanner); qualifiers.space.empty()) {
      if (!scanner.peek().starts_with('.')) scanner.refuse();
      read_function(scanner, qualifiers.is_visible, unit);
    } else {
      for (Declaration& variable : read_declarators(scanner, qualifiers))
        unit.variables[variable.name] = std::move(variable);
    }
  }
  return unit;
}

Body parse_body(std::string_view text) { return BodyReader(text).read(); }

Section parse_section(std::string_view text) {
  Section section;
  Scanner scanner(text);
  while (!scanner.at_end()) {
    const Type type = type_named(scanner.next().substr(1));
    if (scanner.take(":")) continue;
    do {
      const Term term = read_term(scanner);
      if (term.kind == Term::Kind::kName) section.names[section.bytes.size()] = term.name;
      for (int bit = 0; bit < bits_of(type); bit += 8)
        section.bytes.push_back(static_cast<std::uint8_t>(term.value >> bit));
    } while (scanner.take(","));
  }
  return section;
}

}  // namespace course::sim::ptx
