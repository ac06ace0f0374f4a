#pragma once

#include <array>
#include <functional>
#include <optional>
#include <random>
#include <vector>

#include "tests/ranks/random_datatype.h"

// Every rank draws the same program from a seed. It runs its own part, and keeps a model of all
// ranks' memory, with which it then compares its own.
namespace limpid::test {

// A step reads kIn and writes kOut; then the two change places.
enum class Area : uint8_t { kIn, kOut, kWindow };

// A buffer's datatype and count, with the offset of each of its bytes from the lowest.
struct Shape {
  MPI_Datatype type;
  int count;
  MPI_Aint lowest;  // From the buffer's address.
  int span;
  std::vector<int> bytes;
};

// The address of the lowest byte of a buffer.
struct Place {
  int rank;
  Area area;
  int offset;
};

class World {
 public:
  explicit World(uint64_t seed);

  int rank() const { return rank_; }
  int size() const { return size_; }
  int Below(int limit) { return static_cast<int>(random_() % limit); }
  int AnyRank() { return Below(size_); }

  // One whose bytes do not overlap, even with `times` its count. Its `bytes` are for that many.
  Shape AnyShape(int times = 1);
  Shape Unsigneds(int count) const;

  // Memory that no other operation of this step has. Nothing if there is no more.
  std::optional<Place> Take(int rank, Area area, const Shape& shape);
  void* Address(const Place& place, const Shape& shape);
  volatile uint8_t& ByteAt(const Place& place, int byte) {
    return own_[IndexOf(place.area)][place.offset + byte];
  }
  int area_size() const { return area_size_; }

  // What the operations do, in the model. A block is one of `blocks` equal parts of the bytes.
  void Copy(const Place& from, const Place& to, const Shape& shape, int blocks = 1,
            int from_block = 0, int to_block = 0);
  void Add(const Place& from, const Place& to, const Shape& unsigneds);

  // Gives all memory new contents, and leaves some of it undefined.
  void Scramble();
  // Ends the job if this rank's memory differs from the model, in data or in definedness.
  void EndStep(const char* name);

 private:
  struct Memory {
    std::vector<uint8_t> data;
    std::vector<uint8_t> undefined;  // As Memcheck's shadow.
    int taken = 0;
  };

  size_t IndexOf(Area area) const;
  Memory& ModelOf(const Place& place) { return models_[place.rank][IndexOf(place.area)]; }

  const uint64_t seed_;
  int rank_ = 0;
  int size_ = 0;
  std::mt19937_64 random_;
  RandomDatatypes types_;
  const int area_size_;
  int steps_ = 0;
  std::vector<std::array<Memory, 3>> models_;  // By rank.
  std::array<std::vector<uint8_t>, 3> own_;
};

// The kinds of step.
void ExchangeMessages(World& world);
void RunCollective(World& world);
void RunEpoch(World& world, MPI_Win window);

// Returns the kind of finding that it must draw.
const char* PlantBug(World& world, MPI_Win window);

// A target touches a byte in or near a remote access. Returns whether, by the model, the two race.
bool TouchNearAccess(World& world, MPI_Win window);

}  // namespace limpid::test
