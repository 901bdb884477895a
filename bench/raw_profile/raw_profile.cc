#include "raw_profile/raw_profile.h"

#include <zlib.h>

#include <algorithm>

#include "base/bytes.h"
#include "slimprof/name.h"

namespace slimprof::bench {
namespace {

constexpr uint64_t kOneByteCounters = uint64_t{1} << 60U;

struct Section {
  void Put(uint64_t value, size_t size = 8) {
    std::string word(reinterpret_cast<const char*>(&value), size);
    if (big_endian) std::ranges::reverse(word);
    bytes += word;
  }
  void Pad() { bytes.resize((bytes.size() + 7) / 8 * 8); }

  bool big_endian;
  std::string bytes = {};
};

void PutValues(const RawFunction& function, Section& values) {
  Section block{values.big_endian};
  size_t kinds = 0;
  for (size_t kind = 0; kind < function.sites.size(); ++kind) {
    const auto& sites = function.sites[kind];
    if (sites.empty()) continue;
    ++kinds;
    block.Put(kind, 4);
    block.Put(sites.size(), 4);
    for (const auto& site : sites) block.Put(site.size(), 1);
    block.Pad();
    for (const auto& site : sites) {
      for (const auto [value, count] : site) {
        block.Put(value);
        block.Put(count);
      }
    }
  }
  if (kinds == 0) return;
  values.Put(8 + block.bytes.size(), 4);
  values.Put(kinds, 4);
  values.bytes += block.bytes;
}

// A block for each thousand names, as if for each object file.
std::string NameBlocks(const RawProfile& profile) {
  std::string blocks;
  std::string names;
  for (size_t count = 0; const RawFunction& function : profile.functions) {
    names += (names.empty() ? "" : "\1") + function.name;
    ++count;
    if (count % 1000 != 0 && count != profile.functions.size()) continue;
    uLongf size = compressBound(names.size());
    std::string packed(size, '\0');
    compress(reinterpret_cast<Bytef*>(packed.data()), &size,
             reinterpret_cast<const Bytef*>(names.data()), names.size());
    internal::AppendUleb(blocks, names.size());
    internal::AppendUleb(blocks, profile.compress_names ? size : 0);
    blocks += profile.compress_names ? packed.substr(0, size) : names;
    names.clear();
  }
  return blocks;
}

}  // namespace

std::string RawProfile::Bytes() const {
  constexpr uint64_t kCountersAt = 0x1000;
  constexpr uint64_t kBitmapsAt = 0x900000;
  constexpr uint64_t kUniformAt = 0xa00000;
  const bool has_uniform =
      std::ranges::any_of(functions, [](const RawFunction& function) {
        return !function.uniform_counters.empty();
      });
  const size_t counter_size = (flags & kOneByteCounters) != 0 ? 1 : 8;
  Section ids{big_endian};
  Section data{big_endian};
  Section counters{big_endian};
  Section bitmaps{big_endian};
  Section uniform{big_endian};
  Section values{big_endian};
  if (!build_id.empty() && version >= 7) {
    ids.Put(build_id.size());
    ids.bytes += build_id;
    if (version > 7) ids.Pad();
  }
  for (const RawFunction& function : functions) {
    const uint64_t from = version >= 8 ? data.bytes.size() : 0;
    data.Put(static_cast<uint64_t>(GuidOf(function.name)));
    data.Put(function.hash);
    data.Put(kCountersAt + counters.bytes.size() - from, pointer_size);
    if (version >= 11)
      data.Put(has_uniform ? kUniformAt + uniform.bytes.size() - from : 0,
               pointer_size);
    for (size_t i = 0; has_uniform && i < function.counters.size(); ++i)
      uniform.Put(
          function.uniform_counters.empty() ? 0 : function.uniform_counters[i]);
    if (version >= 9)
      data.Put(kBitmapsAt + bitmaps.bytes.size() - from, pointer_size);
    data.Put(function.address, pointer_size);
    data.Put(0, pointer_size);
    data.Put(function.counters.size(), 4);
    data.Put(function.sites[0].size(), 2);
    data.Put(function.sites[1].size(), 2);
    if (version >= 10) {
      data.Put(function.sites[2].size(), 2);
      data.Put(0, 2);
    }
    if (version >= 9) data.Put(function.bitmap.size(), 4);
    data.Pad();
    for (const uint64_t count : function.counters)
      counters.Put(count, counter_size);
    bitmaps.bytes += function.bitmap;
    if (has_values) PutValues(function, values);
  }
  const size_t after_counters = (-counters.bytes.size() % 8) + padding;
  const size_t after_bitmaps =
      version >= 9 ? (-bitmaps.bytes.size() % 8) + padding : 0;
  const std::string names = NameBlocks(*this);

  Section file{big_endian};
  file.Put(pointer_size == 8 ? 0xff6c70726f667281 : 0xff6c70726f665281);
  file.Put(flags | version);
  for (const auto& [field, since] :
       std::initializer_list<std::pair<uint64_t, uint32_t>>{
           {ids.bytes.size(), 7},
           {functions.size(), 4},
           {0, 5},
           {counters.bytes.size() / counter_size, 4},
           {after_counters, 5},
           {bitmaps.bytes.size(), 9},
           {after_bitmaps, 9},
           {uniform.bytes.size() / 8, 11},
           {0, 11},
           {has_uniform ? kUniformAt : 0, 11},
           {names.size(), 4},
           {kCountersAt, 4},
           {kBitmapsAt, 9},
           {0x2000, 4},
           {0, 10},
           {0, 10},
           {version >= 10 ? 2 : 1, 4}}) {
    if (version >= since) file.Put(field);
  }
  return file.bytes + ids.bytes + data.bytes + counters.bytes +
         std::string(after_counters, '\0') + bitmaps.bytes +
         std::string(after_bitmaps, '\0') + uniform.bytes + names +
         std::string(-names.size() % 8, '\0') + values.bytes;
}

}  // namespace slimprof::bench
