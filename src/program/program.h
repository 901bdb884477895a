#ifndef SLIMPROF_PROGRAM_PROGRAM_H_
#define SLIMPROF_PROGRAM_PROGRAM_H_

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>

#include "absl/status/statusor.h"
#include "program/code.h"
#include "program/functions.h"
#include "program/probes.h"

namespace slimprof::internal::program {

struct ProgramOptions {
  DebugSearch debug = {};
  bool ignore_probes = false;
  // Whether symbols add the functions that DWARF lacks, in a binary with
  // probes.
  bool functions_from_symbols = true;
  // Whether GCC will read the profile. If unset, that is assumed when GCC built
  // every unit.
  std::optional<bool> for_gcc = false;
  uint32_t gcov_version = 0;  // If 0, that of the newest GCC in the binary.
};

// A binary with all that is known about its code.
class Program {
 public:
  static absl::StatusOr<std::unique_ptr<Program>> Open(
      const std::string& path, const ProgramOptions& options);

  const std::string& name() const { return image_->file().name(); }
  const Image& image() const { return *image_; }
  const Code& code() const { return code_; }
  const DebugInfo& debug() const { return *debug_; }
  DebugInfo& debug() { return *debug_; }
  Functions& functions() { return functions_; }
  const std::shared_ptr<NamePool>& names() const { return names_; }
  bool has_probes() const { return probes_.has_value(); }
  // 0 unless the profile is for GCC.
  uint32_t gcov_version() const { return debug_->naming().gcov_version; }

  // Reads the probes of `functions`, which must be complete.
  absl::StatusOr<Probes> ReadProbes(std::span<Function* const> functions);

  // Turns a location with DWARF's discriminator into the one that LLVM looks up
  // in a profile.
  LineLocation ToProfileLocation(LineLocation where) const;
  // The duplication factor in a discriminator: how many copies of the line the
  // compiler made, as by unrolling.
  uint32_t DuplicationFactorOf(LineLocation where) const;
  // Fails if any look-up of a function or a line has failed so far, and warns
  // of split units that could not be read.
  absl::Status CheckLookups(const WarningHandler& warn) const;

 private:
  Program(std::unique_ptr<Image> image, std::shared_ptr<NamePool> names,
          std::unique_ptr<DebugInfo> debug, std::optional<ProbeSections> probes,
          const ProgramOptions& options);

  std::unique_ptr<Image> image_;
  std::shared_ptr<NamePool> names_;
  std::unique_ptr<DebugInfo> debug_;
  std::optional<ProbeSections> probes_;
  Code code_;
  Functions functions_;
};

}  // namespace slimprof::internal::program

#endif  // SLIMPROF_PROGRAM_PROGRAM_H_
