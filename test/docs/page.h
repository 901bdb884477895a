// Reads as much of Markdown as the tests of the manual need.
#ifndef SLIMPROF_TEST_DOCS_PAGE_H_
#define SLIMPROF_TEST_DOCS_PAGE_H_

#include <set>
#include <string>
#include <vector>

namespace slimprof::test {

// Two kinds of comment tell the tests about code. <!-- session: NAME --> holds
// for all the blocks below it, and <!-- test: NOTE --> for the next one.
struct CodeBlock {
  int line = 0;
  std::string language;  // Empty for an indented block too.
  std::string session;
  std::string note;
  std::vector<std::string> lines;
};

struct Page {
  std::vector<CodeBlock> blocks;
  std::set<std::string> anchors;  // As GitHub makes them of headings.
  std::vector<std::string> link_targets;
};

Page ParsePage(const std::string& markdown);

}  // namespace slimprof::test

#endif  // SLIMPROF_TEST_DOCS_PAGE_H_
