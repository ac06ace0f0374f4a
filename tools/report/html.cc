#include <algorithm>
#include <cmath>
#include <numbers>

#include "tools/report/report.h"

namespace limpid::tools {
namespace {

constexpr std::string_view kHead = R"(<!DOCTYPE html>
<html lang="en"><head><meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>Limpid report</title>
<style>
:root { color-scheme: light dark; --error: #d32f2f; --warning: #b26a00; --faint: #8882; }
body { font: 15px/1.45 system-ui, sans-serif; max-width: 62rem; margin: 2rem auto; padding: 0 1rem; }
h1 { font-size: 1.5rem; } h2 { font-size: 1.1rem; margin: 0 0 .3rem; overflow-wrap: anywhere; }
section { border-left: 4px solid var(--accent); padding: .2rem 0 .2rem 1rem; margin: 2rem 0; }
.error { --accent: var(--error); } .warning { --accent: var(--warning); }
.severity { color: var(--accent); } .aside { opacity: .75; } p { margin: .5rem 0; overflow-wrap: anywhere; }
pre { background: var(--faint); margin: .3rem 0; padding: .4rem 0; overflow-x: auto; font-size: 13px; }
pre span, pre mark { display: block; padding: 0 .6rem; color: inherit; }
pre mark { background: #f9a82555; } pre i { font-style: normal; opacity: .55; user-select: none; }
svg { max-width: 100%; } svg circle { fill: var(--faint); stroke: var(--accent); stroke-width: 2; }
svg text { fill: currentColor; text-anchor: middle; dominant-baseline: central; font-size: 13px; }
svg .edge { fill: none; stroke: currentColor; stroke-width: 1.5; marker-end: url(#arrow); }
</style></head><body>
)";

std::string Escaped(std::string_view text) {
  std::string escaped;
  for (const char letter : text) {
    const bool is_markup = letter == '&' || letter == '<' || letter == '>' || letter == '"';
    escaped += is_markup ? Cat("&#", static_cast<int>(letter), ";") : std::string(1, letter);
  }
  return escaped;
}

std::string Excerpt(const SourceLocation& frame, Sources& sources) {
  constexpr int kContext = 2;
  if (sources.Line(frame.file, frame.line).empty()) return "";
  std::string html = "<pre>";
  for (int line = std::max(1, frame.line - kContext); line <= frame.line + kContext; ++line) {
    const char* tag = line == frame.line ? "mark" : "span";
    std::string number = Cat(line);
    number.insert(0, Cat(frame.line + kContext).size() - number.size(), ' ');
    html += Cat("<", tag, "><i>", number, "  </i>", Escaped(sources.Line(frame.file, line)), "</",
                tag, ">");
  }
  return html + "</pre>\n";
}

std::string StepAsHtml(const Entry::Step& step, Sources& sources) {
  std::string html = Cat("<p><b>", Escaped(step.role), "</b> at <code>", Escaped(step.Place()),
                         "</code> on ", DescribeRanks(step.ranks), " <code>", Escaped(step.call),
                         "</code> ", Escaped(step.detail), "</p>\n");
  if (!step.frames.empty()) html += Excerpt(step.frames[0], sources);
  for (size_t i = 1; i < step.frames.size(); ++i) {
    html += Cat("<div class=\"aside\">called from ", Escaped(step.frames[i].function), " (",
                Escaped(step.frames[i].Brief()), ")</div>\n");
  }
  return html;
}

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

// The ranks on a circle, with an arrow from each to those that it waits for.
std::string WaitGraph(const Entry& entry) {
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

}  // namespace

std::string AsHtml(const Report& report) {
  Sources sources;
  std::string html =
      Cat(kHead, "<h1>", Escaped(report.Summary()), "</h1>\n<p class=\"aside\"><code>",
          Escaped(report.command), "</code></p>\n");
  for (const std::string& hint : report.hints) html += Cat("<p>", Escaped(hint), "</p>\n");
  for (const Entry& entry : report.entries) {
    html += Cat("<section class=\"", entry.Severity(), "\"><h2><span class=\"severity\">",
                entry.Severity(), ":</span> ", Escaped(entry.summary), "</h2>\n<p class=\"aside\">",
                Escaped(entry.kind), ", ", DescribeRanks(entry.Ranks()), ", ",
                Plural(entry.count, "time"), "</p>\n");
    if (!entry.waits_for.empty()) html += WaitGraph(entry);
    for (const Entry::Step& step : entry.steps) html += StepAsHtml(step, sources);
    html += Cat("<p>", Escaped(entry.advice), "</p></section>\n");
  }
  return html + "</body></html>\n";
}

}  // namespace limpid::tools
