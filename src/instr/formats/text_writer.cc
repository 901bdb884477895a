#include <algorithm>
#include <bit>

#include "base/errors.h"
#include "base/losses.h"
#include "instr/formats/text_syntax.h"
#include "instr/formats/write.h"

namespace slimprof::internal::instr {
namespace {

constexpr std::array<const char*, kValueKinds> kKindNames = {
    "IndirectCallTarget", "MemOPSize", "VTableTarget"};

void AppendFlags(uint64_t flags, std::string& out) {
  for (const auto& [word, bits, comment] : kTextFlags) {
    // A flag is tested by its highest bit, so that :csir replaces :ir.
    if ((flags & std::bit_floor(bits)) == 0) continue;
    flags &= ~bits;
    if (!comment.empty()) out += Cat("# ", comment, "\n");
    out += Cat(word, "\n");
  }
}

void AppendTraces(const Properties& properties, NameOfGuid name_of,
                  std::string& out) {
  std::string traces;
  size_t count = 0;
  for (const Trace& trace : properties.traces) {
    std::string line;
    for (const Guid guid : trace.functions) {
      const std::string_view name = name_of(static_cast<uint64_t>(guid));
      if (!name.empty()) line.append(name).push_back(',');
    }
    if (line.empty()) continue;
    ++count;
    absl::StrAppend(&traces, "# Weight:\n", trace.weight, "\n", line, "\n");
  }
  absl::StrAppend(&out, "# Num Temporal Profile Traces:\n", count,
                  "\n# Temporal Profile Trace Stream Size:\n",
                  properties.traces_seen, "\n", traces, "\n");
}

}  // namespace

void AppendTextRecord(const RecordTable& table, const Record& record,
                      std::string_view name, NameOfGuid name_of,
                      size_t max_values, std::string& out) {
  absl::StrAppend(&out, ToAbsl(name), "\n# Func Hash:\n", record.hash,
                  "\n# Num Counters:\n", record.counter_count,
                  "\n# Counter Values:\n");
  for (const uint64_t count : table.CountersOf(record))
    absl::StrAppend(&out, count, "\n");
  if (const auto bitmap = table.BitmapOf(record); !bitmap.empty()) {
    absl::StrAppend(&out, "# Num Bitmap Bytes:\n$", bitmap.size(),
                    "\n# Bitmap Byte Values:\n");
    for (const uint8_t byte : bitmap)
      absl::StrAppend(&out, "0x", absl::Hex(byte), "\n");
    out += '\n';
  }
  const Extras& extras = table.ExtrasOf(record);
  const auto kinds =
      kValueKinds - std::ranges::count(extras.sites, 0, &Slice::size);
  if (kinds != 0) absl::StrAppend(&out, "# Num Value Kinds:\n", kinds, "\n");
  for (size_t kind = 0; kind < kValueKinds; ++kind) {
    const std::span<const Site> sites = table.SitesOf(record, kind);
    if (sites.empty()) continue;
    absl::StrAppend(&out, "# ValueKind = IPVK_", kKindNames[kind], ":\n", kind,
                    "\n# NumValueSites:\n", sites.size(), "\n");
    for (const Site& site : sites) {
      const size_t size = std::min<size_t>(site.size, max_values);
      absl::StrAppend(&out, size, "\n");
      for (const auto [value, count] : table.ValuesOf(site).first(size)) {
        if (kind == kMemorySizes) {
          absl::StrAppend(&out, value);
        } else {
          const std::string_view target = name_of(value);
          out += target.empty() ? kUnknownTarget : target;
        }
        absl::StrAppend(&out, ":", count, "\n");
      }
    }
  }
  out += '\n';
}

absl::Status WriteText(const Sum& sum, const WriteOrder& order,
                       const WriteSettings& settings, Output& output) {
  const Properties& properties = sum.properties();
  std::vector<bool> is_written(sum.names().size());
  const auto admit = [&](NameId name) {
    is_written[Index(name)] = true;
    const std::string_view text = sum.names().Get(name).text();
    return CanBeTextName(text)
               ? absl::OkStatus()
               : InvalidArgument("text cannot hold the name ", Quote(text));
  };
  for (const NameId name : properties.vtable_names)
    RETURN_IF_ERROR(admit(name));
  for (const Record* record : order.records())
    RETURN_IF_ERROR(admit(record->name));
  const auto name_of = [&](uint64_t value) {
    const auto id = sum.names().FindHashed(Guid{value}, Guid{value});
    return id && is_written[Index(*id)] ? sum.names().Get(*id).text()
                                        : std::string_view();
  };
  if ((properties.flags & kEntryOnly) != 0) {
    RETURN_IF_ERROR(
        ReportLoss(settings.common.warn,
                   "text cannot say that only function entries are covered"));
  }
  if (HasUniformity(sum.table(), order)) {
    RETURN_IF_ERROR(
        ReportLoss(settings.common.warn, "text cannot hold uniformity bits"));
  }

  std::string out;
  AppendFlags(properties.flags, out);
  if ((properties.flags & kTemporal) != 0)
    AppendTraces(properties, name_of, out);
  if (out.empty() && order.name_count() != 0 &&
      LooksLikeOtherFormat(sum.NameOf(*order.RecordsOf(0)[0])))
    out = "# Functions:\n";
  std::vector<const Record*> by_hash;
  for (size_t name = 0; name < order.name_count(); ++name) {
    by_hash.assign(order.RecordsOf(name).begin(), order.RecordsOf(name).end());
    std::ranges::sort(by_hash, {}, &Record::hash);
    for (const Record* record : by_hash) {
      AppendTextRecord(sum.table(), *record, sum.NameOf(*record), name_of,
                       kMaxSiteValues, out);
    }
    if (out.size() < kWriteBatchBytes) continue;
    RETURN_IF_ERROR(output.Append(out));
    out.clear();
  }
  return output.Append(out);
}

}  // namespace slimprof::internal::instr
