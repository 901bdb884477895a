// Profiles for GCC. It applies one before it clones, splits or unrolls
// anything, so the copies of a line add up, and the parts of a function are
// put together again.

#include "program/gcc.h"

#include <algorithm>
#include <map>
#include <memory>
#include <string>
#include <tuple>
#include <utility>

#include "base/errors.h"
#include "generate/attribute/attribute.h"
#include "io/gcov/source_files.h"

namespace slimprof::internal::generate {
namespace {

class GccAttribution {
 public:
  GccAttribution(Sampled& sampled, ProfileTrie& profile)
      : program_(sampled.program()),
        scopes_(program_.debug().scopes()),
        profile_(profile) {}

  void Run(std::span<const DisjointRange> disjoint,
           std::span<const Count> branches) {
    for (const Count& branch : branches) NoteSplitCall(branch);
    ForEachInstruction(disjoint,
                       [this](Address at, Location source, uint64_t count) {
                         NoteStatements(at, source, count);
                       });
    ForEachInstruction(
        disjoint, [this](Address at, Location source, uint64_t count) {
          AddInstruction(source, std::min(count, LimitAt(at, source)));
        });
    for (const Count& branch : branches) AddCall(branch);
    for (const auto& [entry, calls] : calls_) AddHead(entry, calls, disjoint);
    profile_.AddUpTotals();
    // GCC gives 0 to every block of a function that was never entered.
    profile_.ForEachUpward([this](ContextId id, ProfileTrie::Body& body) {
      if (profile_.trie().caller(id) == kNoContext && body.total != 0)
        body.head = std::max<uint64_t>(body.head, 1);
    });
  }

 private:
  // A source location in one clone of a function, and the GCC that compiled it.
  struct Location : program::Place {
    program::DebugInfo::SubprogramId subprogram = 0;
    int release = 0;
  };
  // The subprogram, scope, line, base discriminator and copy.
  using Copy = std::tuple<uint32_t, ContextId, uint32_t, uint32_t, uint32_t>;
  static constexpr uint32_t kEntryLine = UINT32_MAX;

  Location LocationOf(Address address) {
    const program::Place place = program_.functions().PlaceOf(address);
    if (place.scope == kNoContext) return {};
    const auto subprogram = *program_.functions().PieceAt(address)->subprogram;
    return {place, subprogram, program_.debug().GccReleaseOf(subprogram)};
  }

  template <typename Visit>
  void ForEachInstruction(std::span<const DisjointRange> disjoint,
                          Visit visit) {
    for (const DisjointRange& part : disjoint) {
      program_.code().ForEach(part.range, [&](Address at,
                                              program::Instruction) {
        if (const Location source = LocationOf(at); source.scope != kNoContext)
          visit(at, source, part.count);
        return true;
      });
    }
  }

  // GCC moves instructions into hotter blocks with their lines, but leaves the
  // start of each statement in place. A statement may belong to any scope that
  // is inlined there.
  void NoteStatements(Address at, const Location& source, uint64_t count) {
    for (const auto& row : program_.debug().RowsAt(source.subprogram, at)) {
      if (!row.is_statement || row.address != at) continue;
      for (ContextId scope = source.scope; scope != kNoContext;
           scope = scopes_.caller(scope)) {
        uint64_t& most =
            statements_[{source.subprogram, scope, uint32_t{row.line}}];
        most = std::max(most, count);
      }
    }
  }

  // No line runs more often than its statements begin. The limit is never 0,
  // since samples may have missed that beginning.
  uint64_t LimitAt(Address at, const Location& source) const {
    const auto rows = program_.debug().RowsAt(source.subprogram, at);
    if (rows.empty()) return kMaxCount;
    const auto most = statements_.find(
        {source.subprogram, source.scope, uint32_t{rows.back().line}});
    return most == statements_.end() ? kMaxCount
                                     : std::max<uint64_t>(most->second, 1);
  }

  static LineLocation BaseOf(LineLocation where, int release) {
    return {where.line,
            program::DecodeGccDiscriminator(where.discriminator, release).base};
  }

  ContextId NodeOf(ContextId scope, int release) {
    if (scope == kNoContext) return kNoContext;
    if (const auto known = nodes_.find({scope, release}); known != nodes_.end())
      return known->second;
    const ContextTrie::Vertex call = scopes_.vertex(scope);
    const ContextId node =
        outlined_.contains(scope)
            ? profile_.Callee(kNoContext, {}, call.name)
            : profile_.Callee(NodeOf(call.parent, release),
                              BaseOf(call.call_site, release), call.name);
    return nodes_[{scope, release}] = node;
  }

  // Null unless a function, or the body of a split one, begins at `address`.
  const program::CodeSymbol* EntryAt(Address address) {
    const program::Piece* const piece = program_.functions().PieceAt(address);
    if (piece == nullptr || piece->range.begin != address) return nullptr;
    for (const auto& symbol :
         program_.image().SymbolsIn({address, address + 1})) {
      if (symbol.size != 0 && !program::IsColdPart(symbol.name)) return &symbol;
    }
    return nullptr;
  }

  // The scope of the first test of a split function, if `branch` leads from
  // that to the body.
  ContextId SplitCallerOf(const Count& branch) {
    const program::CodeSymbol* const entry = EntryAt(branch.to);
    if (entry == nullptr || !program::IsSplitBody(entry->name))
      return kNoContext;
    const ContextId scope = LocationOf(branch.from).scope;
    return scope != kNoContext &&
                   scopes_.function(scope) ==
                       program_.functions().FunctionAt(branch.to)->name
               ? scope
               : kNoContext;
  }

  // Where only the first test is inlined, GCC would inline the whole function
  // and find no count for its body. So that copy counts as a call.
  void NoteSplitCall(const Count& branch) {
    const ContextId scope = SplitCallerOf(branch);
    if (scope != kNoContext && scopes_.caller(scope) != kNoContext)
      outlined_.insert(scope);
  }

  // Raises the largest count of `copy` to `count`, and returns the increase.
  uint64_t Raise(const Copy& copy, uint64_t count) {
    if (count == 0) return 0;
    uint64_t& largest = largest_[copy];
    return count > largest ? count - std::exchange(largest, count) : 0;
  }

  void AddInstruction(Location source, uint64_t count) {
    const auto [base, multiplicity, copy] = program::DecodeGccDiscriminator(
        source.where.discriminator, source.release);
    count = Saturate(WideSum{count} * multiplicity);
    ProfileTrie::Body& body = profile_[NodeOf(source.scope, source.release)];
    body.Add({source.where.line, base}, Raise({source.subprogram, source.scope,
                                               source.where.line, base, copy},
                                              count));
    if (!outlined_.contains(source.scope)) return;
    // The first test has no loop, so its largest count is that of its entry.
    body.head = SaturatingAdd(
        body.head,
        Raise({source.subprogram, source.scope, kEntryLine, 0, 0}, count));
    const ContextTrie::Vertex call = scopes_.vertex(source.scope);
    source.scope = call.parent;
    source.where = call.call_site;
    AddInstruction(source, count);
  }

  void AddCall(const Count& branch) {
    if (EntryAt(branch.to) == nullptr || SplitCallerOf(branch) != kNoContext)
      return;
    const program::Piece callee = *program_.functions().PieceAt(branch.to);
    const Location call = LocationOf(branch.from);
    // A loop may begin at the first instruction.
    if (call.scope != kNoContext && call.subprogram == callee.subprogram &&
        program_.code().At(branch.from).kind() != program::Kind::kCall)
      return;
    calls_[branch.to] = SaturatingAdd(calls_[branch.to], branch.count);
    if (call.scope == kNoContext) return;
    profile_[NodeOf(call.scope, call.release)].AddTarget(
        BaseOf(call.where, call.release), callee.function->name, branch.count);
  }

  // The entry count is capped at the first instruction's. A sample has one
  // range fewer than branches, and GCC would send the surplus calls down the
  // rarest path.
  void AddHead(Address entry, uint64_t calls,
               std::span<const DisjointRange> disjoint) {
    const auto first = std::ranges::upper_bound(
        disjoint, entry, {},
        [](const DisjointRange& s) { return s.range.end; });
    if (first == disjoint.end() || first->range.begin > entry) return;
    const NameId name = program_.functions().FunctionAt(entry)->name;
    uint64_t& head = profile_[profile_.Callee(kNoContext, {}, name)].head;
    head = SaturatingAdd(head, std::min(calls, first->count));
  }

  program::Program& program_;
  const ContextTrie& scopes_;
  ProfileTrie& profile_;
  HashMap<std::pair<ContextId, int>, ContextId>
      nodes_;  // By scope and release.
  HashSet<ContextId> outlined_;
  std::map<Address, uint64_t> calls_;  // By entry.
  HashMap<Copy, uint64_t> largest_;
  // By subprogram, scope and line of the source file.
  HashMap<std::tuple<uint32_t, ContextId, uint32_t>, uint64_t> statements_;
};

// GCC ignores the folder of a file. It adds up namesakes even if they have
// files, and then only one finds the lines. So their sum gets no file.
absl::StatusOr<GcovDetailsPtr> FindSourceFiles(const Counts& counts,
                                               program::Program& program) {
  HashSet<program::DebugInfo::SubprogramId> seen;
  HashMap<NameId, std::string> files;
  for (const Count& range : counts.ranges) {
    const program::Piece* const piece = program.functions().PieceAt(range.from);
    if (range.count == 0 || piece == nullptr ||
        !seen.insert(*piece->subprogram).second)
      continue;
    ASSIGN_OR_RETURN(std::string file,
                     program.debug().SourceFileOf(*piece->subprogram));
    file.erase(0, file.rfind('/') + 1);
    std::string& known =
        files.try_emplace(piece->function->name, file).first->second;
    if (known != file) known.clear();
  }
  auto details = std::make_shared<GcovDetails>();
  for (const auto& [name, file] : files) {
    if (!file.empty())
      details->Add(QualifyName(program.names()->Get(name).text(), file), 0);
  }
  if (details->timestamps.empty()) return nullptr;
  return details;
}

}  // namespace

absl::Status AttributeForGcc(const Counts& counts, Sampled& sampled,
                             const Settings& settings, ProfileTrie& profile,
                             ProfileProperties& properties) {
  GccAttribution(sampled, profile)
      .Run(sampled.RangesToAttribute(counts, settings.zero_all_functions),
           counts.branches);
  properties.gcov_version = sampled.program().gcov_version();
  if (properties.gcov_version == 3) {
    ASSIGN_OR_RETURN(properties.gcov_details,
                     FindSourceFiles(counts, sampled.program()));
  }
  return absl::OkStatus();
}

}  // namespace slimprof::internal::generate
