// Value blocks and binary ids, which the raw and the indexed format share.

#include "instr/formats/errors.h"
#include "instr/formats/readers.h"

namespace slimprof::internal::instr {

absl::Status ReadValueBlock(const Input& input, std::string_view block,
                            ByteOrder order, Record& record,
                            RecordTable& table) {
  const auto fail = [&](const char* cause) {
    return Damaged(input, kMalformed, block.data() - input.bytes().data(),
                   cause);
  };
  if (block.size() < 8 || block.size() % 8 != 0)
    return fail("total size is not a multiple of quadword size");
  const uint32_t kinds = order.U32(block.data() + 4);
  if (kinds > kValueKinds)
    return fail("number of value profile kinds is invalid");
  block.remove_prefix(8);
  constexpr const char* kOverrun = "a list of values runs past its block";
  for (uint32_t i = 0; i < kinds; ++i) {
    if (block.size() < 8) return fail(kOverrun);
    const uint32_t kind = order.U32(block.data());
    const uint32_t sites = order.U32(block.data() + 4);
    if (kind >= kValueKinds || !table.SitesOf(record, kind).empty())
      return fail("value kind is invalid");
    const uint64_t header = PadTo8(uint64_t{8} + sites);
    if (header > block.size()) return fail(kOverrun);
    if (sites != 0)
      table.MakeExtras(record).sites[kind] = {table.sites.size(), sites};
    const size_t first = table.values.size();
    size_t end = first;
    table.sites.resize(table.sites.size() + sites);
    Site* site = table.sites.data() + table.sites.size() - sites;
    for (const char size : block.substr(8, sites)) {
      site->begin = end;
      site->size = static_cast<uint8_t>(size);
      end += site++->size;
    }
    if ((end - first) * sizeof(ValueCount) > block.size() - header)
      return fail(kOverrun);
    block.remove_prefix(header);
    table.values.resize(end);
    for (ValueCount& entry : std::span(table.values).subspan(first)) {
      entry = {order.U64(block.data()), order.U64(block.data() + 8)};
      block.remove_prefix(sizeof(ValueCount));
    }
  }
  return block.empty() ? absl::OkStatus()
                       : fail("stray bytes end a block of values");
}

absl::Status ReadBinaryIds(const Input& input, std::string_view section,
                           ByteOrder order, bool padded,
                           std::vector<std::string>& ids) {
  while (!section.empty()) {
    const uint64_t size = section.size() < 8 ? 0 : order.U64(section.data());
    if (size == 0 || size > section.size() - 8) {
      return Damaged(input, kMalformed, section.data() - input.bytes().data(),
                     "a binary id has an impossible length");
    }
    ids.emplace_back(section.substr(8, size));
    section.remove_prefix(
        std::min(section.size(), 8 + (padded ? PadTo8(size) : size)));
  }
  return absl::OkStatus();
}

}  // namespace slimprof::internal::instr
