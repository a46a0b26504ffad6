// A model of a tensor core: exact products, and a sum rounded towards zero.
// Hardware also cuts each term as it adds it, so the last bit or two of a sum can differ.

#include <fmt/format.h>

#include <array>
#include <bit>
#include <cmath>
#include <cstring>
#include <sim/tensor_cores.hpp>

#include "common/simulator/diagnosis/findings.hpp"
#include "common/simulator/diagnosis/symbols.hpp"
#include "common/simulator/runtime/block.hpp"
#include "common/simulator/runtime/hooks.hpp"

namespace course::sim {
namespace {

// Waits for the whole warp. The first lane to go on then calls `work(of)` for all, while the others
// still wait: `of(lane)` is what that lane brought.
template <class Share, class Work>
void together(const Share& share, Code code, Work work) {
  struct Brought {
    const Share& share;
    bool done = false;
  } mine{share};
  const Block::Met met = Block::running()->meet_warp(Block::Meeting::kExchange, ~0U,
                                                     reinterpret_cast<std::uintptr_t>(&mine), code);
  if (mine.done) return;
  if (met.lanes != ~0U)
    Block::running()->crash(code,
                            "uses a tensor core, which needs all 32 lanes, without some of them");
  const auto brought = [&](int lane) { return reinterpret_cast<Brought*>(met.values[lane]); };
  const Block::Deafness deaf;
  work([&](int lane) -> const Share& { return brought(lane)->share; });
  for (int lane = 0; lane < kLanes; ++lane) brought(lane)->done = true;
}

void count_multiply_adds(int count) {
  if (Block::running()->tracer()) Recording::current()->report.tensor_multiply_adds += count;
}

float towards_zero(double x) {
  const auto nearest = static_cast<float>(x);
  return std::isfinite(nearest) && std::abs(nearest) > std::abs(x) ? std::nextafter(nearest, 0.0F)
                                                                   : nearest;
}

// `dot(x, y)` multiplies one register of A by one of B, and `round` makes a Sum of the total.
template <class Sum, class Word, class Dot, class Round>
void multiply(Sum* c, const Word* a, const Word* b, Code code, int in_a_word, Dot dot,
              Round round) {
  struct Fragments {
    Sum* c;
    const Word *a, *b;
  };
  together(Fragments{c, a, b}, code, [&](auto of) {
    count_multiply_adds(16 * 8 * 8 * in_a_word);
    for (int row = 0; row < 16; ++row) {
      for (int col = 0; col < 8; ++col) {
        Sum& entry = of(row % 8 * 4 + col / 2).c[row / 8 * 2 + col % 2];
        double sum = entry;
        for (int i = 0; i < 8; ++i)
          sum += dot(of(row % 8 * 4 + i % 4).a[i / 4 * 2 + row / 8], of(col * 4 + i % 4).b[i / 4]);
        entry = round(sum);
      }
    }
  });
}

double from_bits(std::uint32_t bits) { return std::bit_cast<float>(bits); }

}  // namespace

void mma(float (&c)[4], const float (&a)[4], const float (&b)[2]) {
  const auto cut = [](float x) { return from_bits(std::bit_cast<std::uint32_t>(x) & 0xFFFFE000); };
  multiply(
      c, a, b, COURSE_CALLER, 1, [&](float x, float y) { return cut(x) * cut(y); }, towards_zero);
}

void mma_bf16(float (&c)[4], const unsigned (&a)[4], unsigned b0, unsigned b1) {
  const auto dot = [](unsigned x, unsigned y) {
    return from_bits(x << 16) * from_bits(y << 16) +
           from_bits(x & 0xFFFF0000) * from_bits(y & 0xFFFF0000);
  };
  const unsigned b[] = {b0, b1};
  multiply(c, a, b, COURSE_CALLER, 2, dot, towards_zero);
}

void mma_u8(unsigned (&c)[4], const unsigned (&a)[4], unsigned b0, unsigned b1) {
  const auto dot = [](unsigned x, unsigned y) {
    unsigned sum = 0;
    for (int bit = 0; bit < 32; bit += 8) sum += (x >> bit & 255) * (y >> bit & 255);
    return sum;
  };
  const unsigned b[] = {b0, b1};
  multiply(c, a, b, COURSE_CALLER, 4, dot,
           [](double sum) { return static_cast<unsigned>(static_cast<std::uint64_t>(sum)); });
}

void ldmatrix(unsigned (&words)[4], const void* row) {
  observe(row, 16, Action::kRead, COURSE_CALLER);
  struct Load {
    unsigned* words;
    const void* row;
  };
  together(Load{words, row}, COURSE_CALLER, [](auto of) {
    for (int lane = 0; lane < kLanes; ++lane) {
      for (int i = 0; i < 4; ++i)
        std::memcpy(&of(lane).words[i],
                    static_cast<const char*>(of(8 * i + lane / 4).row) + lane % 4 * 4, 4);
    }
  });
}

void multiply_fragments(const Dealt& c, const Dealt& a, const Dealt& b) {
  const std::array<Dealt, 3> all = {c, a, b};
  together(all, COURSE_CALLER, [&](auto of) {
    const auto entry = [&](int matrix, int row, int col) -> double& {
      const Dealt& x = all[matrix];
      const int line = x.by_rows ? row : col, along = x.by_rows ? col : row,
                piece = x.lines * x.length / kLanes;
      return of(along / piece * x.lines + line)[matrix].mine[along % piece];
    };
    const int depth = a.by_rows ? a.length : a.lines;
    count_multiply_adds(c.lines * c.length * depth);
    for (int row = 0; row < c.lines; ++row) {
      for (int col = 0; col < c.length; ++col) {
        for (int i = 0; i < depth; ++i) entry(0, row, col) += entry(1, row, i) * entry(2, i, col);
      }
    }
  });
}

void check_fragment_memory(const void* first, std::size_t pitch_bytes) {
  const Code code = COURSE_CALLER;
  const auto address = reinterpret_cast<Address>(first);
  const Block::Met met = Block::running()->meet_warp(Block::Meeting::kExchange, ~0U, address, code);
  const Block::Deafness deaf;
  const auto refuse = [&](const std::string& cause) {
    flag({Fault::kMisaligned, code}, [&] {
      return Finding{Fault::kMisaligned,
                     "a fragment is loaded or stored wrongly",
                     {{line_of(code), cause}},
                     "all 32 lanes must name the same matrix. It must start at a multiple of 32 "
                     "bytes, and its rows must be a multiple of 16 bytes apart."};
    });
  };
  if (met.lanes != ~0U || met.values[0] != address)
    return refuse("the lanes do not all name one matrix");
  if (address % 32)
    return refuse(fmt::format("the matrix starts {} bytes past a multiple of 32", address % 32));
  if (pitch_bytes % 16) refuse(fmt::format("its rows are {} bytes apart", pitch_bytes));
}

}  // namespace course::sim
