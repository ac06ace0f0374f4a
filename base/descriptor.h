#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

namespace limpid {

// Owns a file descriptor.
class Descriptor {
 public:
  Descriptor() = default;
  explicit Descriptor(int number) : number_(number) {}
  Descriptor(Descriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
  Descriptor& operator=(Descriptor&& other) noexcept {
    Close();
    number_ = std::exchange(other.number_, -1);
    return *this;
  }
  ~Descriptor() { Close(); }

  int get() const { return number_; }
  bool is_open() const { return number_ >= 0; }
  void Close();

 private:
  int number_ = -1;
};

// Owns a shared, writable mapping of part of a file.
class Mapping {
 public:
  Mapping() = default;
  Mapping(const Descriptor& file, uint64_t offset, size_t size);
  Mapping(Mapping&& other) noexcept { *this = std::move(other); }
  Mapping& operator=(Mapping&& other) noexcept {
    std::swap(data_, other.data_);
    std::swap(size_, other.size_);
    return *this;
  }
  ~Mapping();

  std::byte* data() const { return data_; }
  size_t size() const { return size_; }

 private:
  std::byte* data_ = nullptr;
  size_t size_ = 0;
};

size_t PageSize();

// Returns false, with errno set, if the descriptor refuses the rest.
bool WriteAll(int descriptor, std::string_view text);

// Returns nothing, with errno set, if the file cannot be read or is longer than `limit`.
std::optional<std::string> ReadFile(const std::string& path, size_t limit);

// Takes the descriptor whose number is in an environment variable, if that is set. Programs that
// this process starts inherit neither.
Descriptor TakeInheritedDescriptor(const char* variable);

}  // namespace limpid
