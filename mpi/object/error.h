#pragma once

#include <mpi.h>

#include <memory>
#include <string>

#include "base/annex.h"
#include "base/error.h"
#include "mpi/object/object.h"

namespace limpid::mpi {

// Thrown by an operation's body; its entry point passes it to an error handler.
class Error : public Failure {
 public:
  Error(int code, const std::string& text, Object* scope = nullptr)
      : Failure(text), code_(code), scope_(scope) {}

  int code() const { return code_; }

  // The ErrorScope whose handler applies, if it is not the one among the call's arguments.
  Object* scope() const { return scope_.get(); }

  // For the listeners to events. Copies share it.
  Annex& annex() const {
    if (!annex_) annex_ = std::make_shared<Annex>();
    return *annex_;
  }

  Error On(Object* scope) const {
    Error copy = *this;
    copy.scope_ = Ref(scope);
    return copy;
  }

  // The same cause, as another error.
  Error As(int code, const std::string& text) const {
    Error other(code, text, scope());
    other.annex_ = annex_;
    return other;
  }

 private:
  mutable std::shared_ptr<Annex> annex_;
  int code_;
  Ref<Object> scope_;
};

[[noreturn, gnu::cold]] void RaisePieces(int code, std::initializer_list<TextPiece> pieces);

template <class... Pieces>
[[noreturn, gnu::cold, gnu::noinline]] void Raise(int code, const Pieces&... pieces) {
  RaisePieces(code, {pieces...});
}

// Raises "argument NAME ...".
template <class Name, class... Pieces>
[[noreturn, gnu::cold, gnu::noinline]] void RaiseArgument(int code, const Name& name,
                                                          const Pieces&... pieces) {
  RaisePieces(code, {"argument ", name, " ", pieces...});
}

}  // namespace limpid::mpi
