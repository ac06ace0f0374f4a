// C++'s containers and classes as buffers. Nothing is written, so one job bears all the bugs.

#include <mpi.h>

#include <array>
#include <complex>
#include <optional>
#include <string>
#include <vector>

namespace {

struct Settings {
  int steps = 10;
  bool restart = false;
  std::array<bool, 3> others{};
};

struct Base {
  double mass = 0;
  int id = 0;
};

struct Derived : Base {
  int cell = 0;
};

struct Grid {
  std::vector<float> cells = std::vector<float>(8);
};

std::array<int, 4> counts;

void Give(const void* buffer, int count, MPI_Datatype type) {
  std::array<char, 512> packed{};
  int position = 0;
  MPI_Pack(buffer, count, type, packed.data(), packed.size(), &position, MPI_COMM_WORLD);
}

void Break(bool bug) {
  const Settings settings;
  const std::vector<double> values(3);
  const Grid grid;
  const void* const object = &values;
  Give(&settings.restart, 1, bug ? MPI_INT : MPI_CXX_BOOL);  // [variable-type error]
  Give(bug ? object : values.data(), 3, MPI_DOUBLE);         // [variable-type error]
  Give(grid.cells.data(), 4, bug ? MPI_DOUBLE : MPI_FLOAT);  // [variable-type warning]
  Give(counts.data(), bug ? 5 : 4, MPI_INT);                 // [variable-overrun error]
}

void Keep() {
  const std::array<std::complex<double>, 2> waves{};
  const std::vector<std::complex<float>> more(2);
  const std::string name = "short";
  const std::optional<double> limit = 1.0;
  const Derived particle;
  Give(waves.data(), 4, MPI_DOUBLE);
  Give(more.data(), 4, MPI_FLOAT);
  Give(name.data(), 5, MPI_CHAR);
  Give(&*limit, 1, MPI_DOUBLE);
  Give(&particle.id, 2, MPI_INT);
  Give(std::array<double, 8>{}.data(), 8, MPI_DOUBLE);
  const std::array<int, 16> later{};
  Give(later.data(), 16, MPI_INT);
}

}  // namespace

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  Break(argc > 1);
  Keep();
  return MPI_Finalize();
}
