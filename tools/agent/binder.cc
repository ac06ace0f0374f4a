#include "tools/agent/binder.h"

#include <algorithm>
#include <array>
#include <cstdlib>
#include <span>

#include "base/error.h"

namespace limpid::tools {
namespace {

constexpr std::pair<std::string_view, std::string_view> kTypes[] = {
    {"hwthread", "PU"},     {"core", "Core"},       {"l1cache", "L1Cache"},
    {"l2cache", "L2Cache"}, {"l3cache", "L3Cache"}, {"numa", "NUMANode"},
    {"board", "Machine"},   {"package", "Package"}, {"socket", "Package"}};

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

int Binder::Count(const std::string& type) {
  return static_cast<int>(Binder({}, true).All(type).size());
}

Binder::Binder(BindingPolicy policy, bool has_named_cores) : policy_(std::move(policy)) {
  if (policy_.bind_to.empty() && policy_.within.empty() && policy_.processors.empty() &&
      !has_named_cores)
    return;
  hwloc_topology_t topology = nullptr;
  if (hwloc_topology_init(&topology) != 0) FailWithErrno("start hwloc");
  topology_.reset(topology);
  if (hwloc_topology_load(topology) != 0) FailWithErrno("read the host's topology");
  const Processors allowed = NoProcessors();
  if (hwloc_get_cpubind(topology, allowed.get(), HWLOC_CPUBIND_THREAD) == 0)
    hwloc_topology_restrict(topology, allowed.get(), HWLOC_RESTRICT_FLAG_REMOVE_CPULESS);
  if (!policy_.within.empty())
    hwloc_topology_restrict(topology, For(0, policy_.within).get(),
                            HWLOC_RESTRICT_FLAG_REMOVE_CPULESS);
  ResourcesFor(0, "");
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

std::vector<hwloc_obj_t> Binder::Named(std::string_view cores) const {
  const auto chosen = [&](const std::vector<hwloc_obj_t>& all, std::string_view list) {
    if (list == "*") return all;
    const auto numbers = ParseNumberList(list, static_cast<int>(all.size()) - 1);
    if (!numbers || numbers->empty())
      Fail("'", list, "' in '", cores, "' is no list of numbers below ", all.size(),
           ", which is how many the host offers");
    std::vector<hwloc_obj_t> some;
    for (const int number : *numbers) some.push_back(all[number]);
    return some;
  };
  const size_t colon = cores.find(':');
  if (colon == std::string_view::npos) return chosen(All("Core"), cores);
  std::vector<hwloc_obj_t> named;
  for (const hwloc_obj* socket : chosen(All("Package"), cores.substr(0, colon))) {
    std::vector<hwloc_obj_t> within = All("Core");
    std::erase_if(within, [&](hwloc_obj_t one) {
      return hwloc_bitmap_intersects(one->cpuset, socket->cpuset) == 0;
    });
    std::ranges::copy(chosen(within, cores.substr(colon + 1)), std::back_inserter(named));
  }
  return named;
}

std::vector<hwloc_obj_t> Binder::ResourcesFor(int index, std::string_view cores) const {
  if (!cores.empty()) return Named(cores);
  if (!policy_.processors.empty()) {
    const std::string& list = policy_.processors[index % policy_.processors.size()];
    const std::vector<int> numbers = ParseNumberList(list, UINT16_MAX).value_or(std::vector<int>());
    std::vector<hwloc_obj_t> named = All("PU");
    std::erase_if(named, [&](hwloc_obj_t one) {
      return std::ranges::count(numbers, static_cast<int>(one->os_index)) == 0;
    });
    if (named.empty() || named.size() != numbers.size())
      Fail("the host does not offer the processors '", list, "'");
    return named;
  }
  if (policy_.bind_to.empty()) return All("");
  const std::vector<hwloc_obj_t> places = All(policy_.spread_over);
  const size_t row = index / policy_.in_a_row;
  const hwloc_obj* place = places[row % places.size()];
  std::vector<hwloc_obj_t> within = All(policy_.bind_to);
  std::erase_if(within, [&](hwloc_obj_t one) {
    return hwloc_bitmap_intersects(one->cpuset, place->cpuset) == 0;
  });
  if (std::ssize(within) < policy_.width) {
    Fail("each rank is to have ", policy_.width, " of ", policy_.bind_to, ", but a ",
         hwloc_obj_type_string(place->type), " offers ", within.size(),
         "; lower PE, or ask the scheduler for more");
  }
  const size_t turn = row / places.size() * policy_.in_a_row + index % policy_.in_a_row;
  const size_t first = turn % (within.size() / policy_.width) * policy_.width;
  const auto chosen = std::span(within).subspan(first, policy_.width);
  return {chosen.begin(), chosen.end()};
}

Binder::Processors Binder::For(int index, std::string_view cores) const {
  Processors set = NoProcessors();
  if (!topology_) return set;
  for (const hwloc_obj* resource : ResourcesFor(index, cores))
    hwloc_bitmap_or(set.get(), set.get(), resource->cpuset);
  return set;
}

std::string Binder::Describe(int index, std::string_view cores) const {
  if (!topology_) return "no processor in particular";
  const Processors numbers = NoProcessors();
  const std::vector<hwloc_obj_t> resources = ResourcesFor(index, cores);
  for (const hwloc_obj* resource : resources)
    hwloc_bitmap_set(numbers.get(), resource->logical_index);
  return Cat(hwloc_obj_type_string(resources[0]->type), " ", ListOf(numbers), " (processors ",
             ListOf(For(index, cores)), ")");
}

bool Binder::Bind(const Processors& processors) const {
  return !topology_ ||
         hwloc_set_cpubind(topology_.get(), processors.get(), HWLOC_CPUBIND_THREAD) == 0;
}

}  // namespace limpid::tools
