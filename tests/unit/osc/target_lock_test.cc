#include "osc/target_lock.h"

#include <gtest/gtest.h>

namespace limpid::osc {
namespace {

using enum LockType;

TEST(TargetLock, WritersGoInOrderAfterTheReaders) {
  TargetLock lock;
  TargetLock::Claim reader = lock.Request(kShared);
  ASSERT_TRUE(lock.TryAcquire(reader));
  TargetLock::Claim first = lock.Request(kExclusive);
  TargetLock::Claim second = lock.Request(kExclusive);
  EXPECT_FALSE(lock.TryAcquire(first));
  lock.Release(kShared);
  EXPECT_FALSE(lock.TryAcquire(second));
  EXPECT_TRUE(lock.TryAcquire(first));
  lock.Release(kExclusive);
  EXPECT_TRUE(lock.TryAcquire(second));
}

TEST(TargetLock, AnIdleLockIsTakenAtOnceButNobodyIsOvertaken) {
  TargetLock lock;
  ASSERT_TRUE(lock.TryAcquireIdle(kExclusive));
  EXPECT_FALSE(lock.TryAcquireIdle(kShared));
  TargetLock::Claim writer = lock.Request(kExclusive);
  EXPECT_FALSE(lock.TryAcquire(writer));
  lock.ReleaseIdle();
  EXPECT_FALSE(lock.TryAcquireIdle(kExclusive));
  EXPECT_FALSE(lock.TryAcquireIdle(kShared));
  ASSERT_TRUE(lock.TryAcquire(writer));
  lock.Release(kExclusive);
  EXPECT_TRUE(lock.TryAcquireIdle(kShared));
  EXPECT_TRUE(lock.TryAcquireIdle(kShared));
  EXPECT_FALSE(lock.TryAcquireIdle(kExclusive));
}

TEST(TargetLock, AReaderLetsOneWriterPass) {
  TargetLock lock;
  TargetLock::Claim first = lock.Request(kExclusive);
  TargetLock::Claim second = lock.Request(kExclusive);
  TargetLock::Claim reader = lock.Request(kShared);
  EXPECT_FALSE(lock.TryAcquire(reader));
  ASSERT_TRUE(lock.TryAcquire(first));
  lock.Release(kExclusive);
  EXPECT_TRUE(lock.TryAcquire(reader));
  EXPECT_FALSE(lock.TryAcquire(second));
}

TEST(TargetLock, InsistingPassesWaitingWritersButNoHolder) {
  TargetLock lock;
  TargetLock::Claim writer = lock.Request(kExclusive);
  TargetLock::Claim reader = lock.Request(kShared);
  reader.insists = true;
  EXPECT_TRUE(lock.TryAcquire(reader));
  lock.Release(kShared);
  ASSERT_TRUE(lock.TryAcquire(writer));
  reader = lock.Request(kShared);
  reader.insists = true;
  EXPECT_FALSE(lock.TryAcquire(reader));
}

}  // namespace
}  // namespace limpid::osc
