// This file has instructions that see a register as two 16-bit integers or as four bytes. PTX calls
// most of them video instructions. An input may select its own parts, as in %r1.b0, but a result
// may not.

#include "common/simulator/ptx/instructions/integer_types.hpp"
#include "common/simulator/ptx/translator.hpp"

namespace course::sim::ptx {
namespace {

// This decodes add, min and max on .u16x2 and .s16x2.
void decode_integer_pair(Decoder& decoder) {
  const bool adds = decoder.is("add"), is_min = decoder.is("min");
  const IntegerField field(16, is_signed(decoder.type()));
  const bool has_relu = !adds && decoder.take("relu");
  const auto combine = [=](std::uint32_t a_bits, std::uint32_t b_bits) -> std::uint32_t {
    const Int128 a = field.value(a_bits), b = field.value(b_bits);
    const Int128 result = adds ? a + b : is_min ? std::min(a, b) : std::max(a, b);
    return has_relu && result < 0 ? 0 : static_cast<std::uint16_t>(result);
  };
  decoder.lanewise([combine](std::uint32_t a, std::uint32_t b) {
    return combine(a, b) | combine(a >> 16, b >> 16) << 16;
  });
}

void decode_dp4a(Decoder& decoder) {
  const IntegerField a_byte(8, is_signed(decoder.types().front()));
  const IntegerField b_byte(8, is_signed(decoder.type()));
  decoder.output<std::uint32_t>();
  decoder.input<std::uint32_t>(3);
  decoder.run_vectorised([=](Warp& warp, const Instruction& instruction) {
    const auto a = warp.read<std::uint32_t>(instruction.in(0));
    const auto b = warp.read<std::uint32_t>(instruction.in(1));
    const auto c = warp.read<std::uint32_t>(instruction.in(2));
    Lanes<std::uint32_t> sums = for_lanes([&](int lane) { return c[lane]; });
    Lanes<int> zero_products{};
    for (int shift = 0; shift < 32; shift += 8) {
      for (int lane = 0; lane < kLanes; ++lane) {
        const auto product = a_byte.extend(a[lane] >> shift) * b_byte.extend(b[lane] >> shift);
        sums[lane] += product;
        zero_products[lane] += product == 0;
      }
    }
    // An exercise that asks for dp4a is not met by one that multiplies a single byte at a time.
    const Mask full = warp.active & lanes_where([&](int lane) { return zero_products[lane] <= 1; });
    warp.count(CountedWork::kFullDp4as, std::popcount(full));
    warp.write_bits(instruction.out(0), sums, warp.active);
  });
}

void decode_dp2a(Decoder& decoder) {
  const IntegerField a_half(16, is_signed(decoder.types().front()));
  const IntegerField b_byte(8, is_signed(decoder.type()));
  const int shift = 16 * decoder.take_one_of({"lo", "hi"});
  if (shift < 0) decoder.refuse();
  decoder.lanewise([=](std::uint32_t a, std::uint32_t b, std::uint32_t c) {
    return c + a_half.extend(a) * b_byte.extend(b >> shift) +
           a_half.extend(a >> 16) * b_byte.extend(b >> (shift + 8));
  });
}

// clang-format off
enum class VideoOperation : std::uint8_t {
  kAdd, kSubtract, kAverage, kDifference, kMin, kMax, kShiftLeft, kShiftRight, kSet,
};
// clang-format on
constexpr auto kVideoNames = std::to_array<std::string_view>(
    {"vadd", "vsub", "vavrg", "vabsdiff", "vmin", "vmax", "vshl", "vshr", "vset"});

// This is one of the first two inputs. It picks its parts from the 64 bits that b and a have
// together. A selector such as the "b3210" of %r1.b3210 numbers them, with the highest part first.
class VideoInput {
 public:
  VideoInput(const Decoder& decoder, std::string_view selector, bool is_b, int parts)
      : width_(selector.empty()     ? 32 / parts
               : selector[0] == 'b' ? 8
                                    : 16),
        field_(width_, is_signed(decoder.types().at(decoder.types().size() - (is_b ? 1 : 2)))) {
    if (!selector.empty() && std::ssize(selector) != 1 + parts) decoder.refuse();
    // A selector of one part counts within its own register.
    const int first = is_b && (selector.empty() || parts == 1) ? 32 : 0;
    for (int part = 0; part < parts; ++part)
      shifts_.at(part) = first + width_ * (selector.empty() ? part : selector[parts - part] - '0');
  }

  Int128 part(int number, std::uint32_t a, std::uint32_t b) const {
    return field_.value((std::uint64_t{b} << 32 | a) >> shifts_.at(number));
  }

 private:
  int width_;
  IntegerField field_;
  std::array<int, 4> shifts_ = {};
};

// Of %r1.b0, this leaves %r1 and returns "b0".
std::string_view take_selector(Term& term) {
  const std::size_t dot = term.name.rfind('.');
  const std::string_view selector = dot == std::string_view::npos ? "" : term.name.substr(dot + 1);
  if (selector.size() < 2 || (selector[0] != 'b' && selector[0] != 'h')) return {};
  term.name = term.name.substr(0, dot);
  return selector;
}

// An operation on each of 1, 2 or 4 parts. With .add, the results are added to the third input.
class VideoInstruction {
 public:
  VideoInstruction(Decoder& decoder, VideoOperation operation, int parts,
                   std::string_view a_selector, std::string_view b_selector)
      : operation_(operation),
        width_(32 / parts),
        a_(decoder, a_selector, false, parts),
        b_(decoder, b_selector, true, parts),
        result_has_sign_(decoder.types().size() == 3 && is_signed(decoder.types().front())),
        // On a whole register, a GPU does not saturate as the manual says, so that is refused.
        saturates_(parts > 1 && decoder.take("sat")),
        wraps_(decoder.take_one_of({"clamp", "wrap"}) == 1),
        comparison_(decoder.take_one_of({"eq", "ne", "lt", "le", "gt", "ge"})),
        accumulates_(decoder.take("add")) {
    if ((operation == VideoOperation::kSet) != (comparison_ >= 0)) decoder.refuse();
  }

  std::uint32_t operator()(std::uint32_t a, std::uint32_t b, std::uint32_t c) const {
    const IntegerField part(width_, result_has_sign_);
    std::uint32_t total = accumulates_ ? c : 0;
    for (int shift = 0; shift < 32; shift += width_) {
      Int128 result = operate(a_.part(shift / width_, a, b), b_.part(shift / width_, a, b));
      if (saturates_) result = part.saturate(result);
      total += static_cast<std::uint32_t>(accumulates_ ? result : (result & part.mask()) << shift);
    }
    return total;
  }

 private:
  Int128 operate(Int128 a, Int128 b) const {
    const auto places = [&] { return wraps_ ? b % 32 : std::min<Int128>(b, 32); };
    switch (operation_) {
      case VideoOperation::kAdd:
        return a + b;
      case VideoOperation::kSubtract:
        return a - b;
      case VideoOperation::kAverage:
        return (a + b + (a + b >= 0)) >> 1;
      case VideoOperation::kDifference:
        return a < b ? b - a : a - b;
      case VideoOperation::kMin:
        return std::min(a, b);
      case VideoOperation::kMax:
        return std::max(a, b);
      case VideoOperation::kShiftLeft:
        return a << places();
      case VideoOperation::kShiftRight:
        return a >> places();
      case VideoOperation::kSet:
        break;
    }
    return std::array{a == b, a != b, (a < b), a <= b, (a > b), a >= b}[comparison_];
  }

  VideoOperation operation_;
  int width_;
  VideoInput a_, b_;
  bool result_has_sign_, saturates_, wraps_;
  int comparison_;
  bool accumulates_;
};

bool decode_video(Decoder& decoder) {
  std::string_view name = decoder.name();
  const int parts = name.ends_with('2') ? 2 : name.ends_with('4') ? 4 : 1;
  if (parts > 1) name.remove_suffix(1);
  const auto* found = std::find(kVideoNames.begin(), kVideoNames.end(), name);
  if (found == kVideoNames.end() || decoder.types().size() < 2) return false;

  // The operands are taken from a copy of the statement that has no selectors.
  Statement plain = decoder.statement();
  if (plain.operands.size() < 3) decoder.refuse();
  const std::string_view a_selector = take_selector(plain.operands[1]);
  const std::string_view b_selector = take_selector(plain.operands[2]);
  Decoder inner(decoder.translator(), plain);
  const VideoInstruction video(inner, static_cast<VideoOperation>(found - kVideoNames.begin()),
                               parts, a_selector, b_selector);
  if (inner.operands_left() == 4) {
    inner.lanewise(video);
  } else {
    inner.lanewise([video](std::uint32_t a, std::uint32_t b) { return video(a, b, 0); });
  }
  inner.finish();
  decoder.skip_the_rest();
  return true;
}

}  // namespace

bool decode_packed_integer(Decoder& decoder) {
  if (is_integer_pair(decoder.type()) &&
      (decoder.is("add") || decoder.is("min") || decoder.is("max"))) {
    decode_integer_pair(decoder);
  } else if (decoder.is("dp4a")) {
    decode_dp4a(decoder);
  } else if (decoder.is("dp2a")) {
    decode_dp2a(decoder);
  } else {
    return decode_video(decoder);
  }
  return true;
}

}  // namespace course::sim::ptx
