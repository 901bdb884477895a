#include "bisect/journal.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <climits>
#include <cstdlib>
#include <filesystem>
#include <string_view>
#include <system_error>
#include <tuple>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "base/errors.h"
#include "file/file_mapping.h"
#include "file/lists.h"

namespace slimprof::internal {
namespace {

constexpr std::string_view kHeader = "slimprof bisect 2 ";
constexpr std::string_view kVersion1Header = "slimprof bisect 1 ";
constexpr std::string_view kConfirmed = "confirmed ";
// In the order of Verdict.
constexpr std::array<const char*, 3> kWords = {"good", "bad", "skip"};

}  // namespace

BisectJournal::~BisectJournal() {
  if (file_ < 0) return;
  if (claimed_ && verdicts_.empty() && IsAtPath()) {
    // Not through std::filesystem, which allocates: memory may have run out.
    std::array<char, PATH_MAX> real;
    if (found_empty_) {
      std::ignore = ftruncate(file_, 0);
    } else if (realpath(path_.c_str(), real.data()) != nullptr) {
      unlink(real.data());
    }
  }
  close(file_);
}

absl::Status BisectJournal::Open() {
  absl::Status created = Lock(O_CREAT | O_EXCL);
  claimed_ = created.ok();
  if (!absl::IsAlreadyExists(created)) return created;
  std::error_code error;
  if (!std::filesystem::is_regular_file(path_, error)) return NotOfThisSearch();
  RETURN_IF_ERROR(Lock(0));
  found_empty_ = std::filesystem::is_empty(path_, error);
  return found_empty_ ? absl::OkStatus() : Parse();
}

absl::Status BisectJournal::Lock(int flags) {
  const int file = open(path_.c_str(), O_RDWR | O_CLOEXEC | flags, 0666);
  if (file < 0) return FileError(path_, errno);
  if (file_ >= 0) close(file_);
  file_ = file;
  const bool locked = flock(file_, LOCK_EX | LOCK_NB) == 0;
  if (!locked && errno != EWOULDBLOCK) return FileError(path_, errno);
  // A run that has just ended removed the file before it let go of the lock.
  if (locked && IsAtPath()) return absl::OkStatus();
  return FailedPrecondition(PrintablePath(path_),
                            ": another run of bisect is using this state file");
}

absl::Status BisectJournal::Parse() {
  std::string start(kHeader.size(), '\0');
  if (pread(file_, start.data(), start.size(), 0) < 0)
    return FileError(path_, errno);
  const bool is_version1 = start == kVersion1Header;
  if (start != kHeader && !is_version1) return NotOfThisSearch();
  ASSIGN_OR_RETURN(const auto lines, ReadList(path_, Comments::kNone));
  if (lines.empty() || !lines[0].text.starts_with(start))
    return NotOfThisSearch();
  id_ = lines[0].text.substr(kHeader.size());
  for (const auto& [text, number] : std::span(lines).subspan(1)) {
    if (!is_version1 && text.starts_with(kConfirmed)) {
      if (absl::SimpleAtoi(text.substr(kConfirmed.size()), &confirmations_))
        continue;
      return ListError(path_, number, "expected a number of confirmations");
    }
    const auto* word = std::ranges::find(kWords, text);
    if (word == kWords.end())
      return ListError(path_, number, "expected good, bad or skip");
    verdicts_.push_back(static_cast<Verdict>(word - kWords.begin()));
  }
  if (!is_version1) return absl::OkStatus();
  ASSIGN_OR_RETURN(const std::string text, ReadTextFile(path_));
  const size_t line_ends = text.size() - text.find_last_not_of('\n') - 1;
  confirmations_ = std::max<size_t>(line_ends, 1) - 1;
  return absl::OkStatus();
}

bool BisectJournal::IsAtPath() const {
  struct stat ours = {};
  struct stat named = {};
  return fstat(file_, &ours) == 0 && stat(path_.c_str(), &named) == 0 &&
         IsSameFile(ours, named);
}

absl::Status BisectJournal::Start(const std::string& id,
                                  std::span<const Verdict> verdicts) {
  id_ = id;
  claimed_ = true;
  return Save(verdicts);
}

absl::Status BisectJournal::Save(std::span<const Verdict> verdicts,
                                 size_t confirmations) {
  verdicts_ = std::vector(verdicts.begin(), verdicts.end());
  // The command may clean the directory.
  if (!IsAtPath()) RETURN_IF_ERROR(Lock(O_CREAT | O_EXCL));
  std::string text = std::string(kHeader) + id_.value_or("") + "\n";
  for (const Verdict each : verdicts_) absl::StrAppend(&text, Word(each), "\n");
  if (confirmations != 0) text += Cat(kConfirmed, confirmations, "\n");
  const auto size = static_cast<ssize_t>(text.size());
  errno = ENOSPC;  // A short write sets none.
  if (pwrite(file_, text.data(), text.size(), 0) != size ||
      ftruncate(file_, size) != 0 || fsync(file_) != 0) {
    return FileError(path_, errno);
  }
  return absl::OkStatus();
}

absl::Status BisectJournal::NotOfThisSearch() const {
  return ListError(
      path_, 1,
      "not the state of this search; remove it, or give another --state");
}

const char* BisectJournal::Word(Verdict verdict) {
  return kWords[static_cast<size_t>(verdict)];
}

}  // namespace slimprof::internal
