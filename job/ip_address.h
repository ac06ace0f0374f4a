#pragma once

#include <sys/socket.h>

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/descriptor.h"
#include "job/parameters.h"

namespace limpid {

// An IPv6 address, or an IPv4 one in its mapped form.
struct IpAddress {
  // "10.0.0.1" or "fd00::1", perhaps with "/24".
  static std::optional<IpAddress> Parse(std::string_view text);

  bool is_v4() const;
  bool is_loopback() const;
  bool SubnetContains(const IpAddress& other) const;
  std::string Describe() const;  // With its port, if it has one.

  std::array<uint8_t, 16> bytes;
  uint16_t prefix_length;  // Of its subnet, out of 128.
  uint16_t port;
};

// This host's addresses, as btl_tcp_if_include and btl_tcp_if_exclude choose them. Unless the first
// is set, they are those of the loopback interface if no other host needs them, or there is no
// other.
std::vector<IpAddress> ChooseAddresses(const Parameters& parameters, bool for_other_hosts);

// Listens at `address`, on a port of the configured range, and sets that port. Not open if the
// address cannot be used.
Descriptor ListenAt(IpAddress& address, const Parameters& parameters);

// Tries those of `theirs` first that share a subnet with one of `ours`. The socket does not block.
// If it is not open, `failures` says what became of each attempt.
Descriptor ConnectToAny(std::span<const IpAddress> theirs, std::span<const IpAddress> ours,
                        int timeout_seconds, std::string& failures);

}  // namespace limpid
