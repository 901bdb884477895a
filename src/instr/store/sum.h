#ifndef SLIMPROF_INSTR_STORE_SUM_H_
#define SLIMPROF_INSTR_STORE_SUM_H_

#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <tuple>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "base/bytes.h"
#include "instr/store/records.h"
#include "names/hash_index.h"
#include "names/name_pool.h"

namespace slimprof::internal::instr {

// The first way in which two records differ in shape.
enum class Mismatch : uint8_t { kNothing, kCounters, kBitmap, kSites };

Mismatch FindMismatch(const RecordTable& table, const Record& record,
                      const RecordTable& other_table, const Record& other);

// The weight and the number of the input that a record comes from.
struct RecordOrigin {
  uint64_t weight = 1;
  uint32_t input = 0;
};

// Records added up by name and hash. The first record with a key fixes its
// shape: its numbers of counters, bitmap bytes and value sites.
//
// Find() reads only keys, so it may run while Add() changes the counts of known
// records, unless it adds uniformity.
class Sum {
 public:
  NamePool& names() { return names_; }
  const NamePool& names() const { return names_; }
  std::string_view NameOf(const Record& record) const {
    return names_.Get(record.name).text();
  }
  RecordTable& table() { return table_; }
  const RecordTable& table() const { return table_; }
  Properties& properties() { return properties_; }
  const Properties& properties() const { return properties_; }

  // The position of a record, or kNone. Without `name`, the GUID decides.
  uint32_t Find(Guid guid, uint64_t hash, NameId name = kNoName) const {
    const auto found = index_.Find(HashKey(guid, hash), [&](uint32_t i) {
      const Record& record = table_.records[i];
      return record.guid == guid && record.hash == hash &&
             (name == kNoName || record.name == name);
    });
    return found ? static_cast<uint32_t>(*found) : kNone;
  }
  uint32_t Find(std::string_view name, uint64_t hash) const;

  void Prefetch(Guid guid, uint64_t hash) const {
    index_.Prefetch(HashKey(guid, hash));
  }

  // What Find() most likely gives, without reading a record. May be null.
  const Record* Guess(Guid guid, uint64_t hash) const {
    const auto found =
        index_.Find(HashKey(guid, hash), [](uint32_t) { return true; });
    return found ? &table_.records[*found] : nullptr;
  }

  // Adds the records of `from`, whose names are in names(). A record whose
  // shape differs from that of the sum's record `held` goes to `on_mismatch`
  // instead.
  void Add(const RecordTable& from, RecordOrigin origin,
           absl::FunctionRef<void(uint32_t held, const Record&)> on_mismatch,
           absl::FunctionRef<void(const Record&)> on_overflow);

  // Insert() and AddTo() return whether a count overflowed. Insert() needs a
  // new key. AddTo() needs the same number of counters, and leaves out a bitmap
  // or sites of another shape.
  bool Insert(const RecordTable& from, const Record& record,
              RecordOrigin origin);
  bool AddTo(uint32_t index, const RecordTable& from, const Record& record,
             RecordOrigin origin);
  // Overwrites record `index`, but not its key, with one of another sum.
  void Replace(uint32_t index, const RecordTable& from, const Record& record);

  // Puts every site in order of descending count. Nothing is added after it.
  void Finish();

  // The indexed version that suits the compilers of the inputs.
  uint32_t default_version = kUsualIndexedVersion;
  // An input whose hashes a compiler would misread in that version, if any.
  std::string older_front_end_input;

 private:
  static uint64_t HashKey(Guid guid, uint64_t hash) {
    return MixHash(static_cast<uint64_t>(guid), hash);
  }

  bool Fill(Record& held, const RecordTable& from, const Record& record,
            RecordOrigin origin);
  void AddSite(Site& held, std::span<const ValueCount> values, uint64_t weight,
               bool& overflow);
  void AddToLargeSite(Site& held, std::span<const ValueCount> values,
                      uint64_t weight, bool& overflow);

  NamePool names_;
  RecordTable table_;
  HashIndex index_;
  Properties properties_;
  // The position of each value in a large site. The key is the site, the value,
  // and the number of earlier entries with that value.
  std::map<std::tuple<size_t, uint64_t, uint32_t>, uint32_t> large_site_index_;
  // Scratch for AddSite().
  std::vector<ValueCount> incoming_;
  std::vector<ValueCount> added_;
};

}  // namespace slimprof::internal::instr

#endif  // SLIMPROF_INSTR_STORE_SUM_H_
