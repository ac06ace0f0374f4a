#include <algorithm>
#include <map>

#include "base/secret.h"
#include "base/text.h"
#include "tools/report/forms.h"
#include "tools/report/sources.h"
#include "tools/report/wait_drawing.h"

namespace limpid::tools {
namespace {

constexpr std::string_view kStyle =
#include "tools/report/page.css.inc"
    ;
constexpr std::string_view kScript =
#include "tools/report/page.js.inc"
    ;

constexpr std::string_view kControls = R"(<nav id="controls" hidden>
<input id="search" type="search" aria-label="Search" placeholder="Search: a function, file or text">
<label><input id="errors" type="checkbox" checked> errors</label>
<label><input id="warnings" type="checkbox" checked> warnings</label>
<button id="theme">light or dark</button> <output id="shown"></output>
<span class="aside">Keys: / search, j next, k previous, s stacks, t light or dark, Esc show all</span>
</nav>
)";

std::string Element(std::string_view tag, std::string_view text) {
  return Cat("<", tag, ">", MarkupEscaped(text), "</", tag, ">");
}

std::string FileOf(const Entry& entry) {
  const StackFrame* lead = entry.steps.empty() ? nullptr : entry.steps[0].Lead();
  if (lead == nullptr) return "no file";
  return lead->file.empty() ? lead->code.module : lead->file;
}

// `name` is that of the findings' attribute, by which a row's button filters.
std::string Tally(const Report& report, const char* name, std::string (*key_of)(const Entry&)) {
  std::map<std::string, std::pair<int, int>> counts;
  for (const Entry& entry : report.entries)
    ++(entry.is_error ? counts[key_of(entry)].first : counts[key_of(entry)].second);
  const std::string_view first = counts.begin()->first;
  const size_t common = std::ranges::mismatch(first, counts.rbegin()->first).in1 - first.begin();
  const size_t folder = first.substr(0, common).rfind('/') + 1;
  std::vector<std::pair<std::string, std::pair<int, int>>> rows(counts.begin(), counts.end());
  std::ranges::stable_sort(rows, std::greater(), [](const auto& row) { return row.second; });
  std::string html =
      Cat("<div><table><tr><th>By ", name, "</th><th>Errors</th><th>Warnings</th></tr>\n");
  for (const auto& [key, count] : rows) {
    html += Cat("<tr><td><button aria-pressed=\"false\" name=\"", name, "\" value=\"",
                MarkupEscaped(key), "\">", MarkupEscaped(key.substr(folder)), "</button></td><td>",
                count.first, "</td><td>", count.second, "</td></tr>\n");
  }
  return html + "</table></div>\n";
}

std::string List(std::string_view heading, const std::vector<std::string>& items, bool is_open) {
  if (items.empty()) return "";
  std::string html = Cat(is_open ? "<details open>" : "<details>", "<summary><b>", heading,
                         "</b> (", items.size(), ")</summary><ul>\n");
  for (const std::string& item : items) html += Element("li", item) + "\n";
  return html + "</ul></details>\n";
}

class Writer {
 public:
  explicit Writer(const Report& report) : report_(report) {}

  std::string Section(const Entry& entry) {
    const std::string fingerprint = entry.Fingerprint();
    const int copy = ++ids_[fingerprint];
    const std::string id = Cat("f-", fingerprint, copy == 1 ? "" : Cat("-", copy));
    std::string html =
        Cat("<section class=\"", entry.Severity(), "\" id=\"", id,
            "\" tabindex=\"-1\" data-kind=\"", MarkupEscaped(entry.kind), "\" data-file=\"",
            MarkupEscaped(FileOf(entry)), "\"><h2><span class=\"severity\">", entry.Severity(),
            ":</span> ", MarkupEscaped(entry.summary), " <a href=\"#", id,
            "\" aria-label=\"Link to this finding\">#</a></h2>\n<p class=\"aside\">",
            MarkupEscaped(entry.kind), ", ", DescribeRanks(entry.Ranks()), ", ",
            Plural(entry.count, "time"), Jobs(entry), "</p>\n");
    if (!entry.waits_for.empty()) html += DrawWaits(entry);
    for (const Entry::Step& step : entry.steps) html += Step(step);
    return html + Element("p", entry.advice) + "</section>\n";
  }

 private:
  std::string Jobs(const Entry& entry) const {
    if (report_.jobs.size() == 1 || entry.jobs.empty()) return "";
    return Cat(
        ", in ", Element("code", report_.jobs[*entry.jobs.begin()].command),
        entry.jobs.size() == 1 ? "" : " and " + Plural(std::ssize(entry.jobs) - 1, "other job"));
  }

  std::string Step(const Entry::Step& step) {
    std::string html = Cat("<p>", Element("b", step.role),
                           step.frames.empty() ? "" : " at " + Element("code", step.Place()),
                           " on ", DescribeRanks(step.ranks), " ", Element("code", step.call), " ",
                           MarkupEscaped(step.detail), "</p>\n");
    if (step.frames.empty()) return html;
    const size_t lead = step.LeadIndex();
    html += Excerpt(*step.frames[lead]);
    if (step.frames.size() == 1) return html;
    const auto caller = std::find_if(step.frames.begin() + lead + 1, step.frames.end(),
                                     [](const auto& frame) { return frame->is_own; });
    html += Cat("<details><summary>", step.frames.size(), " frames",
                caller == step.frames.end()
                    ? ""
                    : MarkupEscaped(Cat(", called from ", ShortName((*caller)->function), " (",
                                        (*caller)->Brief(), ")")),
                "</summary><ol>\n");
    for (const auto& frame : step.frames) html += Item(*frame);
    return html + "</ol></details>\n";
  }

  const std::string& Item(const StackFrame& frame) {
    std::string& item = items_[&frame];
    if (item.empty()) {
      item = Cat(frame.is_own ? "<li>" : "<li class=\"aside\">",
                 MarkupEscaped(Cat(frame.function, " (", frame.Brief(), ") ")),
                 Element("code", Trim(frame.source)), "</li>\n");
    }
    return item;
  }

  // With its neighbours, unless the file has changed since the report was made.
  std::string Excerpt(const StackFrame& frame) {
    if (frame.source.empty()) return "";
    const int context = sources_.Line(frame.file, frame.line) == frame.source ? 2 : 0;
    std::string html = "<pre>";
    for (int64_t line = std::max(1, frame.line - context); line <= int64_t{frame.line} + context;
         ++line) {
      const char* tag = line == frame.line ? "mark" : "span";
      std::string number = Cat(line);
      number.insert(0, Cat(int64_t{frame.line} + context).size() - number.size(), ' ');
      html +=
          Cat("<", tag, "><i>", number, "  </i>",
              MarkupEscaped(line == frame.line ? frame.source
                                               : sources_.Line(frame.file, static_cast<int>(line))),
              "</", tag, ">");
    }
    return html + "</pre>\n";
  }

  const Report& report_;
  Sources sources_;
  std::map<const StackFrame*, std::string> items_;
  std::map<std::string, int> ids_;
};

}  // namespace

std::string AsHtml(const Report& report) {
  const std::string nonce = Hex(RandomNumber());
  std::string html =
      Cat("<!DOCTYPE html>\n<html lang=\"en\"><head><meta charset=\"utf-8\">\n"
          "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
          "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; style-src "
          "'unsafe-inline'; script-src 'nonce-",
          nonce, "'\">\n<title>Limpid report</title>\n<style>\n", kStyle, "</style></head><body>\n",
          Element("h1", report.Summary()), "\n");
  std::vector<std::string> commands;
  commands.reserve(report.jobs.size());
  for (const Report::Job& job : report.jobs) commands.push_back(job.command);
  html += commands.size() == 1 ? Cat("<p class=\"aside\">", Element("code", commands[0]), "</p>\n")
                               : List("Jobs", commands, false);
  for (const std::string& hint : report.hints) html += Element("p", hint) + "\n";
  html += List("Jobs that failed or did not end", report.DescribeFailures(), true) +
          List("Not checked", report.DescribeUnchecked(), true) +
          List("Unused ignore rules", report.unused_rules, false) +
          List("Unused baseline entries", report.unused_baseline, false);
  if (report.entries.empty()) return html + "</body></html>\n";
  html += Cat("<div class=\"overview\">\n",
              Tally(report, "kind", [](const Entry& entry) { return entry.kind; }),
              Tally(report, "file", FileOf), "</div>\n", kControls);
  Writer writer(report);
  for (const Entry& entry : report.entries) html += writer.Section(entry);
  return html.append(Cat("<script nonce=\"", nonce, "\">\n", kScript, "</script></body></html>\n"));
}

}  // namespace limpid::tools
