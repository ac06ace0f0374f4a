#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>

namespace limpid {

enum class Parameter : uint8_t {
  kBtl,
  kBtlVerbose,
  kEagerLimit,
  kRingSize,
  kSingleCopy,
  kTcpExclude,
  kTcpInclude,
  kTcpFirstPort,
  kTcpPorts,
  kVerbsGidIndex,
  kVerbsInclude,
  kVerbsPartition,
  kVerbsServiceLevel,
  kChaosReplay,
  kChaosSeed,
  kSynchronous,
  kParameterFiles,
  kStrictDefinedness,
  kConnectTimeout,
  kNameDirectory,
  kUniverseSize,
  kYieldWhenIdle,
  kNetworkTimeout,
  kOsc,
  kOscVerbose,
  kRemoteShell,
  kPmlVerbose,
  kUnexpectedLimit,
  kTraceEvents,
};
inline constexpr size_t kParameterCount = 29;

struct ParameterSpec {
  enum class Type : uint8_t {
    kSize,    // A number with an optional k, m or g, from `minimum` to `maximum`.
    kChoice,  // One of `choices`; "true" and "false" also answer to 1 and 0, yes and no.
    kSubset,  // Some of `choices`, separated by commas; after ^, all but those.
    kText,
  };

  Parameter id;
  std::string_view name;
  Type type;
  std::string_view default_value;
  std::string_view choices;
  int64_t minimum;
  int64_t maximum;
  std::string_view help;
};

std::span<const ParameterSpec> AllParameters();

// The run-time parameters. A wrong name or value throws a Failure that says where it stood.
class Parameters {
 public:
  static constexpr std::string_view kEnvironmentPrefix = "LIMPID_MCA_";

  struct Assignment {
    std::string name;
    std::string value;
  };

  // Each source overrides those before it: defaults, files, the environment, the command line.
  explicit Parameters(std::span<const Assignment> command_line = {});

  // The value in its canonical spelling.
  const std::string& Text(Parameter id) const { return setting(id).value; }
  int64_t Size(Parameter id) const;
  bool IsTrue(Parameter id) const { return Text(id) == "true"; }
  bool Includes(Parameter id, std::string_view choice) const;
  const std::string& Source(Parameter id) const { return setting(id).source; }
  bool IsDefault(Parameter id) const;

 private:
  struct Setting {
    std::string value;
    std::string source;
  };

  const Setting& setting(Parameter id) const { return settings_[static_cast<size_t>(id)]; }
  void Set(std::string_view name, std::string_view value, std::string_view source);
  void ReadFiles();
  void ReadLine(std::string_view line, std::string_view source);
  void ReadOverrides(std::span<const Assignment> command_line);

  std::array<Setting, kParameterCount> settings_;
};

}  // namespace limpid
