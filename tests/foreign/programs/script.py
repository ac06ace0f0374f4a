"""Objects, buffers, a user's operation, a window and an error, through mpi4py."""

from array import array

from mpi4py import MPI

world = MPI.COMM_WORLD
rank, size = world.rank, world.size
assert MPI.Get_library_version().startswith("Limpid")
assert world.allgather({"rank": rank}) == [{"rank": other} for other in range(size)]
request = world.isend("text" * 1000, (rank + 1) % size, 5)
status = MPI.Status()
assert world.recv(status=status) == "text" * 1000 and status.source == (rank - 1) % size
request.wait()


def add(given, result, datatype):
    assert datatype == MPI.INT
    memoryview(result).cast("i")[0] += memoryview(given).cast("i")[0]


total = array("i", [rank])
operation = MPI.Op.Create(add, commute=True)
world.Allreduce(MPI.IN_PLACE, total, operation)
operation.Free()
assert total[0] == sum(range(size))

counter, one, ticket = array("q", [0]), array("q", [1]), array("q", [0])
window = MPI.Win.Create(counter, comm=world)
window.Lock(0, MPI.LOCK_SHARED)
window.Fetch_and_op([one, MPI.INT64_T], [ticket, MPI.INT64_T], 0)
window.Unlock(0)
assert sorted(world.allgather(ticket[0])) == list(range(size))
assert window.flavor == MPI.WIN_FLAVOR_CREATE
window.Free()

try:
    world.Send(total, size)
except MPI.Exception as error:
    if error.Get_error_class() == MPI.ERR_RANK and rank == 0:
        print("passed")
