// What the hardware and the kernel allow, without MPI. Prints microseconds.

#define _GNU_SOURCE  // NOLINT(bugprone-reserved-identifier)
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/uio.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum { kMiB = 1 << 20, kMostProcesses = 32, kBatches = 9, kLine = 128 };

static struct {
  _Alignas(kLine) atomic_long arrivals;
  struct {
    _Alignas(kLine) atomic_long count;
    pid_t process;
  } of[kMostProcesses];
}* shared;
static int rank;
static int size;
static int sockets[2];
static char buffers[4][kMiB];

static void Require(int holds, const char* call) {
  if (holds) return;
  perror(call);
  exit(1);
}

static void Barrier(void) {
  const long end = (shared->arrivals++ / size + 1) * size;
  while (shared->arrivals < end) sched_yield();
}

static void BounceLines(void) {
  static long count;
  ++count;
  for (int turn = 0; turn < 2; ++turn) {
    if (turn == rank) atomic_store_explicit(&shared->of[rank].count, count, memory_order_release);
    while (shared->of[turn].count < count) continue;
  }
}

// Each process waits for its two neighbours in a ring, and moves no data.
static void MeetNeighbours(void) {
  const long count = ++shared->of[rank].count;
  while (shared->of[(rank + 1) % size].count < count ||
         shared->of[(rank + size - 1) % size].count < count)
    sched_yield();
}

// The copies of an Alltoall.
static void CopyOwnAndOthers(void) {
  memcpy(buffers[2], buffers[0], kMiB);
  const struct iovec local = {buffers[3], kMiB};
  const struct iovec remote = {buffers[1], kMiB};
  Require(process_vm_readv(shared->of[1 - rank].process, &local, 1, &remote, 1, 0) == kMiB,
          "process_vm_readv");
}

static void EchoOnTcp(size_t bytes) {
  for (int turn = 0; turn < 2; ++turn) {
    for (size_t done = 0; done < bytes;) {
      const ssize_t moved =
          turn == rank ? send(sockets[rank], buffers[0] + done, bytes - done, MSG_DONTWAIT)
                       : recv(sockets[rank], buffers[0] + done, bytes - done, MSG_DONTWAIT);
      Require(moved != 0, "recv");
      if (moved > 0) done += moved;
    }
  }
}
static void EchoWord(void) { EchoOnTcp(8); }
static void EchoMebibyte(void) { EchoOnTcp(kMiB); }

static void ConnectOnLoopback(void) {
  struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
  socklen_t length = sizeof address;
  const int listener = socket(AF_INET, SOCK_STREAM, 0);
  sockets[0] = socket(AF_INET, SOCK_STREAM, 0);
  Require(bind(listener, (struct sockaddr*)&address, length) == 0 && listen(listener, 1) == 0 &&
              getsockname(listener, (struct sockaddr*)&address, &length) == 0 &&
              connect(sockets[0], (struct sockaddr*)&address, length) == 0,
          "connect");
  sockets[1] = accept(listener, NULL, NULL);
  for (int i = 0, on = 1; i < 2; ++i)
    setsockopt(sockets[i], IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
}

static double Microseconds(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return (double)now.tv_sec * 1e6 + (double)now.tv_nsec / 1e3;
}

static int Ascending(const void* a, const void* b) {
  return (*(const double*)a > *(const double*)b) - (*(const double*)a < *(const double*)b);
}

static void TakePart(const char* title, int steps, void (*step)(void)) {
  shared->of[rank].process = getpid();
  if (size == 2) memset(buffers, 1, sizeof buffers);
  double times[kBatches];
  for (int batch = 0; batch < kBatches; ++batch) {
    Barrier();
    const double start = Microseconds();
    for (int i = 0; i < steps; ++i) step();
    Barrier();
    times[batch] = (Microseconds() - start) / steps;
  }
  qsort(times, kBatches, sizeof(double), Ascending);
  if (rank == 0)
    dprintf(STDOUT_FILENO, "| %s, %d processes | %.3g |\n", title, size, times[kBatches / 2]);
}

static void Measure(const char* title, int processes, int steps, void (*step)(void)) {
  memset(shared, 0, sizeof *shared);
  size = processes;
  for (rank = 0; rank < size; ++rank) {
    const pid_t child = fork();
    Require(child >= 0, "fork");
    if (child != 0) continue;
    alarm(60);  // In case another fails.
    TakePart(title, steps, step);
    exit(0);
  }
  while (wait(NULL) > 0) continue;
}

int main(void) {
  shared = mmap(NULL, sizeof *shared, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  Require(shared != MAP_FAILED, "mmap");
  ConnectOnLoopback();
  dprintf(STDOUT_FILENO, "| Without MPI | Microseconds |\n| --- | --- |\n");
  Measure("a cache line each way", 2, 20000, BounceLines);
  Measure("memcpy and process_vm_readv of 1 MiB", 2, 30, CopyOwnAndOthers);
  Measure("TCP round trip of 8 B", 2, 300, EchoWord);
  Measure("TCP round trip of 1 MiB", 2, 10, EchoMebibyte);
  for (int processes = 8; processes <= kMostProcesses; processes *= 4) {
    Measure("a barrier that yields", processes, 200, Barrier);
    Measure("waiting for two neighbours", processes, 200, MeetNeighbours);
  }
  return 0;
}
