#include "tests/random/world.h"

#include <valgrind/memcheck.h>

#include <algorithm>
#include <cinttypes>
#include <cstdio>
#include <cstring>

namespace limpid::test {

World::World(uint64_t seed)
    : seed_(seed),
      random_(seed),
      types_(static_cast<unsigned>(seed)),
      area_size_(seed % 16 == 0 ? 40'000 : 1024) {
  MPI_Comm_rank(MPI_COMM_WORLD, &rank_);
  MPI_Comm_size(MPI_COMM_WORLD, &size_);
  const std::vector<uint8_t> zeros(area_size_);
  const Memory memory{zeros, zeros};
  models_.assign(size_, {memory, memory, memory});
  own_.fill(zeros);
}

size_t World::IndexOf(Area area) const {
  return area == Area::kWindow ? 2 : (static_cast<size_t>(area) + steps_) % 2;
}

Shape World::AnyShape(int times) {
  for (int attempt = 0; attempt < 4; ++attempt) {
    const ModelledType type = types_.Make(Below(3));
    const MPI_Aint room = area_size_ / (times * std::max<MPI_Aint>(std::abs(type.extent()), 8));
    const int count = 1 + Below(static_cast<int>(room / 3 + 1));
    const std::vector<MPI_Aint> bytes = type.Bytes(count * times);
    std::vector<MPI_Aint> sorted = bytes;
    std::ranges::sort(sorted);
    if (sorted.empty() || std::ranges::adjacent_find(sorted) != sorted.end()) continue;
    Shape shape{type.handle, count, sorted[0], static_cast<int>(sorted.back() - sorted[0] + 1), {}};
    for (const MPI_Aint byte : bytes) shape.bytes.push_back(static_cast<int>(byte - sorted[0]));
    if (shape.span <= area_size_) return shape;
  }
  Shape shape = Unsigneds(times);
  shape.count = 1;
  return shape;
}

Shape World::Unsigneds(int count) const {
  Shape shape{MPI_UNSIGNED, count, 0, 4 * count, {}};
  for (int byte = 0; byte < shape.span; ++byte) shape.bytes.push_back(byte);
  return shape;
}

std::optional<Place> World::Take(int rank, Area area, const Shape& shape) {
  int& taken = ModelOf({rank, area, 0}).taken;
  const int offset = (taken + 3) / 4 * 4 + 4 * Below(3);
  if (offset + shape.span > area_size_) return std::nullopt;
  taken = offset + shape.span;
  return Place{rank, area, offset};
}

void* World::Address(const Place& place, const Shape& shape) {
  return reinterpret_cast<void*>(reinterpret_cast<MPI_Aint>(own_[IndexOf(place.area)].data()) +
                                 place.offset - shape.lowest);
}

void World::Copy(const Place& from, const Place& to, const Shape& shape, int blocks, int from_block,
                 int to_block) {
  const size_t length = shape.bytes.size() / blocks;
  for (size_t i = 0; i < length; ++i) {
    const int source = from.offset + shape.bytes[from_block * length + i];
    const int target = to.offset + shape.bytes[to_block * length + i];
    ModelOf(to).data[target] = ModelOf(from).data[source];
    ModelOf(to).undefined[target] = ModelOf(from).undefined[source];
  }
}

void World::Add(const Place& from, const Place& to, const Shape& unsigneds) {
  const auto word = [](const std::vector<uint8_t>& bytes, int offset) {
    unsigned value = 0;
    std::memcpy(&value, &bytes[offset], sizeof value);
    return value;
  };
  const Memory& source = ModelOf(from);
  Memory& target = ModelOf(to);
  for (int at = 0; at < unsigneds.span; at += 4) {
    const unsigned sum = word(source.data, from.offset + at) + word(target.data, to.offset + at);
    const bool is_defined =
        (word(source.undefined, from.offset + at) | word(target.undefined, to.offset + at)) == 0;
    std::memcpy(&target.data[to.offset + at], &sum, sizeof sum);
    std::memset(&target.undefined[to.offset + at], is_defined ? 0 : 0xFF, sizeof sum);
  }
}

void World::Scramble() {
  for (int rank = 0; rank < size_; ++rank) {
    for (size_t index = 0; index < own_.size(); ++index) {
      Memory& memory = models_[rank][index];
      for (int at = 0; at < area_size_; at += 8) {
        const uint64_t word = random_();
        std::memcpy(&memory.data[at], &word, sizeof word);
      }
      std::ranges::fill(memory.undefined, 0);
      for (int holes = Below(8); holes > 0; --holes) {
        const int start = Below(area_size_ - 32);
        std::fill_n(&memory.undefined[start], Below(32), 0xFF);
      }
      if (rank != rank_) continue;
      std::ranges::copy(memory.data, own_[index].begin());
      (void)VALGRIND_SET_VBITS(own_[index].data(), memory.undefined.data(), area_size_);
    }
  }
}

void World::EndStep(const char* name) {
  for (size_t index = 0; index < own_.size(); ++index) {
    const Memory& model = models_[rank_][index];
    std::vector<uint8_t> data = own_[index];
    std::vector<uint8_t> undefined = model.undefined;  // Without Memcheck it stays so.
    (void)VALGRIND_GET_VBITS(data.data(), undefined.data(), area_size_);
    (void)VALGRIND_MAKE_MEM_DEFINED(data.data(), area_size_);
    if (data == model.data && undefined == model.undefined) continue;
    const bool is_of_data = data != model.data;
    const auto& found = is_of_data ? data : undefined;
    const auto wrong = std::ranges::mismatch(found, is_of_data ? model.data : model.undefined).in1;
    std::fprintf(
        stderr,
        "seed %" PRIu64 ", step %d (%s), rank %d: the %s of byte %td in area %zu is wrong\n", seed_,
        steps_, name, rank_, is_of_data ? "value" : "definedness", wrong - found.begin(), index);
    MPI_Abort(MPI_COMM_WORLD, 1);
  }
  for (auto& areas : models_) {
    for (Memory& memory : areas) memory.taken = 0;
  }
  ++steps_;
}

}  // namespace limpid::test
