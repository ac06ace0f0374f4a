#include "base/background_thread.h"

#include <cerrno>
#include <csignal>

#include "base/error.h"

namespace limpid {

BackgroundThread::BackgroundThread(void* (*run)(void*), void* argument) {
  sigset_t all;
  sigset_t original;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &original);
  const int error = pthread_create(&thread_, nullptr, run, argument);
  pthread_sigmask(SIG_SETMASK, &original, nullptr);
  errno = error;
  if (error != 0) FailWithErrno("start a thread (see ulimit -u)");
  ++count_;
}

BackgroundThread::~BackgroundThread() {
  pthread_join(thread_, nullptr);
  --count_;
}

}  // namespace limpid
