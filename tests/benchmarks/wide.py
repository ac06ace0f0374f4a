"""The rows of the wide benchmark, which all have two ranks on shared memory."""

KIB = 1024
MIB = 1024 * KIB

# A title, the operation, and the bytes of one message in each row.
Family = tuple[str, str, tuple[int, ...]]

MESSAGES: tuple[Family, ...] = (
    ("round trip", "trip", (8, KIB, 8 * KIB, 64 * KIB, MIB)),
    ("round trip with Ssend", "synchronous-trip", (8,)),
    ("round trip of strided doubles", "strided-trip", (64 * KIB,)),
    ("64 Isends and a reply", "burst", (8, 2 * KIB, 64 * KIB)),
    ("64 Isends each way", "bursts", (8, 16 * KIB)),
    ("Sendrecv", "sendrecv", (8, 4 * KIB, 32 * KIB, MIB)),
    ("Sendrecv of an indexed type", "indexed", (32 * KIB,)),
    ("Sendrecv of structs", "structs", (32 * KIB,)),
    ("Sendrecv of a subarray", "subarray", (32 * KIB,)),
    ("Pack and Unpack of strided doubles", "pack", (8 * KIB,)),
    ("persistent exchange", "persistent", (8, 16 * KIB)),
    ("exchange with a wildcard Probe", "probe", (64,)),
    ("exchange with Testall", "testall", (64,)),
    ("16 exchanges with Waitany", "waitany", (256,)),
)

COLLECTIVES: tuple[Family, ...] = (
    ("Barrier", "barrier", ()),
    ("Allreduce", "allreduce", (8, 2 * KIB, 64 * KIB, MIB)),
    ("Allreduce with a user's function", "user-allreduce", (256,)),
    ("Reduce", "reduce", (8, 16 * KIB, MIB)),
    ("Reduce_scatter", "reduce-scatter", (64, 256 * KIB)),
    ("Reduce_scatter_block", "reduce-scatter-block", (4 * KIB,)),
    ("Scan", "scan", (8,)),
    ("Exscan", "exscan", (KIB,)),
    ("Bcast", "bcast", (8, 16 * KIB, MIB)),
    ("Gather", "gather", (KIB,)),
    ("Gatherv", "gatherv", (64,)),
    ("Scatter", "scatter", (64,)),
    ("Scatterv", "scatterv", (16 * KIB,)),
    ("Allgather", "allgather", (8, 16 * KIB, MIB)),
    ("Allgatherv", "allgatherv", (KIB,)),
    ("Alltoall", "alltoall", (8, 4 * KIB, MIB)),
    ("Alltoallv", "alltoallv", (64, 16 * KIB)),
    ("Neighbor_alltoall", "neighbor-alltoall", (512,)),
    ("Ibarrier", "ibarrier", ()),
    ("Iallreduce", "iallreduce", (8,)),
    ("Ibcast", "ibcast", (16 * KIB,)),
    ("Ialltoall", "ialltoall", (KIB,)),
    ("persistent Allreduce", "persistent-allreduce", (64,)),
)

CREATED: tuple[Family, ...] = (
    ("Put, flush", "put", (8, 4 * KIB, 256 * KIB)),
    ("Get, flush", "get", (8, 32 * KIB)),
    ("Rget, Wait", "rget", (512,)),
    ("Accumulate, flush", "accumulate", (8, 256 * KIB)),
    ("Get_accumulate, flush", "get-accumulate", (KIB,)),
    ("strided Put", "strided-put", (8 * KIB,)),
    ("strided Get", "strided-get", (8 * KIB,)),
    ("strided Accumulate", "strided-accumulate", (8 * KIB,)),
    ("256 Puts, flush", "many-puts", (8,)),
    ("256 Gets, flush", "many-gets", (8,)),
    ("256 Accumulates, flush", "many-accumulates", (8,)),
    ("lock, Fetch_and_op, unlock", "counter", ()),
    ("contended Fetch_and_op", "shared-counter", ()),
    ("contended Compare_and_swap", "compare-and-swap", ()),
    ("lock_all, Put, unlock_all", "lock-all", (8,)),
    ("Put, fence", "fence", (8, 16 * KIB)),
    ("post, start, Put, complete, wait", "post-start", (8,)),
    ("idle target: lock, Fetch_and_op, unlock", "idle-counter", ()),
    ("idle target: Put, flush", "idle-put", (8, MIB)),
    ("idle target: Put, fence", "idle-fence", (8,)),
    ("busy target: Put, flush", "busy-put", (8,)),
    ("busy target: strided Accumulate", "busy-accumulate", (8 * KIB,)),
)

ALLOCATED: tuple[Family, ...] = (
    ("Get, flush", "get", (32 * KIB,)),
    ("Accumulate, flush", "accumulate", (8, 32 * KIB)),
    ("strided Accumulate", "strided-accumulate", (8 * KIB,)),
    ("256 Puts, flush", "many-puts", (8,)),
    ("contended Compare_and_swap", "compare-and-swap", ()),
    ("Put, fence", "fence", (8,)),
    ("post, start, Put, complete, wait", "post-start", (8,)),
    ("idle target: lock, Fetch_and_op, unlock", "idle-counter", ()),
    ("idle target: Put, flush", "idle-put", (8,)),
)

DYNAMIC: tuple[Family, ...] = (("Put, flush", "put", (64,)),)

OBJECTS: tuple[Family, ...] = (
    ("Comm_dup, Allreduce, free", "comm-dup", ()),
    ("Comm_split, Allreduce, free", "comm-split", ()),
    ("Win_create, an epoch, free", "win-create", (4 * KIB,)),
    ("Win_allocate, an epoch, free", "win-allocate", (4 * KIB,)),
    ("Type_vector, Sendrecv, free", "type-vector", (512,)),
    ("collective write of interleaved 64 B blocks", "write-interleaved", (256 * KIB,)),
    ("collective read of interleaved 64 B blocks", "read-interleaved", (256 * KIB,)),
    ("collective write of one block", "write-whole", (256 * KIB,)),
)

THREADS: tuple[Family, ...] = (
    ("Sendrecv", "sendrecv", (8,)),
    ("64 Isends each way", "bursts", (8,)),
    ("Allreduce", "allreduce", (8,)),
    ("32 Isends each way in each of two threads", "two-threads", (8,)),
)
