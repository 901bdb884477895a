#include "docs/page.h"

#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"

namespace slimprof::test {
namespace {

void AddAnchor(absl::string_view heading, std::set<std::string>& anchors) {
  std::string anchor;
  for (const char letter : heading.substr(heading.find(' ') + 1)) {
    if (letter == ' ') anchor += '-';
    if (absl::ascii_isalnum(letter) || letter == '-' || letter == '_')
      anchor += absl::ascii_tolower(letter);
  }
  std::string unique = anchor;
  for (int i = 1; !anchors.insert(unique).second; ++i)
    unique = anchor + "-" + std::to_string(i);
}

void AddLinks(const std::string& line, std::vector<std::string>& targets) {
  bool in_code = false;
  for (size_t i = 0; i < line.size(); ++i) {
    if (line[i] == '`') in_code = !in_code;
    if (!in_code && line.compare(i, 2, "](") == 0)
      targets.push_back(line.substr(i + 2, line.find(')', i) - i - 2));
  }
}

bool ReadComment(absl::string_view line, absl::string_view start,
                 std::string& value) {
  if (!absl::ConsumePrefix(&line, start)) return false;
  value = std::string(absl::StripSuffix(line, " -->"));
  return true;
}

// Empty unless the line opens a block, perhaps inside a list or a quotation.
std::string FenceOf(const std::string& line) {
  for (const char* fence : {"```", "~~~"}) {
    if (const size_t start = line.find(fence); start != std::string::npos)
      return line.substr(0, start + 3);
  }
  return "";
}

bool IsIndented(const std::string& line) {
  return line.starts_with("    ") || line.starts_with('\t');
}

}  // namespace

Page ParsePage(const std::string& markdown) {
  const std::vector<std::string> lines = absl::StrSplit(markdown, '\n');
  Page page;
  std::string session;
  std::string note;
  for (size_t i = 0; i < lines.size(); ++i) {
    const std::string& line = lines[i];
    if (ReadComment(line, "<!-- session: ", session) ||
        ReadComment(line, "<!-- test: ", note))
      continue;
    CodeBlock block = {.line = static_cast<int>(i + 1),
                       .session = session,
                       .note = std::exchange(note, "")};
    if (const std::string fence = FenceOf(line); !fence.empty()) {
      block.language = line.substr(fence.size());
      while (++i < lines.size() && lines[i] != fence)
        block.lines.push_back(lines[i]);
      page.blocks.push_back(std::move(block));
    } else if (IsIndented(line) &&
               (i == 0 || lines[i - 1].empty() || lines[i - 1][0] == '#')) {
      block.lines.push_back(line);
      while (i + 1 < lines.size() && IsIndented(lines[i + 1]))
        block.lines.push_back(lines[++i]);
      page.blocks.push_back(std::move(block));
    } else {
      if (line.starts_with('#')) AddAnchor(line, page.anchors);
      AddLinks(line, page.link_targets);
    }
  }
  return page;
}

}  // namespace slimprof::test
