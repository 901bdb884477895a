#include <algorithm>
#include <bit>
#include <numeric>

#include "base/byte_buffer.h"
#include "base/errors.h"
#include "base/losses.h"
#include "file/compression/zlib_block.h"
#include "instr/formats/write.h"
#include "instr/store/summary.h"

namespace slimprof::internal::instr {
namespace {

// The buckets of LLVM's on-disk hash table. The order within a bucket follows
// from how that table grew, so its growth is replayed.
struct BucketChains {
  explicit BucketChains(const WriteOrder& order)
      : heads(64, kNone), next(order.name_count()) {
    std::vector<uint64_t> guids(next.size());
    const auto link = [&](uint32_t name) {
      next[name] = std::exchange(heads[guids[name] & (heads.size() - 1)], name);
    };
    const auto rehash = [&](size_t size) {
      for (uint32_t name : std::exchange(heads, std::vector(size, kNone))) {
        while (name != kNone) link(std::exchange(name, next[name]));
      }
    };
    for (uint32_t name = 0; name < next.size(); ++name) {
      if (4 * (size_t{name} + 1) >= 3 * heads.size()) rehash(2 * heads.size());
      guids[name] = static_cast<uint64_t>(order.RecordsOf(name)[0]->guid);
      link(name);
    }
    const size_t size =
        next.size() <= 2 ? 1 : std::bit_ceil((4 * next.size() / 3) + 1);
    if (size != heads.size()) rehash(size);
  }

  std::vector<uint32_t> heads;
  std::vector<uint32_t> next;
};

// The order in which LLVM's small open table of one name's hashes holds them.
std::vector<const Record*> InSlotOrder(std::span<const Record* const> records,
                                       uint32_t version) {
  // LLVM 23 probes linearly, and earlier ones quadratically.
  const size_t growth = version >= kUniformityVersion ? 0 : 1;
  std::vector<const Record*> slots(4);
  const auto place = [&slots, growth](const Record* record) {
    const uint64_t mixed = record->hash * 0xbf58476d1ce4e5b9;
    size_t slot = (mixed ^ mixed >> 31U) & (slots.size() - 1);
    for (size_t step = 1; slots[slot] != nullptr; step += growth)
      slot = (slot + step) & (slots.size() - 1);
    slots[slot] = record;
  };
  for (size_t count = 1; const Record* record : records) {
    if (4 * count++ >= 3 * slots.size()) {
      const size_t size = std::max<size_t>(64, 2 * slots.size());
      for (const Record* old :
           std::exchange(slots, std::vector<const Record*>(size))) {
        if (old != nullptr) place(old);
      }
    }
    place(record);
  }
  std::erase(slots, nullptr);
  return slots;
}

// Computes every size before the first byte, so that the file can stream to a
// pipe and needs no room in memory.
class IndexedWriter {
 public:
  IndexedWriter(const Sum& sum, const WriteOrder& order,
                const WriteSettings& settings, Output& output)
      : sum_(sum),
        table_(sum.table()),
        order_(order),
        warn_(settings.common.warn),
        output_(output),
        version_chosen_(settings.common.indexed_version != 0),
        version_(version_chosen_ ? settings.common.indexed_version
                                 : sum.default_version),
        kinds_(version_ >= kVtablesVersion || settings.keep_vtable_sites
                   ? kValueKinds
                   : kVtables),
        flags_(sum.properties().flags &
               ~(version_ < kTracesVersion ? kTemporal : 0)),
        chains_(order) {}

  absl::Status Write() {
    RETURN_IF_ERROR(ReportLosses());
    PutSummaries();
    const ByteBuffer summaries = std::exchange(buffer_, {});
    IndexedHeader header{.version = flags_ | version_};
    const size_t header_size = IndexedHeader::SizeIn(version_);
    uint64_t end = header_size + summaries.size();
    ASSIGN_OR_RETURN(const std::vector<uint64_t> buckets, PlaceBuckets(end));
    header.table_offset = PadTo8(end);
    const uint64_t trailer_offset =
        header.table_offset + 16 + (8 * buckets.size());
    header.binary_ids_offset = trailer_offset;
    PutBinaryIds();
    header.vtable_names_offset = trailer_offset + buffer_.size();
    RETURN_IF_ERROR(PutVtableNames());
    if ((flags_ & kTemporal) != 0) {
      header.traces_offset = trailer_offset + buffer_.size();
      PutTraces();
    }
    const ByteBuffer trailer = std::exchange(buffer_, {});

    buffer_.Append({reinterpret_cast<const char*>(&header), header_size});
    buffer_.Append(summaries.view());
    RETURN_IF_ERROR(WriteBuckets());
    PutZeros(header.table_offset - end);
    Put(buckets.size(), order_.name_count());
    PutWords(buckets);
    buffer_.Append(trailer.view());
    return output_.Append(buffer_.view());
  }

 private:
  void PutWords(std::span<const uint64_t> words) {
    buffer_.Append(
        {reinterpret_cast<const char*>(words.data()), words.size_bytes()});
  }
  template <typename Word = uint64_t>
  void Put(auto... words) {
    char* out = buffer_.Reserve(sizeof(Word) * sizeof...(words));
    ((Store(out, static_cast<Word>(words)), out += sizeof(Word)), ...);
    buffer_.Commit(out);
  }
  void PutZeros(size_t count) {
    buffer_.Commit(std::fill_n(buffer_.Reserve(count), count, '\0'));
  }

  // Puts the size of `bytes`, then those, then zeros up to a whole word.
  void PutPadded(const auto& bytes) {
    Put(bytes.size());
    buffer_.Append({reinterpret_cast<const char*>(bytes.data()), bytes.size()});
    PutZeros(-bytes.size() % 8);
  }

  absl::Status ReportLosses() const {
    const auto any_record = [this](auto has) {
      return std::ranges::any_of(order_.records(), has);
    };
    absl::Status status;
    const auto lose = [&](bool lost, const char* what) {
      if (lost)
        status.Update(ReportLoss(warn_, "indexed version ", version_,
                                 " cannot hold ", what));
    };
    lose(version_ < kBitmapsVersion && any_record([this](const Record* record) {
           return !table_.BitmapOf(*record).empty();
         }),
         "MC/DC bitmaps");
    lose(kinds_ <= kVtables && any_record([this](const Record* record) {
           return !table_.SitesOf(*record, kVtables).empty();
         }),
         "vtable counts");
    lose(version_ < kTracesVersion && !sum_.properties().traces.empty(),
         "temporal traces");
    lose(version_ < kVtablesVersion && !sum_.properties().vtable_names.empty(),
         "vtable names");
    lose(version_ < kUniformityVersion && HasUniformity(table_, order_),
         "uniformity bits");
    if (!status.ok() || version_chosen_ || sum_.older_front_end_input.empty())
      return status;
    return ReportLoss(
        warn_, sum_.older_front_end_input,
        ": it is from an older compiler, which cannot read indexed version ",
        version_,
        ", and -fprofile-instr-use would misread its hashes there; choose a "
        "version with --indexed-version");
  }

  void PutSummaries() {
    constexpr uint64_t kSummaryFields = 6;
    std::array<Summariser, 2> plain_and_cs;
    for (const Record* record : order_.records())
      plain_and_cs[IsCsHash(record->hash) ? 1 : 0].Add(
          table_.CountersOf(*record));
    for (const Summariser& summariser :
         std::span(plain_and_cs)
             .first((flags_ & kContextSensitive) != 0 ? 2 : 1)) {
      const Summary summary = summariser.Finish({.warn = warn_});
      Put(kSummaryFields, summary.rows.size(), summary.num_functions,
          summary.num_counts, summary.max_function_count, summary.max_count,
          summariser.max_internal(), summary.total_count);
      for (const Summary::Row& row : summary.rows)
        Put(row.cutoff, row.min_count, row.num_counts);
    }
  }

  static size_t KeptValues(const Site& site) {
    return std::min<size_t>(site.size, kMaxSiteValues);
  }

  uint64_t ValueBlockSize(const Record& record) const {
    uint64_t size = 8;
    for (size_t kind = 0; kind < kinds_ && record.extras != kNone; ++kind) {
      const std::span<const Site> sites = table_.SitesOf(record, kind);
      if (!sites.empty()) size += PadTo8(8 + sites.size());
      for (const Site& site : sites)
        size += KeptValues(site) * sizeof(ValueCount);
    }
    return size;
  }

  uint64_t DataSize(std::span<const Record* const> records) const {
    uint64_t size = 0;
    for (const Record* record : records) {
      size +=
          (8 * (uint64_t{2} + record->counter_count)) + ValueBlockSize(*record);
      if (version_ >= kUniformityVersion) {
        size += 16 + PadTo8(table_.BitmapOf(*record).size()) +
                PadTo8(table_.UniformityOf(*record).bits.size());
      } else if (version_ >= kBitmapsVersion) {
        size += 8 * (1 + table_.BitmapOf(*record).size());
      }
    }
    return size;
  }

  // Returns each bucket's offset, and moves `end` past them all.
  absl::StatusOr<std::vector<uint64_t>> PlaceBuckets(uint64_t& end) const {
    std::vector<uint64_t> offsets(chains_.heads.size());
    std::vector<uint32_t> counts(offsets.size());
    for (size_t name = 0; name < order_.name_count(); ++name) {
      const auto records = order_.RecordsOf(name);
      const size_t bucket =
          static_cast<uint64_t>(records[0]->guid) & (offsets.size() - 1);
      const uint64_t size = DataSize(records);
      if (++counts[bucket] > UINT16_MAX || size > UINT32_MAX) {
        return OutOfRange("the indexed format cannot hold ",
                          Quote(sum_.NameOf(*records[0])));
      }
      offsets[bucket] += 24 + sum_.NameOf(*records[0]).size() + size;
    }
    for (uint64_t& offset : offsets) {
      if (offset != 0) end += 2 + std::exchange(offset, end);
    }
    return offsets;
  }

  absl::Status WriteBuckets() {
    for (const uint32_t head : chains_.heads) {
      if (head == kNone) continue;
      size_t count = 0;
      for (uint32_t name = head; name != kNone; name = chains_.next[name])
        ++count;
      Put<uint16_t>(count);
      for (uint32_t name = head; name != kNone; name = chains_.next[name])
        PutName(order_.RecordsOf(name));
      if (buffer_.size() < kWriteBatchBytes) continue;
      RETURN_IF_ERROR(output_.Append(buffer_.view()));
      buffer_.Clear();
    }
    return absl::OkStatus();
  }

  void PutName(std::span<const Record* const> records) {
    const std::string_view name = sum_.NameOf(*records[0]);
    Put(records[0]->guid, name.size(), DataSize(records));
    buffer_.Append(name);
    if (records.size() == 1) return PutRecord(*records[0]);
    for (const Record* record : InSlotOrder(records, version_))
      PutRecord(*record);
  }

  void PutRecord(const Record& record) {
    Put(record.hash, record.counter_count);
    PutWords(table_.CountersOf(record));
    if (version_ >= kUniformityVersion) {
      PutPadded(table_.BitmapOf(record));
      PutPadded(table_.UniformityOf(record).bits);
    } else if (version_ >= kBitmapsVersion) {
      Put(table_.BitmapOf(record).size());
      for (const uint8_t byte : table_.BitmapOf(record)) Put(byte);
    }
    size_t kinds = 0;
    for (size_t kind = 0; kind < kinds_; ++kind)
      kinds += table_.SitesOf(record, kind).empty() ? 0 : 1;
    Put<uint32_t>(ValueBlockSize(record), kinds);
    for (size_t kind = 0; kind < kinds_ && kinds != 0; ++kind) {
      const std::span<const Site> sites = table_.SitesOf(record, kind);
      if (sites.empty()) continue;
      Put<uint32_t>(kind, sites.size());
      for (const Site& site : sites) Put<uint8_t>(KeptValues(site));
      PutZeros(-sites.size() % 8);
      for (const Site& site : sites) {
        for (const auto [value, count] :
             table_.ValuesOf(site).first(KeptValues(site)))
          Put(value, count);
      }
    }
  }

  void PutBinaryIds() {
    if (version_ < kBinaryIdsVersion) return;
    const std::vector<std::string>& ids = sum_.properties().binary_ids;
    uint64_t size = 0;
    for (const std::string& id : ids) size += 8 + PadTo8(id.size());
    Put(size);
    for (const std::string& id : ids) PutPadded(id);
  }

  absl::Status PutVtableNames() {
    if (version_ < kVtablesVersion) return absl::OkStatus();
    Rope names;
    for (const NameId name : sum_.properties().vtable_names) {
      if (names.size() != 0) names.AppendFixed(kNameSeparator);
      const std::string_view text = sum_.names().Get(name).text();
      if (text.find(kNameSeparator) != std::string_view::npos)
        return OutOfRange("the indexed format cannot hold ", Quote(text));
      names.Append(text);
    }
    std::string block;
    if (names.size() != 0) {
      ASSIGN_OR_RETURN(const Rope compressed, Deflate(names));
      AppendUleb(block, names.size());
      AppendUleb(block, compressed.size());
      for (const ByteBuffer& piece : compressed.pieces()) block += piece.view();
    }
    PutPadded(block);
    return absl::OkStatus();
  }

  void PutTraces() {
    const Properties& properties = sum_.properties();
    Put(properties.traces.size(), properties.traces_seen);
    for (const Trace& trace : properties.traces) {
      Put(trace.weight, trace.functions.size());
      for (const Guid guid : trace.functions) Put(guid);
    }
  }

  const Sum& sum_;
  const RecordTable& table_;
  const WriteOrder& order_;
  const WarningHandler& warn_;
  Output& output_;
  bool version_chosen_;
  uint32_t version_;
  size_t kinds_;  // How many value kinds the version holds.
  uint64_t flags_;
  BucketChains chains_;
  ByteBuffer buffer_;
};

}  // namespace

absl::Status WriteIndexed(const Sum& sum, const WriteOrder& order,
                          const WriteSettings& settings, Output& output) {
  return IndexedWriter(sum, order, settings, output).Write();
}

}  // namespace slimprof::internal::instr
