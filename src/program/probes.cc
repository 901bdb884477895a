#include "program/probes.h"

#include <algorithm>
#include <map>
#include <utility>

#include "base/errors.h"
#include "storage/tree/function_tree.h"

namespace slimprof::internal::program {
namespace {

constexpr uint8_t kTypeMask = 0x0f;
constexpr uint8_t kSentinel = 0x20;
constexpr uint8_t kHasDiscriminator = 0x40;
constexpr uint8_t kIsDelta = 0x80;

constexpr size_t kMinProbeBytes = 3;
constexpr size_t kMinInlineeBytes = 11;

// Decodes the addresses of probes, most of which are deltas from the one
// before.
struct AddressDecoder {
  void MoveToSymbol(Guid guid) {
    const auto symbol = filter.symbols.find(guid);
    if (symbol != filter.symbols.end()) last = symbol->second;
  }

  void Read(Cursor& in, uint8_t flags) {
    if ((flags & kIsDelta) != 0) {
      last += in.Sleb("an address");
      return;
    }
    last = in.U64("an address");
    if ((flags & kSentinel) != 0) return MoveToSymbol(Guid{last});
    is_absolute = true;
  }

  const ProbeFilter& filter;
  uint64_t last = 0;
  bool is_absolute = false;  // As old compilers write them.
};

}  // namespace

absl::StatusOr<std::optional<ProbeSections>> FindProbeSections(
    const Image& image) {
  ProbeSections sections{.base = image.base()};
  for (const auto& [name, region] :
       {std::pair(".pseudo_probe", &sections.probes),
        {".pseudo_probe_desc", &sections.descriptors}}) {
    const ElfFile& file = image.FileWith(name);
    const Section* const section = file.Find(name);
    if (section == nullptr) return std::nullopt;
    ASSIGN_OR_RETURN(const std::string_view bytes, file.Contents(*section));
    *region = {bytes, file.name()};
  }
  return sections;
}

absl::Status ForEachProbeDescriptor(
    const Region& section,
    absl::FunctionRef<absl::Status(const ProbeDescriptor&)> visit) {
  Cursor in(section);
  while (!in.at_end()) {
    const Guid guid{in.U64("a GUID")};
    const uint64_t checksum = in.U64("a checksum");
    const std::string_view name =
        in.Take(in.Uleb("the size of a name"), "a name");
    if (!name.empty()) RETURN_IF_ERROR(visit({guid, checksum, name}));
  }
  return in.status(".pseudo_probe_desc");
}

absl::StatusOr<Probes> Probes::Read(const ProbeSections& sections,
                                    const ProbeFilter& filter,
                                    NamePool& names) {
  Probes probes;
  RETURN_IF_ERROR(probes.ReadRecords(sections, filter));
  ASSIGN_OR_RETURN(const NamesByGuid described,
                   probes.ReadDescriptors(sections.descriptors, filter, names));
  probes.RestoreFolded(filter, described);
  probes.by_address_ = probes.in_file_order_;
  std::ranges::stable_sort(probes.by_address_, {}, &Probe::address);
  return probes;
}

absl::Status Probes::ReadRecords(const ProbeSections& sections,
                                 const ProbeFilter& filter) {
  struct Open {
    uint32_t record;  // kNoRecord if it is not kept.
    size_t inlinees_left;
  };
  std::vector<Open> open;
  AddressDecoder address{filter};
  Cursor in(sections.probes);
  while (in.ok() && (!in.at_end() || !open.empty())) {
    const bool is_top = open.empty();
    const size_t start = in.position();
    const auto call_site = static_cast<uint32_t>(
        is_top ? 0 : in.Uleb("a call site", kMaxLineOffset));
    const Guid guid{in.U64("a GUID")};
    const size_t probes = in.UlebCount("the number of probes", kMinProbeBytes);
    const size_t inlinees =
        in.UlebCount("the number of inlinees", kMinInlineeBytes);
    const uint32_t parent = is_top ? kNoRecord : open.back().record;
    uint32_t record = kNoRecord;
    if (is_top ? filter.functions.contains(guid) : parent != kNoRecord) {
      record = static_cast<uint32_t>(records_.size());
      records_.push_back({guid, parent, call_site,
                          static_cast<uint32_t>(in_file_order_.size())});
      if (is_top && !address.is_absolute) address.MoveToSymbol(guid);
    }
    for (size_t i = 0; i < probes && in.ok(); ++i) {
      const uint32_t index = in.Uleb32("the index of a probe");
      const uint8_t flags = in.U8("a probe");
      address.Read(in, flags);
      const uint32_t discriminator =
          (flags & kHasDiscriminator) != 0 ? in.Uleb32("a discriminator") : 0;
      has_call_probes_ |= !is_top || (flags & kTypeMask) != 0;
      // Clang numbers the blocks of a huge function past what a profile holds.
      if (record == kNoRecord || (flags & kSentinel) != 0 ||
          index > kMaxLineOffset)
        continue;
      in_file_order_.push_back({static_cast<Address>(std::min<uint64_t>(
                                    address.last - sections.base, kOutside)),
                                index, discriminator, record,
                                static_cast<uint8_t>(flags & kTypeMask)});
      ++records_.back().probe_count;
    }
    if (!is_top) --open.back().inlinees_left;
    open.push_back({record, inlinees});
    if (open.size() >= kMaxInlineDepth) in.Fail(start, TooDeepMessage());
    while (!open.empty() && open.back().inlinees_left == 0) open.pop_back();
  }
  return in.status(".pseudo_probe");
}

absl::StatusOr<Probes::NamesByGuid> Probes::ReadDescriptors(
    const Region& section, const ProbeFilter& filter, NamePool& names) {
  NamesByGuid wanted;
  for (const Guid guid : filter.functions) wanted[guid] = kNoName;
  for (const ProbeRecord& record : records_) wanted[record.guid] = kNoName;
  RETURN_IF_ERROR(
      ForEachProbeDescriptor(section, [&](const ProbeDescriptor& function) {
        const auto entry = wanted.find(function.guid);
        if (entry == wanted.end() || entry->second != kNoName)
          return absl::OkStatus();
        ASSIGN_OR_RETURN(entry->second, names.Intern(function.name));
        checksums_.try_emplace(entry->second, function.checksum);
        return absl::OkStatus();
      }));
  for (ProbeRecord& record : records_) {
    record.name = wanted[record.guid];
    if (record.name != kNoName) continue;
    ASSIGN_OR_RETURN(record.name, names.Intern(record.guid));
  }
  return wanted;
}

// lld drops the probes of a function that it folds into another, and keeps its
// symbol and checksum. With an equal checksum it has the other's blocks, though
// it may have inlined other functions.
void Probes::RestoreFolded(const ProbeFilter& filter,
                           const NamesByGuid& names) {
  std::map<Guid, uint64_t> folded(filter.symbols.begin(), filter.symbols.end());
  HashMap<uint64_t, std::vector<uint32_t>> kept;  // By address.
  for (uint32_t i = 0; i < records_.size(); ++i) {
    const auto symbol = filter.symbols.find(records_[i].guid);
    if (records_[i].parent != kNoRecord || symbol == filter.symbols.end())
      continue;
    kept[symbol->second].push_back(i);
    folded.erase(symbol->first);
  }
  for (const auto& [guid, address] : folded) {
    const auto name = names.find(guid);
    if (name == names.end() || name->second == kNoName) continue;
    for (const uint32_t index : kept[address]) {
      const ProbeRecord model = records_[index];
      if (ChecksumOf(model.name) != ChecksumOf(name->second)) continue;
      const auto copy = static_cast<uint32_t>(records_.size());
      records_.push_back({guid, kNoRecord, 0,
                          static_cast<uint32_t>(in_file_order_.size()),
                          model.probe_count, name->second});
      for (uint32_t i = 0; i < model.probe_count; ++i) {
        Probe probe = in_file_order_[model.first_probe + i];
        probe.record = copy;
        in_file_order_.push_back(probe);
      }
    }
  }
}

std::span<const Probe> Probes::In(AddressRange range) const {
  const auto first =
      std::ranges::lower_bound(by_address_, range.begin, {}, &Probe::address);
  return {first,
          std::find_if(first, by_address_.end(), [range](const Probe& probe) {
            return probe.address >= range.end;
          })};
}

const Probe* Probes::CallAt(Address address) const {
  for (const Probe& probe : In({address, address + 1})) {
    if (probe.type == Probe::kIndirectCall || probe.type == Probe::kDirectCall)
      return &probe;
  }
  return nullptr;
}

uint64_t Probes::ChecksumOf(NameId name) const {
  const auto found = checksums_.find(name);
  return found == checksums_.end() ? 0 : found->second;
}

void Probes::AppendFrames(uint32_t record, uint32_t index,
                          std::vector<ContextFrame>& frames) const {
  size_t first = frames.size();
  for (;; record = records_[record].parent) {
    frames.push_back({records_[record].name, {index}});
    if (records_[record].parent == kNoRecord) break;
    index = records_[record].call_site;
    if (index != 0) continue;
    frames.erase(frames.begin(), frames.begin() + static_cast<ptrdiff_t>(
                                                      std::exchange(first, 0)));
    break;
  }
  std::reverse(frames.begin() + static_cast<ptrdiff_t>(first), frames.end());
}

}  // namespace slimprof::internal::program
