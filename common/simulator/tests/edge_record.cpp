// All the results would take 70 MB, so the test keeps much less.
//
// For an exact form it keeps checksums: one of all the results, and then a letter for each row and
// each column of their square. A wrong result lies where a wrong row crosses a wrong column.
// For an approximate form it keeps a sample of the results themselves.

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <sstream>

#include "common/simulator/tests/edge_forms.hpp"

namespace course::edge {
namespace {

constexpr int kSampleSize = 80, kMostToShow = 25;
constexpr std::size_t kFirstRow = 9, kFirstColumn = kFirstRow + kSide + 1;  // Places in a record.

// This is the last step of the SplitMix64 generator. Each bit of its result depends on all others.
std::uint64_t scramble(std::uint64_t bits) {
  bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
  bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
  return bits ^ bits >> 31;
}

std::string letters_for(const std::array<std::uint64_t, kSide>& sums) {
  std::string letters;
  for (const std::uint64_t sum : sums) letters += static_cast<char>('a' + sum % 26);
  return letters;
}

std::string checksums(std::span<const Result> results) {
  std::uint32_t total = 0;
  std::array<std::uint64_t, kSide> rows{}, columns{};
  for (int i = 0; i < kCases; ++i) {
    const std::uint64_t hash =
        scramble(scramble(scramble(i) + results[i].first) + results[i].second);
    total += static_cast<std::uint32_t>(hash);
    rows[i / kSide] += hash;
    columns[i % kSide] += hash;
  }
  return fmt::format("{:08x} {} {}", total, letters_for(rows), letters_for(columns));
}

// A form with one operand has its edge values first. The others' cases are spread out.
int sampled_case(const Form& form, int number) {
  return form.operand_kinds.size() == 1 ? number : number * 29 % kCases;
}

std::string describe_case(const Form& form, int number, const Result& result) {
  std::string text = "\n ";
  for (std::size_t i = 0; i < form.operand_kinds.size(); ++i)
    text += fmt::format(" {} = {:#x}", "xyzw"[i], operands_of(form)[number].bits[i]);
  return text + fmt::format(" gives {:#x}", result.first) +
         (result.second != 0 ? fmt::format(" and {:#x}", result.second) : "");
}

std::string exact_differences(const Form& form, std::span<const Result> results,
                              const std::string& record) {
  const std::string ours = checksums(results);
  if (ours == record) return "";
  const auto differs = [&](std::size_t place) { return ours[place] != record.at(place); };
  std::vector<int> suspects;
  for (int i = 0; i < kCases; ++i) {
    if (differs(kFirstRow + i / kSide) && differs(kFirstColumn + i % kSide)) suspects.push_back(i);
  }
  if (suspects.empty() || suspects.size() > kMostToShow) {
    return "The results differ from the GPU's, and the checksums cannot tell where. Set "
           "COURSE_EDGE_RAW, and compare that file with one from a commit that passes.";
  }
  std::string text = "The results differ from the GPU's in some of these cases:";
  for (const int i : suspects) text += describe_case(form, i, results[i]);
  return text;
}

double number_in(const FloatLayout& layout, std::uint64_t bits) {
  const std::uint64_t magnitude = bits & (layout.sign() - 1);
  const int exponent = std::max(static_cast<int>(magnitude >> layout.fraction_bits), 1);
  const auto digits =
      static_cast<double>(magnitude - layout.power_of_two(exponent - 1 - layout.bias()));
  return std::ldexp(bits & layout.sign() ? -digits : digits,
                    exponent - layout.bias() - layout.fraction_bits);
}

bool is_close(const Tolerance& tolerance, std::uint64_t ours, std::uint64_t theirs) {
  const FloatLayout& layout = tolerance.layout;
  const std::uint64_t a = ours & (layout.sign() - 1), b = theirs & (layout.sign() - 1);
  if (a > layout.infinity() || b > layout.infinity()) return std::min(a, b) > layout.infinity();
  const bool signs_agree = ((ours ^ theirs) & layout.sign()) == 0;
  // The bits of positive floats count up in the same order as their values.
  if (signs_agree && static_cast<double>(std::max(a, b) - std::min(a, b)) <= tolerance.ulps)
    return true;
  return std::abs(number_in(layout, ours) - number_in(layout, theirs)) < tolerance.absolute;
}

std::string approximate_differences(const Form& form, std::span<const Result> results,
                                    const std::string& record) {
  const Tolerance& tolerance = form.tolerance.value();
  std::istringstream sample(record);
  std::string text;
  for (int number = 0, shown = 0; number < kSampleSize && shown < kMostToShow; ++number) {
    std::uint64_t theirs = 0;
    if (!(sample >> std::hex >> theirs)) return "The record is too short.";
    const int i = sampled_case(form, number);
    const std::uint64_t ours = results[i].first;
    if (is_close(tolerance, ours, theirs) &&
        (tolerance.layout.parts == 1 || is_close(tolerance, ours >> 16, theirs >> 16)))
      continue;
    text += describe_case(form, i, results[i]) + fmt::format(", and the GPU gave {:#x}", theirs);
    ++shown;
  }
  return text;
}

}  // namespace

std::string record_of(const Form& form, std::span<const Result> results) {
  if (!form.tolerance) return checksums(results);
  std::string sample;
  for (int number = 0; number < kSampleSize; ++number)
    sample +=
        fmt::format("{}{:x}", number == 0 ? "" : " ", results[sampled_case(form, number)].first);
  return sample;
}

std::string differences(const Form& form, std::span<const Result> results,
                        const std::string& record) {
  return form.tolerance ? approximate_differences(form, results, record)
                        : exact_differences(form, results, record);
}

}  // namespace course::edge
