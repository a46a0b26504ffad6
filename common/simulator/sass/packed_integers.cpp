// This file replays dot products and absolute differences, mostly of the bytes within a register.

#include <cstdlib>

#include "common/simulator/sass/execution.hpp"

namespace course::sim::sass {
namespace {

// The result is one of the numbers that lie side by side in a register.
std::int64_t element(std::uint32_t all, int place, int bits, bool is_signed) {
  const std::uint32_t at_top = all << (32 - bits * (place + 1));
  return is_signed ? static_cast<std::int32_t>(at_top) >> (32 - bits)
                   : std::int64_t{at_top >> (32 - bits)};
}

// IDP.4A.S8.U8 and IDP.2A.HI.S16.S8 end with the types of their two factors.
void dot_product(Execution& x) {
  const std::vector<Modifier>& words = x.instruction.in_order;
  const Modifier first = words.at(words.size() - 2);
  const bool is_a_signed = first == "S8" || first == "S16", is_b_signed = words.back() == "S8";
  const int terms = x.has("2A") ? 2 : 4, first_byte = x.has("HI") ? 2 : 0;
  x.map<std::uint32_t, std::uint32_t, std::uint32_t>([=](auto a, auto b, std::uint32_t sum) {
    for (int i = 0; i < terms; ++i)
      sum += element(a, i, 32 / terms, is_a_signed) * element(b, first_byte + i, 8, is_b_signed);
    return sum;
  });
}

// The differences are added to the last operand. Differences of bytes stay apart, unless the
// instruction has ACC.
template <int kElements>
void absolute_differences(Execution& x) {
  constexpr int kBits = 32 / kElements;
  const bool is_signed = !x.has("U32") && !x.has("U8");
  const int apart = x.has("ACC") ? 0 : kBits;
  x.map<std::uint32_t, std::uint32_t, std::uint32_t>([=](auto a, auto b, std::uint32_t sum) {
    for (int i = 0; i < kElements; ++i)
      sum += std::abs(element(a, i, kBits, is_signed) - element(b, i, kBits, is_signed))
             << apart * i;
    return sum;
  });
}

}  // namespace

const std::vector<Opcode>& packed_integer_opcodes() {
  static const std::vector<Opcode> opcodes = {
      {.name = "IDP", .unit = kMultiply, .run = dot_product},
      {.name = "VABSDIFF", .unit = kLogic, .run = absolute_differences<1>},
      {.name = "VABSDIFF4", .unit = kLogic, .run = absolute_differences<4>},
  };
  return opcodes;
}

}  // namespace course::sim::sass
