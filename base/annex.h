#pragma once

#include <cstdint>
#include <memory>
#include <utility>

namespace limpid {

// What the listeners to an object's events keep with that object: at most one value of each type.
// It is opaque to the object, which only destroys it, the newest value first. The library lock
// guards it.
class Annex {
 public:
  template <class T>
  T* Find() const {
    if (Holder<T>::last_asked != serial_) {
      Part* part = Search(&Holder<T>::last_asked);
      Holder<T>::Remember(serial_, static_cast<Holder<T>*>(part));
    }
    return Holder<T>::last_answer;
  }

  // Makes the value from `arguments` if there is none yet.
  template <class T, class... Arguments>
  T& Get(Arguments&&... arguments) {
    T* value = Find<T>();
    return value != nullptr ? *value : Add<T>(std::forward<Arguments>(arguments)...);
  }

 private:
  struct Part {
    explicit Part(const void* its_key) : key(its_key) {}
    virtual ~Part() = default;

    const void* key;
    std::unique_ptr<Part> older;
  };

  template <class T>
  struct Holder final : Part {
    template <class... Arguments>
    explicit Holder(Arguments&&... arguments)
        : Part(&last_asked), value(std::forward<Arguments>(arguments)...) {}

    static void Remember(uint64_t serial, Holder* holder) {
      last_asked = serial;
      last_answer = holder != nullptr ? &holder->value : nullptr;
    }

    // One call asks the same annex many times.
    static inline uint64_t last_asked = 0;
    static inline T* last_answer = nullptr;
    T value;
  };

  [[gnu::noinline]] Part* Search(const void* key) const {
    Part* part = newest_.get();
    while (part != nullptr && part->key != key) part = part->older.get();
    return part;
  }

  template <class T, class... Arguments>
  [[gnu::noinline]] T& Add(Arguments&&... arguments) {
    auto* holder = new Holder<T>(std::forward<Arguments>(arguments)...);
    holder->older = std::exchange(newest_, std::unique_ptr<Part>(holder));
    Holder<T>::Remember(serial_, holder);
    return holder->value;
  }

  static inline uint64_t last_serial_ = 0;

  const uint64_t serial_ = ++last_serial_;
  std::unique_ptr<Part> newest_;
};

}  // namespace limpid
