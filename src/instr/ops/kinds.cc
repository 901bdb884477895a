#include "instr/ops/kinds.h"

#include "base/errors.h"

namespace slimprof::internal::instr {
namespace {

// Two sides that must not meet in one merge, and the words for each.
struct KindConflict {
  const char* words;
  const char* property;
  const char* opposite;
  // The warning if mixing is allowed, or null if it never is.
  const char* if_mixed = nullptr;
};

constexpr const char* kLlvmWords =
    "Merge IR generated profile with Clang generated profile. Here ";
constexpr const char* kOtherEdges =
    "the counters would be added to those of other edges: ";
// The conflicts that are never allowed come first.
constexpr std::array<KindConflict, KindChecker::kConflictCount> kKindConflicts =
    {{
        {kLlvmWords, "is marked :fe", "is IR"},
        {kLlvmWords, "covers only function entries", "counts blocks"},
        {kOtherEdges, "was built with -pgo-instrument-entry", "was not"},
        {kOtherEdges, "was built with -pgo-instrument-loop-entries", "was not"},
        {kLlvmWords, "is from the front end", "is IR",
         "the result is marked IR, though "},
        {"a compiler would lose the counts: ", "has one-byte counters",
         "has counts", "the result is marked as coverage, though "},
    }};

// Element 2i tells whether `file` has the property of conflict i, and element
// 2i+1 whether it has the opposite.
std::array<bool, 2 * KindChecker::kConflictCount> SidesOf(
    const InstrFile& file) {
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

absl::Status KindChecker::Admit(const std::string& path, const InstrFile& file,
                                const WarningHandler& warn) {
  const auto is_on_side = SidesOf(file);
  for (size_t side = 0; side < is_on_side.size(); ++side) {
    const std::string& other = first_with_[side ^ 1U];
    if (!is_on_side[side] || other.empty()) continue;
    const KindConflict& conflict = kKindConflicts[side / 2];
    const bool has_it = side % 2 == 0;
    const std::string contrast =
        Cat(has_it ? "it" : other, " ", conflict.property, ", and ",
            has_it ? other : "it", " ", conflict.opposite);
    if (conflict.if_mixed == nullptr || !may_mix_) {
      return InvalidArgument(path, ": ", conflict.words, contrast,
                             "; merge each kind apart");
    }
    if (first_with_[side].empty())
      Warn(warn, path, ": ", conflict.if_mixed, contrast);
  }
  for (size_t side = 0; side < is_on_side.size(); ++side) {
    if (is_on_side[side] && first_with_[side].empty()) first_with_[side] = path;
  }
  return absl::OkStatus();
}

}  // namespace slimprof::internal::instr
