// With an argument, two vectors are changed while an inlined template is sending them.
#include <mpi.h>

#include <array>
#include <vector>

namespace grid {

template <class T>
struct Halo {
  [[gnu::always_inline]] void Post(const std::vector<T>& data, MPI_Request& request) {
    MPI_Isend(data.data(), data.size() * sizeof(T), MPI_BYTE, 0, 0, MPI_COMM_SELF, &request);
  }
};

[[gnu::noinline]] void Exchange(int change) {
  std::vector<int> ids(8);
  std::vector<double> masses(8);
  std::array<double, 8> room{};
  std::array<MPI_Request, 2> requests{};
  Halo<int>().Post(ids, requests[0]);        // [ids]
  Halo<double>().Post(masses, requests[1]);  // [masses]
  masses[5] = ids[3] = change;
  for (int i = 0; i < 2; ++i)
    MPI_Recv(room.data(), sizeof room, MPI_BYTE, 0, 0, MPI_COMM_SELF, MPI_STATUS_IGNORE);
  MPI_Waitall(2, requests.data(), MPI_STATUSES_IGNORE);
}

}  // namespace grid

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  grid::Exchange(argc - 1);
  MPI_Finalize();
}
