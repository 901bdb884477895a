#ifndef SLIMPROF_TEST_REPORTS_REPORTS_TEST_H_
#define SLIMPROF_TEST_REPORTS_REPORTS_TEST_H_

#include <nlohmann/json.hpp>
#include <string>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "cli/cli_test.h"

namespace slimprof::test {

using Json = nlohmann::json;

class Reports : public CliTest {
 protected:
  static Json JsonOf(const Words& words) {
    return Json::parse(Out(words + Words{"--json"}));
  }
  // "NAME=SAMPLES " for each row.
  static std::string Rows(const Json& list, const char* key = "samples") {
    std::string text;
    for (const Json& row : list)
      absl::StrAppend(&text, row["name"].get<std::string>(), "=",
                      row[key].dump(), " ");
    return text;
  }
  // What a terminal of 80 columns shows.
  static std::string OnTerminal(const std::string& arguments) {
    return absl::StrReplaceAll(
        Shell("script -qec \"stty cols 80; $0 " + arguments + "\" /dev/null")
            .out,
        {{"\r", ""}});
  }
  // In `text`, M stands for 2^64-1.
  std::string WriteHuge(const std::string& name, const char* text) const {
    return Write(name,
                 absl::StrReplaceAll(text, {{"M", "18446744073709551615"}}));
  }
};

}  // namespace slimprof::test

#endif  // SLIMPROF_TEST_REPORTS_REPORTS_TEST_H_
