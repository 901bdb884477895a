#include "support/llvm_output.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "slimprof/read.h"
#include "support/checks.h"
#include "support/files.h"
#include "support/process.h"
#include "support/profiles.h"

namespace slimprof::test {
namespace {

// With the metadata's bytes in sorted order. Compressed metadata can be
// compared only by its meaning.
std::vector<Section> OrderlessSections(const std::string& file) {
  std::vector<Section> sections = SectionsOf(file);
  for (auto& [name, flags, bytes] : sections) {
    if (name != "FunctionMetadata") continue;
    std::ranges::sort(bytes);
    if (std::ranges::count(flags, "compressed") != 0) bytes.clear();
  }
  return sections;
}

}  // namespace

std::vector<Section> SectionsOf(const std::string& file) {
  FileInfo info;
  std::vector<Section> sections;
  if (!ParseProfile(file, "output", ArenaBackend(), {.file_info = &info}).ok())
    return sections;
  for (const SectionInfo& section : info.sections) {
    sections.push_back({section.name, section.flags,
                        file.substr(section.offset, section.size)});
  }
  return sections;
}

testing::AssertionResult SameProfileFile(const std::string& ours,
                                         const std::string& llvms) {
  if (ours == llvms) return testing::AssertionSuccess();
  const std::vector<Section> sections = OrderlessSections(ours);
  if (sections.empty() || sections != OrderlessSections(llvms))
    return SameBytes(ours, llvms);
  const TempDir dir;
  return SameBytes(LlvmMerge({"--text", dir.Write("ours", ours)}),
                   LlvmMerge({"--text", dir.Write("llvms", llvms)}));
}

std::string WithTiesSorted(std::string report) {
  // The hot list is in the order of totals, and the details of base samples.
  for (const auto& [heading, column] :
       {std::pair("\n Total sample (%) ", 0), {"\nBase weight ", 6}}) {
    const size_t table = report.rfind(heading);
    if (table == std::string::npos) continue;
    const size_t start = report.find('\n', table + 1) + 1;
    std::vector<std::string> rows = absl::StrSplit(report.substr(start), '\n');
    const auto key = [at =
                          static_cast<size_t>(column)](const std::string& row) {
      const std::vector<absl::string_view> words =
          absl::StrSplit(row, ' ', absl::SkipEmpty());
      return at < words.size() ? words[at] : "";
    };
    for (auto first = rows.begin(); first != rows.end();) {
      const auto last = std::find_if(
          first, rows.end(), [&, tied = key(*first)](const std::string& row) {
            return key(row) != tied;
          });
      std::sort(first, last);
      first = last;
    }
    report.replace(start, std::string::npos, absl::StrJoin(rows, "\n"));
  }
  return report;
}

void SetFlowSensitiveFlag(std::string& extended_binary) {
  constexpr size_t kSummaryFlags = 30;
  extended_binary.at(kSummaryFlags) |= 4;
}

}  // namespace slimprof::test
