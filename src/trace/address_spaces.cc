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
  Insert(time, number, Current(mapping.pid));
  if (for_any_process && mapping.pid != kKernel)
    Insert(time, number, Current(kAnyProcess));
}

void AddressSpaces::Insert(uint64_t time, uint32_t number, Image& image) {
  const Mapping& mapping = mappings_[number];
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
    auto& uses = next->second.uses;
    if (!uses.empty()) {
      const Mapping& last = mappings_[uses.back().content.mapping];
      // The binary does not give way to another process's file, nor to the huge
      // pages that a program copies its code into.
      if (last.bias && !mapping.bias &&
          (last.pid != mapping.pid || mapping.anonymous)) {
        if (!mapping.anonymous && mapping.file != last.file &&
            !uses.back().content.contested)
          uses.push_back(
              {time, {uses.back().content.mapping, /*contested=*/true}});
        continue;
      }
    }
    uses.push_back({time, {number}});
  }
}

void AddressSpaces::Fork(uint64_t time, uint32_t pid, uint32_t parent) {
  Image& image = Current(parent);
  for (const uint32_t number : image.newer) {
    const Mapping& mapping = mappings_[number];
    for (auto at = image.segments.lower_bound(mapping.begin);
         at != image.segments.end() && at->first < mapping.end; ++at) {
      image.passed_on = snapshots_.With(
          image.passed_on,
          {at->first, at->second.end, at->second.uses.back().content});
    }
  }
  image.newer.clear();
  processes_[pid].push_back(
      std::make_unique<Image>(Image{time, image.passed_on}));
}

void AddressSpaces::Exec(uint64_t time, uint32_t pid) {
  processes_[pid].push_back(std::make_unique<Image>(Image{time}));
}

AddressSpaces::Content AddressSpaces::FindIn(uint32_t pid, uint64_t time,
                                             Search& search) const {
  const auto process = processes_.find(pid);
  if (process == processes_.end()) return {};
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
  if (current == nullptr) return {};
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
        return use->content;
    }
  }
  const Snapshots::Run run = snapshots_.Find(image.inherited, search.address);
  search.begin = std::max(search.begin, run.begin);
  search.end = std::min(search.end, run.end);
  return run.value;
}

Window AddressSpaces::Find(uint32_t pid, uint64_t time,
                           uint64_t address) const {
  Search search{address};
  Content found = FindIn(pid, time, search);
  if (found.mapping == kNoMapping) found = FindIn(kKernel, time, search);
  Window window{search.begin, search.end - search.begin, search.since,
                search.until};
  if (found.mapping == kNoMapping) return window;
  const Mapping* const mapping = &mappings_[found.mapping];
  window.contested = found.contested;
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
