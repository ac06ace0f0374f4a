// random_programs FIRST COUNT      runs the correct programs of those seeds
// random_programs SEED bug         plants a bug in one, and prints the kind of finding that is due
// random_programs FIRST COUNT near adds a load or store near an access, and counts races
// random_programs FIRST SECONDS s    runs on for that long, and prints its memory now and then

#include <malloc.h>
#include <unistd.h>

#include <cstdio>
#include <fstream>
#include <string>

#include "tests/jitter.h"
#include "tests/random/world.h"

namespace limpid::test {
namespace {

int races = -1;  // Unless they are wanted.

void RunProgram(uint64_t seed, bool has_bug) {
  World world(seed);
  MPI_Win window = MPI_WIN_NULL;
  world.Scramble();
  MPI_Win_create(world.Address({world.rank(), Area::kWindow, 0}, {}), world.area_size(), 1,
                 MPI_INFO_NULL, MPI_COMM_WORLD, &window);
  for (int steps = 1 + world.Below(6); steps > 0; --steps) {
    const int kind = world.Below(3);
    if (kind == 0) ExchangeMessages(world);
    if (kind == 1) RunCollective(world);
    if (kind == 2) RunEpoch(world, window);
    world.EndStep(std::array{"messages", "collective", "epoch"}.at(kind));
  }
  if (races >= 0 && TouchNearAccess(world, window)) ++races;
  if (has_bug) {
    // A deadlock does not return.
    const char* kind = PlantBug(world, window);
    if (world.rank() == 0) std::puts(kind);
  }
  MPI_Win_free(&window);
}

void PrintLargestMemory(uint64_t programs) {
  malloc_trim(0);  // Or the largest program so far would count.
  long pages = 0;
  std::ifstream("/proc/self/statm") >> pages >> pages;
  const struct mallinfo2 heap = mallinfo2();
  std::array<size_t, 2> bytes{static_cast<size_t>(pages) * getpagesize(),
                              heap.uordblks + heap.hblkhd};
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Allreduce(MPI_IN_PLACE, bytes.data(), 2, MPI_UNSIGNED_LONG, MPI_MAX, MPI_COMM_WORLD);
  if (rank != 0) return;
  std::printf("%lu programs, %zu KiB resident, %zu KiB allocated\n", programs, bytes[0] / 1024,
              bytes[1] / 1024);
}

void Soak(uint64_t first, double seconds) {
  constexpr int kReports = 10;
  const double start = MPI_Wtime();
  uint64_t seed = first;
  for (int report = 1; report <= kReports; ++report) {
    for (int is_due = 0; is_due == 0;) {
      RunProgram(seed++, false);
      is_due = MPI_Wtime() - start > seconds * report / kReports;
      MPI_Bcast(&is_due, 1, MPI_INT, 0, MPI_COMM_WORLD);
    }
    PrintLargestMemory(seed - first);
  }
}

}  // namespace
}  // namespace limpid::test

int main(int argc, char** argv) {
  if (argc < 3) return 2;
  MPI_Init(&argc, &argv);
  limpid::test::StartJitterIfAsked();
  const uint64_t first = std::stoull(argv[1]);
  const bool has_bug = std::string(argv[2]) == "bug";
  const uint64_t count = has_bug ? 1 : std::stoull(argv[2]);
  const std::string mode = argc > 3 ? argv[3] : "";
  if (mode == "s") limpid::test::Soak(first, static_cast<double>(count));
  if (mode == "near") limpid::test::races = 0;
  for (uint64_t seed = first; mode != "s" && seed < first + count; ++seed)
    limpid::test::RunProgram(seed, has_bug);
  if (mode == "near") std::printf("%d\n", limpid::test::races);
  return MPI_Finalize();
}
