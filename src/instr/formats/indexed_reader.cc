// Indexed profiles, which are a hash table on disk.

#include <algorithm>
#include <bit>
#include <cstddef>

#include "file/cursor.h"
#include "instr/formats/errors.h"
#include "instr/formats/readers.h"

namespace slimprof::internal::instr {
namespace {

class IndexedReader {
 public:
  explicit IndexedReader(FileBuilder& builder)
      : builder_(builder),
        input_(builder.input()),
        file_(builder.file()),
        table_(builder.table()),
        bytes_(input_.bytes()),
        title_(Cat(input_.name(), ": ", kMalformed)),
        region_{bytes_, title_} {}

  absl::Status Read() {
    file_.format = FileFormat::kIndexed;
    RETURN_IF_ERROR(ReadHeader());
    // The sections at the end are read first, so that a cut file fails at once.
    ASSIGN_OR_RETURN(const uint64_t names, ReadTable());
    constexpr size_t kMinEntryBytes = 40;
    const size_t expected = std::min(names, bytes_.size() / kMinEntryBytes);
    builder_.Reserve(expected, expected);
    RETURN_IF_ERROR(ReadIds());
    RETURN_IF_ERROR(ReadVtableNames());
    RETURN_IF_ERROR(ReadTraces());
    if (end_ < bytes_.size()) {
      const size_t left = bytes_.size() - end_;
      return Damaged(input_, kMalformed, end_, left,
                     left == 1 ? " byte follows" : " bytes follow",
                     " the end of the profile");
    }
    Cursor cursor(region_, IndexedHeader::SizeIn(file_.version),
                  header_.table_offset);
    SkipSummaries(cursor);
    RETURN_IF_ERROR(ReadBuckets(cursor, names));
    if (cursor.left() >= 8) cursor.ExpectEnd("the last function");
    return cursor.status();
  }

 private:
  uint64_t Word(uint64_t offset) const {
    return Load<uint64_t>(bytes_.data() + offset);
  }
  // Whether the file has `count` things of `each` bytes from `offset` on.
  bool Has(uint64_t offset, uint64_t count, size_t each) const {
    return offset <= bytes_.size() && count <= (bytes_.size() - offset) / each;
  }

  absl::Status ReadHeader() {
    if (bytes_.size() < IndexedHeader::SizeIn(1))
      return Cut(input_, kTruncated, "its header");
    // The fields that the file's version lacks are never used.
    bytes_.copy(reinterpret_cast<char*>(&header_), sizeof(header_));
    const auto version = static_cast<uint32_t>(header_.version & kVersionMask);
    file_.version = file_.oldest_version = version;
    const uint64_t flags = header_.version & ~kVersionMask;
    if (version == 0 || version > kNewestIndexedVersion ||
        (flags & ~kKnownFlags) != 0) {
      return Unsupported(input_,
                         "unsupported instrumentation profile format version: "
                         "it has ",
                         header_.version & ~kKnownFlags, ", and 1 to ",
                         kNewestIndexedVersion, " are known");
    }
    if ((flags & kMemProf) != 0) return Unsupported(input_, kMemProfRefusal);
    if (header_.hash_type != 0) {
      return Damaged(input_, "unsupported instrumentation profile hash type",
                     offsetof(IndexedHeader, hash_type), "it is not MD5");
    }
    file_.properties.flags = flags & ~kNeedsDebugInfo;
    const size_t size = IndexedHeader::SizeIn(version);
    if (bytes_.size() < size) return Cut(input_, kTruncated, "its header");
    if (header_.table_offset >= size) return absl::OkStatus();
    // LLVM fills in the offsets last.
    return Damaged(input_, kBadHeader, offsetof(IndexedHeader, table_offset),
                   "it does not say where the table is, as when its writer was "
                   "killed");
  }

  // Returns the number of names.
  absl::StatusOr<uint64_t> ReadTable() {
    if (!Has(header_.table_offset, 2, 8))
      return Cut(input_, kTruncated, "its functions");
    buckets_ = Word(header_.table_offset);
    if (!std::has_single_bit(buckets_)) {
      return Damaged(input_, kMalformed, header_.table_offset,
                     "the number of buckets is not a power of two");
    }
    if (!Has(header_.table_offset + 16, buckets_, 8))
      return Cut(input_, kTruncated, "its table");
    end_ = header_.table_offset + 16 + (8 * buckets_);
    return Word(header_.table_offset + 8);
  }

  // The contents of the section at `offset`, which begins with its size.
  absl::StatusOr<std::string_view> Section(uint64_t offset, const char* what) {
    if (!Has(offset, 1, 8) || !Has(offset + 8, Word(offset), 1))
      return Cut(input_, kTruncated, what);
    end_ = std::max(end_, offset + 8 + PadTo8(Word(offset)));
    return bytes_.substr(offset + 8, Word(offset));
  }

  absl::Status ReadIds() {
    if (file_.version < kBinaryIdsVersion) return absl::OkStatus();
    ASSIGN_OR_RETURN(const auto ids,
                     Section(header_.binary_ids_offset, "its binary ids"));
    return ReadBinaryIds(input_, ids, {}, /*padded=*/true,
                         file_.properties.binary_ids);
  }

  absl::Status ReadVtableNames() {
    if (file_.version < kVtablesVersion) return absl::OkStatus();
    ASSIGN_OR_RETURN(const auto blocks,
                     Section(header_.vtable_names_offset, "its vtable names"));
    return builder_.ReadVtableNames(blocks, header_.vtable_names_offset + 8);
  }

  absl::Status ReadTraces() {
    if (file_.version < kTracesVersion ||
        (file_.properties.flags & kTemporal) == 0)
      return absl::OkStatus();
    Cursor cursor(region_, std::min(header_.traces_offset, bytes_.size()),
                  bytes_.size());
    const uint64_t traces = cursor.U64("");
    file_.properties.traces_seen = cursor.U64("");
    for (uint64_t i = 0; i < traces && cursor.ok(); ++i) {
      Trace& trace = file_.properties.traces.emplace_back();
      trace.weight = cursor.U64("");
      trace.functions.resize(Count(cursor, ""));
      for (Guid& guid : trace.functions) guid = Guid{cursor.U64("")};
    }
    end_ = std::max(end_, cursor.position());
    return cursor.ok() ? absl::OkStatus()
                       : Cut(input_, kTruncated, "its traces");
  }

  // Reads a count of the words that follow it.
  static size_t Count(Cursor& cursor, const char* what) {
    const size_t start = cursor.position();
    return cursor.CheckCount(start, what, cursor.U64(what), 8);
  }

  // Reads a size, that many bytes, and their padding to a whole word.
  static std::string_view TakePadded(Cursor& cursor, const char* what) {
    const std::string_view bytes = cursor.Take(cursor.U64(what), what);
    cursor.Take(-bytes.size() % 8, what);
    return bytes;
  }

  void SkipSummaries(Cursor& cursor) const {
    if (file_.version < kSummaryVersion) return;
    const bool has_cs = (file_.properties.flags & kContextSensitive) != 0;
    for (int i = 0; i < (has_cs ? 2 : 1); ++i) {
      const size_t figures = Count(cursor, "the size of the summary");
      const size_t rows = Count(cursor, "the size of the summary");
      cursor.Take(8 * (figures + (3 * rows)), "the summary");
    }
  }

  // A name, and where its records are.
  struct Entry {
    size_t start;
    Guid guid;
    std::string_view name;
    size_t data_begin;
    size_t data_end;
  };

  // The file's order is not the sum's, so names are looked up in batches.
  absl::Status ReadBuckets(Cursor& cursor, uint64_t names) {
    constexpr size_t kBatch = 24;
    constexpr size_t kReleaseStep = size_t{1} << 20U;
    std::vector<Entry> batch;
    std::vector<std::pair<Guid, uint64_t>> keys;
    for (size_t released = 0; names > 0; batch.clear(), keys.clear()) {
      const size_t start = cursor.position();
      while (names > 0 && batch.size() < kBatch && cursor.ok())
        names -= ListBucket(cursor, names, batch);
      if (!cursor.ok()) return cursor.status();
      for (const Entry& entry : batch)
        keys.emplace_back(entry.guid, Word(entry.data_begin));

      builder_.Prefetch(keys);
      for (const Entry& entry : batch) RETURN_IF_ERROR(ReadName(entry));
      // Names that are pending point into the file.
      const bool release = start - released > kReleaseStep;
      RETURN_IF_ERROR(builder_.InternPending(release));
      if (!release) continue;
      input_.Release(bytes_.substr(released, start - released));
      released = start;
    }
    return absl::OkStatus();
  }

  // Appends one bucket's entries, at most `names`, and returns their number.
  size_t ListBucket(Cursor& cursor, uint64_t names,
                    std::vector<Entry>& entries) const {
    const size_t bucket_start = cursor.position();
    const uint16_t count = cursor.U16("a bucket");
    if (count == 0 || count > names)
      cursor.Fail(bucket_start, "a bucket has an impossible size");
    for (uint16_t i = 0; i < count && cursor.ok(); ++i) {
      const size_t start = cursor.position();
      const uint64_t guid = cursor.U64("a function");
      const uint64_t name_size = cursor.U64("a function");
      const uint64_t data_size = cursor.U64("a function");
      const std::string_view name = cursor.Take(name_size, "a name");
      const size_t data_begin = cursor.position();
      cursor.Take(data_size, "a function's counts");
      const size_t slot =
          header_.table_offset + 16 + (8 * (guid & (buckets_ - 1)));
      constexpr size_t kSlotsAhead = 64;
      PrefetchLine(
          &bytes_[std::min(slot + (8 * kSlotsAhead), bytes_.size() - 1)]);
      if (Word(slot) != bucket_start)
        cursor.Fail(start, "the table does not lead to ", Quote(name));
      entries.push_back(
          {start, Guid{guid}, name, data_begin, cursor.position()});
    }
    return count;
  }

  absl::Status ReadName(const Entry& entry) {
    const auto& [start, guid, name, data_begin, data_end] = entry;
    // Prefetches the next batch: the processor does not fetch across pages.
    constexpr size_t kAhead = 12288;
    for (size_t at = start + kAhead;
         at < std::min(data_end + kAhead, bytes_.size()); at += 64)
      __builtin_prefetch(&bytes_[at], 0, 2);
    Cursor data(region_, data_begin, data_end);
    bool verified = false;
    do {
      const uint64_t hash = data.U64("a hash");
      const Record* known = builder_.FindKnown(guid, hash);
      if (known != nullptr && builder_.names().Get(known->name).text() != name)
        known = nullptr;
      verified = verified || known != nullptr ||
                 (!name.empty() && GuidOf(name) == guid);
      if (!verified) data.Fail(start, "a name does not match its MD5");
      RETURN_IF_ERROR(ReadRecord(data, name, guid, hash, known));
    } while (!data.at_end());
    return absl::OkStatus();
  }

  absl::Status ReadRecord(Cursor& data, std::string_view name, Guid guid,
                          uint64_t hash, const Record* known) {
    const size_t start = data.position();
    const size_t count = file_.version == 1
                             ? data.left() / 8
                             : Count(data, "the number of counters");
    if (count == 0 || count > kNone)
      data.Fail(start, "the number of counters is ", count);
    const std::string_view counters = data.Take(8 * count, "the counters");
    std::string_view bitmap;
    std::string_view uniformity;
    if (file_.version >= kUniformityVersion) {
      bitmap = TakePadded(data, "a bitmap");
      uniformity = TakePadded(data, "the uniformity bits");
    } else if (file_.version >= kBitmapsVersion) {
      bitmap = data.Take(8 * Count(data, "the size of a bitmap"), "a bitmap");
    }
    std::string_view values;
    if (file_.version >= kValuesVersion) {
      const uint32_t size = data.left() < 8 ? 8 : Load<uint32_t>(data.next());
      values = data.Take(size, "a block of values");
    }
    if (!data.ok()) return data.status();
    const bool has_values =
        file_.version >= kValuesVersion &&
        (values.size() != 8 || Load<uint32_t>(values.data() + 4) != 0);
    if (bitmap.empty() && uniformity.empty() &&
        builder_.DropIfZero(known, counters, has_values ? values : ""))
      return absl::OkStatus();

    for (size_t i = 0; i < count; ++i)
      table_.counters.push_back(Load<uint64_t>(&counters[8 * i]));
    Record& record = known != nullptr
                         ? builder_.Add(guid, hash, known->name, count, known)
                         : builder_.AddNamed(name, guid, hash, count);
    if (!uniformity.empty())
      table_.MakeUniformity(record).bits.assign(uniformity.begin(),
                                                uniformity.end());
    if (!bitmap.empty()) {
      const size_t step = file_.version >= kUniformityVersion ? 1 : 8;
      table_.MakeExtras(record).bitmap = {table_.bitmaps.size(),
                                          bitmap.size() / step};
      for (size_t i = 0; i < bitmap.size(); i += step)
        table_.bitmaps.push_back(static_cast<uint8_t>(bitmap[i]));
    }
    return has_values ? ReadValueBlock(input_, values, {}, record, table_)
                      : absl::OkStatus();
  }

  FileBuilder& builder_;
  const Input& input_;
  InstrFile& file_;
  RecordTable& table_;
  std::string_view bytes_;
  std::string title_;
  Region region_;
  IndexedHeader header_;
  uint64_t buckets_ = 0;
  uint64_t end_ = 0;  // Where the last section found so far ends.
};

}  // namespace

absl::Status ReadIndexed(FileBuilder& builder) {
  return IndexedReader(builder).Read();
}

}  // namespace slimprof::internal::instr
