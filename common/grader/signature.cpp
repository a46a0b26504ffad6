// This file splits a list of parameters into tokens, and picks out the name and type of each
// pointer.

#include "common/grader/signature.hpp"

#include <algorithm>

#include "common/source/lexer.hpp"
#include "common/support/text.hpp"

namespace course {

std::vector<PointerParameter> pointer_parameters(const std::string& parameters) {
  std::vector<PointerParameter> pointers;
  for (const std::string& parameter : split(parameters, ',')) {
    const Tokens tokens = lex(parameter).code;
    const auto star = std::ranges::find(tokens, "*");
    if (star == tokens.end()) continue;
    const auto type_has = [&](Token word) { return std::find(tokens.begin(), star, word) != star; };
    pointers.push_back({std::string(tokens.back()), type_has("const"), type_has("void")});
  }
  return pointers;
}

}  // namespace course
