#ifndef SLIMPROF_GENERATE_COUNT_BINARY_MATCHER_H_
#define SLIMPROF_GENERATE_COUNT_BINARY_MATCHER_H_

#include <cstdint>
#include <optional>
#include <string>
#include <utility>

#include "base/counts.h"
#include "base/hash_table.h"
#include "generate/settings.h"
#include "trace/trace.h"

namespace slimprof::internal::generate {

// Tells which mappings of a trace are of the binary: by build id if both have
// one, and else by name.
class BinaryMatcher {
 public:
  BinaryMatcher(const program::Image& image, const Settings& settings)
      : image_(image), settings_(settings) {}

  // Prepares for the mappings of the next trace, which is at `path`.
  void Start(const std::string& path);
  // The trace::Mapping::bias of a mapping of the binary, and nullopt for any
  // other.
  std::optional<uint64_t> BiasOf(const trace::MappedFile& file,
                                 const trace::Mapping& mapping,
                                 bool executable = true);
  // The build id of `file` if it has the binary's name and another id. Else
  // empty.
  std::string OtherBuildOf(const trace::MappedFile& file) const;

 private:
  bool Matches(const trace::MappedFile& file);
  std::string BuildIdOf(const trace::MappedFile& file) const;
  bool HasName(const std::string& path) const;
  std::optional<uint64_t> ChooseBias(const trace::Mapping& mapping,
                                     bool executable);
  uint64_t KernelBias(const trace::MappedFile& file,
                      const trace::Mapping& mapping) const;

  const program::Image& image_;
  const Settings& settings_;
  // When the trace was last written, or 0 if it is not a file.
  WideSum trace_time_ = 0;
  // The answers of Matches(), by path and inode.
  HashMap<std::pair<std::string, uint64_t>, bool> by_file_;
  HashMap<uint32_t, uint64_t> last_biases_;  // By process.
};

}  // namespace slimprof::internal::generate

#endif  // SLIMPROF_GENERATE_COUNT_BINARY_MATCHER_H_
