// This file makes symbolic links with plain names, and puts the real paths back into nvcc's output.

#include "common/simulator/compiler/links.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>

#include "common/support/text.hpp"

namespace course::sim {
namespace {

// nvcc puts a file's name into its private symbols. module_id() relies on the name being short.
constexpr std::size_t kLongestPlainName = 40;

std::string escape_for_ptx(std::string_view path) {
  std::string escaped;
  for (const unsigned char byte : path) {
    const bool is_special = byte < ' ' || byte > '~' || byte == '"' || byte == '\\';
    escaped += is_special ? fmt::format("\\{:03o}", byte) : std::string(1, static_cast<char>(byte));
  }
  return escaped;
}

}  // namespace

std::string escape_for_make(std::string_view path) {
  return replace_all(replace_all(replace_all(path, " ", "\\ "), "#", "\\#"), "$", "$$");
}

bool is_plain(std::string_view text) {
  return std::ranges::all_of(text, [](unsigned char c) {
    return std::isalnum(c) ||
           std::string_view("_./+-=").find(static_cast<char>(c)) != std::string_view::npos;
  });
}

std::string Links::plain_name(const std::filesystem::path& path,
                              const std::filesystem::path& folder) {
  std::string real = absolute(path).lexically_normal();
  if (real.size() > 1 && real.ends_with('/')) real.pop_back();
  if (is_plain(real) && path.filename().string().size() <= kLongestPlainName) return real;
  const std::string extension = is_plain(path.extension().string()) ? path.extension() : "";
  // The dash keeps the name of link 1 from being the start of link 10's.
  const std::string name = folder / fmt::format("{}-link{}", links_.size(), extension);
  std::filesystem::create_symlink(real, name);
  links_.push_back({name, real});
  return name;
}

std::string Links::restore_in_text(std::string text) const {
  for (const Link& link : links_) text = replace_all(text, link.name, link.real);
  return text;
}

std::string Links::restore_in_ptx(std::string ptx) const {
  for (const Link& link : links_)
    ptx = replace_all(ptx, escape_for_ptx(link.name), escape_for_ptx(link.real));
  return ptx;
}

std::string Links::restore_in_makefile(std::string rule) const {
  for (const Link& link : links_)
    rule = replace_all(rule, escape_for_make(link.name), escape_for_make(link.real));
  return rule;
}

std::string Links::pack() const {
  std::string packed;
  for (const Link& link : links_) packed += link.name + '\0' + link.real + '\0';
  return packed;
}

Links Links::unpack(std::string_view packed) {
  const std::vector<std::string> paths = split(packed, '\0');
  Links links;
  for (std::size_t i = 0; i + 1 < paths.size(); i += 2)
    links.links_.push_back({paths[i], paths[i + 1]});
  return links;
}

}  // namespace course::sim
