// From the run-time addresses in a raw profile's values to GUIDs.

#include <algorithm>
#include <bitset>

#include "base/hash_table.h"
#include "instr/formats/raw_profile.h"

namespace slimprof::internal::instr {
namespace {

void ForEachValue(std::span<const Extras> extras, size_t kind,
                  RecordTable& table, auto visit) {
  for (const Extras& one : extras) {
    const Slice sites = one.sites[kind];
    if (sites.size == 0) continue;
    const Site& last = table.sites[sites.begin + sites.size - 1];
    for (size_t i = table.sites[sites.begin].begin; i < last.begin + last.size;
         ++i)
      visit(table.values[i].value);
  }
}

// Maps each address that is a key of `guids` to the GUID of its function.
void FindFunctionGuids(const RawProfile& profile,
                       HashMap<uint64_t, uint64_t>& guids) {
  const RawRecordLayout layout = profile.layout();
  const auto for_each_function = [&](auto visit) {
    for (size_t at = 0; at < profile.data.size(); at += layout.size) {
      if (const uint64_t address =
              profile.PointerAt(&profile.data[at + layout.function]))
        visit(address, profile.order.U64(&profile.data[at]));
    }
  };
  // Few functions are call targets, and this filter is quicker than the map.
  std::bitset<4096> may_be_wanted;
  const auto bit = [&](uint64_t address) {
    return address / 16 % may_be_wanted.size();
  };
  for (const auto& [address, guid] : guids) may_be_wanted[bit(address)] = true;
  bool shared = false;
  const auto note = [&](uint64_t address, uint64_t guid) {
    if (!may_be_wanted[bit(address)]) return;
    const auto wanted = guids.find(address);
    if (wanted == guids.end()) return;
    shared |= wanted->second != 0 && wanted->second != guid;
    wanted->second = guid;
  };
  for_each_function(note);
  if (!shared) return;
  // The linker has folded equal functions into one. LLVM takes the one that
  // this sort puts first.
  std::vector<std::pair<uint64_t, uint64_t>> all;
  for_each_function([&](uint64_t address, uint64_t guid) {
    all.emplace_back(address, guid);
  });
  std::sort(all.begin(), all.end(),
            [](const auto& a, const auto& b) { return a.first < b.first; });
  for (size_t i = all.size(); i-- > 0;) note(all[i].first, all[i].second);
}

}  // namespace

void ResolveRawAddresses(const RawProfile& profile, size_t first_extras,
                         RecordTable& table) {
  const auto extras = std::span(table.extras).subspan(first_extras);
  HashMap<uint64_t, uint64_t> functions;
  ForEachValue(extras, kCallTargets, table,
               [&](uint64_t address) { functions[address]; });
  if (!functions.empty()) FindFunctionGuids(profile, functions);
  ForEachValue(extras, kCallTargets, table,
               [&](uint64_t& value) { value = functions[value]; });

  struct Vtable {
    uint64_t address;
    uint32_t size;
    uint64_t guid;
  };
  std::vector<Vtable> vtables;
  for (size_t at = 0; at < profile.vtables.size();
       at += profile.vtable_size()) {
    const char* const data = profile.vtables.data() + at;
    vtables.push_back({profile.PointerAt(data + 8),
                       profile.order.U32(data + 8 + profile.pointer_size),
                       profile.order.U64(data)});
  }
  std::ranges::sort(vtables, {}, &Vtable::address);
  ForEachValue(extras, kVtables, table, [&](uint64_t& value) {
    const auto after =
        std::ranges::upper_bound(vtables, value, {}, &Vtable::address);
    const bool inside =
        after != vtables.begin() && value - after[-1].address < after[-1].size;
    value = inside ? after[-1].guid : 0;
  });
}

}  // namespace slimprof::internal::instr
