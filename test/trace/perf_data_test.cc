// The header, the records and the samples of perf.data.

#include <zstd.h>

#include <string>
#include <utility>

#include "trace/events.h"
#include "trace/perf_file.h"
#include "trace/read_trace.h"

namespace slimprof::test {
namespace {

using internal::trace::TraceStats;
using MapRecord = PerfFile::MapRecord;
using SampleRecord = PerfFile::SampleRecord;

class PerfReading : public TraceTest {
 protected:
  TraceStats Facts() { return Value(Read(file_.AsFile())); }

  PerfFile file_;
};

std::string PackedWithZstd(const std::string& bytes) {
  std::string packed(ZSTD_compressBound(bytes.size()), '\0');
  packed.resize(ZSTD_compress(packed.data(), packed.size(), bytes.data(),
                              bytes.size(), 1));
  return packed;
}

TEST_F(PerfReading, EachLayoutHasTheSameSamples) {
  for (const bool is_second : {false, true}) {
    file_.Add(SampleRecord{.ip = 0x10,
                           .stack = {PERF_CONTEXT_USER, 0x10, 0x20},
                           .branches = {{1, 2}, {0, 0}, {3, 4}},
                           .is_second = is_second});
  }
  const Lines expected(2, "10 @10 @20 1>2 3>4");
  for (int packed = 0; packed < 2; ++packed, file_.Compress()) {
    EXPECT_EQ(Samples(file_.AsFile()), expected);
    EXPECT_EQ(Samples(file_.AsPipe()), expected);
    EXPECT_EQ(Samples(PackedWithZstd(file_.AsFile())), expected);
  }
}

TEST_F(PerfReading, ACutAtAnyByteIsAnErrorOrAWarning) {
  file_.build_id = "id";
  file_.Map(1, 1, 0x1000, 0, "/bin/app");
  file_.Sample(1, 2, {0x1010, 0x1020});
  const std::string whole = file_.AsFile();
  for (size_t size = 8; size < whole.size(); ++size)
    EXPECT_TRUE(!Read(whole.substr(0, size)).ok() || !warnings_.empty())
        << size;
}

TEST_F(PerfReading, ARecordTooSmallForItsHeaderIsAnError) {
  file_.records = std::string("\x09\0\0\0\0\0\x04\0", 8);
  EXPECT_ERROR(Read(file_.AsFile()), "a record has the size 4");
}

TEST_F(PerfReading, BranchesOfAWrongPathAreLeftOut) {
  SampleRecord sample{.ip = 1};
  for (uint64_t outcome = 0; outcome < 4; ++outcome)
    sample.branches.push_back({9, outcome, outcome << 24U | 0xfcffffff});
  file_.Add(sample);
  EXPECT_EQ(Samples(file_.AsFile()), Lines{"1 9>0 9>2 9>3"});
}

TEST_F(PerfReading, NoBranchesNeedNoIndex) {
  file_.Add(SampleRecord{.ip = 1, .is_second = true});
  EXPECT_EQ(Samples(file_.AsFile()), Lines{"1"});
}

TEST_F(PerfReading, TheKeyOfADeferredStackIsNoFrame) {
  file_.Add(SampleRecord{
      .ip = 1,
      .stack = {PERF_CONTEXT_KERNEL, 1, static_cast<uint64_t>(-640), 0xb06}});
  file_.Add(22, PERF_RECORD_MISC_USER, {0xb06, 1, 0x30, 1, 101, 1});
  EXPECT_EQ(Facts().user_frames, TraceStats::UserFrames::kDeferred);
  EXPECT_EQ(samples_, Lines{"1 @1"});
}

TEST_F(PerfReading, AGuestIsNotTheHost) {
  file_.Add(MapRecord{.path = "/host"});
  file_.Add(MapRecord{
      .time = 2, .path = "/guest", .misc = PERF_RECORD_MISC_GUEST_USER});
  for (uint16_t mode = 0; mode <= PERF_RECORD_MISC_GUEST_USER; ++mode)
    file_.Add(SampleRecord{.ip = mode, .mode = mode});
  const TraceStats facts = Facts();
  EXPECT_EQ(samples_, (Lines{"0", "1", "2", "3"}));
  EXPECT_EQ(facts.of_guests, 2);
  ASSERT_EQ(facts.files.size(), 1);
  EXPECT_EQ(facts.files[0].samples, 4);
}

TEST_F(PerfReading, WhatAFilterDropsIsNotLost) {
  file_.Add(PERF_RECORD_LOST_SAMPLES, 1U << 15U, {5000, 1, 1, 1});
  file_.Add(PERF_RECORD_LOST_SAMPLES, 0, {3, 1, 1, 1});
  EXPECT_EQ(Facts().lost, 3);
}

TEST_F(PerfReading, OnlyKindsOfBranchAreAFilter) {
  file_.Add(SampleRecord{});
  for (const auto& [type, filters] :
       {std::pair<uint64_t, bool>{PERF_SAMPLE_BRANCH_HW_INDEX, false},
        {PERF_SAMPLE_BRANCH_USER, false},
        {PERF_SAMPLE_BRANCH_ANY | PERF_SAMPLE_BRANCH_COND, false},
        {PERF_SAMPLE_BRANCH_USER | PERF_SAMPLE_BRANCH_ANY_CALL, true},
        {PERF_SAMPLE_BRANCH_COND, true}}) {
    file_.branch_type = type;
    EXPECT_EQ(Facts().filtered_events, filters ? Lines{"cycles"} : Lines{});
    EXPECT_EQ(warnings_, "");
  }
}

TEST_F(PerfReading, TheKernelsBuildIdMayStandUnderAnyPath) {
  const std::string id(20, 'k');
  const std::string other(20, 'o');
  file_.Add(MapRecord{.pid = 0xffffffff, .path = "[kernel.kallsyms]_text"});
  file_.other_build_ids = {
      {"/boot/linux-6.1", id, PERF_RECORD_MISC_KERNEL},
      {"/lib/modules/a.ko", other, PERF_RECORD_MISC_KERNEL},
      {"/lib/modules/b.ko.xz", other, PERF_RECORD_MISC_KERNEL},
      {"[ext4]", other, PERF_RECORD_MISC_KERNEL},
      {"[kernel.kallsyms]", other, PERF_RECORD_MISC_GUEST_KERNEL},
      {"/bin/sh", other}};
  EXPECT_EQ(Facts().files.at(0).build_id, id);
}

TEST_F(PerfReading, AMappingHasABuildIdOnlyIfAnEventAskedForIt) {
  file_.build_id = std::string(20, 'h');
  file_.Add(MapRecord{.misc = PERF_RECORD_MISC_MMAP_BUILD_ID,
                      .identity = std::string("\x08\0\0\0mmmmmmmm", 12)});
  EXPECT_EQ(Facts().files.at(0).build_id, file_.build_id);
  file_.maps_with_build_ids = true;
  EXPECT_EQ(Facts().files.at(0).build_id, "mmmmmmmm");
}

TEST_F(PerfReading, ADamagedTableOfBuildIdsGetsAWarning) {
  file_.build_id = "the id";
  file_.Add(SampleRecord{});
  std::string bytes = file_.AsFile();
  // The size of its record.
  bytes[bytes.find("the id") - 6] = 3;
  EXPECT_OK(Read(bytes));
  EXPECT_TRUE(Holds(warnings_, "its table of build ids is damaged"));
}

TEST_F(PerfReading, JoinedFilesAreAnError) {
  file_.build_id = "id";
  file_.Add(SampleRecord{.ip = 1});
  std::string killed = file_.AsFile();
  killed.resize(killed.find(file_.records) + file_.records.size());
  killed.replace(48, 8, 8, '\0');
  const std::string second = file_.AsFile();
  for (const std::string& first : {file_.AsFile(), file_.AsPipe(), killed}) {
    EXPECT_ERROR(Read(first + second),
                 absl::StrCat("byte ", first.size(), ": the ", second.size(),
                              " trailing bytes are another perf.data"));
  }
  EXPECT_EQ(Samples(second + std::string(512, '\0')), Lines{"1"});
  EXPECT_OK(Read(second + "text\n"));
  EXPECT_TRUE(Holds(warnings_, "its 5 trailing bytes"));
}

TEST_F(PerfReading, EveryPartOfADirectoryIsRead) {
  file_.is_directory = true;
  file_.Exec(1, 1);
  dir_.Write("data", file_.AsFile());
  EXPECT_ERROR(ReadPath(dir_.path()), "other files of its directory");
  for (const uint64_t number : {16, 2, 3}) {
    PerfFile part;
    part.Add(SampleRecord{.ip = number});
    dir_.Write(absl::StrCat("data.", number), part.records);
  }
  dir_.Write("data.old", "not a part");
  EXPECT_OK(ReadPath(dir_.path()));
  EXPECT_EQ(samples_, (Lines{"2", "3", "10"}));
}

TEST_F(PerfReading, UnpackingHasLimits) {
  const std::string zeros = PackedWithZstd(std::string(1 << 20, '\0'));
  std::string bomb = PackedWithZstd(file_.AsPipe());
  for (int mib = 0; mib < 1000; ++mib) bomb += zeros;
  EXPECT_ERROR(Read(bomb), "the limit is 8192 times");

  const std::string path = "/" + std::string(4000, 'a');
  std::string lines;
  for (int i = 0; i < 1000; ++i) {
    file_.Map(1, 1, 0x1000, 0, path);
    lines += "PERF_RECORD_MMAP 1/1: [0x1000(0x1000) @ 0]: x " + path + "\n";
  }
  file_.Compress();
  const std::string records = std::exchange(file_.records, "");
  const std::string packed_lines = PackedWithZstd(lines);
  std::string text;
  for (int i = 0; i < 20; ++i) {
    file_.records += records;
    text += packed_lines;
  }
  EXPECT_ERROR(Read(file_.AsPipe()), "mappings", "the limit is 512 times");
  EXPECT_ERROR(Read(text), "mappings", "the limit is 512 times");
}

TEST_F(PerfReading, EventsCanBeChosen) {
  file_.Add(SampleRecord{.ip = 1});
  file_.Add(SampleRecord{.ip = 2, .is_second = true});
  const Lines chosen = {"instructions"};
  options_.events = chosen;
  EXPECT_EQ(Facts().of_other_events, 1);
  EXPECT_EQ(samples_, Lines{"2"});
}

TEST(Events, TheBareNameLacksCoreSettingsAndModifiers) {
  for (const char* name :
       {"cycles", "cycles:ppH", "cpu-cycles:u", "cpu_core/cycles:ppp/",
        "cpu_atom/cycles/P", "cycles/period=9/u", "cpu/cycles,period=9/"})
    EXPECT_EQ(internal::trace::BaseEventName(name), "cycles") << name;
  EXPECT_EQ(internal::trace::BaseEventName("sched:sched_switch"),
            "sched:sched_switch");
  EXPECT_EQ(internal::trace::BaseEventName("cpu/event=0xc4,umask=0x20/upp"),
            "event=0xc4,umask=0x20");
}

}  // namespace
}  // namespace slimprof::test
