// What the simulator has under another name, or does not have. The compiler is left to complain,
// since it respects any #if, and knows what is really used.

#include <fmt/format.h>

#include "common/simulator/rewriter/rules.hpp"

namespace course::sim {
namespace {

// By how a header's name starts.
constexpr std::pair<std::string_view, std::string_view> kSameAs[] = {
    {"builtin_types.h", "cuda_runtime.h"},
    {"cuda_profiler_api.h", "cuda_runtime.h"},
    {"device_atomic_functions.h", "cuda_runtime.h"},
    {"device_functions.h", "cuda_runtime.h"},
    {"driver_functions.h", "cuda_runtime.h"},
    {"driver_types.h", "cuda_runtime.h"},
    {"vector_functions.h", "cuda_runtime.h"},
    {"vector_types.h", "cuda_runtime.h"},
    {"cooperative_groups/", "cooperative_groups.h"},
    {"cublasLt.h", "cublas_v2.h"},
    {"cuda_pipeline_primitives.h", "cuda_pipeline.h"},
    {"nvToolsExt.h", "nvtx3/nvToolsExt.h"},
};
constexpr std::pair<std::string_view, std::string_view> kMissing[] = {
    {"cublas.h", "cuBLAS's old interface"},
    {"cublasXt.h", "cuBLASXt"},
    {"cudnn", "cuDNN"},
    {"curand", "cuRAND"},
    {"cufft", "cuFFT"},
    {"cusparse", "cuSPARSE"},
    {"cusolver", "cuSOLVER"},
    {"cuComplex.h", "cuComplex"},
    {"cuda_fp8.h", "floats of 8 bits"},
    {"cuda_gl_interop.h", "OpenGL"},
    {"nccl.h", "NCCL"},
    {"nvrtc.h", "NVRTC"},
    {"thrust/", "Thrust"},
    {"cub/", "CUB"},
    {"cuda/", "libcu++"},
    {"cutlass/", "CUTLASS"},
    {"cute/", "CUTLASS"},
    {"torch/", "PyTorch"},
};

void replace_from(const TokenView& tokens, int first, int last, std::string text, Editor& editor) {
  editor.replace(tokens[first], std::move(text));
  for (int i = first + 1; i <= last; ++i) editor.replace(tokens[i], "");
}

}  // namespace

void rewrite_include(const TokenView& tokens, const Redirect& redirect, Editor& editor) {
  const std::string header = tokens.text(2, tokens.size());
  if (header.size() < 3 || (header[0] != '"' && header[0] != '<')) return;
  const std::string name = header.substr(1, header.size() - 2);
  const auto include = [&](std::string_view other) {
    replace_from(tokens, 2, tokens.size() - 1, fmt::format("\"{}\"", other), editor);
  };
  if (const std::string other = redirect ? redirect(name, header[0] == '"') : name; other != name)
    return include(other);
  for (const auto& [start, ours] : kSameAs) {
    if (name.starts_with(start)) return include(ours);
  }
  for (const auto& [start, library] : kMissing) {
    if (name.starts_with(start))
      replace_from(tokens, 1, tokens.size() - 1,
                   fmt::format("warning \"{}{}; use a GPU, or do without\"", kCannotRun, library),
                   editor);
  }
}

void refuse_assembly(const TokenView& tokens, int keyword, Editor& editor) {
  const int open = keyword + (tokens.is(keyword + 1, {"volatile", "__volatile__"}) ? 2 : 1);
  if (tokens[open] != "(") return;
  const int close = tokens.partner(open);
  // Each PTX instruction ends in a semicolon. The host's own seldom do.
  if (close < tokens.size() && tokens.text(open, close).find(';') != std::string::npos)
    replace_from(tokens, keyword, close, "::course::sim::inline_ptx()", editor);
}

void rewrite_device_only(const TokenView& tokens, int open, int close, Editor& editor) {
  for (int i = open; i < close; ++i) {
    const bool is_plain_call =
        tokens[i + 1] == "(" && !tokens.is(i - 1, {".", ":"}) && tokens.text(i - 2, i) != "->";
    if (tokens[i] == "clock" && is_plain_call) editor.replace(tokens[i], "clock64");
    if (tokens[i] == "malloc" && is_plain_call)
      editor.replace(tokens[i], "::course::sim::allocation_in_kernel");
    if (tokens[i] == "new" && tokens[i + 1] != "(")
      editor.insert_after(tokens[i], " (::course::sim::allocation_in_kernel(0))");
    if (const int kernel = tokens.text(i, i + 3) == "<<<" ? start_of_kernel(tokens, i) : -1;
        kernel >= 0)
      editor.insert_before(tokens[kernel], "::course::sim::launch_in_kernel(), ");
  }
}

void rewrite_architecture(const Lexed& lexed, const Tokens& device_only, Editor& editor) {
  struct Conditional {
    const char* start;
    Tokens mentions = {};
    bool has_alternative = false;
  };
  std::vector<Conditional> open;
  for (const Tokens& directive : lexed.directives) {
    const Token word = TokenView(directive)[1];
    if (word.starts_with("if")) open.push_back({word.data()});
    if (open.empty()) continue;
    Conditional& inner = open.back();
    inner.has_alternative |= word.starts_with("el");
    if (word.starts_with("if") || word == "elif")
      std::ranges::copy_if(directive, std::back_inserter(inner.mentions),
                           [](Token token) { return token == "__CUDA_ARCH__"; });
    if (word != "endif") continue;
    const std::string_view text(inner.start, word.data());
    const auto has = [&](std::string_view part) {
      return text.find(part) != std::string_view::npos;
    };
    const bool is_for_device =
        (!has("#define") && (has("__global__") || has("__device__"))) ||
        std::ranges::any_of(device_only, [&](Token body) {
          return body.data() < text.data() && text.data() < body.data() + body.size();
        });
    if (is_for_device && !(has("asm") && inner.has_alternative)) {
      for (const Token token : inner.mentions) editor.replace(token, "COURSE_SIM_ARCH");
    }
    open.pop_back();
  }
}

}  // namespace course::sim
