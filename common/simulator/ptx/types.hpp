#pragma once

// This file has PTX's types, as they appear among an instruction's modifiers.

#include <cstdint>
#include <string_view>
#include <type_traits>

namespace course::sim::ptx {

// clang-format off
enum class Type : std::uint8_t {
  kNone, kPred,
  kB1, kB8, kB16, kB32, kB64, kB128,
  kU2, kU4, kU8, kU16, kU32, kU64, kU16x2,
  kS2, kS4, kS8, kS16, kS32, kS64, kS16x2,
  kF16, kF16x2, kBf16, kBf16x2, kTf32, kF32, kF64,
  kE4m3, kE5m2, kE4m3x2, kE5m2x2,
};
// clang-format on

Type type_named(std::string_view name);  // It takes a name such as "f32".
int bits_of(Type type);

constexpr bool is_signed(Type type) { return Type::kS2 <= type && type <= Type::kS16x2; }
constexpr bool is_integer(Type type) { return Type::kB1 <= type && type <= Type::kS16x2; }

template <class T>
constexpr Type type_of() {
  if constexpr (std::is_same_v<T, bool>) {
    return Type::kPred;
  } else if constexpr (std::is_floating_point_v<T>) {
    return sizeof(T) == 4 ? Type::kF32 : Type::kF64;
  } else {
    constexpr int kSize = sizeof(T) == 1 ? 0 : sizeof(T) == 2 ? 1 : sizeof(T) == 4 ? 2 : 3;
    return static_cast<Type>(static_cast<int>(std::is_signed_v<T> ? Type::kS8 : Type::kU8) + kSize);
  }
}

}  // namespace course::sim::ptx
