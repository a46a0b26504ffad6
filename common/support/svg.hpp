#pragma once

// The class Svg builds the course's plots and drawings from simple shapes. Lengths are in pixels,
// from the top left corner.

#include <string>
#include <string_view>

namespace course {

// A drawing has a white background, so that it is readable on a dark page as well as on a light
// one.
class Svg {
 public:
  enum class Anchor { kStart, kMiddle, kEnd };
  struct Font {
    int size = 13;
    Anchor anchor = Anchor::kStart;
    std::string_view colour = kInk;
    bool bold = false;
    bool upwards = false;
  };

  static constexpr std::string_view kInk = "#1f2328";
  static constexpr std::string_view kGrey = "#6e7781";
  static constexpr std::string_view kPale = "#e6eaef";
  static constexpr std::string_view kWhite = "#ffffff";
  static constexpr std::string_view kBlue = "#2f6fde";
  static constexpr std::string_view kOrange = "#d9620f";

  void rectangle(double x, double y, double width, double height, std::string_view colour);
  void line(double x1, double y1, double x2, double y2, std::string_view colour, double width = 1);
  void circle(double x, double y, double radius, std::string_view colour);
  // path() draws a filled shape. `outline` is in the syntax of SVG's attribute `d`.
  void path(std::string_view outline, std::string_view colour);
  void text(double x, double y, std::string_view content, const Font& font);

  // This function returns the whole file. The size is given last, because it often depends on what
  // was drawn.
  std::string finish(double width, double height) const;

 private:
  std::string body_;
};

}  // namespace course
