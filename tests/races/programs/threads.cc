// One thread fills what another sends. With "bug" it sleeps where it should wait.

#include <mpi.h>

#include <array>
#include <atomic>
#include <barrier>
#include <condition_variable>
#include <functional>
#include <future>
#include <mutex>
#include <semaphore>
#include <thread>
#include <vector>

namespace {

bool bug = false;
using Signal = std::function<void()>;

void Nap() { std::this_thread::sleep_for(std::chrono::milliseconds(100)); }

void Send(const int* data) {
  int copy = 0;
  MPI_Allreduce(data, &copy, 1, MPI_INT, MPI_SUM, MPI_COMM_SELF);  // [send]
}

[[gnu::noinline]] void HandOver(const Signal& signal, const Signal& await) {
  std::vector<int> data(1);
  std::thread filler([&] {
    data[0] = 1;  // [fill]
    signal();
    Nap();
  });
  bug ? Nap() : await();
  Send(data.data());
  filler.join();
  Send(data.data());
}

void HandOverInEachWay() {
  std::atomic<bool> flag = false;
  const Signal spin = [&] {
    while (!flag.load(std::memory_order_acquire)) std::this_thread::yield();
  };
  HandOver([&] { flag.store(true, std::memory_order_release); }, spin);  // [atomic]

  std::promise<void> promise;
  const std::future<void> future = promise.get_future();
  HandOver([&] { promise.set_value(); }, [&] { future.wait(); });  // [future]

  std::binary_semaphore semaphore(0);
  HandOver([&] { semaphore.release(); }, [&] { semaphore.acquire(); });  // [semaphore]

  std::barrier barrier(2);
  HandOver([&] { (void)barrier.arrive(); }, [&] { barrier.arrive_and_wait(); });  // [barrier]

  std::mutex mutex;
  std::condition_variable changed;
  bool is_full = false;
  const Signal notify = [&] {
    const std::lock_guard lock(mutex);
    is_full = true;
    changed.notify_one();
  };
  const Signal wait = [&] {
    std::unique_lock lock(mutex);
    changed.wait(lock, [&] { return is_full; });
  };
  HandOver(notify, wait);  // [mutex]
}

// The same addresses pass from thread to thread, on stacks and on the heap.
void UsePrivateBuffers() {
  for (int round = 0; round < 100; ++round) {
    std::array<std::future<void>, 2> workers;
    for (int tag = 0; tag < 2; ++tag) {
      workers[tag] = std::async(std::launch::async, [tag] {
        std::vector<int> in(4);
        std::array<int, 4> out{};
        MPI_Sendrecv(out.data(), 4, MPI_INT, 0, tag, in.data(), 4, MPI_INT, 0, tag, MPI_COMM_SELF,
                     MPI_STATUS_IGNORE);
        out[0] = in[0];
      });
    }
  }
}

}  // namespace

int main(int argc, char** /*argv*/) {
  int provided = 0;
  bug = argc > 1;
  MPI_Init_thread(nullptr, nullptr, MPI_THREAD_MULTIPLE, &provided);
  HandOverInEachWay();
  UsePrivateBuffers();
  MPI_Finalize();
}
