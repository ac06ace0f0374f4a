#pragma once

#include <map>
#include <tuple>

#include "btl/network.h"
#include "diag/finding.h"

namespace limpid::mpi::check {

// Lets a small number stand for a call site in what this rank sends. Each peer is told once what a
// number means, ahead of its first use.
class SiteBook final : btl::Listener {
 public:
  SiteBook(btl::Network& network, const Job& job);

  // Never 0.
  uint32_t Export(int peer, const CallSite& call = current_call);
  Site Lookup(int peer, uint32_t id) const;

 private:
  void OnFragment(int source, btl::Tag tag, ConstBytes fragment) override;

  btl::Network& network_;
  const Job& job_;
  std::map<std::tuple<int, const void*, const char*>, uint32_t> exported_;
  std::map<std::pair<int, uint32_t>, Site> imported_;
};

}  // namespace limpid::mpi::check
