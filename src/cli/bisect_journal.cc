#include "cli/bisect_journal.h"

#include <algorithm>
#include <array>
#include <filesystem>

#include "absl/strings/str_cat.h"
#include "base/status_macros.h"
#include "cli/inputs.h"
#include "slimprof/output.h"

namespace slimprof::cli {
namespace {

// In the order of Verdict.
constexpr std::array<const char*, 3> kWords = {"good", "bad", "skip"};

}  // namespace

absl::StatusOr<BisectJournal> BisectJournal::Open(const std::string& path,
                                                  const std::string& search) {
  BisectJournal journal;
  journal.path_ = path;
  journal.header_ = "slimprof bisect 1 " + search;
  std::error_code error;
  if (!std::filesystem::exists(path, error) ||
      std::filesystem::is_empty(path, error))
    return journal;
  ASSIGN_OR_RETURN(const auto lines, ReadList(path, Comments::kNone));
  if (lines.empty() || lines[0].text != journal.header_) {
    return ListError(
        path, 1,
        "not the state of this search; remove it, or give another --state");
  }
  for (const auto& [text, number] : std::span(lines).subspan(1)) {
    const auto* word = std::ranges::find(kWords, text);
    if (word == kWords.end())
      return ListError(path, number, "expected good, bad or skip");
    journal.verdicts_.push_back(static_cast<Verdict>(word - kWords.begin()));
  }
  return journal;
}

absl::Status BisectJournal::Append(Verdict verdict) {
  verdicts_.push_back(verdict);
  std::string text = header_ + "\n";
  for (const Verdict each : verdicts_) absl::StrAppend(&text, Word(each), "\n");
  ASSIGN_OR_RETURN(const auto output, OpenOutput(path_));
  RETURN_IF_ERROR(output->Append(text));
  return output->Commit();
}

void BisectJournal::Remove() const {
  std::error_code error;
  if (std::filesystem::is_regular_file(path_, error))
    std::filesystem::remove(path_, error);
}

const char* BisectJournal::Word(Verdict verdict) {
  return kWords[static_cast<size_t>(verdict)];
}

}  // namespace slimprof::cli
