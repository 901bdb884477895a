// The place of each address, with llvm-symbolizer as the judge.

#include <filesystem>
#include <string>
#include <vector>

#include "absl/strings/str_join.h"
#include "nlohmann/json.hpp"
#include "program/program_test.h"

namespace slimprof::test {
namespace {

// `mix` has several ranges, and `rare` another section.
constexpr const char* kInlining = R"(volatile unsigned sink;
struct Pair { unsigned a, b; };
static inline unsigned half(unsigned x) {
  return x / 2 + sink;
}
static inline unsigned mix(unsigned x) {
  if (__builtin_expect(x == 77, 0))
    sink = half(x) * half(sink);
  return x * 31 + sink;
}
__attribute__((noinline, section(".text.rare"))) void rare(struct Pair* p) {
  sink = mix(p->a);
  sink = mix(p->b);
}
int main(void) {
  for (unsigned i = 0; i < sink; ++i)
    sink += mix(i);
  return 0;
}
)";

class Places : public ProgramTest {
 protected:
  void Shell(const std::string& commands) const {
    dir_.Write("a.c", kInlining);
    const ProgramResult result = RunProgram(
        {"sh", "-ec", absl::StrCat("cd ", dir_.path(), "; ", commands)});
    ASSERT_EQ(result.status, 0) << result.err;
  }

  // For each instruction of the two functions, "mix:2 main:3 ".
  static std::vector<std::string> Ours(program::Program& app,
                                       std::string* addresses = nullptr) {
    std::vector<std::string> places;
    for (const program::CodeSymbol& symbol : app.image().symbols()) {
      const std::string_view name = symbol.name;
      if (name != "main" && name != "rare") continue;
      app.code().ForEach(
          {symbol.address, symbol.address + symbol.size},
          [&](program::Address at, program::Instruction) {
            std::string& text = places.emplace_back();
            for (program::Place place = app.functions().PlaceOf(at);
                 place.scope != internal::kNoContext;) {
              const auto scope = app.debug().scopes().vertex(place.scope);
              absl::StrAppend(&text, app.names()->ToString(scope.name), ":",
                              place.where.line, " ");
              place = {scope.parent, scope.call_site};
            }
            if (addresses != nullptr)
              absl::StrAppend(addresses, app.image().base() + at, "\n");
            return true;
          });
    }
    return places;
  }

  static std::vector<std::string> Llvms(const std::string& path,
                                        const std::string& addresses) {
    std::vector<std::string> places;
    for (const absl::string_view line : absl::StrSplit(
             RunProgram(
                 {"llvm-symbolizer-22", "--output-style=JSON", "-e", path},
                 addresses)
                 .out,
             '\n', absl::SkipEmpty())) {
      std::string& text = places.emplace_back();
      const nlohmann::json answer = nlohmann::json::parse(line);
      for (const nlohmann::json& frame : answer["Symbol"]) {
        absl::StrAppend(
            &text, frame["FunctionName"].get<std::string>(), ":",
            (frame["Line"].get<int>() - frame["StartLine"].get<int>()) & 0xffff,
            " ");
      }
    }
    return places;
  }

  // `change` runs after the judge has seen the program.
  void ExpectLlvms(const std::string& compile, const std::string& change = "") {
    SCOPED_TRACE(compile + "; " + change);
    Shell("rm -f *.dwo *.dwp; " + compile +
          " -O2 -c a.c; clang-22 a.o -Wl,--build-id -o app");
    std::string addresses;
    Ours(*Open(), &addresses);
    const std::vector<std::string> expected = Llvms(path_, addresses);
    ASSERT_TRUE(Holds(absl::StrJoin(expected, "|"), "half:1 mix:2 rare:"));
    Shell(change);
    const auto app = Open();
    EXPECT_EQ(Ours(*app), expected);
    EXPECT_OK(app->CheckLookups(
        [](std::string_view warning) { ADD_FAILURE() << warning; }));
  }

  void SetUp() override {
    ProgramTest::SetUp();
    REQUIRE_PROGRAM("llvm-symbolizer-22");
    REQUIRE_PROGRAM("gcc-12");
  }
};

TEST_F(Places, InEveryFormOfDwarf) {
  for (const char* compile :
       {"clang-22 -gdwarf-3", "clang-22 -gdwarf-5 -gdwarf64",
        "gcc-12 -gdwarf-4", "gcc-12 -gdwarf-5",
        "clang-22 -g -mllvm -minimize-addr-in-v5=Disabled"})
    ExpectLlvms(compile);
  ExpectLlvms("clang-22 -g",
              "llvm-objcopy-22 --compress-debug-sections=zstd app");
}

TEST_F(Places, InSplitUnits) {
  for (const char* compile :
       {"clang-22 -gdwarf-4 -gsplit-dwarf -fsplit-dwarf-inlining",
        "clang-22 -gdwarf-4 -gsplit-dwarf=single",
        "clang-22 -g -gsplit-dwarf=single", "gcc-12 -gdwarf-4 -gsplit-dwarf",
        "gcc-12 -g -gsplit-dwarf"})
    ExpectLlvms(compile);
  ExpectLlvms("clang-22 -g -gsplit-dwarf",
              "llvm-objcopy-22 --compress-debug-sections=zstd a.dwo");
}

TEST_F(Places, InAPackage) {
  REQUIRE_PROGRAM("llvm-dwp-22");
  for (const std::string compile :
       {"clang-22 -gdwarf-4 -gsplit-dwarf", "clang-22 -g -gsplit-dwarf"}) {
    ExpectLlvms(compile, "sed s/mix/other/ a.c > b.c; " + compile +
                             " -O1 -c b.c; llvm-dwp-22 b.dwo a.dwo -o app.dwp; "
                             "rm a.dwo");
  }
  const std::vector<std::string> expected = Ours(*Open());
  Shell("mv app.dwp elsewhere; llvm-dwp-22 b.dwo -o app.dwp");
  const auto packaged = Value(program::Program::Open(
      path_, {.debug = {.package = dir_.path() + "/elsewhere"}}));
  EXPECT_EQ(Ours(*packaged), expected);
  const auto stale = Open();
  Ours(*stale);
  EXPECT_TRUE(Holds(stale->debug().unusable_units().at(0),
                    "app.dwp: it lacks \"a.dwo\""));
}

TEST_F(Places, InWhatDwzHasMovedToAnotherFile) {
  REQUIRE_PROGRAM("dwz");
  // The two programs share the declarations of a header.
  const std::string compile =
      "sed -n '1,10p' a.c > a.h; sed -i '1,10d; 11i #include \"a.h\"' a.c; "
      "gcc-12 -g";
  for (const std::string form : {"", "-5"}) {
    ExpectLlvms(compile,
                "cp app other; dwz " + form +
                    " -m shared -M /usr/lib/debug/.dwz/shared app other");
    const std::vector<std::string> expected = Ours(*Open());
    Shell("mkdir -p root/.dwz; mv shared root/.dwz");
    EXPECT_ERROR(program::Program::Open(path_, {}),
                 "is in /usr/lib/debug/.dwz/shared, which is missing");
    const auto app = Value(program::Program::Open(
        path_, {.debug = {.directory = dir_.path() + "/root"}}));
    EXPECT_EQ(Ours(*app), expected);
  }
}

TEST_F(Places, AFormThatLibdwLacksIsNamed) {
  Shell(
      "clang-22 -O2 -g -gsplit-dwarf -mllvm -minimize-addr-in-v5=Form -c a.c; "
      "clang-22 a.o -o app");
  const auto app = Open();
  Ours(*app);
  EXPECT_ERROR(app->functions().status(),
               "minimize-addr-in-v5=Form is not supported");
}

// Each gives an answer or an error, which the sanitizers watch.
TEST_F(Places, DamagedSectionsDoNoHarm) {
  REQUIRE_PROGRAM("llvm-dwp-22");
  Shell(
      "clang-22 -O2 -g -gsplit-dwarf -c a.c; clang-22 a.o -o app; "
      "llvm-dwp-22 a.dwo -o app.dwp; rm a.dwo");
  int errors = 0;
  for (const std::string name : {"app", "app.dwp"}) {
    const std::string path = dir_.path() + "/" + name;
    const std::string whole = ReadFile(path);
    std::vector<std::pair<size_t, size_t>> parts;
    const auto file = Value(program::ElfFile::Open(dir_.Write("copy", whole)));
    for (const program::Section& section : file->sections()) {
      if (section.name.starts_with(".debug_") &&
          section.name.find("loc") == std::string::npos)
        parts.emplace_back(whole.find(Value(file->Contents(section))),
                           section.size);
    }
    for (const auto& [begin, size] : parts) {
      for (size_t at = begin; at < begin + size; at += 3) {
        std::string damaged = whole;
        damaged[at] ^= '\x85';
        dir_.Write(name, damaged);
        const auto app = program::Program::Open(path_, {});
        if (app.ok()) Ours(**app);
        errors += app.ok() && (*app)->functions().status().ok() ? 0 : 1;
      }
    }
    dir_.Write(name, whole);
  }
  EXPECT_GT(errors, 10);
}

}  // namespace
}  // namespace slimprof::test
