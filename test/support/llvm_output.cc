#include "support/llvm_output.h"

#include <algorithm>

#include "absl/strings/str_split.h"
#include "slimprof/read.h"
#include "support/checks.h"
#include "support/files.h"
#include "support/process.h"
#include "support/profiles.h"

namespace slimprof::test {
namespace {

// Each section's flags and bytes, the metadata's in sorted order. Compressed
// metadata can be compared only by its meaning.
std::string Sections(const std::string& bytes) {
  FileInfo file;
  if (!ParseProfile(bytes, "output", ArenaBackend(), {.file_info = &file}).ok())
    return bytes;
  std::string sections;
  for (const SectionInfo& section : file.sections) {
    std::string content = bytes.substr(section.offset, section.size);
    if (section.name == "FunctionMetadata") {
      std::ranges::sort(content);
      if (std::ranges::count(section.flags, "compressed") != 0) content.clear();
    }
    sections += section.name;
    for (const std::string& flag : section.flags) sections += flag;
    sections += content;
  }
  return file.sections.empty() ? bytes : sections;
}

}  // namespace

testing::AssertionResult SameProfileFile(const std::string& ours,
                                         const std::string& llvms) {
  if (ours == llvms) return testing::AssertionSuccess();
  if (Sections(ours) != Sections(llvms)) {
    return SameBytes(ours, llvms);
  }
  const TempDir dir;
  return SameBytes(LlvmMerge({"--text", dir.Write("ours", ours)}),
                   LlvmMerge({"--text", dir.Write("llvms", llvms)}));
}

std::vector<std::string> SortedLines(const std::string& text) {
  std::vector<std::string> lines = absl::StrSplit(text, '\n');
  std::ranges::sort(lines);
  return lines;
}

}  // namespace slimprof::test
