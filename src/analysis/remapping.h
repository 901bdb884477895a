// Pairs the names of a profile with those that a program now has for the same
// functions, after a change of what a compiler adds to a name: the hash of a
// Rust crate, the path of a source, or a suffix.
//
// A wrong pair would give a function another's counts, so a name with several
// candidates stays undecided until there is evidence for one.
#ifndef SLIMPROF_ANALYSIS_REMAPPING_H_
#define SLIMPROF_ANALYSIS_REMAPPING_H_

#include <cstddef>
#include <cstdint>
#include <map>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <utility>

#include "slimprof/fit.h"

namespace slimprof::internal::analysis {

// Whether a compiler has made `name` from another function's, as "f.cold".
bool IsCloneName(std::string_view name);

class Remapping {
 public:
  // AddOld() takes a name that only the profile has. After all of those,
  // AddNew() takes one that only the program has. The two can be paired if
  // their code has the same `hash`.
  void AddOld(std::string_view name, uint64_t hash = 0);
  void AddNew(std::string_view name, uint64_t hash = 0);
  // Pairs the names that have a single candidate, and then the namesakes whose
  // source file those pairs identify.
  void PairByName();

  void Pair(std::string_view old_name, std::string_view new_name);
  // Pairs an undecided name if exactly one of `names` is a candidate for it.
  bool PairWithOneOf(std::string_view old_name,
                     std::span<const std::string_view> names);

  // Null if `old_name` has not been paired.
  const std::string* NewName(std::string_view old_name) const;
  bool IsUndecided(std::string_view old_name) const;
  size_t undecided() const { return undecided_.size(); }

  // Sets the renames and the undecided names of `fit`.
  void MoveTo(Fit& fit) &&;

 private:
  // What does not change in a name, and the hash of the code.
  using Key = std::pair<std::string, uint64_t>;
  using Names = std::set<std::string, std::less<>>;
  struct Namesakes {
    Names old_names;
    Names new_names;
  };

  void PairBySource();

  std::map<Key, Namesakes> namesakes_;
  bool has_rust_ = false;
  std::map<std::string, Key, std::less<>> undecided_;
  std::map<std::string, std::string, std::less<>> pairs_;
};

}  // namespace slimprof::internal::analysis

#endif  // SLIMPROF_ANALYSIS_REMAPPING_H_
