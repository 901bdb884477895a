// A file that changes under a lazy profile.

#include <chrono>
#include <cstdio>
#include <fstream>
#include <string>
#include <thread>

#include "gtest/gtest.h"
#include "slimprof/backends/lazy.h"
#include "slimprof/read.h"
#include "slimprof/write.h"
#include "support/checks.h"
#include "support/profiles.h"

namespace slimprof::test {
namespace {

constexpr const char* kOld = "f:90:1\n 1: 90\ng:50:1\n 1: 50\n";
constexpr const char* kSameSize = "f:30:1\n 1: 30\ng:20:1\n 1: 20\n";

class ChangedFile : public testing::Test {
 protected:
  static std::string Binary(const char* text) {
    return Value(SerializeProfile(Parse(text)));
  }
  std::string Write(const char* name, const std::string& bytes) const {
    return dir_.Write(name, bytes);
  }
  static Profile Open(const std::string& path) {
    return Value(ReadProfile(path, LazyBackend()));
  }

 private:
  TempDir dir_;
};

TEST_F(ChangedFile, OverwritingIsAnError) {
  for (const std::string& bytes : {Binary(kSameSize), Binary("h:1:1\n")}) {
    const Profile profile = Open(Write("a", Binary(kOld)));
    EXPECT_EQ(Value(profile.Find("g"))->total(), 50);
    Write("a", bytes);
    EXPECT_ERROR(profile.Find("f"), "a: the file has changed");
    EXPECT_ERROR(profile.ComputeSummary(), "a: the file has changed");
    EXPECT_ERROR(SerializeProfile(profile), "a: the file has changed");
  }
}

TEST_F(ChangedFile, OverwritingWithoutTruncatingIsAnError) {
  const std::string other = Binary(kSameSize);
  const std::string path = Write("a", Binary(kOld));
  const Profile profile = Open(path);
  std::fstream(path) << other;
  EXPECT_ERROR(profile.Find("f"), "a: the file has changed");
}

TEST_F(ChangedFile, ALookupDoesNotTouchATruncatedFile) {
  const Profile profile = Open(Write("a", Binary(kOld)));
  Write("a", "");
  EXPECT_ERROR(profile.Find("f"), "a: the file has changed");
}

TEST_F(ChangedFile, EveryWayInGivesTheError) {
  const auto changed = [&] {
    Profile profile = Open(Write("a", Binary(kOld)));
    Write("a", Binary(kSameSize));
    return profile;
  };
  EXPECT_ERROR(changed().Find("absent"), "has changed");
  EXPECT_ERROR(changed().ForEachFunction([](FunctionSamples) {}),
               "has changed");
  EXPECT_ERROR(changed().ConvertTo(ArenaBackend()), "has changed");
  EXPECT_ERROR(SerializeProfile(changed()), "has changed");
  EXPECT_ERROR(SerializeProfile(changed(), {.format = Format::kText}),
               "has changed");
}

TEST_F(ChangedFile, RenamingOverItOrDeletingItIsNone) {
  const std::string path = Write("a", Binary(kOld));
  const Profile profile = Open(path);
  ASSERT_EQ(std::rename(Write("b", Binary(kSameSize)).c_str(), path.c_str()),
            0);
  EXPECT_EQ(Value(profile.Find("f"))->total(), 90);
  ASSERT_EQ(std::remove(path.c_str()), 0);
  EXPECT_EQ(ToText(profile), kOld);
}

TEST_F(ChangedFile, AnExactCheckIsNeverSkipped) {
  const Profile profile = Open(Write("a", Binary(kOld)));
  for (int i = 0; i < 1000; ++i) ASSERT_OK(profile.Find("f"));
  Write("a", Binary(kSameSize));
  EXPECT_ERROR(profile.ComputeSummary(), "has changed");
  EXPECT_ERROR(profile.ForEachFunction([](FunctionSamples) {}), "has changed");
}

TEST_F(ChangedFile, TheFirst64LookupsCheckExactly) {
  const Profile profile = Open(Write("a", Binary(kOld)));
  for (int i = 0; i < 63; ++i) ASSERT_OK(profile.Find("f"));
  Write("a", Binary(kSameSize));
  EXPECT_ERROR(profile.Find("f"), "has changed");
}

TEST_F(ChangedFile, LaterLookupsNoticeSoonAndThenAlways) {
  const Profile profile = Open(Write("a", Binary(kOld)));
  for (int i = 0; i < 1000; ++i) ASSERT_OK(profile.Find("f"));
  Write("a", Binary(kSameSize));
  std::this_thread::sleep_for(std::chrono::milliseconds(30));
  for (int i = 0; i < 3; ++i) EXPECT_ERROR(profile.Find("f"), "has changed");
}

}  // namespace
}  // namespace slimprof::test
