#include "trace/address_spaces.h"

#include <algorithm>
#include <ranges>
#include <span>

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
  std::vector<Epoch>& epochs = processes_[pid];
  return epochs.empty() ? epochs.emplace_back(Epoch{0}) : epochs.back();
}

void AddressSpaces::Map(uint64_t time, const Mapping& mapping,
                        bool for_any_process) {
  if (mapping.begin >= mapping.end) return;
  mappings_.push_back(mapping);
  AddLastMapping(time, mapping.pid);
  if (!for_any_process || mapping.pid == kKernel) return;
  AddLastMapping(time, kAnyProcess);
  if (mapping.bias) AddLastMapping(time, kBinaryOfAny);
}

PersistentMaps::MapId AddressSpaces::Snapshot(uint64_t time, uint32_t pid) {
  const Epoch& epoch = CurrentEpoch(pid);
  const PersistentMaps::MapId snapshot =
      snapshots_.With(epoch.snapshot, epoch.recent);
  if (!epoch.recent.empty()) processes_[pid].push_back({time, snapshot});
  return snapshot;
}

void AddressSpaces::AddLastMapping(uint64_t time, uint32_t pid) {
  if (CurrentEpoch(pid).recent.size() == kMaxRecentMappings)
    Snapshot(time, pid);
  const Mapping& mapping = mappings_.back();
  CurrentEpoch(pid).recent.push_back(
      {{mapping.begin, mapping.end, static_cast<uint32_t>(mappings_.size())},
       time});
}

void AddressSpaces::Fork(uint64_t time, uint32_t pid, uint32_t parent) {
  const PersistentMaps::MapId inherited = Snapshot(time, parent);
  processes_[pid].push_back({time, inherited});
}

void AddressSpaces::Exec(uint64_t time, uint32_t pid) {
  processes_[pid].push_back({time});
}

const Mapping* AddressSpaces::FindIn(uint32_t pid, uint64_t time,
                                     Search& search) const {
  const auto process = processes_.find(pid);
  if (process == processes_.end()) return nullptr;
  // The `items` that had begun by `time`, latest first.
  const auto begun = [&](const auto& items, auto since) {
    const auto after = std::ranges::upper_bound(items, time, {}, since);
    if (after != items.end())
      search.until = std::min(search.until, (*after).*since);
    if (after != items.begin())
      search.since = std::max(search.since, after[-1].*since);
    return std::views::reverse(std::span(items.begin(), after));
  };
  const auto epochs = begun(process->second, &Epoch::since);
  if (epochs.empty()) return nullptr;
  const auto answer = [&](const PersistentMaps::Run& run) {
    search.begin = std::max(search.begin, run.begin);
    search.end = std::min(search.end, run.end);
    return run.value == 0 ? nullptr : &mappings_[run.value - 1];
  };
  for (const TimedRun& run : begun(epochs.front().recent, &TimedRun::time)) {
    if (search.address < run.begin) {
      search.end = std::min(search.end, run.begin);
    } else if (search.address >= run.end) {
      search.begin = std::max(search.begin, run.end);
    } else {
      return answer(run);
    }
  }
  return answer(snapshots_.Find(epochs.front().snapshot, search.address));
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
