// This file draws the test card: a picture with three coloured corners, a diagonal and the word
// GPU.

#include <array>
#include <cstdint>
#include <cstdlib>
#include <string_view>

#include "common/files/picture/image.hpp"

namespace course {
namespace {

using Rgb = std::array<std::uint8_t, 3>;

// These are in pixels. kCorner is the side of a corner's square.
constexpr int kWidth = 480, kHeight = 300, kCorner = 50;

// A transpose shows writing as in a mirror, which no rotation does.
bool in_writing(int x, int y) {
  constexpr int kLeft = 170, kTop = 60, kDot = 14;
  constexpr std::array<std::string_view, 7> kWriting = {
      ".###..####..#...#",  //
      "#...#.#...#.#...#",  //
      "#.....#...#.#...#",  //
      "#.###.####..#...#",  //
      "#...#.#.....#...#",  //
      "#...#.#.....#...#",  //
      ".###..#......###.",
  };
  if (x < kLeft || y < kTop) return false;
  const std::size_t col = (x - kLeft) / kDot, row = (y - kTop) / kDot;
  return row < kWriting.size() && col < kWriting[row].size() && kWriting[row][col] == '#';
}

// The red corner and the diagonal stay where they are. Green and blue change places.
Rgb colour_at(int x, int y) {
  if (x < kCorner && y < kCorner) return {220, 50, 47};
  if (x >= kWidth - kCorner && y < kCorner) return {46, 160, 67};
  if (x < kCorner && y >= kHeight - kCorner) return {47, 111, 222};
  if (in_writing(x, y) || std::abs(x - y) < 2) return {31, 35, 40};
  return {250, static_cast<std::uint8_t>(245 - x / 8), static_cast<std::uint8_t>(235 - y / 3)};
}

}  // namespace

Image test_card() {
  Image image(kWidth, kHeight, 3);
  for (int y = 0; y < kHeight; ++y) {
    for (int x = 0; x < kWidth; ++x) image.pixels.as<Rgb>()[y * kWidth + x] = colour_at(x, y);
  }
  return image;
}

}  // namespace course
