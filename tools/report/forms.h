#pragma once

#include <span>
#include <string>
#include <vector>

#include "tools/report/report.h"

// The forms of a report.
namespace limpid::tools {

// For a terminal: a paragraph for each group of findings that differ only in their callers, and the
// lines that follow those.
std::vector<std::string> AsParagraphs(std::span<const Entry> entries);
std::string ClosingLines(const Report& report);
std::string AsText(const Entry::Step& step);

inline constexpr int kSchemaVersion = 1;

// These two are each other's inverse. A damaged or newer report throws a Failure that names `path`.
std::string AsJson(const Report& report);
Report ReadJsonReport(const std::string& path);

// Paths within `source_root` are relative to it.
std::string AsSarif(const Report& report, const std::string& source_root);
std::string AsJunit(const Report& report);
std::string AsHtml(const Report& report);

// A C++ function's name without its parameters, template arguments and result.
std::string ShortName(std::string_view function);

// A JSON string. Bytes that are not UTF-8 become U+FFFD.
std::string Quoted(std::string_view text);

// Text for HTML or XML, with "?" for control characters other than line ends.
std::string MarkupEscaped(std::string_view text);

}  // namespace limpid::tools
