#pragma once

#include <hwloc.h>

#include <memory>
#include <string>
#include <vector>

#include "base/pinned.h"
#include "tools/agent/order.h"

namespace limpid::tools {

// Chooses processors for a host's ranks, among those that this process may use.
class Binder : Pinned {
 public:
  using Processors = std::unique_ptr<hwloc_bitmap_s, void (*)(hwloc_bitmap_t)>;

  // hwloc's name for a word of --map-by or --bind-to. Empty if there is none.
  static std::string TypeNamed(std::string_view word);

  // How many of that type this process may use.
  static int Count(const std::string& type);

  // Throws a Failure if the host has no such resources, or too few for one rank.
  explicit Binder(BindingPolicy policy, bool has_named_cores = false);

  // For the `index`th rank of the host. Past the last resource, it starts over.
  // `cores` is empty, or a rank file's "0-2,5", "1:0-2" or "1:*", with the socket first.
  Processors For(int index, std::string_view cores) const;
  // "Core 2-3 (processors 4-7)", or "no processor in particular".
  std::string Describe(int index, std::string_view cores) const;
  // In the rank's own process. Returns false, with errno set, on failure.
  bool Bind(const Processors& processors) const;

 private:
  std::vector<hwloc_obj_t> All(const std::string& type) const;
  std::vector<hwloc_obj_t> ResourcesFor(int index, std::string_view cores) const;
  std::vector<hwloc_obj_t> Named(std::string_view cores) const;

  const BindingPolicy policy_;
  std::unique_ptr<hwloc_topology, void (*)(hwloc_topology_t)> topology_{nullptr,
                                                                        hwloc_topology_destroy};
};

}  // namespace limpid::tools
