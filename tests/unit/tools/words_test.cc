#include "tools/common/words.h"

#include <gtest/gtest.h>

#include "base/error.h"
#include "base/text.h"

namespace limpid::tools {
namespace {

TEST(Words, AreSplitAsAShellDoesButNeverExpanded) {
  EXPECT_EQ(ShellWords(" a\t'b c'\r\n\"d 'e\" f\\ g '' $(h) *"),
            (std::vector<std::string>{"a", "b c", "d 'e", "f g", "", "$(h)", "*"}));
  EXPECT_THROW(ShellWords("a 'b"), Failure);
}

TEST(Words, CannotSteerATerminal) {
  EXPECT_EQ(Printable("a\x1b[2J\r\x7f\xc2\x9b\xc3\xa9\n"), "a?[2J????\xc3\xa9?");
  EXPECT_EQ(Printable("a\n\bb", true), "a\n?b");
}

}  // namespace
}  // namespace limpid::tools
