#include <nlohmann/json.hpp>

#include "base/build.h"
#include "tools/report/report.h"

namespace limpid::tools {
namespace {

using Json = nlohmann::ordered_json;

constexpr int kSchemaVersion = 1;

// File names and source text need not be UTF-8.
std::string Dump(const Json& json) {
  return json.dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
}

Json FrameAsJson(const SourceLocation& frame, Sources& sources) {
  Json json = {{"function", frame.function}, {"module", frame.code.module}};
  if (!frame.file.empty()) {
    json["file"] = frame.file;
    json["line"] = frame.line;
    json["source"] = sources.Line(frame.file, frame.line);
  }
  return json;
}

Json EntryAsJson(const Entry& entry, Sources& sources) {
  Json steps = Json::array();
  for (const Entry::Step& step : entry.steps) {
    Json frames = Json::array();
    for (const SourceLocation& frame : step.frames) frames.push_back(FrameAsJson(frame, sources));
    steps.push_back({{"role", step.role},
                     {"ranks", step.ranks},
                     {"call", step.call},
                     {"detail", step.detail},
                     {"frames", frames}});
  }
  return {{"kind", entry.kind},     {"severity", entry.Severity()}, {"summary", entry.summary},
          {"advice", entry.advice}, {"ranks", entry.Ranks()},       {"count", entry.count},
          {"steps", steps},         {"waits_for", entry.waits_for}};
}

// In SARIF's messages, brackets make links and braces make placeholders.
Json SarifMessage(const std::string& text) {
  std::string escaped;
  for (const char letter : text) {
    if (letter == '[' || letter == ']') escaped += '\\';
    if (letter == '{' || letter == '}') escaped += letter;
    escaped += letter;
  }
  return {{"text", escaped}};
}

Json SarifLocation(const Entry::Step& step, size_t id, Sources& sources) {
  Json location = {{"id", id},
                   {"message", SarifMessage(Cat(step.role, " on ", DescribeRanks(step.ranks), " ",
                                                step.call, " ", step.detail))}};
  if (!step.frames.empty() && !step.frames[0].file.empty()) {
    const SourceLocation& frame = step.frames[0];
    Json& place = location["physicalLocation"];
    place["artifactLocation"]["uri"] =
        (frame.file.starts_with('/') ? "file://" : "") + PercentEncoded(frame.file);
    place["region"]["startLine"] = std::max(1, frame.line);
    place["region"]["snippet"]["text"] = sources.Line(frame.file, frame.line);
  }
  return location;
}

}  // namespace

std::string AsJson(const Report& report) {
  Sources sources;
  Json findings = Json::array();
  for (const Entry& entry : report.entries) findings.push_back(EntryAsJson(entry, sources));
  return Dump({{"schema_version", kSchemaVersion},
               {"limpid_version", kVersion},
               {"command", report.command},
               {"ranks", report.ranks},
               {"job_status", report.job_status},
               {"errors", report.Count(true)},
               {"warnings", report.Count(false)},
               {"ignored", report.ignored},
               {"hints", report.hints},
               {"findings", findings}});
}

std::string AsSarif(const Report& report) {
  Sources sources;
  Json results = Json::array();
  std::map<std::string, std::string> advice_by_kind;
  for (const Entry& entry : report.entries) {
    advice_by_kind.emplace(entry.kind, entry.advice);
    Json result = {{"ruleId", entry.kind},
                   {"level", entry.Severity()},
                   {"message", SarifMessage(entry.summary)},
                   {"occurrenceCount", entry.count}};
    for (size_t i = 0; i < entry.steps.size(); ++i) {
      result[i == 0 ? "locations" : "relatedLocations"].push_back(
          SarifLocation(entry.steps[i], i, sources));
    }
    result["properties"]["ranks"] = entry.Ranks();
    results.push_back(result);
  }
  Json run;
  run["tool"]["driver"] = {{"name", "Limpid"}, {"version", kVersion}, {"rules", Json::array()}};
  for (const auto& [kind, advice] : advice_by_kind)
    run["tool"]["driver"]["rules"].push_back({{"id", kind}, {"help", SarifMessage(advice)}});
  run["results"] = results;
  return Dump({{"version", "2.1.0"},
               {"$schema", "https://json.schemastore.org/sarif-2.1.0.json"},
               {"runs", Json::array({run})}});
}

}  // namespace limpid::tools
