#include <filesystem>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/str_split.h"
#include "docs/page.h"
#include "gtest/gtest.h"
#include "support/files.h"

namespace slimprof::test {
namespace {

namespace fs = std::filesystem;
using Words = std::vector<std::string>;

Words BrokenLinks(const fs::path& page) {
  Words broken;
  for (const std::string& target : ParsePage(ReadFile(page)).link_targets) {
    if (target.starts_with("https://")) continue;
    const std::pair<std::string, std::string> parts =
        absl::StrSplit(target, '#');
    const auto& [file, anchor] = parts;
    const fs::path path = file.empty() ? page : page.parent_path() / file;
    if (!fs::exists(path) ||
        (!anchor.empty() &&
         !ParsePage(ReadFile(path)).anchors.contains(anchor)))
      broken.push_back(target);
  }
  return broken;
}

TEST(Links, AllResolve) {
  for (const char* folder : {"", "docs"}) {
    for (const fs::path& page : fs::directory_iterator(SourcePath(folder))) {
      if (page.extension() != ".md") continue;
      EXPECT_EQ(BrokenLinks(page), Words()) << page;
    }
  }
}

TEST(Links, TheReadmeLeadsToEveryPage) {
  const Words targets =
      ParsePage(ReadFile(SourcePath("README.md"))).link_targets;
  const std::set<std::string> linked(targets.begin(), targets.end());
  for (const fs::path& page : fs::directory_iterator(SourcePath("docs"))) {
    if (page.extension() != ".md") continue;
    EXPECT_TRUE(linked.contains("docs/" + page.filename().string())) << page;
  }
}

TEST(Links, AMissingFileOrHeadingIsFound) {
  const TempDir dir;
  dir.Write("b.md",
            "# GCC's `format`\n```sh\n# comment\n```\n## Twice\n## Twice\n");
  const std::string page = dir.Write(
      "a.md",
      "# Top\n[1](b.md#gccs-format) [2](#top) [3](b.md#twice-1) `f[4](x)`\n"
      "![5](c.png) [6](b.md#comment) [7](#twice)\n");
  EXPECT_EQ(BrokenLinks(page), (Words{"c.png", "b.md#comment", "#twice"}));
}

}  // namespace
}  // namespace slimprof::test
