// This file finds and replaces the module ID inside mangled names.

#include "common/simulator/compiler/private_names.hpp"

#include <fmt/format.h>

#include <cctype>

#include "common/support/text.hpp"

namespace course::sim {
namespace {

// The ID ends the name of one of these namespaces. A mangled name gives the length of that name
// first, as in 34_GLOBAL__N__f924f86c_4_n_cu_main.
constexpr std::string_view kPrivateNamespaces[] = {"_INTERNAL", "_GLOBAL__N_"};

// With -rdc, a static kernel or variable gets this prefix, then the ID's length, and then the ID.
constexpr std::string_view kStaticPrefix = "__nv_static_";

constexpr std::size_t kLengthDigits = 2;  // The length always has two digits.

// The result is 0 unless a length stands at that place.
std::size_t length_at(std::string_view ptx, std::size_t at) {
  if (at >= ptx.size() - 1 || !std::isdigit(ptx[at]) || !std::isdigit(ptx[at + 1])) return 0;
  return std::stoul(std::string(ptx.substr(at, kLengthDigits)));
}

}  // namespace

std::string module_id(std::string_view ptx) {
  for (const std::string_view prefix : kPrivateNamespaces) {
    for (std::size_t at = ptx.find(prefix); at != ptx.npos; at = ptx.find(prefix, at + 1)) {
      if (const std::size_t length = length_at(ptx, at - kLengthDigits); length > prefix.size())
        return std::string(ptx.substr(at + prefix.size(), length - prefix.size()));
    }
  }
  const std::size_t at = ptx.find(kStaticPrefix);
  if (at == ptx.npos) return "";
  const std::size_t digits = at + kStaticPrefix.size();
  return std::string(ptx.substr(digits + kLengthDigits + 1, length_at(ptx, digits)));
}

std::string change_module_id(std::string text, const std::string& from, const std::string& to) {
  if (from.empty() || to.empty() || from == to) return text;
  for (const std::string_view prefix : kPrivateNamespaces) {
    const auto mangled = [&](const std::string& id) {
      return fmt::format("{}{}{}", prefix.size() + id.size(), prefix, id);
    };
    text = replace_all(text, mangled(from), mangled(to));
  }
  const auto prefixed = [](const std::string& id) {
    return fmt::format("{}{}_{}", kStaticPrefix, id.size(), id);
  };
  return replace_all(text, prefixed(from), prefixed(to));
}

}  // namespace course::sim
