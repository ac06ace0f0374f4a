#include "btl/self/loopback.h"

namespace limpid::btl::self {

std::byte* Loopback::Reserve(int /*peer*/, size_t size) {
  if (committed_ - taken_ == queue_.size()) return nullptr;
  At(committed_).storage = Fragment(pool_, size);
  return At(committed_).storage.data();
}

void Loopback::Commit(int /*peer*/, Tag tag, size_t size) {
  Record& record = At(committed_++);
  record.tag = tag;
  record.size = size;
}

int Loopback::Poll(RecordSink& sink) {
  const size_t count = committed_ - taken_;
  for (size_t i = 0; i < count; ++i) {
    const Record record = std::move(At(taken_++));
    sink.OnRecord(rank_, record.tag, record.storage.bytes().first(record.size));
  }
  return static_cast<int>(count);
}

}  // namespace limpid::btl::self
