// Runs the benchmark programs.
#ifndef SLIMPROF_TEST_BENCH_BENCH_TEST_H_
#define SLIMPROF_TEST_BENCH_BENCH_TEST_H_

#include <nlohmann/json.hpp>
#include <string>
#include <vector>

#include "absl/strings/str_split.h"
#include "support/checks.h"
#include "support/files.h"
#include "support/process.h"

namespace slimprof::test {

using Json = nlohmann::json;
using Words = std::vector<std::string>;

class Bench : public testing::Test {
 protected:
  static std::string Output(const std::string& program, Words words) {
    words.insert(words.begin(), BuiltProgram(program));
    const ProgramResult result = RunProgram(words);
    EXPECT_EQ(result.status, 0) << result.err;
    return result.out;
  }
  static std::vector<Json> Rows(const std::string& program, Words words) {
    words.insert(words.end(), {"--json", "--lookups=2000"});
    std::vector<Json> rows;
    const std::string lines = Output(program, words);
    for (const absl::string_view line :
         absl::StrSplit(lines, '\n', absl::SkipEmpty()))
      rows.push_back(Json::parse(line));
    return rows;
  }
  std::string Generate(const std::string& preset,
                       const std::string& functions = "1500") const {
    Output("gen_profile", {"--preset=" + preset, "--functions=" + functions,
                           dir_.Path(preset)});
    return dir_.Path(preset);
  }

  static ProgramResult BenchRead(Words words,
                                 const std::string& program = "bench_read") {
    words.insert(words.begin(), {BuiltProgram(program), "--lookups=2000"});
    return RunProgram(words);
  }

  TempDir dir_;
};

}  // namespace slimprof::test

#endif  // SLIMPROF_TEST_BENCH_BENCH_TEST_H_
