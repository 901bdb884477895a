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

// Of the input that a record comes from.
struct Addend {
  uint64_t weight = 1;
  uint32_t input = 0;  // Its number.
};

// Records added up by name and hash. The first to have a key fixes its shape.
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

  // Adds the records of `from`, whose names are in names(). One that does not
  // fit the record `held` goes to `misfit` instead.
  void Add(const RecordTable& from, Addend addend,
           absl::FunctionRef<void(uint32_t held, const Record&)> misfit,
           absl::FunctionRef<void(const Record&)> on_overflow);

  // These two tell whether a count has overflowed. Insert() takes a new key.
  // AddTo() takes counters that fit, and leaves out what else does not.
  bool Insert(const RecordTable& from, const Record& record, Addend addend);
  bool AddTo(uint32_t index, const RecordTable& from, const Record& record,
             Addend addend);
  // Gives a record all but the key of one from another sum.
  void Replace(uint32_t index, const RecordTable& from, const Record& record);

  // Puts every site in order of descending count. Nothing is added after it.
  void Finish();

  // What suits the compilers that made the inputs.
  uint32_t default_version = kUsualIndexedVersion;
  // An input whose hashes a compiler would misread in that version, if any.
  std::string older_front_end_input;

 private:
  static uint64_t HashKey(Guid guid, uint64_t hash) {
    return MixHash(static_cast<uint64_t>(guid), hash);
  }

  bool Fill(Record& held, const RecordTable& from, const Record& record,
            Addend addend);
  void AddSite(Site& held, std::span<const ValueCount> values, uint64_t weight,
               bool& overflow);
  void AddToLargeSite(Site& held, std::span<const ValueCount> values,
                      uint64_t weight, bool& overflow);

  NamePool names_;
  RecordTable table_;
  HashIndex index_;
  Properties properties_;
  // Where a large site has a value: by the site, the value, and the number of
  // times that the site has it before.
  std::map<std::tuple<size_t, uint64_t, uint32_t>, uint32_t> places_;
  // Scratch for AddSite().
  std::vector<ValueCount> incoming_;
  std::vector<ValueCount> added_;
};

}  // namespace slimprof::internal::instr

#endif  // SLIMPROF_INSTR_STORE_SUM_H_
