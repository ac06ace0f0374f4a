#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "diag/call_site.h"
#include "diag/kinds.h"
#include "job/pmi_message.h"
#include "tools/mpiexec/ranks/pmi_server.h"

namespace limpid::tools {

// Why a rank failed.
struct Verdict {
  int status;
  std::string text;               // To follow "rank 3 on host b ". A cure comes after a semicolon.
  std::optional<Kind> kind = {};  // If a checked job has it as a finding.
  StackId stack = 0;
};

// What a rank has let on about its end, and what that and its exit come to.
class LastWords {
 public:
  // Returns false if the message is none of them.
  bool Take(const PmiMessage& message);
  // Keeps the dynamic loader's complaint, which every rank would repeat. Returns whether it was
  // one.
  bool TakeLoaderError(std::string_view errors);
  const std::string& loader_error() const { return loader_error_; }

  // What the rank has said itself is known before it exits.
  const std::optional<Verdict>& stated() const { return stated_; }
  // Nothing if the exit is no failure.
  std::optional<Verdict> Judge(int wait_status, PmiServer::Stage stage) const;

 private:
  std::optional<Verdict> stated_;
  std::string loader_error_;
};

}  // namespace limpid::tools
