#include "common/simulator/rewriter/rewrite.hpp"

#include "common/simulator/rewriter/rules.hpp"

namespace course::sim {
namespace {

// __global__, __device__, and the file's own macros that hold one of them.
Tokens device_words(const Lexed& lexed) {
  Tokens words = {"__global__", "__device__"};
  for (const Tokens& directive : lexed.directives) {
    const TokenView tokens(directive);
    if (tokens[1] == "define" && std::ranges::find_first_of(directive, words) != directive.end())
      words.push_back(tokens[2]);
  }
  return words;
}

void rewrite_functions(const Lexed& lexed, bool watch_locals, Kernels& kernels, Editor& editor) {
  const Tokens words = device_words(lexed);
  const TokenView tokens(lexed.code);
  Tokens device_only;
  for (int i = 0; i < tokens.size(); ++i) {
    if (std::ranges::find(words, tokens[i]) != words.end())
      i = rewrite_function(tokens, i, watch_locals, kernels, device_only, editor);
  }
  rewrite_architecture(lexed, device_only, editor);
}

void rewrite_code(const Tokens& code, const Kernels& kernels, Editor& editor) {
  const TokenView tokens(code);
  const bool has_barriers = std::any_of(code.begin(), code.end(), [](Token token) {
    return token.starts_with("__syncthreads") || token == "__global__" || token == "__device__";
  });
  for (int i = 0; i < tokens.size(); ++i) {
    if (tokens[i] == "<" && tokens[i + 1] == "<" && tokens[i + 2] == "<") {
      if (tokens[i - 1] != "operator") rewrite_launch(tokens, i, kernels, editor);
    } else if (kernels.contains(tokens[i])) {
      rewrite_untyped_kernel(tokens, i, editor);
    } else if (tokens[i] == "__shared__") {
      rewrite_shared(tokens, i, editor);
    } else if (tokens.is(i, {"__device__", "__constant__", "__managed__"})) {
      announce_variable(tokens, i, editor);
    } else if (tokens.is(i, {"asm", "__asm__", "__asm"})) {
      refuse_assembly(tokens, i, editor);
    } else if (has_barriers && tokens[i] == "return" && tokens[i + 1] == ";") {
      editor.replace(tokens[i], "COURSE_SIM_RETURN");
    }
  }
}

}  // namespace

std::string rewrite(std::string_view source, const Redirect& redirect, bool watch_locals,
                    Kernels* kernels) {
  const Lexed lexed = lex(source);
  Editor editor(source);
  Kernels own;
  if (!kernels) kernels = &own;
  for (const Tokens& directive : lexed.directives) {
    if (TokenView(directive)[1] == "include")
      rewrite_include(TokenView(directive), redirect, editor);
  }
  rewrite_functions(lexed, watch_locals, *kernels, editor);
  rewrite_code(lexed.code, *kernels, editor);
  for (const Tokens& directive : lexed.directives) {
    if (directive.size() > 3 && directive[1] == "define")
      rewrite_code({directive.begin() + 3, directive.end()}, *kernels, editor);
  }
  return editor.result();
}

}  // namespace course::sim
