#include "trace/address_spaces.h"

#include <algorithm>
#include <iterator>
#include <ranges>

namespace slimprof::internal::trace {

// An address, and the addresses and times that have the same answer so far.
struct AddressSpaces::Search {
  uint64_t address;
  uint64_t begin = 0;
  uint64_t end = UINT64_MAX;
  uint64_t since = 0;
  uint64_t until = UINT64_MAX;
};

AddressSpaces::Epoch& AddressSpaces::CurrentEpoch(uint32_t pid) {
  auto& epochs = processes_[pid];
  if (epochs.empty()) epochs.push_back(std::make_unique<Epoch>(Epoch{0}));
  return *epochs.back();
}

void AddressSpaces::Map(uint64_t time, const Mapping& mapping,
                        bool for_any_process) {
  if (mapping.begin >= mapping.end) return;
  mappings_.push_back(mapping);
  const auto number = static_cast<uint32_t>(mappings_.size());
  Insert(time, number, mapping.pid);
  if (!for_any_process || mapping.pid == kKernel) return;
  Insert(time, number, kAnyProcess);
  if (mapping.bias) Insert(time, number, kBinaryOfAny);
}

PersistentMaps::MapId AddressSpaces::Snapshot(Epoch& epoch) {
  const auto run_of = [this](uint32_t number) {
    const Mapping& mapping = mappings_[number - 1];
    return PersistentMaps::Run{mapping.begin, mapping.end, number};
  };
  epoch.last_snapshot = snapshots_.With(
      epoch.last_snapshot, std::views::transform(epoch.unsaved, run_of));
  epoch.unsaved.clear();
  return epoch.last_snapshot;
}

// A mapping adds a version to each interval that it covers, and copies those of
// the intervals that it cuts. For one that grows page by page, that would be
// quadratic.
bool AddressSpaces::IsCrowded(const Epoch& epoch, const Mapping& mapping) {
  constexpr size_t kMaxVersions = 32;
  auto at = epoch.intervals.upper_bound(mapping.begin);
  if (at != epoch.intervals.begin() &&
      std::prev(at)->second.end > mapping.begin)
    --at;
  size_t versions = 0;
  for (; at != epoch.intervals.end() && at->first < mapping.end; ++at) {
    versions += at->second.versions.size();
    if (versions > kMaxVersions) return true;
  }
  return false;
}

void AddressSpaces::Insert(uint64_t time, uint32_t number, uint32_t pid) {
  const Mapping& mapping = mappings_[number - 1];
  if (IsCrowded(CurrentEpoch(pid), mapping)) Fork(time, pid, pid);
  Epoch& epoch = CurrentEpoch(pid);
  epoch.unsaved.push_back(number);
  auto& intervals = epoch.intervals;
  for (const uint64_t cut : {mapping.begin, mapping.end}) {
    const auto after = intervals.lower_bound(cut);
    if (after == intervals.begin() || std::prev(after)->second.end <= cut)
      continue;
    Interval& across = std::prev(after)->second;
    intervals.emplace_hint(after, cut, across);
    across.end = cut;
  }
  auto next = intervals.lower_bound(mapping.begin);
  for (uint64_t at = mapping.begin; at < mapping.end; at = next++->second.end) {
    if (next == intervals.end() || next->first > at) {
      const uint64_t end = next == intervals.end()
                               ? mapping.end
                               : std::min(mapping.end, next->first);
      next = intervals.try_emplace(next, at);
      next->second.end = end;
    }
    next->second.versions.push_back({time, number});
  }
}

void AddressSpaces::Fork(uint64_t time, uint32_t pid, uint32_t parent) {
  const PersistentMaps::MapId inherited = Snapshot(CurrentEpoch(parent));
  processes_[pid].push_back(std::make_unique<Epoch>(Epoch{time, inherited}));
}

void AddressSpaces::Exec(uint64_t time, uint32_t pid) {
  processes_[pid].push_back(std::make_unique<Epoch>(Epoch{time}));
}

const Mapping* AddressSpaces::FindIn(uint32_t pid, uint64_t time,
                                     Search& search) const {
  const auto process = processes_.find(pid);
  if (process == processes_.end()) return nullptr;
  // The last of `items` that had begun by `time`, or null.
  const auto in_force = [&](const auto& items, auto since) {
    const auto after = std::ranges::upper_bound(items, time, {}, since);
    if (after != items.end())
      search.until = std::min(search.until, since(*after));
    if (after != items.begin())
      search.since = std::max(search.since, since(after[-1]));
    return after == items.begin() ? nullptr : &after[-1];
  };
  const auto* const current =
      in_force(process->second, [](const auto& epoch) { return epoch->since; });
  if (current == nullptr) return nullptr;
  const Epoch& epoch = **current;
  const auto after = epoch.intervals.upper_bound(search.address);
  if (after != epoch.intervals.end())
    search.end = std::min(search.end, after->first);
  if (after != epoch.intervals.begin()) {
    const auto& [begin, interval] = *std::prev(after);
    const bool inside = search.address < interval.end;
    search.begin = std::max(search.begin, inside ? begin : interval.end);
    if (inside) {
      search.end = std::min(search.end, interval.end);
      if (const Version* version =
              in_force(interval.versions, [](Version u) { return u.since; }))
        return &mappings_[version->mapping - 1];
    }
  }
  const PersistentMaps::Run run =
      snapshots_.Find(epoch.inherited, search.address);
  search.begin = std::max(search.begin, run.begin);
  search.end = std::min(search.end, run.end);
  return run.value == 0 ? nullptr : &mappings_[run.value - 1];
}

const Mapping* AddressSpaces::MappingAt(uint32_t pid, uint64_t time,
                                        uint64_t address) const {
  Search search{address};
  return FindIn(pid, time, search);
}

Window AddressSpaces::Find(uint32_t pid, uint64_t time,
                           uint64_t address) const {
  Search search{address};
  const Mapping* mapping = FindIn(pid, time, search);
  if (mapping == nullptr) mapping = FindIn(kKernel, time, search);
  bool contested = false;
  if (pid == kAnyProcess && mapping != nullptr && !mapping->bias) {
    // The binary does not give way to what another process maps.
    const Mapping* const binary = FindIn(kBinaryOfAny, time, search);
    if (binary != nullptr && binary->pid != mapping->pid) {
      contested = !mapping->anonymous && mapping->file != binary->file;
      mapping = binary;
    }
  }
  Window window{search.begin, search.end - search.begin, search.since,
                search.until};
  if (mapping == nullptr) return window;
  window.contested = contested;
  window.file = mapping->file;
  window.in_binary = mapping->bias.has_value();
  window.bias = mapping->bias.value_or(0);
  return window;
}

const Window& Locator::Fetch(uint64_t address) {
  Window found = spaces_.Find(pid_, time_, address);
  if (unmapped_is_own_ && found.file == kNoFile) found.in_binary = true;
  const size_t slot = found.in_binary && windows_[0].size == 0
                          ? 0
                          : 1 + (next_++ % (windows_.size() - 1));
  return windows_[slot] = found;
}

}  // namespace slimprof::internal::trace
