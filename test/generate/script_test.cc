// The text of perf script, in its many shapes.

#include <functional>

#include "absl/strings/str_replace.h"
#include "generate/generate_test.h"
#include "gmock/gmock.h"

namespace slimprof::test {
namespace {

class Script : public GenerateTest {
 protected:
  void SetUp() override {
    GenerateTest::SetUp();
    if (IsSkipped() || HasFatalFailure()) return;
    Build(std::string(kLines) + kFrames, 1, 8);
    Record(false, 300);
    script_ = ReadFile("script");
    expected_ = Ours({"script"});
  }

  // The script, with `edit` applied to the line of each sample.
  std::string Edited(
      const std::function<std::string(const std::string&)>& edit) {
    std::string text;
    for (const absl::string_view line :
         absl::StrSplit(script_, '\n', absl::SkipEmpty()))
      text +=
          (line[0] == 'P' ? std::string(line) : edit(std::string(line))) + "\n";
    return Write("edited", text);
  }

  std::string script_;
  std::string expected_;
};

TEST_F(Script, AnyFieldsMayStandBeforeTheBranches) {
  for (const std::string fields :
       {"br_inst_retired.near_taken:upp: ",
        "    my app  4242 [001]  1.000001:    1000003 branches:u: ",
        " 4242/4243 ", "  cc 77/77  3.5: "})
    EXPECT_EQ(
        Ours({Edited([&](const std::string& line) { return fields + line; })}),
        expected_)
        << fields;
  EXPECT_EQ(
      Ours({Edited([](const std::string& line) { return line.substr(17); })}),
      expected_);
}

TEST_F(Script, AsPeopleSaveAndSendIt) {
  EXPECT_EQ(Ours({Write("a", "\xef\xbb\xbf" + absl::StrReplaceAll(
                                                  script_, {{"\n", "\r\n"}}))}),
            expected_);
  EXPECT_EQ(Ours({Write(
                "a", "# header\n\n" + script_.substr(0, script_.size() - 2))}),
            expected_);
  EXPECT_EQ(Ours({Write("a", absl::StrReplaceAll(
                                 script_, {{"/app\n", "/app (deleted)\n"}}))}),
            expected_);
  EXPECT_TRUE(Fails({"generate", "app", "-o", "out",
                     Write("a", absl::StrReplaceAll(script_, {{"\n", "\r"}}))},
                    "a:1: a bare carriage return"));
  EXPECT_EQ(Shell("xz <script | $0 generate --text app -").out, expected_);
  std::filesystem::copy("app", "renamed");
  EXPECT_EQ(Out(Split("generate --text renamed script")), expected_);
}

TEST_F(Script, TracesAndWeightsAddUp) {
  const std::string thrice =
      Text({"--weighted-input=3," + Write("once", expected_)});
  EXPECT_EQ(
      Ours({Edited([](const std::string& line) { return "3\n" + line; })}),
      thrice);
  EXPECT_EQ(Ours({"--weighted-input=3,script"}), thrice);
  EXPECT_TRUE(
      Fails({"generate", "app", "--weighted-input=0.5,script"},
            "script: the weight of a trace must be a whole number, not 0.5"));
  std::filesystem::rename("script", "first");
  Record(false, 300);  // At other addresses.
  EXPECT_EQ(
      Ours({"--perfscript=first", "--perfscript=script", "--perfdata=data"}),
      thrice);
}

TEST_F(Script, BadAndCutLinesAreReportedAndTheRestIsUsed) {
  const ProgramResult bad = Slimprof(
      {"generate", "--text", "app", Write("a", "what is this\n" + script_)});
  EXPECT_EQ(bad.out, expected_);
  EXPECT_TRUE(Holds(bad.err, "a: byte 0: cannot read \"what is this\""));
  const ProgramResult cut =
      Slimprof({"generate", "--text", "app",
                Write("a", script_ + " 12 0x1/0x2/P/-/-/0 0x55/0x5")});
  EXPECT_EQ(cut.out, expected_);
  EXPECT_TRUE(Holds(cut.err, "the trace is cut"));
}

TEST_F(Script, AnEmptyResultIsAnErrorThatNamesTheCause) {
  const auto fails = [this](const std::string& text, const std::string& cause) {
    return Fails({"generate", "app", Write("a", text)}, cause);
  };
  const size_t samples = script_.find("\n ") + 1;
  EXPECT_TRUE(fails("", "a: the file is empty"));
  EXPECT_TRUE(fails("no trace at all\n", "no sample can be read"));
  EXPECT_TRUE(fails(script_.substr(0, samples), "a: it has no samples"));
  EXPECT_TRUE(fails(script_.substr(samples), "--show-mmap-events"));
  EXPECT_TRUE(fails(absl::StrReplaceAll(script_, {{"/app\n", "/other\n"}}),
                    "no mapping of app; its samples are in /"));
  EXPECT_TRUE(fails("1\n10-20:3\n0\n1\n20->10:3\n",
                    "a:5: this is the text of create_llvm_prof"));
  EXPECT_TRUE(
      fails("2\n10-20:3\n", "expected FIRST-LAST:COUNT, but found the end"));
  EXPECT_TRUE(Fails(Split("generate app script --pid=1"), "in the process 1"));
  Build(std::string(kLines) + "-O0", 2, 40);
  EXPECT_TRUE(
      Fails(Split("generate app script"), "it is a trace of another build"));
}

TEST_F(Script, AddressesAloneGiveAnEstimateAndANote) {
  Write("app.c",
        "volatile int a, b, c;\nint main(void) {\n  a = 1;\n  b = 2;\n  if "
        "(c)\n    a = 3;\n  return 0;\n}\n");
  Run(Split("clang-22 -O1 -g -no-pie app.c -o app"));
  const std::string symbols = Run({"nm", "app"});
  const std::string main = symbols.substr(symbols.find(" T main") - 6, 6);
  const ProgramResult result =
      Slimprof({"generate", "--text", "--allow-thin", "app",
                Write("a", "  " + main + "\n  " + main + "\n")});
  EXPECT_TRUE(Holds(result.err,
                    "2 samples read, 2 (100.0%) in app, 2 used\nnote: the "
                    "samples have no branches"));
  EXPECT_TRUE(Holds(result.err, "perf record -b"));
  // The samples of the first block tell that the others may have run too.
  EXPECT_THAT(result.out,
              testing::MatchesRegex(
                  "main:[0-9]+:[1-9][0-9]*\n( [1-5]: [1-9][0-9]*\n){5}"));
}

TEST_F(Script, AnotherProgramAtTheSameAddressesIsNotTakenForTheBinary) {
  Build(std::string(kLines) + "-no-pie -O1", 5, 12);
  std::filesystem::rename("app", "other");
  Record(false, 100, "./other");
  const std::string other =
      absl::StrReplaceAll(ReadFile("script"), {{"4242/4242", "7/7"}});
  Build(std::string(kLines) + "-no-pie");
  Record(false, 100);
  const ProgramResult result = Slimprof(
      {"generate", "--text", "app", Write("both", ReadFile("script") + other)});
  EXPECT_EQ(result.out, Ours({"script"}));
  EXPECT_TRUE(Holds(result.err, "--show-task-events"));
  EXPECT_TRUE(Fails({"generate", "app", Write("a", other), "--pid=1"},
                    "no mapping of app in the process 1"));
}

TEST_F(Script, TheFileThatRanTellsItsBuildAndIsNotReplaced) {
  std::filesystem::create_directory("new");
  Write("app.c", ReadFile("app.c") + "int more;\n");
  Run(Split(std::string(kLines) + kFrames + "app.c -o new/app"));
  Write("later", script_);
  EXPECT_TRUE(Fails(Split("generate new/app later"), "has the build id"));
  EXPECT_TRUE(Fails(Split("generate app script -o new/app"),
                    "new/app: the output would replace an ELF file"));
  Out(Split("generate app script --skip-symbolization -o counts"));
  Build(std::string(kLines) + "-O0", 2, 40);
  EXPECT_TRUE(Fails(Split("generate app counts"), "of another build"));
}

TEST_F(Script, SamplesWithoutBranchesAreDroppedIfOthersHaveThem) {
  const std::string last = script_.substr(script_.rfind("\n ") + 1, 17) + "\n";
  const ProgramResult result =
      Slimprof({"generate", "--text", "app", Write("a", script_ + last)});
  EXPECT_EQ(result.out, expected_);
  EXPECT_TRUE(Holds(result.err, "dropped 1 (0.3%) without branches"));
}

}  // namespace
}  // namespace slimprof::test
