#include "common/simulator/ptx/terms.hpp"

#include <array>
#include <bit>
#include <cctype>
#include <cstdlib>

namespace course::sim::ptx {
namespace {

Term number_term(std::string_view word) {
  const char* const text = word.data();  // What follows the word is no part of a number.
  const auto bits = [&](int skipped, int base) {
    return static_cast<std::int64_t>(std::strtoull(text + skipped, nullptr, base));
  };
  const char prefix = word.size() > 2 && word[0] == '0' ? static_cast<char>(word[1] | 32) : '\0';
  if (prefix == 'f') return {.kind = Term::Kind::kFloat, .value = bits(2, 16)};
  if (prefix == 'd') return {.kind = Term::Kind::kDouble, .value = bits(2, 16)};
  if (prefix == 'b') return {.kind = Term::Kind::kInteger, .value = bits(2, 2)};
  if (prefix == 'x' || word.find_first_of(".eE") == std::string_view::npos)
    return {.kind = Term::Kind::kInteger, .value = bits(0, 0)};
  return {.kind = Term::Kind::kDouble,
          .value = std::bit_cast<std::int64_t>(std::strtod(text, nullptr))};
}

Term negated(Term term) {
  const auto bits = static_cast<std::uint64_t>(term.value);
  term.value = static_cast<std::int64_t>(term.kind == Term::Kind::kFloat    ? bits ^ 1U << 31
                                         : term.kind == Term::Kind::kDouble ? bits ^ 1ULL << 63
                                                                            : -bits);
  return term;
}

Term read_primary(Scanner& scanner) {
  if (scanner.take("+")) return read_primary(scanner);
  if (scanner.take("-")) {
    Term term = read_primary(scanner);
    if (term.kind != Term::Kind::kName) return negated(term);
    term.is_negated = true;  // Only a video instruction has such an operand.
    return term;
  }
  if (scanner.take("~"))
    return {.kind = Term::Kind::kInteger, .value = ~read_primary(scanner).value};
  if (scanner.take("!")) {
    Term term = read_primary(scanner);
    term.is_negated = term.kind == Term::Kind::kName;
    term.value = !term.is_negated && !term.value;
    return term;
  }
  if (scanner.take("(") || (scanner.take("generic") && scanner.take("("))) {
    Term term = read_term(scanner);
    scanner.expect(")");
    return term;
  }
  const std::string_view word = scanner.next();
  if (word == "WARP_SZ") return {.kind = Term::Kind::kInteger, .value = 32};
  if (!std::isdigit(static_cast<unsigned char>(word[0]))) return {.name = word};
  Term number = number_term(word);
  if (scanner.peek() != "(") return number;
  Term address = read_primary(scanner);
  address.byte = std::countr_zero(static_cast<std::uint64_t>(number.value)) / 8;
  return address;
}

// The precedence is as in C. 0 if the token is no operator.
int precedence(std::string_view token) {
  constexpr std::array<std::pair<std::string_view, int>, 9> kOperators = {
      {{"|", 1}, {"^", 2}, {"&", 3}, {"<<", 4}, {">>", 4}, {"+", 5}, {"-", 5}, {"*", 6}, {"/", 6}}};
  for (const auto& [name, rank] : kOperators) {
    if (name == token) return rank;
  }
  return 0;
}

std::int64_t evaluate(char operation, std::int64_t a, std::int64_t b) {
  switch (operation) {
    case '|':
      return a | b;
    case '^':
      return a ^ b;
    case '&':
      return a & b;
    case '<':
      return a << b;
    case '>':
      return a >> b;
    case '+':
      return a + b;
    case '-':
      return a - b;
    case '*':
      return a * b;
    default:
      return b ? a / b : 0;
  }
}

Term read_expression(Scanner& scanner, int least_precedence) {
  Term left = read_primary(scanner);
  for (int rank = 0; (rank = precedence(scanner.peek())) >= least_precedence;) {
    const char operation = scanner.next()[0];
    const Term right = read_expression(scanner, rank + 1);
    // These are two outputs, as in %r1|%p1.
    if (operation == '|' && left.kind == Term::Kind::kName)
      return {.kind = Term::Kind::kList, .parts = {left, right}};
    left.value = evaluate(operation, left.value, right.value);
  }
  return left;
}

}  // namespace

Term read_term(Scanner& scanner) {
  if (scanner.take("["))
    return {.kind = Term::Kind::kAddress, .parts = read_terms_until(scanner, "]")};
  if (!scanner.take("{")) return read_expression(scanner, 1);
  Term list{.kind = Term::Kind::kList, .parts = read_terms_until(scanner, "}")};
  if (scanner.take("|")) list.parts.push_back(read_primary(scanner));
  return list;
}

std::int64_t read_integer(Scanner& scanner) {
  const Term term = read_term(scanner);
  if (term.kind != Term::Kind::kInteger) scanner.refuse();
  return term.value;
}

std::vector<Term> read_terms_until(Scanner& scanner, std::string_view closer) {
  std::vector<Term> terms;
  while (!scanner.take(closer)) {
    if (!terms.empty()) scanner.expect(",");
    terms.push_back(read_term(scanner));
  }
  return terms;
}

}  // namespace course::sim::ptx
