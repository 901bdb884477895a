#ifndef SLIMPROF_GENERATE_MATCHER_H_
#define SLIMPROF_GENERATE_MATCHER_H_

#include <cstdint>
#include <optional>
#include <string>

#include "absl/container/flat_hash_map.h"
#include "generate/settings.h"
#include "trace/trace.h"

namespace slimprof::internal::generate {

// Tells which mappings of a trace are of the binary: by build id if both have
// one, and else by name.
class Matcher {
 public:
  Matcher(const program::Image& image, const Settings& settings)
      : image_(image), settings_(settings) {}

  // As trace::Mapping::bias.
  std::optional<uint64_t> BiasOf(const trace::MappedFile& file,
                                 const trace::Mapping& mapping,
                                 bool executable = true);
  // Whether `file` has the binary's name, and another build id.
  bool IsOtherBuild(const trace::MappedFile& file) const;

 private:
  bool Matches(const trace::MappedFile& file);
  bool HasName(const std::string& path) const;
  uint64_t KernelBias(const trace::MappedFile& file,
                      const trace::Mapping& mapping) const;

  const program::Image& image_;
  const Settings& settings_;
  absl::flat_hash_map<std::string, bool> by_path_;
};

}  // namespace slimprof::internal::generate

#endif  // SLIMPROF_GENERATE_MATCHER_H_
