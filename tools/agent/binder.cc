#include "tools/agent/binder.h"

#include <algorithm>
#include <array>
#include <cstdlib>
#include <span>

#include "base/error.h"

namespace limpid::tools {
namespace {

constexpr std::pair<std::string_view, std::string_view> kTypes[] = {
    {"hwthread", "PU"},     {"core", "Core"},     {"l1cache", "L1Cache"}, {"l2cache", "L2Cache"},
    {"l3cache", "L3Cache"}, {"numa", "NUMANode"}, {"package", "Package"}, {"socket", "Package"}};

Binder::Processors NoProcessors() { return {hwloc_bitmap_alloc(), hwloc_bitmap_free}; }

std::string ListOf(const Binder::Processors& set) {
  std::array<char, 1024> text{};
  hwloc_bitmap_list_snprintf(text.data(), text.size(), set.get());
  return text.data();
}

}  // namespace

std::string Binder::TypeNamed(std::string_view word) {
  const auto* found =
      std::ranges::find(kTypes, word, &std::pair<std::string_view, std::string_view>::first);
  return found == std::end(kTypes) ? "" : std::string(found->second);
}

Binder::Binder(const BindingPolicy& policy) : policy_(policy) {
  if (policy.bind_to.empty()) return;
  hwloc_topology_t topology = nullptr;
  if (hwloc_topology_init(&topology) != 0) FailWithErrno("start hwloc");
  topology_.reset(topology);
  if (hwloc_topology_load(topology) != 0) FailWithErrno("read the host's topology");
  const Processors allowed = NoProcessors();
  if (hwloc_get_cpubind(topology, allowed.get(), HWLOC_CPUBIND_THREAD) == 0)
    hwloc_topology_restrict(topology, allowed.get(), HWLOC_RESTRICT_FLAG_REMOVE_CPULESS);
  ResourcesFor(0);
}

std::vector<hwloc_obj_t> Binder::All(const std::string& type) const {
  hwloc_obj_type_t code = HWLOC_OBJ_MACHINE;
  if (!type.empty()) hwloc_type_sscanf(type.c_str(), &code, nullptr, 0);
  std::vector<hwloc_obj_t> all;
  for (hwloc_obj_t next = nullptr;
       (next = hwloc_get_next_obj_by_type(topology_.get(), code, next)) != nullptr;) {
    if (hwloc_bitmap_iszero(next->cpuset) == 0) all.push_back(next);
  }
  if (all.empty())
    Fail("hwloc finds no ", type, "; choose another resource for --map-by and --bind-to");
  return all;
}

std::vector<hwloc_obj_t> Binder::ResourcesFor(int index) const {
  const std::vector<hwloc_obj_t> places = All(policy_.spread_over);
  const hwloc_obj* place = places[index % places.size()];
  std::vector<hwloc_obj_t> within = All(policy_.bind_to);
  std::erase_if(within, [&](hwloc_obj_t one) {
    return hwloc_bitmap_intersects(one->cpuset, place->cpuset) == 0;
  });
  if (std::ssize(within) < policy_.width) {
    Fail("each rank is to have ", policy_.width, " of ", policy_.bind_to, ", but a ",
         hwloc_obj_type_string(place->type), " offers ", within.size(),
         "; lower PE, or ask the scheduler for more");
  }
  const size_t first = index / places.size() % (within.size() / policy_.width) * policy_.width;
  const auto chosen = std::span(within).subspan(first, policy_.width);
  return {chosen.begin(), chosen.end()};
}

Binder::Processors Binder::For(int index) const {
  Processors set = NoProcessors();
  if (!topology_) return set;
  for (const hwloc_obj* resource : ResourcesFor(index))
    hwloc_bitmap_or(set.get(), set.get(), resource->cpuset);
  return set;
}

std::string Binder::Describe(int index) const {
  if (!topology_) return "no processor in particular";
  const Processors numbers = NoProcessors();
  for (const hwloc_obj* resource : ResourcesFor(index))
    hwloc_bitmap_set(numbers.get(), resource->logical_index);
  return Cat(policy_.bind_to, " ", ListOf(numbers), " (processors ", ListOf(For(index)), ")");
}

bool Binder::Bind(const Processors& processors) const {
  return !topology_ ||
         hwloc_set_cpubind(topology_.get(), processors.get(), HWLOC_CPUBIND_THREAD) == 0;
}

}  // namespace limpid::tools
