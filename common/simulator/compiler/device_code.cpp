// This file packs and unpacks a DeviceCode. A package starts with a line of numbers, which include
// the size of each part. The parts follow that line.

#include "common/simulator/compiler/device_code.hpp"

#include <fmt/format.h>

#include <cstdlib>

namespace course::sim {
namespace {

constexpr std::string_view DeviceCode::*kPackedParts[] = {
    &DeviceCode::source,   &DeviceCode::options, &DeviceCode::ptx,   &DeviceCode::debug_ptx,
    &DeviceCode::messages, &DeviceCode::cubin,   &DeviceCode::links, &DeviceCode::preprocessed};

}  // namespace

std::string pack(const DeviceCode& code) {
  std::string package =
      fmt::format("{} {:d} {:d}", code.architecture, code.is_relocatable, code.is_courses_own);
  for (const auto part : kPackedParts) package += fmt::format(" {}", (code.*part).size());
  package += '\n';
  for (const auto part : kPackedParts) package += code.*part;
  return package;
}

DeviceCode unpack(const char* package) {
  const auto next_number = [&package] {
    char* end = nullptr;
    const std::size_t number = std::strtoull(package, &end, 10);
    package = end + 1;
    return number;
  };
  DeviceCode code;
  code.architecture = static_cast<int>(next_number());
  code.is_relocatable = next_number() != 0;
  code.is_courses_own = next_number() != 0;
  std::size_t sizes[std::size(kPackedParts)];
  for (std::size_t& size : sizes) size = next_number();
  for (std::size_t i = 0; i < std::size(kPackedParts); ++i) {
    code.*kPackedParts[i] = {package, sizes[i]};
    package += sizes[i];
  }
  return code;
}

}  // namespace course::sim
