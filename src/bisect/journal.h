#ifndef SLIMPROF_BISECT_JOURNAL_H_
#define SLIMPROF_BISECT_JOURNAL_H_

#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "slimprof/bisect.h"

namespace slimprof::internal {

// The state file of a search:
//
//   slimprof bisect 2 ID
//   good                    A line for each verdict: good, bad or skip.
//   confirmed 3             BisectProgress::confirmations, unless it is 0.
//
// Version 1 has an empty line at the end for each confirmation instead. It is
// read too, and becomes version 2 when it is saved. The file is locked for as
// long as this object lives, and so is written in place.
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
  // The number that Open() found.
  size_t confirmations() const { return confirmations_; }

  // Claims the file for the search `id`. From then on, a journal that ends
  // without verdicts is removed.
  absl::Status Start(const std::string& id, std::span<const Verdict> verdicts);
  absl::Status Save(std::span<const Verdict> verdicts,
                    size_t confirmations = 0);
  // Forgets the verdicts, so that the file goes with this object.
  void Discard() { verdicts_.clear(); }

  absl::Status NotOfThisSearch() const;
  static const char* Word(Verdict verdict);

 private:
  // Opens and locks the file. `flags` are 0, or O_CREAT and O_EXCL.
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

}  // namespace slimprof::internal

#endif  // SLIMPROF_BISECT_JOURNAL_H_
