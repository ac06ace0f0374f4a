#pragma once

#include <mpi.h>

#include <memory>
#include <string>

#include "base/error.h"
#include "diag/finding.h"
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

  // For the finding that a fatal error becomes in the debug build: its kind, and another call that
  // had a part in it.
  Error Explained(const char* kind, const Finding::Step& step) const {
    Error copy = *this;
    copy.explanation_ = std::make_shared<Finding>(Finding{kind, "", {step}});
    return copy;
  }
  const Finding* explanation() const { return explanation_.get(); }

  Error On(Object* scope) const {
    Error copy = *this;
    copy.scope_ = Ref(scope);
    return copy;
  }

  // The same cause, as another error.
  Error As(int code, const std::string& text) const {
    Error other(code, text, scope());
    other.explanation_ = explanation_;
    return other;
  }

 private:
  std::shared_ptr<const Finding> explanation_;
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
