// What a profile holds, in flat arrays: one file as it was read, or a sum.
#ifndef SLIMPROF_INSTR_STORE_RECORDS_H_
#define SLIMPROF_INSTR_STORE_RECORDS_H_

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "instr/store/layout.h"
#include "instr/store/uniformity.h"
#include "slimprof/instr.h"
#include "slimprof/internal/name_id.h"

namespace slimprof::internal::instr {

inline constexpr uint32_t kNone = 0xffffffff;

// Positions in one of a table's arrays.
struct Slice {
  size_t begin = 0;
  size_t size = 0;
};

// A value site: one indirect call, memory operation or vtable load.
struct Site {
  // Its values, as positions in RecordTable::values.
  size_t begin = 0;
  uint32_t size = 0;
  // Only a Sum uses the remaining fields.
  uint32_t capacity = 0;
  bool by_value = false;     // If false, the values are in file order.
  bool has_repeats = false;  // Whether one value occurs twice.
  bool is_large =
      false;  // If true, the values are unsorted, and Sum indexes them.
};

// Deliberately not stable: this sort decides how the repeats of a value pair
// off, and gives LLVM's result.
inline void SortByValue(std::span<ValueCount> values) {
  std::sort(values.begin(), values.end(),
            [](ValueCount a, ValueCount b) { return a.value < b.value; });
}

// The bitmap, value sites and uniformity of a record, kept apart because most
// records have none.
struct Extras {
  Slice bitmap = {};
  std::array<Slice, kValueKinds> sites = {};
  uint32_t uniformity = kNone;
  // Only a Sum uses the remaining fields.
  bool above_cap = false;  // Adding even zeros would cap one of the counters.
  bool sites_sorted = false;  // A dropped record has already sorted the sites.
};

// The counters of one function, keyed by its name and its structural hash.
struct Record {
  // In a Sum, the first input with counts for this record, or else the first
  // that had the record. It reuses a field that only files need.
  uint32_t& lead_input() { return sum_index; }
  uint32_t lead_input() const { return sum_index; }

  Guid guid;
  uint64_t hash;
  size_t first_counter;
  uint32_t counter_count;  // Never 0.
  NameId name;
  uint32_t extras = kNone;
  // In a file, the index of the sum's record with this key, if it is known.
  uint32_t sum_index = kNone;
};

struct RecordTable {
  std::span<const uint64_t> CountersOf(const Record& record) const {
    return {counters.data() + record.first_counter, record.counter_count};
  }
  std::span<uint64_t> CountersOf(const Record& record) {
    return {counters.data() + record.first_counter, record.counter_count};
  }
  const Extras& ExtrasOf(const Record& record) const {
    static constexpr Extras kNoExtras;
    return record.extras == kNone ? kNoExtras : extras[record.extras];
  }
  std::span<const uint8_t> BitmapOf(const Record& record) const {
    if (record.extras == kNone) return {};
    const Slice bitmap = extras[record.extras].bitmap;
    return {bitmaps.data() + bitmap.begin, bitmap.size};
  }
  std::span<const Site> SitesOf(const Record& record, size_t kind) const {
    if (record.extras == kNone) return {};
    const Slice of_kind = extras[record.extras].sites[kind];
    return {sites.data() + of_kind.begin, of_kind.size};
  }
  std::span<const ValueCount> ValuesOf(const Site& site) const {
    return {values.data() + site.begin, site.size};
  }
  std::span<ValueCount> ValuesOf(const Site& site) {
    return {values.data() + site.begin, site.size};
  }
  const Uniformity& UniformityOf(const Record& record) const {
    static const Uniformity kNoUniformity;
    const uint32_t index = ExtrasOf(record).uniformity;
    return index == kNone ? kNoUniformity : uniformities[index];
  }
  bool IsPseudo(const Record& record) const {
    return counters[record.first_counter] > kCounterCap;
  }

  // These return what `record` has, and first create it if it has none.
  Extras& MakeExtras(Record& record) {
    if (record.extras != kNone) return extras[record.extras];
    record.extras = static_cast<uint32_t>(extras.size());
    return extras.emplace_back();
  }
  Uniformity& MakeUniformity(Record& record) {
    uint32_t& index = MakeExtras(record).uniformity;
    if (index != kNone) return uniformities[index];
    index = static_cast<uint32_t>(uniformities.size());
    return uniformities.emplace_back();
  }
  // Keeps the capacity.
  void Clear() {
    records.clear();
    counters.clear();
    extras.clear();
    bitmaps.clear();
    sites.clear();
    values.clear();
    uniformities.clear();
    dropped_extras.clear();
  }

  std::vector<Record> records;
  std::vector<uint64_t> counters;
  std::vector<Extras> extras;
  std::vector<uint8_t> bitmaps;
  std::vector<Site> sites;
  std::vector<ValueCount> values;
  std::vector<Uniformity> uniformities;
  // For each record with value sites that the reader dropped from a file as all
  // zeros, the extras of the sum's record. In LLVM such a record still sorts
  // the values.
  std::vector<uint32_t> dropped_extras;
};

// A temporal trace: the functions of one run, in order of their first call.
struct Trace {
  uint64_t weight = 1;
  std::vector<Guid> functions = {};
};

// All of a profile but its records.
struct Properties {
  uint64_t flags = 0;
  std::vector<std::string> binary_ids = {};
  std::vector<NameId> vtable_names = {};
  std::vector<Trace> traces = {};
  uint64_t traces_seen = 0;
};

enum class FileFormat : uint8_t { kEmpty, kRaw, kIndexed, kText };

// Ends the warning for a raw file that has sites, and nothing of their values.
inline constexpr std::string_view kLacksValues =
    ": it has no value data, as in continuous mode; only its counters count";

// One input, whole and checked. Its records are in file order, and keys may
// repeat.
struct InstrFile {
  FileFormat format = FileFormat::kEmpty;
  // The newest and the oldest format version, which differ if a raw file joins
  // several profiles. Both are 0 for text.
  uint32_t version = 0;
  uint32_t oldest_version = 0;
  bool marked_front_end = false;  // Whether a text file has the flag `:fe`.
  // In a raw file with an IR profile, that profile's kEntryFirst and
  // kLoopEntries, which decide which edges are counted.
  std::optional<uint64_t> edge_flags = {};
  // The file's bytes and records, including those left out of `table`.
  uint64_t size = 0;
  size_t record_count = 0;
  Properties properties = {};
  RecordTable table = {};
  std::vector<std::string> warnings = {};
};

}  // namespace slimprof::internal::instr

#endif  // SLIMPROF_INSTR_STORE_RECORDS_H_
