#ifndef SLIMPROF_BISECT_JOURNAL_H_
#define SLIMPROF_BISECT_JOURNAL_H_

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "cli/framework/flags.h"
#include "slimprof/bisect.h"
#include "slimprof/profile.h"
#include "slimprof/write.h"

namespace slimprof::internal::cli {

// Names a search, so that only the same search resumes from its verdicts.
// Ids are 16 hexadecimal digits.
struct SearchId {
  // Whether `id` is of these profiles and command, whatever the output flags.
  bool SharesInputsWith(std::string_view id) const;

  // Its first half follows the profiles and the command, and the second every
  // option that shapes a candidate.
  const std::string& own() const { return resumable.front(); }

  // Then come the ids that the first release could have given this command
  // line. They follow no option but the format, which was extended binary
  // unless a flag said otherwise.
  Words resumable;
};

absl::StatusOr<SearchId> IdentifySearch(const Profile& good, const Profile& bad,
                                        const Words& command,
                                        const WriteOptions& options,
                                        Format good_format);

// The verdicts of a search so far, in a text file: a line that identifies the
// search, then "good", "bad" or "skip" lines. The file is locked for as long as
// this lives, and so is written in place.
//
// A search that is paused also keeps the number of confirming runs that held,
// or one with a low limit would spend every call on repeating them. Each is an
// empty line at the end, which every release that reads this format accepts.
class BisectJournal {
 public:
  explicit BisectJournal(std::string path) : path_(std::move(path)) {}
  BisectJournal(const BisectJournal&) = delete;
  BisectJournal& operator=(const BisectJournal&) = delete;
  ~BisectJournal();

  // Creates the file if need be. Refuses one that is in use or is no journal.
  absl::Status Open();

  // None if the file was new or empty.
  const std::optional<std::string>& id() const { return id_; }
  const std::vector<Verdict>& verdicts() const { return verdicts_; }
  // As Open() found it.
  size_t confirmations() const { return confirmations_; }

  // Claims the file for the search `id`. From then on, a journal that ends
  // without verdicts is removed.
  absl::Status Start(const std::string& id, std::span<const Verdict> verdicts);
  absl::Status Save(std::span<const Verdict> verdicts,
                    size_t confirmations = 0);
  void Discard() { verdicts_.clear(); }

  absl::Status NotOfThisSearch() const;
  static const char* Word(Verdict verdict);

 private:
  // With no flags but O_CREAT and O_EXCL.
  absl::Status Lock(int flags);
  absl::Status Parse();
  bool IsAtPath() const;

  std::string path_;
  int file_ = -1;
  bool found_empty_ = false;  // The user made it, so it is only emptied.
  bool claimed_ = false;
  std::optional<std::string> id_;
  std::vector<Verdict> verdicts_;
  size_t confirmations_ = 0;
};

}  // namespace slimprof::internal::cli

#endif  // SLIMPROF_BISECT_JOURNAL_H_
