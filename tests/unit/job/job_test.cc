#include "job/job.h"

#include <gtest/gtest.h>

#include "base/error.h"

namespace limpid {
namespace {

TEST(PmiMessage, ArrivesInPieces) {
  std::string received = "cmd=put keys=a key=b val";
  EXPECT_FALSE(PmiMessage::Take(received));
  received += "ue=c=d\ncmd=";
  const PmiMessage message = PmiMessage::Take(received).value_or(PmiMessage(""));
  EXPECT_EQ(message.Field("key"), "b");
  EXPECT_EQ(message.Field("value"), "c=d");
  EXPECT_EQ(received, "cmd=");
  received.resize(PmiMessage::kMaxLength + 1, 'x');
  EXPECT_THROW(PmiMessage::Take(received), Failure);
}

TEST(Job, AnAbortCodeNeverTurnsIntoSuccess) {
  EXPECT_EQ(ExitStatusFor(256), 1);
  EXPECT_EQ(ExitStatusFor(-1), 255);
  EXPECT_EQ(ExitStatusFor(0), 0);
}

}  // namespace
}  // namespace limpid
