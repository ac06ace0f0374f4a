"""Bugs behind mpi4py. The first argument names one; with "bug" as the second it is committed."""

import sys
from array import array

from mpi4py import MPI

BUG = sys.argv[1] if len(sys.argv) > 2 else ""
world = MPI.COMM_WORLD
peer = 1 - world.rank


def exchange(out, into):
    receive = world.Irecv(into, peer)  # [early]
    send = world.Isend(out, peer)  # [changed]
    if BUG == "changed":
        out[1] = 0
    if BUG == "early":
        print(into[1])  # [early]
    send.Wait()  # [changed]
    receive.Wait()


exchange(array("i", [1, 2, 3, 4]), array("i", [0] * 4))

if BUG == "mismatch" and peer == 1:
    world.Send(array("i", [1]), peer)  # [mismatch]
if BUG == "mismatch" and peer == 0:
    world.Recv(array("f", [0]), peer)  # [mismatch]

if BUG == "deadlock" and peer == 0:
    world.recv(source=peer)  # [deadlock]
world.Barrier()  # [deadlock]

half = world.Split(peer)  # [leak]
if BUG != "leak":
    half.Free()
