// The operands of the edge-value test. After a change here, the GPU's results must be recorded
// again.

#include <algorithm>
#include <array>
#include <bit>
#include <map>
#include <random>

#include "common/simulator/tests/edge_forms.hpp"

namespace course::edge {
namespace {

constexpr int kEdges = 40;
using Edges = std::array<std::uint64_t, kEdges>;

// Only the generator's raw numbers are used, since the standard does not fix the distributions.
using Random = std::mt19937_64;

int between(Random& random, int low, int high) {
  return low + static_cast<int>(random() % (high - low + 1));
}

std::uint64_t ones(int count) { return count == 64 ? ~std::uint64_t{0} : (1ULL << count) - 1; }

// clang-format off
constexpr Edges kCountEdges{0, 1, 2, 3, 4, 5, 7, 8, 9, 12, 15, 16, 17, 23, 24, 30, 31, 32, 33, 40,
                            47, 48, 62, 63, 64, 65, 96, 127, 128, 255, 256, 257, 264, 288, 0x10000,
                            0x10004, 0x7fffffff, 0x80000000, 0xffffffe0, 0xffffffff};

Edges integer_edges(int bits) {
  const std::uint64_t all = ones(bits), top = all - all / 2, middle = 1ULL << (bits / 2);
  Edges edges{0, 1, 2, 3, 7, 10, 127, 128, 255, 256, 0x7fff, 0x8000, 0xffff, 0x7fffff, 0x800000,
              0x1000001, all, all - 1, all - 2, all - 6, all - 127, all - 128, all - 0x8000,
              top, top + 1, top - 1, top - 2, top / 2, top + top / 2, middle, middle - 1, middle + 1,
              middle / 2, all - middle / 2, all - middle + 1, all / 3, all / 3 * 2,
              0x0123456789abcdef, 0xfedcba9876543210, 0x8000008000000001};
  for (std::uint64_t& edge : edges) edge &= all;
  return edges;
}

Edges float_edges(const FloatLayout& layout) {
  const std::uint64_t minus = layout.sign(), infinity = layout.infinity();
  const std::uint64_t one = layout.power_of_two(0), normal = layout.power_of_two(1 - layout.bias());
  const std::uint64_t half_more = normal / 2;  // The fraction's top bit. It also makes a NaN quiet.
  const std::uint64_t half_ulp = layout.power_of_two(-layout.fraction_bits - 1);
  return {0, minus, 1, minus | 1, half_more, normal - 1, minus | (normal - 1),
          normal, minus | normal, normal + 1, normal + half_more,
          infinity, minus | infinity, infinity - 1, minus | (infinity - 1), infinity - normal,
          infinity | half_more, minus | infinity | half_more | 5, infinity | 1, minus - 1,
          one, minus | one, one + 1, one - 1, one - 2, minus | (one + 1), one + half_more,
          one - normal, minus | (one - normal), one + normal, one + normal + half_more,
          one + normal + half_more / 2, minus | (one + normal + half_more / 2),
          half_ulp, minus | half_ulp, half_ulp + 1, layout.power_of_two(layout.fraction_bits),
          layout.power_of_two(-2) + normal / 3, layout.power_of_two(7) - 1,
          minus | layout.power_of_two(7) | 3};
}
// clang-format on

// Random bits that often end in a tie, or just beside one.
std::uint64_t random_digits(Random& random, int bits) {
  const std::uint64_t digits = random();
  if (random() % 2) return digits & ones(bits);
  const int zeros = between(random, 0, bits);
  return ((digits & ~ones(zeros)) + between(random, -1, 1)) & ones(bits);
}

std::uint64_t random_integer(Random& random, int bits) {
  const std::uint64_t value = random_digits(random, random() % 2 ? bits : between(random, 1, bits));
  return (random() % 4 ? value : -value) & ones(bits);
}

std::uint64_t random_float(Random& random, const FloatLayout& layout) {
  // Some integer type, or some narrower format, has a limit at each of these exponents.
  constexpr std::array kLimits{-150, -149, -134, -133, -127, -126, -25, -24, -17,
                               -16,  -15,  -14,  -10,  -7,   -1,   7,   8,   15,
                               16,   30,   31,   32,   62,   63,   64,  127};
  const int spread = std::array{2, 6, 24, layout.bias()}[random() % 4];
  const int wanted =
      random() % 4 ? between(random, -spread, spread) : kLimits[random() % kLimits.size()];
  const std::uint64_t power =
      layout.power_of_two(std::clamp(wanted, -layout.bias(), layout.bias()));
  const std::uint64_t sign = random() % 2 * layout.sign();
  return sign | power | random_digits(random, layout.fraction_bits);
}

// The values of one kind of operand: f32, f16x2, i64, i8x4, a count of bits, or an angle.
class OperandKind {
 public:
  explicit OperandKind(const std::string& name)
      : is_count_(name == "count"),
        is_angle_(name == "angle"),
        layout_(float_layout(is_angle_ ? "f32" : name)),
        parts_(name.ends_with("x2")   ? 2
               : name.ends_with("x4") ? 4
                                      : 1),
        bits_(layout_     ? layout_->bits()
              : is_count_ ? 32
                          : std::stoi(name.substr(1))),
        edges_(layout_     ? float_edges(*layout_)
               : is_count_ ? kCountEdges
                           : integer_edges(bits_)) {}

  std::uint64_t edge(std::size_t index) const {
    return packed([&](int part) { return edges_[(index + 7 * part) % kEdges]; });
  }

  std::uint64_t any(Random& random) const {
    if (is_count_) return random() % 70;
    return packed([&](int) {
      return layout_ ? random_float(random, *layout_) : random_integer(random, bits_);
    });
  }

 private:
  template <class Function>
  std::uint64_t packed(Function value_of_part) const {
    std::uint64_t bits = 0;
    for (int part = 0; part < parts_; ++part) bits |= value_of_part(part) << (part * bits_);
    // The manual bounds the error of a sine only between -pi and pi.
    const std::uint64_t magnitude = bits & ones(31);
    if (is_angle_ && magnitude > std::bit_cast<std::uint32_t>(3.14f) &&
        magnitude < layout_->infinity())
      return (bits & 0x807fffff) | layout_->power_of_two(0);
    return bits;
  }

  bool is_count_, is_angle_;
  std::optional<FloatLayout> layout_;
  int parts_, bits_;
  Edges edges_;
};

std::vector<Operands> make_operands(const std::vector<std::string>& kinds) {
  Random random(1);
  std::vector<Operands> cases(kCases);
  const bool is_alone = kinds.size() == 1;
  for (std::size_t place = 0; place < kinds.size(); ++place) {
    const OperandKind kind(kinds[place]);
    for (int i = 0; i < kCases; ++i) {
      std::uint64_t& bits = cases[i].bits[place];
      if (i >= (is_alone ? kEdges : kEdges * kEdges)) {
        bits = kind.any(random);
      } else if (place < 2) {
        bits = kind.edge(place == 0 && !is_alone ? i / kEdges : i);
      } else {
        bits = kind.edge(random() % kEdges);
      }
    }
  }
  return cases;
}

template <class T>
void append_bytes(std::string& file, std::span<const T> values) {
  file.append(reinterpret_cast<const char*>(values.data()), values.size_bytes());
}

}  // namespace

const std::vector<Operands>& operands_of(const Form& form) {
  static std::map<std::vector<std::string>, std::vector<Operands>> made;
  std::vector<Operands>& operands = made[form.operand_kinds];
  if (operands.empty()) operands = make_operands(form.operand_kinds);
  return operands;
}

std::string operand_file(const std::vector<Form>& forms) {
  std::map<std::vector<std::string>, int> set_of_kinds;
  std::vector<int> set_of_form;
  std::string sets;
  for (const Form& form : forms) {
    const auto [entry, is_new] = set_of_kinds.emplace(form.operand_kinds, set_of_kinds.size());
    if (is_new) append_bytes<Operands>(sets, operands_of(form));
    set_of_form.push_back(entry->second);
  }
  const Header header{set_of_kinds.size(), forms.size()};
  std::string file;
  append_bytes<Header>(file, {&header, 1});
  file += sets;
  append_bytes<int>(file, set_of_form);
  return file;
}

}  // namespace course::edge
