#include "tools/report/wait_drawing.h"

#include <cmath>
#include <map>
#include <numbers>

#include "base/text.h"

namespace limpid::tools {
namespace {

struct Point {
  std::string Text() const { return Cat(std::lround(x), ",", std::lround(y)); }
  Point Toward(Point other, double distance) const {
    const double scale = distance / std::hypot(other.x - x, other.y - y);
    return {x + (other.x - x) * scale, y + (other.y - y) * scale};
  }

  double x;
  double y;
};

constexpr int kNodeRadius = 27;

std::string Arrow(Point from, Point to, bool is_loop) {
  if (is_loop) {
    return Cat("<path class=\"edge\" d=\"M", Point{from.x + 19, from.y - 19}.Text(),
               " c45,-30 45,68 2,40\"/>");
  }
  // Bent, so that two ranks that wait for each other get two arrows.
  const Point bend{(from.x + to.x) / 2 + (to.y - from.y) / 5,
                   (from.y + to.y) / 2 - (to.x - from.x) / 5};
  return Cat("<path class=\"edge\" d=\"M", from.Toward(bend, kNodeRadius).Text(), " Q", bend.Text(),
             " ", to.Toward(bend, kNodeRadius + 2).Text(), "\"/>");
}

}  // namespace

std::string DrawWaits(const Entry& entry) {
  constexpr size_t kMostDrawn = 24;
  const std::set<int> ranks = entry.Ranks();
  const size_t drawn = std::min(ranks.size(), kMostDrawn);
  const int radius = std::max(75, static_cast<int>(drawn) * 14);
  const int half = radius + 70;
  std::map<int, Point> places;
  for (const int rank : ranks) {
    if (places.size() == drawn) break;
    const double angle = std::numbers::pi * (1 + 2.0 * static_cast<double>(places.size()) /
                                                     static_cast<double>(drawn));
    places[rank] = {radius * std::cos(angle), radius * std::sin(angle)};
  }
  const int height = drawn <= 2 ? 55 : radius + 35;
  std::string svg = Cat(
      "<svg role=\"img\" aria-label=\"Who waits for whom\" width=\"", 2 * half, "\" viewBox=\"",
      -half, " ", -height, " ", 2 * half, " ", 2 * height,
      R"("><marker id="arrow" markerWidth="7" markerHeight="7" refX="6" refY="3.5" orient="auto">)",
      R"(<path d="M0,0 L7,3.5 L0,7z" fill="currentColor"/></marker>)");
  for (const auto& [from, to] : entry.waits_for) {
    if (places.contains(from) && places.contains(to))
      svg += Arrow(places[from], places[to], from == to);
  }
  for (const auto& [rank, place] : places) {
    svg += Cat("<g transform=\"translate(", place.Text(), ")\"><circle r=\"", kNodeRadius,
               "\"/><text>rank ", rank, "</text></g>");
  }
  return Cat(svg, "</svg>\n<p class=\"aside\">Each arrow points to a rank that is waited for.",
             drawn == ranks.size() ? "" : Cat(" Only the first ", drawn, " ranks are drawn."),
             "</p>\n");
}

}  // namespace limpid::tools
