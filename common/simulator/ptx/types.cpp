#include "common/simulator/ptx/types.hpp"

#include <array>

namespace course::sim::ptx {
namespace {

struct TypeName {
  std::string_view name;
  int bits;
};

// They are in the order of the enumeration.
constexpr auto kTypes = std::to_array<TypeName>(
    {{"", 0},      {"pred", 1},    {"b1", 1},     {"b8", 8},     {"b16", 16}, {"b32", 32},
     {"b64", 64},  {"b128", 128},  {"u2", 2},     {"u4", 4},     {"u8", 8},   {"u16", 16},
     {"u32", 32},  {"u64", 64},    {"u16x2", 32}, {"s2", 2},     {"s4", 4},   {"s8", 8},
     {"s16", 16},  {"s32", 32},    {"s64", 64},   {"s16x2", 32}, {"f16", 16}, {"f16x2", 32},
     {"bf16", 16}, {"bf16x2", 32}, {"tf32", 32},  {"f32", 32},   {"f64", 64}, {"e4m3", 8},
     {"e5m2", 8},  {"e4m3x2", 16}, {"e5m2x2", 16}});

}  // namespace

Type type_named(std::string_view name) {
  for (std::size_t i = 1; i < kTypes.size(); ++i) {
    if (kTypes[i].name == name) return static_cast<Type>(i);
  }
  return Type::kNone;
}

int bits_of(Type type) { return kTypes.at(static_cast<std::size_t>(type)).bits; }

}  // namespace course::sim::ptx
