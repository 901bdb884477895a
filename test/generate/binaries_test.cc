// Profiles without contexts, of programs that are built in many ways.

#include <regex>

#include "absl/strings/str_replace.h"
#include "generate/generate_test.h"
#include "program/assembly.h"
#include "slimprof/backends/sortedvec.h"
#include "slimprof/generate.h"
#include "slimprof/write.h"

namespace slimprof::test {
namespace {

using Binaries = GenerateTest;

class Builds : public GenerateTest,
               public testing::WithParamInterface<const char*> {};

TEST_P(Builds, GiveLlvmsProfile) {
  REQUIRE_PROGRAM(Split(GetParam())[0]);
  REQUIRE_PROGRAM("ld.lld-22");
  Build(GetParam(), std::string_view(GetParam()).size());
  Record();
  ExpectLlvms();
  EXPECT_TRUE(SameBytes(Ours({"data"}), Ours({"script"})));
}

INSTANTIATE_TEST_SUITE_P(
    All, Builds,
    testing::Values(
        "clang-22 -O0 -g", kLines, kProbes,
        "clang-22 -O1 -gdwarf-4 -no-pie -fdebug-info-for-profiling",
        "clang-22 -O3 -gline-tables-only -fdebug-info-for-profiling "
        "-Wl,-z,noseparate-code",
        "clang-22 -O2 -g -gz=zlib -fuse-ld=lld -funique-internal-linkage-names",
        "clang-22 -O2 -g -gsplit-dwarf", "clang-22 -O2 -gdwarf-4 -gsplit-dwarf",
        "clang-22 -O2 -g -fdebug-info-for-profiling -mllvm "
        "-enable-fs-discriminator",
        "clang-22 -O2 -g -fbasic-block-sections=all -fuse-ld=lld",
        "clang-22 -O2 -g -fpseudo-probe-for-profiling -flto=thin -fuse-ld=lld "
        "-Wl,--strip-debug",
        "clang++-22 -xc++ -O2 -g -fpseudo-probe-for-profiling "
        "-ffunction-sections",
        "gcc-12 -O0 -g", "gcc-12 -O2 -g", "gcc-12 -xc++ -O3 -gdwarf-4 -no-pie",
        "gcc-12 -O2 -g -flto"));

TEST_F(Binaries, FlagsDoWhatTheyDoInLlvm) {
  for (const char* build : {kLines, kProbes}) {
    Build(build);
    Record(false, 60);
    for (const char* flags :
         {"--fill-zero-for-all-funcs", "--update-total-samples",
          "--use-dwarf-correlation",
          "--trim-cold-profile --profile-summary-cold-count=500",
          "--load-function-from-symbol=0", "--skip-symbolization",
          "--skip-symbolization --use-offset=0"})
      ExpectLlvms(flags);
    Out({"generate", "app", "data", "--skip-symbolization", "-o", "counts"});
    ExpectLlvms("", "--unsymbolized-profile=counts");
    const Words words = Split(
        "--binary=app --ps=script --populate-profile-symbol-list "
        "--show-density -o");
    EXPECT_EQ(Out(Words{"generate"} + words + Words{"ours"}),
              Run(Words{"llvm-profgen-22"} + words + Words{"theirs"}));
    for (const char* flag : {"--show-prof-sym-list", "--detailed-summary"})
      EXPECT_EQ(Out({"show", flag, "ours"}), Out({"show", flag, "theirs"}));
  }
}

TEST_F(Binaries, ASharedLibraryAndStaticFunctionsOfOneName) {
  Build(std::string(kLines) + "-shared -fPIC -DLIBRARY");
  Write("other.c",
        "static int f1(int x) { return x % 7; }\nint (*unused)(int) = f1;\n");
  Run(Split(std::string(kLines) +
            "-shared -fPIC -DLIBRARY other.c app.c -o app"));
  Write("main.c", "int run(void);\nint main(void) { return run(); }\n");
  Run(Split("clang-22 main.c ./app -o main"));
  Record(false, 600, "./main");
  ExpectLlvms();
}

TEST_F(Binaries, LinesOfDiscardedFunctionsAreNotMistakenForOthers) {
  Build(std::string(kLines) + "-ffunction-sections -Wl,--gc-sections");
  Record();
  const std::string expected = Ours({"script"});
  std::string unused = "void unused(void) {\n";
  for (int i = 0; i < 1500; ++i) unused += absl::StrCat("  sink += ", i, ";\n");
  Write("app.c", ReadFile("app.c") + unused + "}\n");
  Run(Split(std::string(kLines) +
            "-ffunction-sections -Wl,--gc-sections app.c -o app"));
  EXPECT_TRUE(SameBytes(Ours({"script"}), expected));
}

TEST_F(Binaries, AArch64) {
  REQUIRE_PROGRAM("ld.lld-22");
  Build(std::string(kLines) +
        "--target=aarch64-linux-gnu -mno-outline-atomics -nostdlib -static "
        "-fuse-ld=lld -Wl,-e,main");
  // Each call and jump, after the few instructions before it, whether or not
  // they can run.
  std::string script;
  std::vector<std::string> addresses;
  for (const absl::string_view line : absl::StrSplit(
           Run(Split("llvm-objdump-22 -d --no-show-raw-insn app")), '\n')) {
    const Words words =
        absl::StrSplit(line, absl::ByAnyChar(" \t:"), absl::SkipEmpty());
    if (words.size() < 2 || line[0] != ' ') continue;
    addresses.push_back("0x" + words[0]);
    if (addresses.size() < 9 ||
        (words[1] != "bl" && words[1] != "b" && !words[1].starts_with("b.")))
      continue;
    absl::StrAppend(&script, " 0 ", addresses.back(), "/", words[2],
                    "/P/-/-/0  ", addresses[0], "/",
                    addresses[addresses.size() - 2 - (addresses.size() % 7)],
                    "/P/-/-/0\n");
  }
  Write("script", script);
  ExpectLlvms();
}

TEST_F(Binaries, AKernelIsFoundByItsMapping) {
  Build(std::string(kLines) + "-no-pie");
  Record();
  const std::string script = ReadFile("script");
  Write("kernel",
        "PERF_RECORD_MMAP -1/0: [0x401000(0x100000) @ 0x7777]: x "
        "[kernel.kallsyms]_text\n" +
            script.substr(script.find("\n ") + 1));
  ExpectLlvms("--kernel", "--perfscript=kernel");
  const std::string expected = Ours({"script"});
  std::filesystem::rename("app", "vmlinux");
  EXPECT_EQ(Out({"generate", "--text", "vmlinux", "kernel"}), expected);
}

TEST_F(Binaries, ADebugFileIsFoundByFlagLinkOrBuildId) {
  Build(kLines);
  Record();
  const std::string expected = Ours({"data"});
  Run(Split("objcopy --only-keep-debug app app.debug"));
  Run(Split("strip --strip-debug app"));
  EXPECT_TRUE(
      Fails({"generate", "app", "data"}, "app: it has no debug information"));
  EXPECT_TRUE(Fails({"generate", "app", "data"}, "-g (GCC) or CARGO_"));
  Run(Split("strip app"));
  EXPECT_TRUE(Fails({"generate", "app", "data"}, "--debug-binary"));
  EXPECT_EQ(Ours({"data", "--debug-binary=app.debug"}), expected);
  EXPECT_TRUE(Fails({"generate", "app.debug", "data"}, "it has no code"));

  const std::string notes = Run(Split("readelf -n app"));
  const std::string id = notes.substr(notes.find("Build ID: ") + 10, 40);
  std::filesystem::create_directories("ids/.build-id/" + id.substr(0, 2));
  Write(absl::StrCat("ids/.build-id/", id.substr(0, 2), "/", id.substr(2),
                     ".debug"),
        ReadFile("app.debug"));
  EXPECT_EQ(Ours({"data", "--debug-file-directory=ids"}), expected);
  Run(Split("objcopy --add-gnu-debuglink=app.debug app"));
  EXPECT_EQ(Ours({"data"}), expected);

  Run(Split(std::string(kLines) + "-O1 app.c -o other"));
  EXPECT_TRUE(Fails({"generate", "app", "data", "--debug-binary=other"},
                    "has the build id"));
}

TEST_F(Binaries, WhatCannotBeReadIsNamed) {
  Run(Split("clang-22 -O2 -g -gsplit-dwarf -c " +
            Write("app.c", bench::RandomProgram(1, 9))));
  Run(Split("clang-22 app.o -o app"));
  Record();
  const std::string expected = Ours({"data"});
  EXPECT_TRUE(Fails({"generate", "app.o", "data"}, "it is not linked"));
  EXPECT_TRUE(
      Fails({"generate", "data", "app"}, "not an ELF file: it is perf.data"));
  EXPECT_TRUE(Fails({"generate", "app", "app"}, "not a trace: it is an ELF"));
  EXPECT_TRUE(
      Fails({"generate", Write("cut", ReadFile("app").substr(0, 9000)), "data"},
            "is cut"));
  EXPECT_TRUE(Fails({"generate", "--binary=app", "--binary=app.o", "data"},
                    "given twice"));
  EXPECT_TRUE(Fails({"generate", "app", "data", "-o", "app"},
                    "would replace its input"));
  Run(Split("llvm-dwp-22 app.dwo -o package"));
  std::filesystem::remove("app.dwo");
  EXPECT_TRUE(Fails({"generate", "app", "data"}, "app.dwo\" cannot be found"));
  EXPECT_TRUE(SameBytes(Ours({"data", "--dwp=package"}), expected));
  EXPECT_TRUE(Fails({"generate", "app", "data", "--dwp=app.o"},
                    "app.o: it is not a .dwp"));
}

TEST_F(Binaries, ASplitUnitIsFoundFromTheCurrentDirectory) {
  std::filesystem::create_directory("objects");
  std::filesystem::create_directory("bin");
  Write("app.c", bench::RandomProgram(1, 5));
  Run(Split(
      std::string(kLines) +
      "-gsplit-dwarf -fdebug-compilation-dir=. -c app.c -o objects/app.o"));
  Run(Split("clang-22 objects/app.o -o bin/app"));
  std::filesystem::create_symlink("bin/app", "app");
  Record(false, 60);
  ExpectLlvms();
}

TEST_F(Binaries, LinesThatCountFromNowhereAreRefused) {
  const std::string build = "clang-22 -O2 -gline-tables-only";
  Build(build, 1, 9);
  Record(false, 60);
  EXPECT_TRUE(Fails({"generate", "app", "data"}, "-fdebug-info-for-profiling"));
  Build(build + " -fdebug-info-for-profiling", 1, 9);
  Record(false, 60);
  Out({"generate", "app", "data"});
}

TEST_F(Binaries, ProbesNeedDebugInformationOnlyWhenTheyAreCompiled) {
  Build(kProbes, 1, 8);
  Record(false, 100);
  const std::string expected = Ours({"data"});
  Run(Split("strip --strip-debug app"));
  EXPECT_EQ(Ours({"data", "--strict"}), expected);

  Build(std::string(kProbes) + "-g0", 1, 8);
  Record(false, 100);
  EXPECT_TRUE(Fails(Split("generate app data"), "add -gline-tables-only"));

  Write("other.c",
        "int puts(const char*);\nvoid other(void) { puts(\"\"); }\n");
  Run(Split(std::string(kProbes) + "-c other.c"));
  Build(std::string(kProbes) + "-g0 other.o", 1, 8);
  Record(false, 100);
  EXPECT_TRUE(
      Holds(Warnings(Split("generate app data")), "add -gline-tables-only"));
}

TEST_F(Binaries, TheOffsetOfAMappingWithoutPieDoesNotMatter) {
  Build(std::string(kLines) + "-no-pie", 1, 5);
  Record(false, 60);
  const std::string moved =
      absl::StrReplaceAll(ReadFile("script"), {{"@ 0x1000 ", "@ 0x2000 "}});
  EXPECT_NE(moved, ReadFile("script"));
  EXPECT_EQ(Ours({Write("moved", moved)}), Ours({"script"}));
}

TEST_F(Binaries, TwoSegmentsThatBeginInOnePage) {
  REQUIRE_PROGRAM("ld.lld-22");
  Write("app.c", R"(volatile unsigned sink;
__attribute__((noinline, section(".far"))) void far(void) { ++sink; }
int main(void) {
  for (;;) far();
}
)");
  Write("layout",
        "SECTIONS { .far 0x800e00 : { *(.far) } } INSERT AFTER .bss;");
  for (const char* kind : {"-pie", "-no-pie"}) {
    Run(Split(absl::StrCat(kLines, "-fuse-ld=lld -Wl,-T,layout app.c -o app ",
                           kind)));
    Record(false, 20);
    const std::string text = Ours({"data", "--strict"});
    EXPECT_TRUE(Holds(text, " far:")) << kind;
    EXPECT_TRUE(Holds("\n" + text, "\nfar:")) << kind;
  }
}

TEST_F(Binaries, AnUnrolledLineFarAboveItsCallsGetsTheirSum) {
  // The discriminator 17 says that there are 4 copies.
  Link("app", WithDwarf("clang", R"(f: .loc 1 11 discriminator 17
call g; call g; call g; call g
.loc 1 12 discriminator 0; ret
.Lf:
.org 0x20, 0x90
g: .loc 1 11; ret
.Lg:
)",
                        {{"f"}, {"g"}}));
  // The text of a profile in which the first two copies ran so often.
  const auto with_runs = [this](int first, int second) {
    return Ours({"--use-offset=0",
                 Write("counts", absl::StrCat("2\n1000-1000:", first,
                                              "\n1005-1005:", second,
                                              "\n2\n1000->1020:", first,
                                              "\n1005->1020:", second, "\n"))});
  };
  EXPECT_TRUE(Holds(with_runs(100, 10), " 1: 110 g:110\n"));
  EXPECT_TRUE(Holds(with_runs(100, 100), " 1: 400 g:200\n"));
  EXPECT_TRUE(Holds(with_runs(10, 1), " 1: 40 g:11\n"));
}

TEST_F(Binaries, AnUnrolledLineThatMostlySkipsItsCallKeepsItsCount) {
  // Both copies run 1,000 times, and each makes its call 100 times.
  Link("app", WithDwarf("clang", R"(f: .loc 1 11 discriminator 9
je 1f; call g
1: je 2f; call g
2: .loc 1 12 discriminator 0; ret
.Lf:
.org 0x20, 0x90
g: .loc 1 11; ret
.Lg:
)",
                        {{"f"}, {"g"}}));
  const std::string counts = Write("counts", R"(4
1000-1000:1000
1002-1002:100
1007-1007:1000
1009-1009:100
2
1002->1020:100
1009->1020:100
)");
  EXPECT_TRUE(Holds(Ours({"--use-offset=0", counts}), " 1: 2000 g:200\n"));
}

TEST_F(Binaries, ThePathFromAHotLoopPrefersAReturnToAnAbort) {
  // The loop of line 2 is left through lines 3 and 4, or through line 5.
  const auto ending_in = [this](const std::string& line4) {
    Link("app", WithDwarf("clang", R"(f: .loc 1 11; je 3f
1: .loc 1 12; jo 2f; jne 1b
.loc 1 13; je 4f
4: .loc 1 14; )" + line4 + R"(
3: .loc 1 16; ret
2: .loc 1 15; call g
.Lf:
.org 0x20, 0x90
g: .loc 1 11; ud2
.Lg:
)",
                          {{"f"}, {"g"}}));
    return Ours({"--use-offset=0", Write("counts", "1\n1002-1004:1000\n0\n")});
  };
  EXPECT_TRUE(
      Holds(ending_in("ret"), " 1: 1\n 2: 1000\n 3: 1\n 4: 1\n 5: 0\n 6: 0\n"));
  EXPECT_TRUE(Holds(ending_in("jmp 1b"),
                    " 1: 1\n 2: 1000\n 3: 0\n 4: 0\n 5: 1\n 6: 0\n"));
}

TEST_F(Binaries, AnUndecodableInstructionIsNamed) {
  Link("app", WithDwarf("clang", "f: .loc 1 11; nop; .byte 0x06; ret\n.Lf:\n",
                        {{"f"}}));
  EXPECT_TRUE(Fails(
      {"generate", "app",
       Write("script", " 1001 0x1001/0x1001/P/-/-/0  0x1002/0x1001/P/-/-/0\n")},
      "the instruction at 0x1001 cannot be decoded"));
}

TEST_F(Binaries, ClangFindsTheBodyOfACoroutine) {
  Write("app.c", R"(#include <coroutine>
struct Task {
  struct promise_type {
    Task get_return_object() { return {std::coroutine_handle<promise_type>::from_promise(*this)}; }
    std::suspend_always initial_suspend() { return {}; }
    std::suspend_always final_suspend() noexcept { return {}; }
    void return_void() {}
    void unhandled_exception() {}
  };
  std::coroutine_handle<> handle;
};
volatile unsigned sink;
__attribute__((noinline)) Task Count() {
  for (;;) {
    sink = sink + 1;
    co_await std::suspend_always();
  }
}
int main() {
  for (const Task task = Count();;) task.handle.resume();
}
)");
  const std::string build =
      absl::StrCat(kLines, kFrames, "-xc++ -std=c++20 -fno-exceptions app.c ");
  Run(Split(build + "-lstdc++ -Wl,-z,now -o app"));
  for (const bool stacks : {false, true}) {
    Record(stacks, 60);
    Write("profile",
          Ours({"data", "--sample-profile-hot-inline-threshold=0",
                "--csspgo-preinliner-multiplier-for-previous-inlining=0"}));
    EXPECT_EQ(ReadFile("profile").find(".resume"), std::string::npos);
    const std::string remarks =
        RunProgram(Split(build + "-c -fprofile-sample-use=profile "
                                 "-Rpass-analysis=sample-profile"))
            .err;
    EXPECT_TRUE(std::regex_search(
        remarks, std::regex("app.c:15:\\d+: remark: Applied [1-9]")))
        << remarks << ReadFile("profile");
  }
}

TEST_F(Binaries, VtableAccesses) {
  Write("app.c",
        "struct A { virtual int f(); };\nint A::f() { return 1; }\nA a;\nA* "
        "volatile p = &a;\n"
        "int main() {\n  for (;;) p->f();\n}\n");
  Run(Split("clang++-22 -xc++ -O1 -g -no-pie app.c -o app"));
  Record(false, 5);
  const auto address = [symbols = Run({"nm", "app"})](const char* name) {
    return std::stoull(symbols.substr(symbols.find(name) - 18, 16), nullptr,
                       16);
  };
  const std::string line = absl::StrCat(
      "1 0x2 [0x30]: PERF_RECORD_SAMPLE(IP, 0x4002): 4242/4242: 0x",
      absl::Hex(address(" main\n")), " period: 1 addr: 0x",
      absl::Hex(address(" _ZTV1A\n") + 16), "\n");
  Write("loads", line + line);
  ExpectLlvms(
      "--data-access-perftrace=loads --extbinary-write-vtable-type-prof");
  EXPECT_TRUE(
      Holds(Ours({"script", "--data-access-perftrace=loads"}), "_ZTV1A:2"));
}

TEST_F(Binaries, TheFlagsOfMergeTheLinkAndTheLibrary) {
  Build(kLines);
  Record();
  Out({"generate", "app", "data", "-o", "whole"});
  const Words flags = {"--function=f1",
                       "--scale=0.5",
                       "-r",
                       Write("map", "f4 f100\n"),
                       "--convert-sample-profile-layout=flat",
                       "--use-md5"};
  EXPECT_TRUE(SameBytes(Out(Words{"generate", "app", "data"} + flags),
                        Out(Words{"merge", "whole"} + flags)));
  std::filesystem::create_symlink(BuiltProgram("slimprof"), "llvm-profgen");
  EXPECT_EQ(Run(Split("./llvm-profgen --binary app --perfdata data "
                      "--format=binary --output -")),
            Out({"merge", "--binary", "whole"}));

  GenerateReport report;
  const Profile profile = Value(GenerateProfile(
      "app", {{"data"}}, SortedVecBackend(), {.report = &report}));
  EXPECT_TRUE(SameBytes(Value(SerializeProfile(profile)), ReadFile("whole")));
  EXPECT_EQ(report.samples, 600);
  EXPECT_EQ(report.used + report.dropped.at(0).samples, 600);
}

}  // namespace
}  // namespace slimprof::test
