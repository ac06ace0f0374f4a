#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>

#include "base/secret.h"
#include "job/ip_address.h"

namespace limpid::btl {

// All that another process needs in order to reach this one. It holds a secret.
struct Contact {
  // Throws a Failure unless the text is from ToText.
  static Contact FromText(std::string_view text);
  std::string ToText() const;

  // "0.1.0 (debug build)". Processes whose libraries differ cannot talk.
  std::string library_name() const;
  std::string host_name() const;

  uint64_t job;
  uint64_t network;  // Equal for the processes that can share a Unix socket.
  Secret secret;
  int32_t rank;
  uint8_t tracks_definedness;
  uint8_t has_verbs;
  uint16_t address_count;
  std::array<char, 32> library;
  std::array<char, 64> host;
  std::array<IpAddress, 6> addresses;
};

}  // namespace limpid::btl
