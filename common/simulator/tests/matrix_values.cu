// Runs each form of matrix_forms.inc on seeded random values and on edge values.

#include <algorithm>
#include <cstring>
#include <sstream>

#include "recorded_values.cuh"

// A block of one warp runs each trial. A lane's input has 16 words for each of C, A and B, and then
// the metadata of a sparse A. A load takes the whole of the trial's input as its matrix.
constexpr int kLaneWords = 64, kTrialWords = 32 * kLaneWords, kMetadataWord = 48;

struct Form {
  enum Kind { kProduct, kLoad, kStore };

  std::string name;
  Kind kind;
  int line, output_words;
};

// Every asm statement is given all of these registers, and names those that it needs.
template <class T>
struct Registers {
  T c[8], a[8], b[8];

  __device__ explicit Registers(const uint32_t* words) {
    memcpy(c, __builtin_assume_aligned(words, 16), sizeof c);
    memcpy(a, __builtin_assume_aligned(words + 16, 16), sizeof a);
    memcpy(b, __builtin_assume_aligned(words + 32, 16), sizeof b);
  }

  __device__ void keep(int count, uint32_t* out) const {
    for (int i = 0; i < 8; ++i) {
      if (i < count) reinterpret_cast<T*>(out)[threadIdx.x * count + i] = c[i];
    }
  }
};

// clang-format off
#define C1 "{%0}"
#define C2 "{%0, %1}"
#define C4 "{%0, %1, %2, %3}"
#define C8 "{%0, %1, %2, %3, %4, %5, %6, %7}"
#define A1 "{%8}"
#define A2 "{%8, %9}"
#define A4 "{%8, %9, %10, %11}"
#define A8 "{%8, %9, %10, %11, %12, %13, %14, %15}"
#define B1 "{%16}"
#define B2 "{%16, %17}"
#define B4 "{%16, %17, %18, %19}"
#define B8 "{%16, %17, %18, %19, %20, %21, %22, %23}"
#define EIGHT(as, x) as(x[0]), as(x[1]), as(x[2]), as(x[3]), as(x[4]), as(x[5]), as(x[6]), as(x[7])

// Each of these becomes FORM(name, kind, words of output, its asm statement).
#define PRODUCT(r, as, words, name, operands, results)         \
  FORM(name, kProduct, results * words,                        \
       asm volatile(name " " operands ";" : EIGHT("+" as, r.c) \
                    : EIGHT(as, r.a), EIGHT(as, r.b), "r"(metadata)))
#define MMA(name, d, a, b, c) PRODUCT(narrow, "r", 32, name, C##d ", " A##a ", " B##b ", " C##c, d)
#define MMA64(name, d, a, b, c) PRODUCT(wide, "d", 64, name, C##d ", " A##a ", " B##b ", " C##c, d)
#define SPARSE(name, c, a, selector) \
  PRODUCT(narrow, "r", 32, name, C##c ", " A##a ", " B##a ", " C##c ", %24, " #selector, c)

#define LOAD_OF(r, as, words, name, n, stride) \
  FORM(name stride, kLoad, n * words,          \
       asm volatile(name " " C##n ", [%8]" stride ";" : EIGHT("+" as, r.c) : "l"(in) : "memory"))
#define STORE_OF(r, as, name, n, stride) \
  FORM(name stride, kStore, 1024,        \
       asm volatile(name " [%8], " C##n stride ";" : : EIGHT(as, r.c), "l"(out) : "memory"))
#define LOAD(...) LOAD_OF(narrow, "r", 32, __VA_ARGS__)
#define LOAD64(...) LOAD_OF(wide, "d", 64, __VA_ARGS__)
#define STORE(...) STORE_OF(narrow, "r", __VA_ARGS__)
#define STORE64(...) STORE_OF(wide, "d", __VA_ARGS__)

#define LDMATRIX(name, n)   \
  FORM(name, kLoad, n * 32, \
       asm volatile(name " " C##n ", [%8];" : EIGHT("+r", narrow.c) : "r"(row) : "memory"))
#define STMATRIX(name, n)                                                                   \
  FORM(name, kStore, 128,                                                                   \
       asm volatile(name " [%8], " C##n ";" : : EIGHT("r", narrow.c), "r"(row) : "memory"); \
       __syncwarp();                                                                        \
       reinterpret_cast<uint4*>(out)[threadIdx.x] = rows[threadIdx.x])
#define MOVMATRIX(name) \
  FORM(name, kLoad, 32, asm volatile(name " %0, %1;" : "=r"(narrow.c[0]) : "r"(in[threadIdx.x])))
// clang-format on

// `results` is the number of registers that the form leaves in each lane.
__global__ void run(int line, int results, bool are_wide, int output_words, const uint32_t* in,
                    uint32_t* out) {
  in += blockIdx.x * kTrialWords;
  out += blockIdx.x * output_words;
  const uint32_t* const words = in + threadIdx.x * kLaneWords;
  Registers<uint32_t> narrow(words);
  Registers<double> wide(words);
  const uint32_t metadata = words[kMetadataWord];

  // For ldmatrix and stmatrix, the lanes name these rows out of order.
  __shared__ uint4 rows[32];
  rows[threadIdx.x] = reinterpret_cast<const uint4*>(in)[threadIdx.x];
  __syncwarp();
  const uint32_t row = __cvta_generic_to_shared(&rows[threadIdx.x * 5 % 32]);

#define FORM(name, kind, output_words, ...) \
  case __LINE__:                            \
    __VA_ARGS__;                            \
    break;
  switch (line) {
#include "matrix_forms.inc"
  }
#undef FORM
  if (are_wide) {
    wide.keep(results, out);
  } else {
    narrow.keep(results, out);
  }
}

#define FORM(name, kind, output_words, ...) {name, Form::kind, __LINE__, output_words},
const Form kForms[] = {
#include "matrix_forms.inc"
};

// Integers have no exponent, and narrow ones are drawn a byte at a time.
struct Format {
  const char* name;
  int bits, exponent_bits;
};
constexpr Format kFormats[] = {{"f16", 16, 5},  {"bf16", 16, 8}, {"tf32", 32, 8}, {"f32", 32, 8},
                               {"f64", 64, 11}, {"e4m3", 8, 4},  {"e5m2", 8, 5},  {"s32", 32, 0},
                               {"s8", 8, 0},    {"u8", 8, 0},    {"s4", 8, 0},    {"u4", 8, 0},
                               {"b1", 8, 0}};

// Tiny and huge values are chosen so that the sums underflow and overflow.
enum Pattern { kFewBits, kNearOne, kWide, kTiny, kHuge, kEdges, kMostlyZero, kZeros, kPatterns };

uint64_t draw(std::mt19937& random, const Format& format, int pattern, bool is_sum) {
  uint64_t bits = random();
  bits = (bits << 32 | random()) >> (64 - format.bits);
  if (format.exponent_bits == 0) {
    const bool is_near_overflow = is_sum && pattern % 2;
    return is_near_overflow ? 0x7FFFFF00 + bits % 512 : bits;
  }

  const int fraction_bits = format.bits - 1 - format.exponent_bits;
  const int top = (1 << format.exponent_bits) - 1, bias = top / 2;
  const uint64_t sign = bits >> (format.bits - 1) << (format.bits - 1);
  const uint64_t ones = (uint64_t{1} << fraction_bits) - 1, fraction = bits & ones;
  const uint64_t infinity = static_cast<uint64_t>(top) << fraction_bits;
  const auto exponent_near = [&](int middle, int spread) {
    const int exponent = middle + static_cast<int>(random() % (2 * spread + 1)) - spread;
    return static_cast<uint64_t>(std::clamp(bias + exponent, 0, top - 1)) << fraction_bits;
  };
  switch (pattern) {
    case kFewBits:
      return sign | exponent_near(1, 1) | fraction >> (fraction_bits - 1) << (fraction_bits - 1);
    case kNearOne:
      return sign | exponent_near(0, 2) | fraction;
    case kWide:
      return sign | exponent_near(-2, is_sum ? 14 : 7) | fraction;
    case kTiny:
      if (is_sum) return random() % 2 ? sign : sign | exponent_near(-bias, 3) | fraction;
      return sign | exponent_near(bias > 15 ? -bias / 2 - 7 : -bias + 2, 5) | fraction;
    case kHuge:
      return sign | exponent_near(is_sum ? bias - 1 : bias / 2 - 1, 2) | fraction;
    case kEdges: {
      if (random() % (is_sum ? 3 : 12)) return sign | exponent_near(0, 2) | fraction;
      const uint64_t edges[] = {
          0, 1, ones, ones + 1, infinity - 1, infinity, infinity | ones, infinity | 1};
      return sign | edges[random() % 8];
    }
    case kMostlyZero:
      return random() % 3 ? sign : sign | exponent_near(-bias / 3, bias) | fraction;
    default:
      return is_sum || random() % 64 ? sign : sign | exponent_near(0, 2);
  }
}

std::vector<Format> formats_of(const Form& form) {  // Of D, A, B and C.
  std::vector<Format> formats;
  std::istringstream words(form.name);
  for (std::string word; std::getline(words, word, '.');) {
    for (const Format& format : kFormats) {
      if (word == format.name) formats.push_back(format);
    }
  }
  if (formats.size() == 2) formats.insert(formats.begin() + 1, 2, kFormats[0]);
  return formats;
}

void draw_fragments(std::mt19937& random, const std::vector<Format>& formats, int pattern,
                    uint32_t* words) {
  for (int matrix = 0; matrix < 3; ++matrix) {
    const Format& format = formats[matrix == 0 ? 3 : matrix];
    for (int byte = 0; byte < (format.bits == 64 ? 64 : 32); byte += format.bits / 8) {
      const uint64_t value = draw(random, format, pattern, matrix == 0);
      std::memcpy(reinterpret_cast<char*>(words + 16 * matrix) + byte, &value, format.bits / 8);
    }
  }
  // Each has two rising indices. A tf32 takes two places, so only the first two suit it.
  constexpr uint32_t kIndexPairs[] = {0b0100, 0b1110, 0b1000, 0b1100, 0b1001, 0b1101};
  const int choices = formats[1].bits == 32 ? 2 : 6;
  for (int i = 0; i < 8; ++i)
    words[kMetadataWord] = words[kMetadataWord] << 4 | kIndexPairs[random() % choices];
}

Words inputs_for(const Form& form) {
  std::seed_seq seed(form.name.begin(), form.name.end());
  std::mt19937 random(seed);
  const std::vector<Format> formats = formats_of(form);
  const bool is_of_floats = form.kind == Form::kProduct && formats[0].exponent_bits > 0;
  const int trials = form.kind == Form::kStore ? 1 : is_of_floats ? 4 * kPatterns : 4;
  Words inputs(trials * kTrialWords);
  for (uint32_t& word : inputs) word = random();
  for (int lane = 0; form.kind == Form::kProduct && lane < trials * 32; ++lane)
    draw_fragments(random, formats, lane / 32 % kPatterns, &inputs[lane * kLaneWords]);
  return inputs;
}

int main() {
  for (const Form& form : kForms) {
    const Words inputs = inputs_for(form);
    const int trials = inputs.size() / kTrialWords;
    const DeviceArray in(inputs), out(Words(trials * form.output_words));
    const bool is_wide = form.name.find("f64") != std::string::npos;
    const int results = form.kind == Form::kStore ? 0 : form.output_words / (is_wide ? 64 : 32);
    run<<<trials, 32>>>(form.line, results, is_wide, form.output_words, in.data(), out.data());
    record(form.name, out.download());
  }
}
