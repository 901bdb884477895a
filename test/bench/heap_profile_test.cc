// pprof itself is the judge of the heap profiles.

#include <filesystem>
#include <map>

#include "bench/bench_test.h"

namespace slimprof::test {
namespace {

class HeapProfileTest : public Bench {
 protected:
  Json Profile(const std::string& backend, const std::string& path) const {
    return Rows("bench_read", {"--backend=" + backend, "--measure=heap",
                               "--heap-profile=" + dir_.Path("hp"), path})
        .at(0);
  }

  // The retained bytes of a row's chief sites, by purpose.
  static std::map<std::string, double> Purposes(const Json& row) {
    std::map<std::string, double> bytes;
    for (const Json& site : row["sites"])
      bytes[site["purpose"]] += site["retained_bytes"].get<double>();
    return bytes;
  }

  // The bytes that `go tool pprof -top` gives each function for itself.
  static std::map<std::string, double> Top(Words words) {
    words.insert(words.begin(),
                 {"go", "tool", "pprof", "-top", "-unit=B", "-nodefraction=0"});
    const ProgramResult result = RunProgram(words);
    EXPECT_EQ(result.status, 0);
    EXPECT_EQ(result.err, "");
    std::map<std::string, double> sites;
    for (const absl::string_view line : absl::StrSplit(result.out, '\n')) {
      const Words fields = absl::StrSplit(line, ' ', absl::SkipEmpty());
      if (fields.size() == 6 && fields[1].ends_with('%'))
        sites[fields[5]] = std::stod(fields[0]);
    }
    return sites;
  }
  static double Sum(const std::map<std::string, double>& sites) {
    double sum = 0;
    for (const auto& [function, bytes] : sites) sum += bytes;
    return sum;
  }
};

TEST_F(HeapProfileTest, PprofSeesAllTheBytesFromTheFileAlone) {
  REQUIRE_PROGRAM("go");
  const std::string path = Generate("cpp", "400");
  for (const char* backend : {"sortedvec", "arena", "lazy"}) {
    SCOPED_TRACE(backend);
    const Json row = Profile(backend, path);
    const double retained =
        row["heap_bytes"].get<double>() + row["mapped_bytes"].get<double>();
    EXPECT_NEAR(Sum(Top({row["heap_profile"]})) / retained, 1, 0.01);
    EXPECT_NEAR(Sum(Top({row["peak_heap_profile"]})) /
                    row["peak_heap_bytes"].get<double>(),
                1, 0.01);
  }
}

TEST_F(HeapProfileTest, TheSitesTellThePurposesApart) {
  REQUIRE_PROGRAM("go");
  const Json row = Profile("sortedvec", Generate("cpp", "400"));
  for (const char* purpose : {"names", "nodes"}) {
    EXPECT_NEAR(Sum(Top({std::string("-tagfocus=purpose=^") + purpose + "$",
                         row["heap_profile"]})) /
                    row[purpose + std::string("_bytes")].get<double>(),
                1, 0.15)
        << purpose;
  }
  auto sites = Top({row["heap_profile"]});
  for (const char* site : {"NewNode", "AddRecords", "IndexInlinees"}) {
    EXPECT_TRUE(std::ranges::any_of(sites, [&](const auto& entry) {
      return entry.first.ends_with(site);
    })) << site;
  }
  EXPECT_EQ(row["sites"][0]["function"],
            "slimprof::internal::MapStore::NewNode");
  EXPECT_EQ(row["sites"][0]["retained_bytes"],
            sites["slimprof::internal::MapStore::NewNode"]);
}

TEST_F(HeapProfileTest, Llvm22CostsWhatLlvmDoesInEachRole) {
  REQUIRE_THAT(HasProgram(BuiltProgram("bench_read_llvm")), "llvm-22-dev");
  const std::string path = Generate("kernel", "200");
  const Json llvm = Profile("llvm", path);
  const Json model = Profile("llvm22", path);
  const auto retained = [](const Json& row) {
    return row["heap_bytes"].get<double>() + row["mapped_bytes"].get<double>();
  };
  EXPECT_NEAR(retained(model) / retained(llvm), 1, 0.1);
  auto theirs = Purposes(llvm);
  auto ours = Purposes(model);
  for (const char* role : {"records", "call sites", "call targets"})
    EXPECT_NEAR(ours[role] / theirs[role], 1, 0.02) << role;
  // LLVM's nodes lie in these two maps.
  EXPECT_NEAR((ours["nodes"] + ours["callees"] + ours["functions"]) /
                  (theirs["callees"] + theirs["functions"]),
              1, 0.05);
  EXPECT_GT(ours["callees"], 0);
  EXPECT_GT(theirs["functions"], 0);
}

TEST_F(HeapProfileTest, TwoEqualRunsDoNotDifferAndTwoBackendsDo) {
  REQUIRE_PROGRAM("go");
  const std::string path = Generate("kernel", "200");
  const std::string first = Profile("flatmap", path)["heap_profile"];
  EXPECT_TRUE(
      Top({"-diff_base=" + first, Profile("flatmap", path)["heap_profile"]})
          .empty());
  EXPECT_GT(Sum(Top({"-diff_base=" + first,
                     Profile("densemap", path)["heap_profile"]})),
            0);
}

TEST_F(HeapProfileTest, NamesItsOwnFilesAndLeavesTheOthers) {
  const Words stale = {dir_.Write("hp.arena.0001.heap", "1"),
                       dir_.Write("hp.arena.0002.peak", "2")};
  const std::string path = dir_.Write("in", "f:1:1\n 1: 1\n");
  const Json row = Profile("arena", path);
  EXPECT_EQ(row["heap_profile"], dir_.Path("hp.arena.0003.heap"));
  EXPECT_EQ(row["peak_heap_profile"], dir_.Path("hp.arena.0003.peak"));
  EXPECT_EQ(ReadFile(stale[0]) + ReadFile(stale[1]), "12");
  EXPECT_TRUE(Holds(BenchRead({"--heap-profile=" + dir_.Path("hp"), path}).out,
                    "Allocation sites of arena:"));
  EXPECT_TRUE(
      Holds(BenchRead({"--heap-profile=" + dir_.Path("absent/hp"), path}).err,
            "absent/hp.arena.0001.heap: No such file"));
}

}  // namespace
}  // namespace slimprof::test
