#ifndef SLIMPROF_ANALYSIS_SAMPLES_EXPLAIN_H_
#define SLIMPROF_ANALYSIS_SAMPLES_EXPLAIN_H_

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <utility>
#include <vector>

#include "base/counts.h"
#include "base/hash_table.h"
#include "analysis/explain.h"
#include "storage/profile/function_source.h"

namespace slimprof::internal::cli {

// A collector of all that a sample profile says of one function: in its own
// entries, in its inlined copies, and in those that call it.
class Surroundings {
 public:
  // `source` must outlive it.
  Surroundings(const FunctionSource& source, NameRef function);

  void Add(size_t function, const FunctionTree& tree);
  void Add(const Surroundings& other);

  // By offset, with the samples of all entries and copies.
  std::vector<FunctionFacts::Line> Lines() const;
  std::vector<FunctionFacts::Relation> Relations() const;
  // Completes `verdict`, which has the thresholds and the symbol list.
  void Judge(FunctionFacts::Verdict& verdict) const;

 private:
  // The other function, and the offset in the one that calls.
  using Site = std::pair<NameId, uint32_t>;
  struct Weight {
    WideSum count = 0;
    NameId host = kNoName;
  };
  using Edges = HashMap<Site, Weight>;
  enum Kind : uint8_t {
    kCallers,
    kInliners,
    kContexts,
    kCallees,
    kInlinees,
    kKinds
  };

  // Returns the samples in and below the node that no line has been given, so
  // that those of a recursive copy count once.
  WideSum AddNode(const FunctionTree& tree, const Node& node);
  void AddEntry(size_t function, const FunctionTree& tree);
  void AddEdge(Kind kind, Site site, Weight more);
  void NoteHighestLine(const FunctionTree& tree, const Node& node);
  void NoteLine(NameId function, uint32_t offset);
  Offset OffsetIn(NameId function, uint32_t offset) const;

  const FunctionSource* source_;
  std::vector<bool> is_it_;  // By name.
  std::array<Edges, kKinds> edges_;
  struct LineSums {
    WideSum own = 0;
    WideSum inlined = 0;
  };
  std::map<uint32_t, LineSums> lines_;
  // The offset farthest above each caller, and under kNoName above this one.
  HashMap<NameId, uint32_t> highest_lines_;
  std::vector<uint64_t> copies_;  // The total of each.
  // The rest is of its entries, from which a compiler judges it.
  WideSum total_ = 0;
  bool has_lines_ = false;
  std::optional<WideSum> head_;
  std::map<LineLocation, WideSum> blocks_;
  WideSum calls_ = 0;
  uint64_t largest_ = 0;  // Of one record, also in an inlinee.
};

}  // namespace slimprof::internal::cli

#endif  // SLIMPROF_ANALYSIS_SAMPLES_EXPLAIN_H_
