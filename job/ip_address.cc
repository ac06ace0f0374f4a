#include "job/ip_address.h"

#include <arpa/inet.h>
#include <ifaddrs.h>
#include <net/if.h>
#include <poll.h>

#include <algorithm>
#include <bit>
#include <cstring>
#include <memory>

#include "base/clock.h"
#include "base/error.h"
#include "job/job.h"

namespace limpid {
namespace {

constexpr size_t kV4Start = 12;
constexpr std::array<uint8_t, 16> kV4Prefix = {0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0xFF, 0xFF};

IpAddress FromSocketAddress(const sockaddr& socket) {
  IpAddress address{kV4Prefix, 128, 0};
  if (socket.sa_family == AF_INET) {
    const auto& v4 = reinterpret_cast<const sockaddr_in&>(socket);
    std::memcpy(&address.bytes[kV4Start], &v4.sin_addr, sizeof v4.sin_addr);
    address.port = ntohs(v4.sin_port);
  } else {
    const auto& v6 = reinterpret_cast<const sockaddr_in6&>(socket);
    std::memcpy(address.bytes.data(), &v6.sin6_addr, sizeof v6.sin6_addr);
    address.port = ntohs(v6.sin6_port);
  }
  return address;
}

class SocketAddress {
 public:
  explicit SocketAddress(const IpAddress& address) {
    if (address.is_v4()) {
      auto& v4 = reinterpret_cast<sockaddr_in&>(storage_);
      v4.sin_family = AF_INET;
      v4.sin_port = htons(address.port);
      std::memcpy(&v4.sin_addr, &address.bytes[kV4Start], sizeof v4.sin_addr);
    } else {
      auto& v6 = reinterpret_cast<sockaddr_in6&>(storage_);
      v6.sin6_family = AF_INET6;
      v6.sin6_port = htons(address.port);
      std::memcpy(&v6.sin6_addr, address.bytes.data(), sizeof v6.sin6_addr);
    }
  }

  sockaddr* get() { return reinterpret_cast<sockaddr*>(&storage_); }
  socklen_t size() const {
    return storage_.ss_family == AF_INET ? sizeof(sockaddr_in) : sizeof(sockaddr_in6);
  }
  Descriptor NewSocket() const {
    Descriptor made(socket(storage_.ss_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0));
    if (!made.is_open() && errno != EAFNOSUPPORT) FailWithErrno("create a socket (see ulimit -n)");
    return made;
  }

 private:
  sockaddr_storage storage_{};
};

struct Interface {
  std::string name;
  IpAddress address;
};

std::vector<Interface> Interfaces() {
  ifaddrs* first = nullptr;
  if (getifaddrs(&first) != 0) FailWithErrno("list the network interfaces");
  const std::unique_ptr<ifaddrs, void (*)(ifaddrs*)> owner(first, freeifaddrs);
  std::vector<Interface> found;
  for (const ifaddrs* entry = first; entry != nullptr; entry = entry->ifa_next) {
    const int family = entry->ifa_addr == nullptr ? AF_UNSPEC : entry->ifa_addr->sa_family;
    if ((family != AF_INET && family != AF_INET6) || (entry->ifa_flags & IFF_UP) == 0) continue;
    IpAddress address = FromSocketAddress(*entry->ifa_addr);
    // A link-local address needs an interface number, which means nothing to another host.
    if (address.bytes[0] == 0xFE && (address.bytes[1] & 0xC0) == 0x80) continue;
    const IpAddress mask = FromSocketAddress(*entry->ifa_netmask);
    address.prefix_length = address.is_v4() ? 80 : 0;
    for (const uint8_t byte : mask.bytes) address.prefix_length += std::popcount(byte);
    found.push_back({entry->ifa_name, address});
  }
  return found;
}

// `list` has names and subnets.
bool Lists(const std::string& list, const Interface& interface) {
  return std::ranges::any_of(Split(list, ','), [&](std::string_view item) {
    const std::optional<IpAddress> subnet = IpAddress::Parse(item);
    if (!subnet && item.find('/') != std::string_view::npos)
      Fail("'", item,
           "' in a list of interfaces is neither a name nor a subnet such as 10.1.0.0/16");
    return subnet ? subnet->SubnetContains(interface.address) : item == interface.name;
  });
}

// Returns an errno.
int Connect(const Descriptor& socket, SocketAddress& address, int timeout_seconds) {
  if (connect(socket.get(), address.get(), address.size()) == 0) return 0;
  if (errno != EINPROGRESS) return errno;
  const int64_t deadline = Now() + timeout_seconds * kSecond;
  pollfd writable{socket.get(), POLLOUT, 0};
  while (writable.revents == 0) {
    if (Now() >= deadline) return ETIMEDOUT;
    poll(&writable, 1, static_cast<int>((deadline - Now()) / kMillisecond + 1));
  }
  int error = 0;
  socklen_t size = sizeof error;
  getsockopt(socket.get(), SOL_SOCKET, SO_ERROR, &error, &size);
  return error;
}

}  // namespace

std::optional<IpAddress> IpAddress::Parse(std::string_view text) {
  const size_t slash = text.find('/');
  const std::string digits(text.substr(0, slash));
  IpAddress address{kV4Prefix, 128, 0};
  const bool is_v4 = inet_pton(AF_INET, digits.c_str(), &address.bytes[kV4Start]) == 1;
  if (!is_v4 && inet_pton(AF_INET6, digits.c_str(), address.bytes.data()) != 1) return {};
  if (slash == std::string_view::npos) return address;
  const int64_t length = ParseInteger(text.substr(slash + 1)).value_or(-1);
  if (length < 0 || length > (is_v4 ? 32 : 128)) return {};
  address.prefix_length = static_cast<uint16_t>(length + (is_v4 ? 96 : 0));
  return address;
}

bool IpAddress::is_v4() const { return std::memcmp(bytes.data(), kV4Prefix.data(), kV4Start) == 0; }

bool IpAddress::is_loopback() const {
  return is_v4() ? bytes[kV4Start] == 127 : std::memcmp(bytes.data(), &in6addr_loopback, 16) == 0;
}

bool IpAddress::SubnetContains(const IpAddress& other) const {
  for (size_t bit = 0; bit < std::min<size_t>(prefix_length, 128); ++bit) {
    if (((bytes[bit / 8] ^ other.bytes[bit / 8]) << bit % 8 & 0x80) != 0) return false;
  }
  return true;
}

std::string IpAddress::Describe() const {
  std::array<char, INET6_ADDRSTRLEN> text{};
  inet_ntop(is_v4() ? AF_INET : AF_INET6, &bytes[is_v4() ? kV4Start : 0], text.data(), text.size());
  return port == 0 ? text.data() : Cat(text.data(), " port ", port);
}

std::vector<IpAddress> ChooseAddresses(const Parameters& parameters, bool for_other_hosts) {
  const std::string& included = parameters.Text(Parameter::kTcpInclude);
  const std::string& excluded = parameters.Text(Parameter::kTcpExclude);
  std::vector<IpAddress> chosen;
  std::vector<IpAddress> loopback;
  std::string known;
  for (const Interface& interface : Interfaces()) {
    known += Cat(known.empty() ? "" : ", ", interface.name, " ", interface.address.Describe());
    if (Lists(excluded, interface)) continue;
    if (interface.address.is_loopback()) loopback.push_back(interface.address);
    if (included.empty() ? for_other_hosts && !interface.address.is_loopback()
                         : Lists(included, interface)) {
      chosen.push_back(interface.address);
    }
  }
  if (chosen.empty() && included.empty()) chosen = loopback;
  if (chosen.empty()) {
    Fail("btl_tcp_if_include ('", included, "') and btl_tcp_if_exclude ('", excluded,
         "') leave no interface on host ", HostLabel(), ", which has ",
         known.empty() ? "none" : known);
  }
  return chosen;
}

Descriptor ListenAt(IpAddress& address, const Parameters& parameters) {
  const int64_t first = parameters.Size(Parameter::kTcpFirstPort);
  const int64_t last =
      first == 0 ? 0 : std::min<int64_t>(first + parameters.Size(Parameter::kTcpPorts) - 1, 65535);
  for (int64_t port = first; port <= last; ++port) {
    address.port = static_cast<uint16_t>(port);
    SocketAddress place(address);
    Descriptor socket = place.NewSocket();
    const int on = 1;
    setsockopt(socket.get(), SOL_SOCKET, SO_REUSEADDR, &on, sizeof on);
    if (bind(socket.get(), place.get(), place.size()) == 0 &&
        listen(socket.get(), SOMAXCONN) == 0) {
      socklen_t size = place.size();
      getsockname(socket.get(), place.get(), &size);
      address.port = FromSocketAddress(*place.get()).port;
      return socket;
    }
    if (errno != EADDRINUSE && errno != EACCES) return {};
  }
  Fail("no TCP port from ", first, " to ", last, " is free on host ", HostLabel(),
       "; raise btl_tcp_port_range, since each rank needs one");
}

Descriptor ConnectToAny(std::span<const IpAddress> theirs, std::span<const IpAddress> ours,
                        int timeout_seconds, std::string& failures) {
  // An address that both have is on a private bridge, unless both are on one host.
  const auto distance = [&](const IpAddress& address) {
    if (std::ranges::count(ours, address.bytes, &IpAddress::bytes) != 0) return 2;
    const auto is_near = [&](const IpAddress& own) { return own.SubnetContains(address); };
    return std::ranges::any_of(ours, is_near) ? 0 : 1;
  };
  for (int wanted = 0; wanted <= 2; ++wanted) {
    for (const IpAddress& address : theirs) {
      if (distance(address) != wanted) continue;
      SocketAddress place(address);
      Descriptor socket = place.NewSocket();
      const int error = socket.is_open() ? Connect(socket, place, timeout_seconds) : errno;
      if (error == 0) return socket;
      failures += Cat(failures.empty() ? "" : "; ", address.Describe(), ": ", std::strerror(error));
    }
  }
  return {};
}

}  // namespace limpid
