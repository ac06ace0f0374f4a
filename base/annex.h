#pragma once

#include <memory>
#include <utility>

namespace limpid {

// What the listeners to an object's events keep with that object: at most one value of each type.
// It is opaque to the object, which only destroys it, the newest value first.
class Annex {
 public:
  template <class T>
  T* Find() const {
    for (Part* part = newest_.get(); part != nullptr; part = part->older.get()) {
      if (part->key == &Holder<T>::key_of_type) return &static_cast<Holder<T>*>(part)->value;
    }
    return nullptr;
  }

  // Makes the value from `arguments` if there is none yet.
  template <class T, class... Arguments>
  T& Get(Arguments&&... arguments) {
    if (T* value = Find<T>()) return *value;
    auto* holder = new Holder<T>(std::forward<Arguments>(arguments)...);
    holder->older = std::exchange(newest_, std::unique_ptr<Part>(holder));
    return holder->value;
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
        : Part(&key_of_type), value(std::forward<Arguments>(arguments)...) {}

    static inline char key_of_type = 0;
    T value;
  };

  std::unique_ptr<Part> newest_;
};

}  // namespace limpid
