// Bugs behind Boost.MPI. The first argument names one; with "bug" as the second it is committed.
#include <array>
#include <boost/mpi/collectives.hpp>
#include <boost/mpi/communicator.hpp>
#include <boost/mpi/environment.hpp>
#include <boost/mpi/group.hpp>
#include <string_view>

int main(int argc, char** argv) {  // NOLINT(bugprone-exception-escape)
  const boost::mpi::environment environment;
  const boost::mpi::communicator world;
  const std::string_view bug = argc > 2 ? argv[1] : "";
  const int peer = 1 - world.rank();
  std::array<int, 4> out{1, 2, 3, 4};
  std::array<int, 4> in{};

  boost::mpi::request receive = world.irecv(peer, 0, in.data(), 4);  // [early]
  boost::mpi::request send = world.isend(peer, 0, out.data(), 4);    // [changed]
  if (bug == "changed") out[1] = 0;
  if (bug == "early" && in[1] == 9) return 1;  // [early]
  send.wait();                                 // [changed]
  receive.wait();

  float real = 0;
  if (bug == "mismatch" && peer == 1) world.send(peer, 0, out[0]);  // [mismatch]
  if (bug == "mismatch" && peer == 0) world.recv(peer, 0, real);    // [mismatch]

  if (bug == "deadlock" && peer == 0) world.recv(peer, 0, in[0]);  // [deadlock]
  boost::mpi::all_reduce(world, peer, std::plus<int>());           // [deadlock]

  static const boost::mpi::communicator* half;
  half = new boost::mpi::communicator(world.split(peer));  // [leak]
  if (bug != "leak") delete half;
}
