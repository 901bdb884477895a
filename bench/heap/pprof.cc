// A heap profile in pprof's format. It holds names and no addresses, so it
// needs no program beside it, and runs of different builds can be subtracted.
#include <map>
#include <protozero/pbf_writer.hpp>

#include "heap/heap_profile.h"

namespace slimprof::bench {
namespace {

using protozero::pbf_writer;

// The numbers of the fields of the message Profile.
enum Field : uint8_t {
  kSampleType = 1,
  kSample = 2,
  kMapping = 3,
  kLocation = 4,
  kFunction = 5,
  kStringTable = 6,
  kDefaultSampleType = 14
};

class Encoder {
 public:
  std::string Encode(const HeapProfile& profile, Moment moment) {
    String("");
    if (moment == Moment::kEnd) AddTypes("alloc_objects", "alloc_space");
    AddTypes("inuse_objects", "inuse_space");
    const uint64_t shown = String("inuse_space");
    out_.add_uint64(kDefaultSampleType, shown);
    // Its id, and that it has its functions, so that pprof looks for no
    // program.
    Add(kMapping, {{1, 1}, {7, 1}});
    for (const HeapStack& stack : profile) {
      if (moment == Moment::kEnd) {
        AddSample(stack, {stack.allocated.count, stack.allocated.bytes,
                          stack.retained.count, stack.retained.bytes});
      } else if (stack.peak.count != 0) {
        AddSample(stack, {stack.peak.count, stack.peak.bytes});
      }
    }
    return std::move(bytes_);
  }

 private:
  using Numbers = std::initializer_list<std::pair<uint32_t, uint64_t>>;

  static void AddTo(pbf_writer& parent, uint32_t field, Numbers numbers) {
    pbf_writer message(parent, field);
    for (const auto& [tag, number] : numbers) message.add_uint64(tag, number);
  }
  void Add(Field field, Numbers numbers) { AddTo(out_, field, numbers); }

  // These two may append to the profile, so no message may be open.
  uint64_t String(const std::string& text) {
    const auto [entry, is_new] = strings_.try_emplace(text, strings_.size());
    if (is_new) out_.add_string(kStringTable, text);
    return entry->second;
  }
  // A function has one location, with the same id and no address.
  uint64_t Location(const std::string& name) {
    const auto [entry, is_new] =
        functions_.try_emplace(name, functions_.size() + 1);
    const uint64_t id = entry->second;
    if (!is_new) return id;
    Add(kFunction, {{1, id}, {2, String(name)}});
    pbf_writer location(out_, kLocation);
    location.add_uint64(1, id);
    location.add_uint64(2, 1);      // The mapping.
    AddTo(location, 4, {{1, id}});  // A line, which names the function.
    return id;
  }

  void AddTypes(const char* objects, const char* space) {
    Add(kSampleType, {{1, String(objects)}, {2, String("count")}});
    Add(kSampleType, {{1, String(space)}, {2, String("bytes")}});
  }

  void AddSample(const HeapStack& stack,
                 std::initializer_list<int64_t> values) {
    std::vector<uint64_t> locations;
    locations.reserve(stack.frames.size());
    for (const std::string& frame : stack.frames)
      locations.push_back(Location(frame));
    const uint64_t key = String("purpose");
    const uint64_t purpose = String(std::string(PurposeOf(stack.frames)));
    pbf_writer sample(out_, kSample);
    sample.add_packed_uint64(1, locations.begin(), locations.end());
    sample.add_packed_int64(2, values.begin(), values.end());
    AddTo(sample, 3, {{1, key}, {2, purpose}});  // A label.
  }

  std::string bytes_;
  pbf_writer out_{bytes_};
  std::map<std::string, uint64_t> strings_;
  std::map<std::string, uint64_t> functions_;
};

}  // namespace

std::string EncodePprof(const HeapProfile& profile, Moment moment) {
  return Encoder().Encode(profile, moment);
}

}  // namespace slimprof::bench
