#include "common/simulator/tool/obstacles.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <regex>
#include <set>
#include <utility>

#include "common/simulator/rewriter/rewrite.hpp"
#include "common/support/text.hpp"
#include "toolchain_settings.hpp"

namespace course::sim {
namespace {

// By the names that the compiler does not know.
constexpr std::pair<const char*, const char*> kFeatures[] = {
    {R"(tex(ture|[123]D|Cubemap)\w*|surf[123]D\w*|cuda\w*(Texture|Surface|Channel|Array|ResourceDesc)\w*)",
     "textures"},
    {R"(cudaLaunchCooperative\w*)", "cooperative launches"},
    {R"(__cluster\w*|this_cluster|cluster_group)", "clusters"},
    {R"(CU(device|context|module|result|function)\w*|cu(Init|Ctx|Device|Module|Mem)\w*)",
     "the driver's interface"},
    {R"(cudaGraphics\w*)", "OpenGL"},
    {R"(cublasLt\w*)", "cuBLASLt"},
};

struct Message {
  std::string place, text;  // "file:line:"
  bool is_error;
};

// Each error or warning, at the user's own line if the compiler mentions one on the way to it.
std::vector<Message> messages_of(const std::string& output) {
  const std::regex form(
      R"(^(?:In file included from |\s+from |\s+inlined from .* at )?(.+?:\d+)[:,](?:\d+[:,]?)? *(?:(?:fatal )?(error|warning): )?(.*))");
  std::vector<Message> messages;
  std::string own_place;
  for (const std::string& whole_line :
       split(replace_all(replace_all(output, "‘", "'"), "’", "'"), '\n')) {
    const std::string line = whole_line.substr(0, 1000);
    std::smatch match;
    if (const std::size_t at = line.find("undefined reference to"); at != std::string::npos)
      messages.push_back({line.substr(0, line.find(": ")) + ':', line.substr(at), true});
    if (!std::regex_search(line, match, form)) continue;
    const bool is_own =
        !match.str(1).starts_with(settings::kHeaders) && !match.str(1).starts_with("/usr/");
    if (is_own) own_place = match.str(1) + ':';
    if (is_own && !messages.empty() && messages.back().place.empty())
      messages.back().place = own_place;
    if (match[2].matched)
      messages.push_back({std::exchange(own_place, ""), match[3], match[2] == "error"});
  }
  return messages;
}

std::string what_is_lacking(const std::vector<Message>& messages) {
  const std::regex quoted(R"('(?:\w+::)*(\w+)')");
  std::string lines;
  std::set<std::string> named;
  for (const Message& message : messages) {
    if (const std::size_t at = message.text.find(kCannotRun); at != std::string::npos) {
      const std::string cause = split(message.text.substr(at), '"').front();
      if (named.insert(cause).second) lines += fmt::format("{} {}\n", message.place, cause);
    }
    std::smatch name;
    if (!message.is_error || !std::regex_search(message.text, name, quoted)) continue;
    for (const auto& [pattern, feature] : kFeatures) {
      if (std::regex_match(name.str(1), std::regex(pattern)) && named.insert(feature).second)
        lines += fmt::format("{} {}{} ({}); use a GPU, or do without\n", message.place, kCannotRun,
                             feature, name.str(1));
    }
  }
  return lines;
}

}  // namespace

std::string why_it_does_not_build(const std::string& compiler_output, const Opinion& nvcc) {
  const std::vector<Message> messages = messages_of(compiler_output);
  if (std::string lacking = what_is_lacking(messages); !lacking.empty()) return lacking;
  if (nvcc.validity == Opinion::kInvalid) return nvcc.messages;
  const auto first = std::ranges::find_if(messages, &Message::is_error);
  if (nvcc.validity == Opinion::kNotChecked || first == messages.end()) return compiler_output;
  if (first->text.starts_with("undefined reference"))
    return fmt::format(
        "{} {}; the simulator builds one file, so #include the one that defines it\n", first->place,
        first->text.substr(0, 200));
  return fmt::format(
      "{} {}this line, although nvcc accepts it: {}\n", first->place, kCannotRun,
      first->text.substr(0, std::min<std::size_t>(200, first->text.find("; did you mean"))));
}

std::string other_warnings(const std::string& compiler_output) {
  return compiler_output.find(kCannotRun) == std::string::npos ? compiler_output : "";
}

}  // namespace course::sim
