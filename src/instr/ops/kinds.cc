#include "instr/ops/kinds.h"

#include "base/errors.h"

namespace slimprof::internal::instr {
namespace {

// Between the marks 2i and 2i+1.
struct KindConflict {
  const char* words;
  const char* property;
  const char* opposite;
  // The warning if it is allowed, or null if it never is.
  const char* if_mixed = nullptr;
};

constexpr const char* kLlvmWords =
    "Merge IR generated profile with Clang generated profile. Here ";
constexpr const char* kOtherEdges =
    "the counters would be added to those of other edges: ";
// Those that are never allowed come first.
constexpr std::array<KindConflict, Kinds::kConflictCount> kKindConflicts = {{
    {kLlvmWords, "is marked :fe", "is IR"},
    {kLlvmWords, "covers only function entries", "counts blocks"},
    {kOtherEdges, "was built with -pgo-instrument-entry", "was not"},
    {kOtherEdges, "was built with -pgo-instrument-loop-entries", "was not"},
    {kLlvmWords, "is from the front end", "is IR",
     "the result is marked IR, though "},
    {"a compiler would lose the counts: ", "has one-byte counters",
     "has counts", "the result is marked as coverage, though "},
}};

std::array<bool, 2 * Kinds::kConflictCount> MarksOf(const InstrFile& file) {
  const uint64_t flags = file.properties.flags;
  const bool has_records = file.record_count != 0;
  const bool counts_edges =
      has_records && ((flags & kIr) != 0 || file.edge_flags);
  const uint64_t edges = file.edge_flags.value_or(flags);
  return {
      file.marked_front_end,
      (flags & kIr) != 0,
      (flags & kEntryOnly) != 0,
      (flags & (kEntryFirst | kLoopEntries)) != 0,
      counts_edges && (edges & kEntryFirst) != 0,
      counts_edges && (edges & kEntryFirst) == 0,
      counts_edges && (edges & kLoopEntries) != 0,
      counts_edges && (edges & kLoopEntries) == 0,
      has_records && (flags & kIr) == 0,
      (flags & kIr) != 0,
      (flags & kByteCounters) != 0,
      has_records && (flags & kByteCounters) == 0,
  };
}

}  // namespace

absl::Status Kinds::Admit(const std::string& path, const InstrFile& file,
                          const WarningHandler& warn) {
  const auto marks = MarksOf(file);
  for (size_t mark = 0; mark < marks.size(); ++mark) {
    const std::string& other = first_with_[mark ^ 1U];
    if (!marks[mark] || other.empty()) continue;
    const KindConflict& conflict = kKindConflicts[mark / 2];
    const bool has_it = mark % 2 == 0;
    const std::string sides =
        Cat(has_it ? "it" : other, " ", conflict.property, ", and ",
            has_it ? other : "it", " ", conflict.opposite);
    if (conflict.if_mixed == nullptr || !may_mix_) {
      return InvalidArgument(path, ": ", conflict.words, sides,
                             "; merge each kind apart");
    }
    if (first_with_[mark].empty())
      Warn(warn, path, ": ", conflict.if_mixed, sides);
  }
  for (size_t mark = 0; mark < marks.size(); ++mark) {
    if (marks[mark] && first_with_[mark].empty()) first_with_[mark] = path;
  }
  return absl::OkStatus();
}

}  // namespace slimprof::internal::instr
