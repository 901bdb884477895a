// Raw profiles, which are a dump of a program's memory.

#include <algorithm>
#include <bitset>
#include <utility>
#include <vector>

#include "base/hash_table.h"
#include "instr/formats/errors.h"
#include "instr/formats/readers.h"

namespace slimprof::internal::instr {
namespace {

constexpr const char* kMixedCompilers =
    "; objects from different compiler versions in one program cause this";

struct Header {
  uint64_t ids_size = 0;
  uint64_t records = 0;
  uint64_t pad_before_counters = 0;
  uint64_t counters = 0;
  uint64_t pad_after_counters = 0;
  uint64_t bitmap_size = 0;
  uint64_t pad_after_bitmap = 0;
  uint64_t uniform_counters = 0;
  uint64_t pad_after_uniform = 0;
  uint64_t uniform_delta = 0;
  uint64_t names_size = 0;
  uint64_t counters_delta = 0;
  uint64_t bitmap_delta = 0;
  uint64_t names_delta = 0;
  uint64_t vtables = 0;
  uint64_t vtable_names_size = 0;
  uint64_t last_value_kind = 0;
};

// In file order, each with the first version that has it.
constexpr std::array<std::pair<uint64_t Header::*, uint32_t>, 17> kFields = {{
    {&Header::ids_size, 7},
    {&Header::records, 4},
    {&Header::pad_before_counters, 5},
    {&Header::counters, 4},
    {&Header::pad_after_counters, 5},
    {&Header::bitmap_size, 9},
    {&Header::pad_after_bitmap, 9},
    {&Header::uniform_counters, 11},
    {&Header::pad_after_uniform, 11},
    {&Header::uniform_delta, 11},
    {&Header::names_size, 4},
    {&Header::counters_delta, 4},
    {&Header::bitmap_delta, 9},
    {&Header::names_delta, 4},
    {&Header::vtables, 10},
    {&Header::vtable_names_size, 10},
    {&Header::last_value_kind, 4},
}};

// Where a data record has its fields, after the GUID and the hash.
struct RecordLayout {
  RecordLayout(uint32_t version, size_t pointer)
      : uniform(kCounters + pointer),
        bitmap(uniform + (version >= 11 ? pointer : 0)),
        function(bitmap + (version >= 9 ? pointer : 0)),
        counter_count(function + (2 * pointer)),
        sites(counter_count + 4),
        site_bytes(version >= 10 ? 6 : 4),
        bitmap_size(version >= 9 ? sites + (version >= 10 ? 8 : 4) : 0),
        size(PadTo8(version >= 9 ? bitmap_size + 4 : sites + 4)) {}

  static constexpr size_t kCounters = 16;
  size_t uniform;
  size_t bitmap;
  size_t function;
  size_t counter_count;
  size_t sites;
  size_t site_bytes;
  size_t bitmap_size;  // 0 if there is no such field.
  size_t size;
};

// Reads the profiles of a file in turn: each shared library appends its own.
class RawReader {
 public:
  RawReader(Collector& collector, const Correlation* correlation)
      : collector_(collector),
        input_(collector.input()),
        file_(collector.file()),
        table_(collector.table()),
        correlation_(correlation),
        rest_(input_.bytes()) {}

  absl::Status Read() {
    file_.format = FileFormat::kRaw;
    if (rest_.size() < 16) return Cut(input_, kBadHeader, "its header");
    const auto magic = Load<uint64_t>(rest_.data());
    order_.swapped = magic != kRawMagic64 && magic != kRawMagic32;
    pointer_size_ = order_.U64(rest_.data()) == kRawMagic64 ? 8 : 4;
    for (;;) {
      RETURN_IF_ERROR(ReadProfile());
      const size_t zeros = rest_.find_first_not_of('\0');
      if (zeros == std::string_view::npos) break;
      rest_.remove_prefix(zeros);
      if (rest_.size() < 16) return CutInHeader();
      if (Load<uint64_t>(rest_.data()) != magic) {
        return Damaged(input_,
                       "invalid instrumentation profile data (bad magic)",
                       OffsetOf(rest_), "stray bytes follow a profile");
      }
    }
    if (stamps_.empty()) return absl::OkStatus();
    std::ranges::sort(stamps_);
    Trace& trace = file_.properties.traces.emplace_back();
    for (const auto& [stamp, guid] : stamps_) trace.functions.push_back(guid);
    file_.properties.traces_seen = 1;
    return absl::OkStatus();
  }

 private:
  uint64_t OffsetOf(std::string_view part) const {
    return part.data() - input_.bytes().data();
  }
  uint64_t Pointer(const char* at) const {
    return pointer_size_ == 8 ? order_.U64(at) : order_.U32(at);
  }
  uint64_t Wrap(uint64_t address) const {
    return pointer_size_ == 8 ? address : address & 0xffffffff;
  }
  void Release(std::string_view part) const {
    constexpr size_t kWorthIt = size_t{1} << 20U;
    if (program_ == nullptr && input_.bytes().size() > kWorthIt)
      input_.Release(part);
  }
  absl::Status CutInHeader() const {
    return file_.version == 0
               ? Cut(input_, kBadHeader, "its header")
               : Cut(input_,
                     Cat(kMalformed, ": not enough space for another header"),
                     "the header of a later profile");
  }

  absl::Status ReadProfile() {
    RETURN_IF_ERROR(ReadHeader());
    RETURN_IF_ERROR(FindSections());
    RETURN_IF_ERROR(ReadBinaryIds(input_, ids_, order_, version_ > 7,
                                  file_.properties.binary_ids));
    RETURN_IF_ERROR(Correlate());
    // Functions that the linker has dropped keep their names.
    const size_t records =
        (data_.size() / RecordLayout(version_, pointer_size_).size) +
        (program_ != nullptr ? program_->records.size() : 0);
    collector_.Expect(records, 2 * records);
    RETURN_IF_ERROR(ReadNames());
    Release(names_);
    const size_t first_extras = table_.extras.size();
    // Weak functions share counters, but no compiler shares them all.
    bytes_allowed_ =
        kMostUses * (counters_.size() + bitmap_.size() + data_.size());
    RETURN_IF_ERROR(program_ != nullptr ? ReadCorrelatedRecords()
                                        : ReadRecords());
    NameAddresses(std::span(table_.extras).subspan(first_extras));
    return absl::OkStatus();
  }

  absl::Status ReadHeader() {
    const uint64_t word = order_.U64(rest_.data() + 8);
    version_ = static_cast<uint32_t>(word & kVersionMask);
    flags_ = word & ~kVersionMask;
    if (version_ < 4 || version_ == 6 || version_ > kNewestRawVersion) {
      return Unsupported(
          input_,
          "raw profile version mismatch: Profile uses raw profile format "
          "version = ",
          version_, "; expected version = 4, 5 or 7 to ", kNewestRawVersion,
          "; index it with the llvm-profdata of the compiler that made it");
    }
    if ((flags_ & ~kKnownFlags) != 0) {
      return Damaged(input_, kBadHeader, OffsetOf(rest_) + 8,
                     "the version has unknown flags");
    }
    needs_debug_info_ = (flags_ & kNeedsDebugInfo) != 0;
    flags_ &= ~kNeedsDebugInfo;
    header_ = {};
    size_t size = 16;
    for (const auto& [field, since] : kFields) {
      if (version_ < since) continue;
      if (rest_.size() < size + 8) return CutInHeader();
      header_.*field = order_.U64(rest_.data() + size);
      size += 8;
    }
    RETURN_IF_ERROR(NoteKind());
    rest_.remove_prefix(size);
    return absl::OkStatus();
  }

  // The first header's flags are the file's, but any profile may bring traces.
  absl::Status NoteKind() {
    uint64_t& flags = file_.properties.flags;
    if (file_.version == 0) {
      flags = flags_;
      file_.oldest_version = version_;
    }
    file_.version = std::max(file_.version, version_);
    file_.oldest_version = std::min(file_.oldest_version, version_);
    const uint64_t edges = flags_ & (kEntryFirst | kLoopEntries);
    if ((flags_ & kIr) != 0 &&
        std::exchange(file_.edge_flags, edges).value_or(edges) != edges) {
      return InvalidArgument(
          input_.name(), ": byte ", OffsetOf(rest_),
          ": this profile counts other edges than one before "
          "it in the file; build all parts with the same flags");
    }
    flags |= flags_ & kTemporal;
    if (((flags ^ flags_) & ~kTemporal) != 0 && file_.warnings.empty()) {
      file_.warnings.push_back(
          Cat(input_.name(), ": byte ", OffsetOf(rest_),
              ": this profile is instrumented in another way than the first "
              "in the file, and is taken for one of that kind"));
    }
    return absl::OkStatus();
  }

  absl::Status FindSections() {
    const Header& h = header_;
    const char* cut_in = nullptr;
    const auto take = [&](const char* what, uint64_t count, size_t each,
                          uint64_t pad) -> std::string_view {
      if (WideSum{count} * each + pad > rest_.size()) {
        if (cut_in == nullptr) cut_in = what;
        return {};
      }
      const std::string_view section = rest_.substr(0, count * each);
      rest_.remove_prefix(section.size() + pad);
      return section;
    };
    ids_ = take("its binary ids", h.ids_size, 1, 0);
    data_ =
        take("its records", h.records,
             RecordLayout(version_, pointer_size_).size, h.pad_before_counters);
    counters_ =
        take("its counters", h.counters, counter_size(), h.pad_after_counters);
    bitmap_ = take("its bitmaps", h.bitmap_size, 1, h.pad_after_bitmap);
    uniform_ = take("its uniform counters", h.uniform_counters, 8,
                    h.pad_after_uniform);
    names_ = take("its names", h.names_size, 1, -h.names_size % 8);
    vtables_ = take("its vtables", h.vtables, vtable_size(), 0);
    vtable_names_ = take("its vtable names", h.vtable_names_size, 1,
                         -h.vtable_names_size % 8);
    return cut_in == nullptr ? absl::OkStatus()
                             : Cut(input_, kBadHeader, cut_in);
  }
  size_t counter_size() const { return (flags_ & kByteCounters) != 0 ? 1 : 8; }
  size_t vtable_size() const { return PadTo8(8 + pointer_size_ + 4); }

  absl::Status Correlate() {
    program_ = nullptr;
    const std::string id = correlation_ == nullptr || ids_.empty()
                               ? std::string()
                               : file_.properties.binary_ids.back();
    if (!data_.empty() || !names_.empty() || counters_.empty()) {
      if (data_.empty() || (!needs_debug_info_ && (correlation_ == nullptr ||
                                                   !correlation_->MayHave(id))))
        return absl::OkStatus();
      return InvalidArgument(input_.name(),
                             ": unexpected correlation information for "
                             "profile: it has its own names; ",
                             needs_debug_info_
                                 ? "build all objects of its program with the "
                                   "same -profile-correlate"
                                 : "drop --binary-file and --debug-info");
    }
    if (correlation_ == nullptr) {
      return FailedPrecondition(
          input_.name(),
          ": debug info/binary for correlation is required: it has counters "
          "and no names; give its program with ",
          needs_debug_info_ ? "--debug-info" : "--binary-file or --debug-info");
    }
    if (!uniform_.empty())
      return Unsupported(input_, "uniform counters cannot be correlated");
    const absl::StatusOr<const CorrelatedProgram*> program =
        correlation_->ProgramOf(id, counters_.size());
    if (!program.ok()) return WithPrefix(input_.name(), program.status());
    program_ = *program;
    data_ = program_->data;
    names_ = program_->names;
    header_.counters_delta = program_->counters_address;
    header_.bitmap_delta = program_->bitmap_address;
    return absl::OkStatus();
  }

  absl::Status ReadNames() {
    for (const NameId id : named_ids_) is_named_[Index(id)] = 0;
    named_ids_.clear();
    RETURN_IF_ERROR(collector_.ReadNameBlocks(
        names_, program_ != nullptr ? 0 : OffsetOf(names_),
        [this](std::span<const NameId> ids) {
          is_named_.resize(collector_.names().size());
          uint8_t* const marks = is_named_.data();
          for (const NameId id : ids) marks[Index(id)] = 1;
          // Only a later profile needs them cleared.
          if (!rest_.empty())
            named_ids_.insert(named_ids_.end(), ids.begin(), ids.end());
        }));
    std::vector<NameId>& vtable_names = file_.properties.vtable_names;
    return collector_.ReadNameBlocks(
        vtable_names_, OffsetOf(vtable_names_),
        [&](std::span<const NameId> ids) {
          vtable_names.insert(vtable_names.end(), ids.begin(), ids.end());
        });
  }

  absl::Status BadRecord(size_t at, const auto&... cause) const {
    if (program_ != nullptr) {
      return DataLoss(input_.name(), ": ", kMalformed, ": ", cause..., "; is ",
                      program_->name, " the program that wrote it?");
    }
    return Damaged(input_, kMalformed, OffsetOf(data_) + at, cause...,
                   kMixedCompilers);
  }

  // Pointers are relative to `from`.
  [[gnu::always_inline]] RawRecord Decode(const char* data,
                                          const RecordLayout& layout,
                                          uint64_t from) const {
    RawRecord raw = {
        Guid{order_.U64(data)}, order_.U64(data + 8),
        Wrap(Pointer(data + RecordLayout::kCounters) - header_.counters_delta +
             from),
        order_.U32(data + layout.counter_count),
        layout.bitmap_size == 0 ? 0 : order_.U32(data + layout.bitmap_size)};
    if (raw.bitmap_size != 0)
      raw.bitmap_offset =
          Wrap(Pointer(data + layout.bitmap) - header_.bitmap_delta + from);
    return raw;
  }

  absl::Status ReadRecords() {
    const RecordLayout layout(version_, pointer_size_);
    const bool relative = version_ >= 8;
    const bool lacks_values = LacksValues();
    size_t sites_allowed = (kValueKinds * 0xffff) + (8 * data_.size());
    constexpr size_t kReleaseStep = size_t{512} << 10U;
    size_t released = 0;
    const uint64_t site_mask = ~uint64_t{0} << (8 * (8 - layout.site_bytes));
    for (size_t at = 0; at + layout.size <= data_.size(); at += layout.size) {
      const char* const data = data_.data() + at;
      PrefetchAhead(data_.substr(at));
      if (at - released >= kReleaseStep) {
        Release(data_.substr(released, at - released));
        released = at;
      }
      const RawRecord raw = Decode(data, layout, relative ? at : 0);
      const bool has_sites =
          (Load<uint64_t>(data + layout.sites + layout.site_bytes - 8) &
           site_mask) != 0;
      Record* record = nullptr;
      RETURN_IF_ERROR(ReadRecord(at, raw, has_sites && !lacks_values, record));
      if (record == nullptr) continue;
      if (has_sites && lacks_values)
        RETURN_IF_ERROR(AddEmptySites(at, layout, *record, sites_allowed));
      if (!uniform_.empty())
        RETURN_IF_ERROR(ReadUniformCounters(at, layout, *record));
    }
    return absl::OkStatus();
  }

  // Such a program records no values.
  absl::Status ReadCorrelatedRecords() {
    // Each definition of a weak function leaves a record, and all of them point
    // to the counters of the first.
    std::vector<bool> is_taken(counters_.size());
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
    const RecordLayout layout(version_, pointer_size_);
    for (size_t at = 0; at + layout.size <= data_.size(); at += layout.size)
      RETURN_IF_ERROR(read(Decode(&data_[at], layout, 0)));
    for (const RawRecord& raw : program_->records) RETURN_IF_ERROR(read(raw));
    if (!bitmap_.empty() && !any_bitmap) {
      file_.warnings.push_back(Cat(
          input_.name(), ": its MC/DC bitmaps are lost, since ", program_->name,
          " does not say whose they are; build with "
          "-profile-correlate=binary"));
    }
    return absl::OkStatus();
  }

  // Leaves `record` as it is if there is nothing to add to the sum.
  [[gnu::always_inline]] absl::Status ReadRecord(size_t at,
                                                 const RawRecord& raw,
                                                 bool has_values,
                                                 Record*& record) {
    const uint64_t begin = raw.counters_offset;
    const uint64_t size = raw.counter_count * counter_size();
    if (size == 0) return BadRecord(at, "number of counters is zero");
    if (begin > counters_.size() || size > counters_.size() - begin) {
      return BadRecord(at, "a record's ", raw.counter_count,
                       " counters lie outside their section");
    }
    if (__builtin_sub_overflow(bytes_allowed_, size + raw.bitmap_size,
                               &bytes_allowed_)) {
      return BadRecord(at, "the records use each counter over ", kMostUses,
                       " times");
    }
    const Record* const known = collector_.FindKnown(raw.guid, raw.hash);
    const NameId name = known != nullptr ? known->name
                                         : collector_.names()
                                               .FindHashed(raw.guid, raw.guid)
                                               .value_or(kNoName);
    if (Index(name) >= is_named_.size() || is_named_[Index(name)] == 0)
      return BadRecord(at, "a record's name is not among the names");

    const std::string_view counters(counters_.data() + begin, size);
    PrefetchAhead(counters_.substr(begin));
    std::string_view values;
    if (has_values) {
      ASSIGN_OR_RETURN(values, TakeValues());
    }
    if ((flags_ & (kByteCounters | kTemporal)) == 0 && raw.bitmap_size == 0 &&
        uniform_.empty() && collector_.Skip(known, counters, values))
      return absl::OkStatus();

    const size_t count = AppendCounters(raw.guid, counters);
    if (count == 0) return BadRecord(at, "number of counters is zero");
    record = &collector_.Add(raw.guid, raw.hash, name, count, known);
    if (raw.bitmap_size != 0) {
      const uint64_t start = raw.bitmap_offset;
      if (start > bitmap_.size() || raw.bitmap_size > bitmap_.size() - start)
        return BadRecord(at, "a record's bitmap lies outside its section");
      table_.MakeExtras(*record).bitmap = {table_.bitmaps.size(),
                                           raw.bitmap_size};
      table_.bitmaps.insert(table_.bitmaps.end(), &bitmap_[start],
                            &bitmap_[start] + raw.bitmap_size);
    }
    return has_values ? ReadValueBlock(input_, values, order_, *record, table_)
                      : absl::OkStatus();
  }

  // Whether the profile ends where its values would begin. Continuous mode and
  // __llvm_profile_write_buffer() write none.
  bool LacksValues() const {
    const size_t next = rest_.find_first_not_of('\0');
    return rest_.empty() ||
           (next != std::string_view::npos &&
            rest_.substr(next).starts_with(input_.bytes().substr(0, 8)));
  }

  // A compiler expects as many sites as it made.
  absl::Status AddEmptySites(size_t at, const RecordLayout& layout,
                             Record& record, size_t& sites_allowed) {
    for (size_t kind = 0; kind < layout.site_bytes / 2; ++kind) {
      const size_t sites = order_.U16(&data_[at + layout.sites + (2 * kind)]);
      if (__builtin_sub_overflow(sites_allowed, sites, &sites_allowed))
        return BadRecord(at, "the records have more sites than any program");
      if (sites == 0) continue;
      table_.MakeExtras(record).sites[kind] = {table_.sites.size(), sites};
      table_.sites.resize(table_.sites.size() + sites, {table_.values.size()});
    }
    if (!std::exchange(told_of_values_, true))
      file_.warnings.push_back(Cat(input_.name(), kLacksValues));
    return absl::OkStatus();
  }

  absl::Status ReadUniformCounters(size_t at, const RecordLayout& layout,
                                   Record& record) {
    const uint64_t begin =
        Wrap(Pointer(&data_[at + layout.uniform]) - header_.uniform_delta + at);
    if (begin > uniform_.size() ||
        record.counter_count > (uniform_.size() - begin) / 8)
      return BadRecord(at,
                       "a record's uniform counters lie outside their section");
    Uniformity& uniformity = table_.MakeUniformity(record);
    for (size_t i = 0; i < record.counter_count; ++i)
      uniformity.counters.push_back(order_.U64(&uniform_[begin + (8 * i)]));
    uniformity.Judge(table_.CountersOf(record));
    return absl::OkStatus();
  }

  // Returns how many there are, without the timestamp.
  size_t AppendCounters(Guid guid, std::string_view bytes) {
    if ((flags_ & kTemporal) != 0) {
      if (bytes.size() <= 8) return 0;
      const uint64_t stamp = order_.U64(bytes.data());
      if (stamp != 0 && stamp != kMaxCount) stamps_.emplace_back(stamp, guid);
      bytes.remove_prefix(8);
    }
    const size_t count = bytes.size() / counter_size();
    table_.counters.resize(table_.counters.size() + count);
    const std::span<uint64_t> counters = std::span(table_.counters).last(count);
    if (counter_size() == 1) {
      // A block clears its byte when it runs.
      for (size_t i = 0; i < count; ++i) counters[i] = bytes[i] == 0 ? 1 : 0;
    } else {
      const ByteOrder order = order_;
      for (size_t i = 0; i < count; ++i) counters[i] = order.U64(&bytes[8 * i]);
    }
    return count;
  }

  absl::StatusOr<std::string_view> TakeValues() {
    if (rest_.size() < 8) return Cut(input_, kTruncated, "its values");
    const uint32_t size = order_.U32(rest_.data());
    if (size > rest_.size())
      return Cut(input_, "too much profile data", "its values");
    if (size == 0) {
      return Damaged(input_, kMalformed, OffsetOf(rest_),
                     "a block of values has no size");
    }
    const std::string_view block = rest_.substr(0, size);
    rest_.remove_prefix(size);
    return block;
  }

  void ForEachValue(std::span<const Extras> extras, size_t kind, auto visit) {
    for (const Extras& one : extras) {
      const Slice sites = one.sites[kind];
      if (sites.size == 0) continue;
      const Site& last = table_.sites[sites.begin + sites.size - 1];
      for (size_t i = table_.sites[sites.begin].begin;
           i < last.begin + last.size; ++i)
        visit(table_.values[i].value);
    }
  }

  // An address means something only within its own profile.
  void NameAddresses(std::span<const Extras> extras) {
    HashMap<uint64_t, uint64_t> functions;
    ForEachValue(extras, kCallTargets,
                 [&](uint64_t address) { functions[address]; });
    if (!functions.empty()) FindFunctions(functions);
    ForEachValue(extras, kCallTargets,
                 [&](uint64_t& value) { value = functions[value]; });

    struct Vtable {
      uint64_t address;
      uint32_t size;
      uint64_t guid;
    };
    std::vector<Vtable> vtables;
    for (size_t at = 0; at < vtables_.size(); at += vtable_size()) {
      const char* const data = vtables_.data() + at;
      vtables.push_back({Pointer(data + 8),
                         order_.U32(data + 8 + pointer_size_),
                         order_.U64(data)});
    }
    std::ranges::sort(vtables, {}, &Vtable::address);
    ForEachValue(extras, kVtables, [&](uint64_t& value) {
      const auto after =
          std::ranges::upper_bound(vtables, value, {}, &Vtable::address);
      const bool inside = after != vtables.begin() &&
                          value - after[-1].address < after[-1].size;
      value = inside ? after[-1].guid : 0;
    });
  }

  // Gives each address that is a key its function's GUID.
  void FindFunctions(HashMap<uint64_t, uint64_t>& guids) const {
    const RecordLayout layout(version_, pointer_size_);
    const auto for_each_function = [&](auto visit) {
      for (size_t at = 0; at < data_.size(); at += layout.size) {
        if (const uint64_t address = Pointer(&data_[at + layout.function]))
          visit(address, order_.U64(&data_[at]));
      }
    };
    // Few functions are targets, and this is quicker than the map.
    std::bitset<4096> may_be_wanted;
    const auto bit = [&](uint64_t address) {
      return address / 16 % may_be_wanted.size();
    };
    for (const auto& [address, guid] : guids)
      may_be_wanted[bit(address)] = true;
    bool shared = false;
    const auto note = [&](uint64_t address, uint64_t guid) {
      if (!may_be_wanted[bit(address)]) return;
      const auto wanted = guids.find(address);
      if (wanted == guids.end()) return;
      shared |= wanted->second != 0 && wanted->second != guid;
      wanted->second = guid;
    };
    for_each_function(note);
    if (!shared) return;
    // The linker has folded equal functions into one. LLVM takes the one that
    // this sort puts first.
    std::vector<std::pair<uint64_t, uint64_t>> all;
    for_each_function([&](uint64_t address, uint64_t guid) {
      all.emplace_back(address, guid);
    });
    std::sort(all.begin(), all.end(),
              [](const auto& a, const auto& b) { return a.first < b.first; });
    for (size_t i = all.size(); i-- > 0;) note(all[i].first, all[i].second);
  }

  static constexpr uint64_t kMostUses = 64;

  Collector& collector_;
  const Input& input_;
  InstrFile& file_;
  RecordTable& table_;
  const Correlation* correlation_;
  std::string_view rest_;
  ByteOrder order_;
  size_t pointer_size_ = 8;
  std::vector<std::pair<uint64_t, Guid>> stamps_;
  bool told_of_values_ = false;

  // Of the profile that is being read.
  uint32_t version_ = 0;
  uint64_t flags_ = 0;
  Header header_;
  bool needs_debug_info_ = false;
  const CorrelatedProgram* program_ = nullptr;  // If that has the records.
  uint64_t bytes_allowed_ = 0;  // Of counters and bitmaps, to further records.
  std::string_view ids_;
  std::string_view data_;
  std::string_view counters_;
  std::string_view bitmap_;
  std::string_view uniform_;
  std::string_view names_;
  std::string_view vtables_;
  std::string_view vtable_names_;
  std::vector<uint8_t> is_named_;  // By name id.
  std::vector<NameId> named_ids_;
};

}  // namespace

absl::Status ReadRaw(Collector& collector, const Correlation* correlation) {
  return RawReader(collector, correlation).Read();
}

}  // namespace slimprof::internal::instr
