// The data records of a raw profile, with their counters, bitmaps and values.

#include <algorithm>

#include "instr/formats/errors.h"
#include "instr/formats/raw_profile.h"

namespace slimprof::internal::instr {
namespace {

constexpr const char* kMixedCompilers =
    "; objects from different compiler versions in one program cause this";

// Bounds the memory that a damaged file can claim. Weak functions share
// counters, but no compiler shares them all this often.
constexpr uint64_t kMaxCounterUses = 64;

class RawRecordReader {
 public:
  RawRecordReader(const RawProfile& profile, RawFile& file)
      : profile_(profile),
        layout_(profile.layout()),
        file_(file),
        builder_(file.builder),
        table_(builder_.table()),
        bytes_allowed_(kMaxCounterUses *
                       (profile.counters.size() + profile.bitmap.size() +
                        profile.data.size())) {}

  absl::Status Read() {
    return profile_.program != nullptr ? ReadCorrelatedRecords()
                                       : ReadRecords();
  }

 private:
  // The pointer at `at` less `delta`, which wraps as the program's pointers do.
  uint64_t SectionOffset(const char* at, uint64_t delta) const {
    const uint64_t offset = profile_.PointerAt(at) - delta;
    return profile_.pointer_size == 8 ? offset : offset & 0xffffffff;
  }

  absl::Status BadRecord(size_t at, const auto&... cause) const {
    if (profile_.program != nullptr) {
      return DataLoss(profile_.input.name(), ": ", kMalformed, ": ", cause...,
                      "; is ", profile_.program->name,
                      " the program that wrote it?");
    }
    return Damaged(profile_.input, kMalformed,
                   profile_.OffsetOf(profile_.data) + at, cause...,
                   kMixedCompilers);
  }

  // The record's pointers count from offset `from` of the data section.
  [[gnu::always_inline]] RawRecord Decode(const char* data,
                                          uint64_t from) const {
    RawRecord raw = {Guid{profile_.order.U64(data)},
                     profile_.order.U64(data + 8),
                     SectionOffset(data + RawRecordLayout::kCounters,
                                   profile_.counters_delta - from),
                     profile_.order.U32(data + layout_.counter_count),
                     layout_.bitmap_size == 0
                         ? 0
                         : profile_.order.U32(data + layout_.bitmap_size)};
    if (raw.bitmap_size != 0)
      raw.bitmap_offset =
          SectionOffset(data + layout_.bitmap, profile_.bitmap_delta - from);
    return raw;
  }

  absl::Status ReadRecords() {
    const bool relative = profile_.version >= 8;
    const bool lacks_values = LacksValues();
    // Empty sites take memory and no bytes of the file, so they have a budget.
    constexpr size_t kMaxSitesPerByte = 8;
    size_t sites_allowed =
        (kValueKinds * UINT16_MAX) + (kMaxSitesPerByte * profile_.data.size());
    constexpr size_t kReleaseStep = size_t{512} << 10U;
    size_t released = 0;
    const uint64_t site_mask = ~uint64_t{0} << (8 * (8 - layout_.site_bytes));
    for (size_t at = 0; at + layout_.size <= profile_.data.size();
         at += layout_.size) {
      const char* const data = profile_.data.data() + at;
      PrefetchAhead(profile_.data.substr(at));
      if (at - released >= kReleaseStep) {
        profile_.Release(profile_.data.substr(released, at - released));
        released = at;
      }
      const RawRecord raw = Decode(data, relative ? at : 0);
      const bool has_sites =
          (Load<uint64_t>(data + layout_.sites + layout_.site_bytes - 8) &
           site_mask) != 0;
      Record* record = nullptr;
      RETURN_IF_ERROR(ReadRecord(at, raw, has_sites && !lacks_values, record));
      if (record == nullptr) continue;
      if (has_sites && lacks_values)
        RETURN_IF_ERROR(AddEmptySites(at, *record, sites_allowed));
      if (!profile_.uniform.empty())
        RETURN_IF_ERROR(ReadUniformCounters(at, *record));
    }
    return absl::OkStatus();
  }

  // A program that is built for correlation records no values.
  absl::Status ReadCorrelatedRecords() {
    // Each definition of a weak function leaves a record, and all of them point
    // to the counters of the first.
    std::vector<bool> is_taken(profile_.counters.size());
    bool any_bitmap = false;
    const auto read = [&](const RawRecord& raw) {
      if (raw.counters_offset < is_taken.size()) {
        if (is_taken[raw.counters_offset]) return absl::OkStatus();
        is_taken[raw.counters_offset] = true;
      }
      any_bitmap |= raw.bitmap_size != 0;
      Record* record = nullptr;
      return ReadRecord(0, raw, /*has_values=*/false, record);
    };
    for (size_t at = 0; at + layout_.size <= profile_.data.size();
         at += layout_.size)
      RETURN_IF_ERROR(read(Decode(&profile_.data[at], 0)));
    for (const RawRecord& raw : profile_.program->records)
      RETURN_IF_ERROR(read(raw));
    if (!profile_.bitmap.empty() && !any_bitmap) {
      builder_.file().warnings.push_back(
          Cat(profile_.input.name(), ": its MC/DC bitmaps are lost, since ",
              profile_.program->name,
              " does not say whose they are; build with "
              "-profile-correlate=binary"));
    }
    return absl::OkStatus();
  }

  // Sets `record` to the new record, unless that would add nothing to the sum.
  // `at` is its offset in the data section.
  [[gnu::always_inline]] absl::Status ReadRecord(size_t at,
                                                 const RawRecord& raw,
                                                 bool has_values,
                                                 Record*& record) {
    const uint64_t begin = raw.counters_offset;
    const uint64_t size = raw.counter_count * profile_.counter_size();
    if (size == 0) return BadRecord(at, "number of counters is zero");
    if (begin > profile_.counters.size() ||
        size > profile_.counters.size() - begin) {
      return BadRecord(at, "a record's ", raw.counter_count,
                       " counters lie outside their section");
    }
    if (__builtin_sub_overflow(bytes_allowed_, size + raw.bitmap_size,
                               &bytes_allowed_)) {
      return BadRecord(at, "the records use each counter over ",
                       kMaxCounterUses, " times");
    }
    const Record* const known = builder_.FindKnown(raw.guid, raw.hash);
    const NameId name =
        known != nullptr
            ? known->name
            : builder_.names().FindHashed(raw.guid, raw.guid).value_or(kNoName);
    if (Index(name) >= file_.is_named.size() ||
        file_.is_named[Index(name)] == 0)
      return BadRecord(at, "a record's name is not among the names");

    const std::string_view counters(profile_.counters.data() + begin, size);
    PrefetchAhead(profile_.counters.substr(begin));
    std::string_view values;
    if (has_values) {
      ASSIGN_OR_RETURN(values, TakeValues());
    }
    if ((profile_.flags & (kByteCounters | kTemporal)) == 0 &&
        raw.bitmap_size == 0 && profile_.uniform.empty() &&
        builder_.DropIfZero(known, counters, values))
      return absl::OkStatus();

    const size_t count = AppendCounters(raw.guid, counters);
    if (count == 0) return BadRecord(at, "number of counters is zero");
    record = &builder_.Add(raw.guid, raw.hash, name, count, known);
    if (raw.bitmap_size != 0) {
      const uint64_t start = raw.bitmap_offset;
      if (start > profile_.bitmap.size() ||
          raw.bitmap_size > profile_.bitmap.size() - start)
        return BadRecord(at, "a record's bitmap lies outside its section");
      table_.MakeExtras(*record).bitmap = {table_.bitmaps.size(),
                                           raw.bitmap_size};
      table_.bitmaps.insert(table_.bitmaps.end(), &profile_.bitmap[start],
                            &profile_.bitmap[start] + raw.bitmap_size);
    }
    return has_values ? ReadValueBlock(profile_.input, values, profile_.order,
                                       *record, table_)
                      : absl::OkStatus();
  }

  // Whether the profile ends where its values would begin. Continuous mode and
  // __llvm_profile_write_buffer() write none.
  bool LacksValues() const {
    const size_t next = file_.rest.find_first_not_of('\0');
    return file_.rest.empty() || (next != std::string_view::npos &&
                                  file_.rest.substr(next).starts_with(
                                      profile_.input.bytes().substr(0, 8)));
  }

  // Gives a record without value data its sites, since a compiler expects as
  // many as it made.
  absl::Status AddEmptySites(size_t at, Record& record, size_t& sites_allowed) {
    for (size_t kind = 0; kind < layout_.site_bytes / 2; ++kind) {
      const size_t sites =
          profile_.order.U16(&profile_.data[at + layout_.sites + (2 * kind)]);
      if (__builtin_sub_overflow(sites_allowed, sites, &sites_allowed))
        return BadRecord(at, "the records have more sites than any program");
      if (sites == 0) continue;
      table_.MakeExtras(record).sites[kind] = {table_.sites.size(), sites};
      table_.sites.resize(table_.sites.size() + sites, {table_.values.size()});
    }
    if (std::exchange(has_empty_sites_, true)) return absl::OkStatus();
    std::string warning = Cat(profile_.input.name(), kLacksValues);
    if (std::ranges::count(builder_.file().warnings, warning) == 0)
      builder_.file().warnings.push_back(std::move(warning));
    return absl::OkStatus();
  }

  absl::Status ReadUniformCounters(size_t at, Record& record) {
    const uint64_t begin = SectionOffset(&profile_.data[at + layout_.uniform],
                                         profile_.uniform_delta - at);
    if (begin > profile_.uniform.size() ||
        record.counter_count > (profile_.uniform.size() - begin) / 8)
      return BadRecord(at,
                       "a record's uniform counters lie outside their section");
    Uniformity& uniformity = table_.MakeUniformity(record);
    for (size_t i = 0; i < record.counter_count; ++i)
      uniformity.counters.push_back(
          profile_.order.U64(&profile_.uniform[begin + (8 * i)]));
    uniformity.UpdateBits(table_.CountersOf(record));
    return absl::OkStatus();
  }

  // Returns the number of counters, without the timestamp.
  size_t AppendCounters(Guid guid, std::string_view bytes) {
    if ((profile_.flags & kTemporal) != 0) {
      if (bytes.size() <= 8) return 0;
      const uint64_t stamp = profile_.order.U64(bytes.data());
      if (stamp != 0 && stamp != kMaxCount)
        file_.timestamps.emplace_back(stamp, guid);
      bytes.remove_prefix(8);
    }
    const size_t count = bytes.size() / profile_.counter_size();
    table_.counters.resize(table_.counters.size() + count);
    const std::span<uint64_t> counters = std::span(table_.counters).last(count);
    if (profile_.counter_size() == 1) {
      // A block clears its byte when it runs.
      for (size_t i = 0; i < count; ++i) counters[i] = bytes[i] == 0 ? 1 : 0;
    } else {
      const ByteOrder order = profile_.order;
      for (size_t i = 0; i < count; ++i) counters[i] = order.U64(&bytes[8 * i]);
    }
    return count;
  }

  absl::StatusOr<std::string_view> TakeValues() {
    if (file_.rest.size() < 8)
      return Cut(profile_.input, kTruncated, "its values");
    const uint32_t size = profile_.order.U32(file_.rest.data());
    if (size > file_.rest.size())
      return Cut(profile_.input, "too much profile data", "its values");
    if (size == 0) {
      return Damaged(profile_.input, kMalformed, profile_.OffsetOf(file_.rest),
                     "a block of values has no size");
    }
    const std::string_view block = file_.rest.substr(0, size);
    file_.rest.remove_prefix(size);
    return block;
  }

  const RawProfile profile_;
  const RawRecordLayout layout_;
  RawFile& file_;
  FileBuilder& builder_;
  RecordTable& table_;
  uint64_t bytes_allowed_;  // Of counters and bitmaps, for further records.
  bool has_empty_sites_ = false;
};

}  // namespace

absl::Status ReadRawRecords(const RawProfile& profile, RawFile& raw) {
  return RawRecordReader(profile, raw).Read();
}

}  // namespace slimprof::internal::instr
