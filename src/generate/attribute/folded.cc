// The functions that identical code folding has left without code of their own.

#include <algorithm>
#include <map>
#include <utility>
#include <vector>

#include "base/errors.h"
#include "generate/attribute/attribute.h"

namespace slimprof::internal::generate {
namespace {

// What happened in one piece of code, whatever its context.
struct PieceCounts {
  std::vector<Count> ranges;
  std::vector<Count> branches;  // Those that begin in the piece.
  uint64_t entries = 0;
};

// The counts of each of `folded`, by its first address.
std::map<Address, PieceCounts> CountsIn(std::span<const program::Piece> folded,
                                        const Counts& counts,
                                        program::Functions& functions) {
  std::map<Address, PieceCounts> found;
  for (const program::Piece& piece : folded) found[piece.range.begin];
  const auto at = [&](Address address) {
    const program::Piece* const piece = functions.PieceAt(address);
    return piece == nullptr ? found.end() : found.find(piece->range.begin);
  };
  for (const auto [key, from, to, count] : counts.ranges) {
    const auto piece = at(from);
    if (piece != found.end() && at(to) == piece)
      piece->second.ranges.push_back({kNoContext, from, to, count});
  }
  for (const auto [key, from, to, count] : counts.branches) {
    if (const auto piece = at(from); piece != found.end())
      piece->second.branches.push_back({kNoContext, from, to, count});
    if (const auto piece = found.find(to); piece != found.end())
      piece->second.entries = SaturatingAdd(piece->second.entries, count);
  }
  return found;
}

absl::StatusOr<ProfileTrie> ProfileOf(const program::Piece& piece,
                                      const PieceCounts& own,
                                      Sampled& sampled) {
  const bool for_gcc = sampled.program().gcov_version() != 0;
  Counts counts;
  counts.ranges = own.ranges;
  counts.branches = own.branches;
  ProfileTrie profile;
  ProfileProperties unused;
  const program::Piece kept = sampled.program().functions().Exchange(piece);
  const absl::Status status =
      for_gcc ? AttributeForGcc(counts, sampled, {}, profile, unused)
              : AttributePlain(counts, sampled, {}, profile);
  sampled.program().functions().Exchange(kept);
  RETURN_IF_ERROR(status);
  // The function that was kept has told its callees of these calls.
  profile.ForEachUpward([&profile](ContextId id, ProfileTrie::Body& body) {
    body.head = 0;
    body.exists =
        profile.trie().caller(id) != kNoContext || !body.lines.empty();
  });
  profile[profile.Callee(kNoContext, {}, piece.function->name)].head =
      std::max<uint64_t>(own.entries, for_gcc ? 1 : 0);
  return profile;
}

}  // namespace

absl::Status AttributeFolded(const Counts& counts, Sampled& sampled,
                             const Settings& settings, ProfileTrie& profile) {
  // Each function has probes of its own, at the shared addresses.
  if (sampled.probes() != nullptr) return absl::OkStatus();
  program::Functions& functions = sampled.program().functions();
  std::vector<const program::Piece*> pieces;
  for (const program::Function* function : sampled.functions()) {
    for (const program::AddressRange range : function->ranges) {
      const program::Piece* const piece = functions.PieceAt(range.begin);
      if (piece->function == function) pieces.push_back(piece);
    }
  }
  const std::vector<program::Piece> folded = functions.FoldedInto(pieces);
  if (folded.empty()) return absl::OkStatus();
  const auto by_piece = CountsIn(folded, counts, functions);
  for (const program::Piece& piece : folded) {
    const PieceCounts& own = by_piece.at(piece.range.begin);
    if (own.ranges.empty()) continue;
    ASSIGN_OR_RETURN(ProfileTrie part, ProfileOf(piece, own, sampled));
    // The total of a context lacks those of its inlinees.
    if (counts.has_contexts || settings.totals_from_lines) {
      part.ForEachUpward([](ContextId, ProfileTrie::Body& body) {
        body.total = body.SumOfLines();
      });
    }
    if (!counts.has_contexts && settings.totals_from_lines) part.AddUpTotals();
    RETURN_IF_ERROR(profile.Add(std::move(part)));
  }
  return absl::OkStatus();
}

}  // namespace slimprof::internal::generate
