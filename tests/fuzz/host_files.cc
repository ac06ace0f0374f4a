// The first letter says whether the rest is a host file, the value of --host, or Slurm's notation.

#include "tests/fuzz/target.h"
#include "tools/mpiexec/hosts/hosts.h"

namespace limpid::fuzz {

std::vector<std::string> Examples() {
  return {
      "f\xEF\xBB\xBF# Ours\r\na:4\r\nB slots = 2 max_slots=8\nb\n[fd00::1]:2\nme@c cpu=2 # Old\n",
      "ha:2,b,b,fd00::1,10.0.0.1:3", "sn[01-03,7],m,r[1-2]c[8-11]"};
}

void Decode(std::string_view input) {
  if (input.empty()) return;
  const std::string_view text = input.substr(1);
  if (input[0] == 's') {
    tools::ExpandNodeList(text);
    return;
  }
  for (const tools::Host& host :
       input[0] == 'h' ? tools::ParseHosts(text) : tools::ReadHostFile(InputFile(text).path())) {
    Require(!host.name.empty() && host.name[0] != '-' &&
                host.name.find_first_of(" \t\n$`'\";&|") == std::string::npos,
            "a name means nothing to a remote shell");
    Require(host.slots >= 0, "slots are not negative");
  }
}

}  // namespace limpid::fuzz
