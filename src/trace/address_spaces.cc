#include "trace/address_spaces.h"

#include <algorithm>
#include <iterator>

namespace slimprof::internal::trace {

struct AddressSpaces::Search {
  uint64_t address;
  uint64_t begin = 0;
  uint64_t end = UINT64_MAX;
  uint64_t since = 0;
  uint64_t until = UINT64_MAX;
};

AddressSpaces::Image& AddressSpaces::Current(uint32_t pid) {
  auto& images = processes_[pid];
  if (images.empty()) images.push_back(std::make_unique<Image>(Image{0}));
  return *images.back();
}

void AddressSpaces::Map(uint64_t time, const Mapping& mapping,
                        bool for_any_process) {
  if (mapping.begin >= mapping.end) return;
  const auto number = static_cast<uint32_t>(mappings_.size());
  mappings_.push_back(mapping);
  Insert(time, number, mapping.pid);
  if (!for_any_process || mapping.pid == kKernel) return;
  Insert(time, number, kAnyProcess);
  if (mapping.bias) Insert(time, number, kBinaryOfAny);
}

AddressSpaces::Snapshots::MapId AddressSpaces::Snapshot(Image& image) {
  for (const uint32_t number : image.newer) {
    const Mapping& mapping = mappings_[number];
    image.passed_on = snapshots_.With(image.passed_on,
                                      {mapping.begin, mapping.end, {number}});
  }
  image.newer.clear();
  return image.passed_on;
}

// A mapping adds a use to each segment that it covers, and copies the uses of
// those that it cuts. For one that grows page by page, that would be quadratic.
bool AddressSpaces::IsCrowded(const Image& image, const Mapping& mapping) {
  constexpr size_t kMostUses = 32;
  auto at = image.segments.upper_bound(mapping.begin);
  if (at != image.segments.begin() && std::prev(at)->second.end > mapping.begin)
    --at;
  size_t uses = 0;
  for (; at != image.segments.end() && at->first < mapping.end; ++at) {
    uses += at->second.uses.size();
    if (uses > kMostUses) return true;
  }
  return false;
}

void AddressSpaces::Insert(uint64_t time, uint32_t number, uint32_t pid) {
  const Mapping& mapping = mappings_[number];
  if (IsCrowded(Current(pid), mapping)) Fork(time, pid, pid);
  Image& image = Current(pid);
  image.newer.push_back(number);
  auto& segments = image.segments;
  for (const uint64_t cut : {mapping.begin, mapping.end}) {
    const auto after = segments.lower_bound(cut);
    if (after == segments.begin() || std::prev(after)->second.end <= cut)
      continue;
    Segment& across = std::prev(after)->second;
    segments.emplace_hint(after, cut, across);
    across.end = cut;
  }
  auto next = segments.lower_bound(mapping.begin);
  for (uint64_t at = mapping.begin; at < mapping.end; at = next++->second.end) {
    if (next == segments.end() || next->first > at) {
      const uint64_t end = next == segments.end()
                               ? mapping.end
                               : std::min(mapping.end, next->first);
      next = segments.try_emplace(next, at);
      next->second.end = end;
    }
    next->second.uses.push_back({time, {number}});
  }
}

void AddressSpaces::Fork(uint64_t time, uint32_t pid, uint32_t parent) {
  const Snapshots::MapId inherited = Snapshot(Current(parent));
  processes_[pid].push_back(std::make_unique<Image>(Image{time, inherited}));
}

void AddressSpaces::Exec(uint64_t time, uint32_t pid) {
  processes_[pid].push_back(std::make_unique<Image>(Image{time}));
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
      in_force(process->second, [](const auto& image) { return image->since; });
  if (current == nullptr) return nullptr;
  const Image& image = **current;
  const auto after = image.segments.upper_bound(search.address);
  if (after != image.segments.end())
    search.end = std::min(search.end, after->first);
  if (after != image.segments.begin()) {
    const auto& [begin, segment] = *std::prev(after);
    const bool inside = search.address < segment.end;
    search.begin = std::max(search.begin, inside ? begin : segment.end);
    if (inside) {
      search.end = std::min(search.end, segment.end);
      if (const Use* use =
              in_force(segment.uses, [](Use u) { return u.since; }))
        return &mappings_[use->content.mapping];
    }
  }
  const Snapshots::Run run = snapshots_.Find(image.inherited, search.address);
  search.begin = std::max(search.begin, run.begin);
  search.end = std::min(search.end, run.end);
  return run.value.mapping == kNoMapping ? nullptr
                                         : &mappings_[run.value.mapping];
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
