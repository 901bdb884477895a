// In Rust's older mangling, the instances of a generic function differ only in
// their hashes. What tells them apart is where they are inlined, and what they
// inline, so pairs spread along calls from the names that have one candidate.

#include <algorithm>
#include <tuple>

#include "analysis/fit.h"
#include "base/errors.h"
#include "base/hash_table.h"
#include "demangle/demangle.h"
#include "storage/profile/profile_data.h"
#include "storage/profile/scan.h"

namespace slimprof::internal::analysis {
namespace {

// The caller, the callee and the line.
using ProfiledCall = std::tuple<NameId, NameId, uint32_t>;

// A collector of the calls that have an undecided name at either end.
struct UndecidedCalls {
  void Add(size_t /*function*/, const FunctionTree& tree) {
    for (const Node& node : tree.nodes) {
      for (const NamedCount& target : tree.TargetsOf(node))
        AddCall(node.name, target.name, target.where);
      for (const Node& inlinee : Inlinees(node))
        AddCall(node.name, inlinee.name, inlinee.call_site);
    }
  }
  void Add(const UndecidedCalls& other) {
    calls.insert(other.calls.begin(), other.calls.end());
  }

  void AddCall(NameId caller, NameId callee, LineLocation where) {
    if ((*undecided)[Index(caller)] || (*undecided)[Index(callee)])
      calls.emplace(caller, callee, where.line);
  }

  const std::vector<bool>* undecided;
  HashSet<ProfiledCall> calls = {};
};

// Pairs undecided names by the calls that join them to names already paired. A
// host is a function of the program into which another is inlined.
class CallMatcher {
 public:
  CallMatcher(const ProfileData& profile, const BinaryReader& binary,
              Remapping& remapping)
      : source_(*profile.functions),
        has_lines_(!profile.properties.flags.probe_based),
        binary_(binary),
        remapping_(remapping),
        undecided_(source_.names().size()),
        counterparts_(source_.names().size(), kNoName) {
    for (size_t id = 0; id < undecided_.size(); ++id) Update(ToNameId(id));
    for (size_t id = 0; id < binary.names().size(); ++id) {
      for (const auto& [callee, line] : binary.CallsOf(ToNameId(id)))
        hosts_[{callee, LineOf(line)}].push_back(TextOf(ToNameId(id)));
    }
  }

  absl::Status Run(int threads) {
    UndecidedCalls found{&undecided_};
    RETURN_IF_ERROR(Collect(source_, {threads}, found));
    std::vector<ProfiledCall> calls(found.calls.begin(), found.calls.end());
    // The first evidence wins, so its order must not depend on ids.
    const NameTable& names = source_.names();
    const std::vector<NameId> sorted = names.SortedIds();
    std::vector<size_t> rank(sorted.size());
    for (size_t i = 0; i < sorted.size(); ++i) rank[Index(sorted[i])] = i;
    std::ranges::sort(calls, {}, [&rank](const ProfiledCall& call) {
      const auto [caller, callee, line] = call;
      return std::tuple(rank[Index(caller)], rank[Index(callee)], line);
    });
    // A host is better evidence than an inlinee, which many hosts may share.
    const auto any = [&](bool (CallMatcher::*pair)(ProfiledCall)) {
      bool paired = false;
      for (const ProfiledCall& call : calls) paired |= (this->*pair)(call);
      return paired;
    };
    while (any(&CallMatcher::PairCallee) || any(&CallMatcher::PairCaller)) {
    }
    return absl::OkStatus();
  }

 private:
  // Probes cannot be compared with the program's lines, so all count as line 0.
  uint32_t LineOf(uint32_t offset) const { return has_lines_ ? offset : 0; }
  std::string_view TextOf(NameId function) const {
    return binary_.names().Get(function).text();
  }

  void Update(NameId id) {
    const std::string name = source_.names().ToString(id);
    undecided_[Index(id)] = remapping_.IsUndecided(name);
    const std::string* const new_name = remapping_.NewName(name);
    const auto known =
        binary_.FindLoaded(new_name != nullptr ? *new_name : name);
    if (known && !known->by_stem) counterparts_[Index(id)] = known->name;
  }

  bool Pair(NameId id, std::span<const std::string_view> names) {
    if (!remapping_.PairWithOneOf(source_.names().ToString(id), names))
      return false;
    Update(id);
    return true;
  }

  bool PairCallee(ProfiledCall call) {
    const auto [caller, callee, line] = call;
    const NameId host = counterparts_[Index(caller)];
    if (!undecided_[Index(callee)] || host == kNoName) return false;
    std::vector<std::string_view> inlined;
    for (const auto& [inlinee, offset] : binary_.CallsOf(host)) {
      if (LineOf(offset) == LineOf(line)) inlined.push_back(TextOf(inlinee));
    }
    return Pair(callee, inlined);
  }

  bool PairCaller(ProfiledCall call) {
    // An inlinee with more hosts singles out none of them.
    constexpr size_t kMostHosts = 100;
    const auto [caller, callee, line] = call;
    if (!undecided_[Index(caller)]) return false;
    const auto hosts =
        hosts_.find(std::pair(counterparts_[Index(callee)], LineOf(line)));
    return hosts != hosts_.end() && hosts->second.size() <= kMostHosts &&
           Pair(caller, hosts->second);
  }

  const FunctionSource& source_;
  bool has_lines_;
  const BinaryReader& binary_;
  Remapping& remapping_;
  // Both vectors are indexed by the profile's name ids. The second has the
  // program's name ids, or kNoName.
  std::vector<bool> undecided_;
  std::vector<NameId> counterparts_;
  // The program's functions that inline a function at a line.
  HashMap<std::pair<NameId, uint32_t>, std::vector<std::string_view>> hosts_;
};

}  // namespace

absl::StatusOr<Remapping> FindRemapping(const Profile& sampled,
                                        const BinaryReader& binary,
                                        int threads) {
  const ProfileData profile = DataOf(sampled);
  // Once one name of a profile has a unique suffix, clang matches none by stem.
  const auto is_in_program = [&binary](std::string_view name) {
    const std::optional<BinaryReader::Function> known = binary.FindLoaded(name);
    return known && !known->by_stem;
  };
  Remapping remapping;
  std::vector<bool> is_in_profile(binary.names().size());
  for (const NameTable* const table :
       {&profile.functions->names(), profile.properties.symbols.get()}) {
    if (table == nullptr) continue;
    for (const auto [id, name] : NameReader(*table)) {
      const std::optional<BinaryReader::Function> known =
          binary.FindLoaded(name);
      if (known && !known->by_stem) {
        is_in_profile[Index(known->name)] = true;
      } else if (const std::string_view original =
                     NameParts(name.text()).original;
                 IsCloneName(name.text()) && is_in_program(original)) {
        remapping.Pair(name.text(), original);
      } else if (name.has_text()) {
        remapping.AddOld(name.text());
      }
    }
  }
  for (const auto [id, name] : NameReader(binary.names())) {
    if (!is_in_profile[Index(id)]) remapping.AddNew(name.text());
  }
  remapping.PairByName();
  if (remapping.undecided() != 0)
    RETURN_IF_ERROR(CallMatcher(profile, binary, remapping).Run(threads));
  return remapping;
}

}  // namespace slimprof::internal::analysis
