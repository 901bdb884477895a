#ifndef SLIMPROF_CLI_SAMPLES_BISECT_JOURNAL_H_
#define SLIMPROF_CLI_SAMPLES_BISECT_JOURNAL_H_

#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "slimprof/bisect.h"

namespace slimprof::cli {

// The verdicts of a search so far, in a text file: a line that identifies the
// search, then "good", "bad" or "skip" lines. The file is locked for as long as
// this lives, and so is written in place.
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

  // Claims the file for the search `id`. From then on, a journal that ends
  // without verdicts is removed.
  absl::Status Start(const std::string& id, std::span<const Verdict> verdicts);
  absl::Status Save(std::span<const Verdict> verdicts);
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
};

}  // namespace slimprof::cli

#endif  // SLIMPROF_CLI_SAMPLES_BISECT_JOURNAL_H_
