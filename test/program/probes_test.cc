// The sections of probes, as clang encodes them.

#include "program/probes.h"

#include <gtest/gtest.h>

#include <string>

#include "support/checks.h"

namespace slimprof::internal::program {
namespace {

std::string GuidBytes(std::string_view name) {
  const Guid guid = GuidOf(name);
  return {reinterpret_cast<const char*>(&guid), sizeof(guid)};
}

// f has the block 1, the block 65,536 two bytes on, and the call 2 after three
// more. At its probe 3, g is inlined, with the block 1 one byte back.
std::string RecordsOfF() {
  using namespace std::string_literals;  // NOLINT(google-build-using-namespace)
  return GuidBytes("f") + "\3\1" + "\1\x80\0"s + "\x80\x80\4\x80\2" +
         "\2\x82\3" + "\3" + GuidBytes("g") + "\1\0"s + "\1\x80\x7f";
}

absl::StatusOr<Probes> ReadF(const std::string& records, NamePool& names) {
  const std::string descriptions = GuidBytes("f") + GuidBytes("sum") + "\1f";
  ProbeFilter filter;
  filter.functions.insert(GuidOf("f"));
  filter.symbols[GuidOf("f")] = 0x1010;
  return Probes::Read({{records, "app"}, {descriptions, "app"}, 0x1000}, filter,
                      names);
}

TEST(ProbeSections, OnlyAProbeBeyondTheLimitIsLeftOut) {
  NamePool names;
  const Probes probes = test::Value(ReadF(RecordsOfF(), names));
  const std::span<const Probe> all = probes.In({0, 0x100});
  ASSERT_EQ(all.size(), 3);
  EXPECT_EQ(all[0].address, 0x10);
  EXPECT_EQ(all[1].address, 0x14);
  EXPECT_EQ(probes.CallAt(0x15), &all[2]);
  EXPECT_EQ(probes.CallAt(0x10), nullptr);
  std::vector<ContextFrame> frames;
  probes.AppendFrames(all[1].record, all[1].index, frames);
  ASSERT_EQ(frames.size(), 2);
  EXPECT_EQ(names.Get(frames[0].name).text(), "f");
  EXPECT_EQ(frames[0].location.line, 3);
  EXPECT_EQ(names.GuidAt(frames[1].name), GuidOf("g"));
  EXPECT_EQ(Guid{probes.ChecksumOf(frames[0].name)}, GuidOf("sum"));
}

TEST(ProbeSections, ACutIsAnError) {
  const std::string whole = RecordsOfF();
  for (size_t size = 1; size < whole.size(); ++size) {
    NamePool names;
    EXPECT_ERROR(ReadF(whole.substr(0, size), names), "app", ".pseudo_probe");
  }
}

}  // namespace
}  // namespace slimprof::internal::program
