#include "tests/ranks/random_datatype.h"

#include <valgrind/memcheck.h>

#include <algorithm>

#include "tests/ranks/support.h"

namespace limpid::test {
namespace {

using Chars = std::vector<unsigned char>;

// Memory for `count` copies of a type, and what the naive type map says of it.
struct Sample {
  Sample(const ModelledType& type, int copies)
      : handle(type.handle), count(copies), bytes(type.Bytes(copies)) {
    if (bytes.empty()) return;
    const auto [lowest, highest] = std::ranges::minmax(bytes);
    origin = -lowest;
    in_map.resize(highest - lowest + 1);
    for (MPI_Aint& byte : bytes) {
      byte += origin;
      overlaps = overlaps || in_map[byte];
      in_map[byte] = true;
    }
  }

  Chars Memory(int owner) const {
    Chars memory(in_map.size());
    for (size_t i = 0; i < memory.size(); ++i)
      memory[i] = static_cast<unsigned char>(1 + (i * 7 + owner) % 251);
    return memory;
  }

  Chars Packed(const Chars& memory) const {
    Chars packed;
    for (const MPI_Aint byte : bytes) packed.push_back(memory[byte]);
    return packed;
  }

  // `memory`, with zeros outside the type map.
  Chars Masked(Chars memory) const {
    for (size_t i = 0; i < memory.size(); ++i) memory[i] = in_map[i] ? memory[i] : 0;
    return memory;
  }

  void* Base(const Chars& memory) const {
    return reinterpret_cast<void*>(reinterpret_cast<MPI_Aint>(memory.data()) + origin);
  }
  int size() const { return static_cast<int>(bytes.size()); }

  MPI_Datatype handle;
  int count;
  std::vector<MPI_Aint> bytes;
  std::vector<bool> in_map;
  MPI_Aint origin = 0;
  bool overlaps = false;  // Then it cannot be received into.
};

// Every tenth sample spans several fragments. All ranks get the same samples.
template <class Check>
void ForRandomSamples(unsigned seeds, const Check& check) {
  unsigned receivable = 0;
  for (unsigned seed = 0; seed < seeds; ++seed) {
    SCOPED_TRACE(seed);
    RandomDatatypes types(seed);
    const ModelledType type = types.Make(1 + static_cast<int>(seed % 3));
    const int size = static_cast<int>(type.Bytes(1).size());
    const Sample sample(type,
                        seed % 10 == 0 ? 1 + 20'000 / (size + 8) : 1 + static_cast<int>(seed % 4));
    receivable += sample.overlaps || size == 0 ? 0 : 1;
    check(type, sample);
  }
  EXPECT_GT(receivable, seeds / 2);
}

unsigned Seeds() { return RUNNING_ON_VALGRIND != 0 ? 60 : 400; }

TEST(RandomDatatypes, BoundsAndPackingMatchTheTypeMap) {
  ForRandomSamples(Seeds(), [](const ModelledType& type, const Sample& sample) {
    MPI_Aint low = 0;
    MPI_Aint extent = 0;
    MPI_Type_get_extent(type.handle, &low, &extent);
    EXPECT_EQ(low, type.bounds().low);
    EXPECT_EQ(extent, type.extent());
    const Chars memory = sample.Memory(0);
    Chars packed(sample.size());
    int position = 0;
    MPI_Pack(sample.Base(memory), sample.count, type.handle, packed.data(), sample.size(),
             &position, MPI_COMM_SELF);
    EXPECT_EQ(position, sample.size());
    EXPECT_EQ(packed, sample.Packed(memory));
    if (sample.overlaps) return;
    const Chars unpacked(memory.size());
    position = 0;
    MPI_Unpack(packed.data(), sample.size(), &position, sample.Base(unpacked), sample.count,
               type.handle, MPI_COMM_SELF);
    EXPECT_EQ(unpacked, sample.Masked(memory));
  });
}

TEST(RandomDatatypes, MessagesMatchTheTypeMap) {
  ForRandomSamples(Seeds() / 2, [](const ModelledType& type, const Sample& sample) {
    if (sample.overlaps) return;
    const Chars sent = sample.Memory(Rank());
    const Chars received(sent.size());
    MPI_Status status;
    MPI_Sendrecv(sample.Base(sent), sample.count, type.handle, Next(), 0, sample.Base(received),
                 sample.count, type.handle, Previous(), 0, MPI_COMM_WORLD, &status);
    EXPECT_EQ(received, sample.Masked(sample.Memory(Previous())));
    int elements = 0;
    MPI_Get_elements(&status, type.handle, &elements);
    EXPECT_EQ(elements, type.entries.size() * sample.count);
  });
}

TEST(RandomDatatypes, PutAndGetMatchTheTypeMap) {
  ForRandomSamples(Seeds() / 4, [](const ModelledType& type, const Sample& sample) {
    if (sample.overlaps || sample.origin < 0) return;
    const Chars sent = sample.Memory(Rank());
    Chars exposed(sent.size());
    const Chars fetched(sent.size());
    MPI_Win window = MPI_WIN_NULL;
    MPI_Win_create(exposed.data(), static_cast<MPI_Aint>(exposed.size()), 1, MPI_INFO_NULL,
                   MPI_COMM_WORLD, &window);
    MPI_Win_fence(0, window);
    MPI_Put(sample.Base(sent), sample.count, type.handle, Next(), sample.origin, sample.count,
            type.handle, window);
    MPI_Win_fence(0, window);
    MPI_Get(sample.Base(fetched), sample.count, type.handle, Next(), sample.origin, sample.count,
            type.handle, window);
    MPI_Win_fence(0, window);
    EXPECT_EQ(exposed, sample.Masked(sample.Memory(Previous())));
    EXPECT_EQ(fetched, sample.Masked(sent));
    MPI_Win_free(&window);
  });
}

enum class Shadow : uint8_t { kDefined, kUndefined, kNoAccess };

std::vector<Shadow> ShadowOf(const Chars& memory) {
  std::vector<Shadow> shadow;
  for (const unsigned char& byte : memory) {
    unsigned char bits = 0;
    const bool addressable = VALGRIND_GET_VBITS(&byte, &bits, 1) == 1;
    shadow.push_back(!addressable ? Shadow::kNoAccess
                     : bits == 0  ? Shadow::kDefined
                                  : Shadow::kUndefined);
  }
  return shadow;
}

TEST(RandomDatatypes, LoansMatchTheTypeMap) {
  char probe = 0;
  if (VALGRIND_GET_VBITS(&probe, &probe, 1) == 0) GTEST_SKIP() << "only Memcheck can see a loan";
  ForRandomSamples(Seeds(), [](const ModelledType& type, const Sample& sample) {
    if (sample.overlaps || sample.in_map.size() > 30'000) return;
    const Chars memory = sample.Memory(0);
    std::vector<Shadow> expected(memory.size());
    for (size_t i = 0; i < memory.size(); i += 3) {
      VALGRIND_MAKE_MEM_UNDEFINED(&memory[i], 1);
      expected[i] = Shadow::kUndefined;
    }
    std::vector<Shadow> lent = expected;
    for (const MPI_Aint byte : sample.bytes) lent[byte] = Shadow::kNoAccess;
    MPI_Request request = MPI_REQUEST_NULL;
    MPI_Irecv(sample.Base(memory), sample.count, type.handle, 0, 0, MPI_COMM_SELF, &request);
    EXPECT_TRUE(ShadowOf(memory) == lent);

    // A short message, of which every fifth byte is undefined.
    const Chars message(sample.size() / 2);
    for (size_t i = 0; i < message.size(); ++i) {
      if (i % 5 == 0) VALGRIND_MAKE_MEM_UNDEFINED(&message[i], 1);
      expected[sample.bytes[i]] = i % 5 == 0 ? Shadow::kUndefined : Shadow::kDefined;
    }
    MPI_Send(message.data(), sample.size() / 2, MPI_PACKED, 0, 0, MPI_COMM_SELF);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    EXPECT_TRUE(ShadowOf(memory) == expected);
  });
}

}  // namespace
}  // namespace limpid::test
