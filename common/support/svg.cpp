// This file writes the XML element of each shape in a drawing.

#include "common/support/svg.hpp"

#include <fmt/format.h>

#include <array>

#include "common/support/markup.hpp"

namespace course {

void Svg::rectangle(double x, double y, double width, double height, std::string_view colour) {
  body_ += fmt::format(R"(<rect x="{:.5g}" y="{:.5g}" width="{:.5g}" height="{:.5g}" fill="{}"/>)",
                       x, y, width, height, colour);
  body_ += '\n';
}

void Svg::line(double x1, double y1, double x2, double y2, std::string_view colour, double width) {
  body_ += fmt::format(R"(<path d="M{:.5g} {:.5g}L{:.5g} {:.5g}" stroke="{}" stroke-width="{}"/>)",
                       x1, y1, x2, y2, colour, width);
  body_ += '\n';
}

void Svg::circle(double x, double y, double radius, std::string_view colour) {
  body_ +=
      fmt::format(R"(<circle cx="{:.5g}" cy="{:.5g}" r="{}" fill="{}"/>)", x, y, radius, colour);
  body_ += '\n';
}

void Svg::path(std::string_view outline, std::string_view colour) {
  body_ += fmt::format(R"(<path d="{}" fill="{}" shape-rendering="crispEdges"/>)", outline, colour);
  body_ += '\n';
}

void Svg::text(double x, double y, std::string_view content, const Font& font) {
  constexpr std::array kAnchors = {"start", "middle", "end"};
  body_ += fmt::format(
      R"(<text x="{:.5g}" y="{:.5g}" font-size="{}" text-anchor="{}" fill="{}"{}{}>{}</text>)", x,
      y, font.size, kAnchors.at(static_cast<std::size_t>(font.anchor)), font.colour,
      font.bold ? R"( font-weight="bold")" : "",
      font.upwards ? fmt::format(" transform=\"rotate(-90 {:.5g} {:.5g})\"", x, y) : "",
      escape_markup(content));
  body_ += '\n';
}

std::string Svg::finish(double width, double height) const {
  return fmt::format(R"(<svg xmlns="http://www.w3.org/2000/svg" width="{0:.0f}" height="{1:.0f}" )"
                     R"(viewBox="0 0 {0:.0f} {1:.0f}" font-family="Helvetica, Arial, sans-serif">)"
                     "\n<rect width=\"100%\" height=\"100%\" rx=\"8\" fill=\"{2}\"/>\n{3}</svg>\n",
                     width, height, kWhite, body_);
}

}  // namespace course
