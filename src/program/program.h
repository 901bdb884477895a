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
  bool functions_from_symbols = true;  // With probes.
  // Whether GCC will read the profile. If unset, it will if it built all.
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

  // Of these functions, which are complete.
  absl::StatusOr<Probes> ReadProbes(std::span<Function* const> functions);

  // The location that a profile for LLVM has for one of DWARF's.
  LineLocation InProfile(LineLocation where) const;
  // How many copies of a line the compiler made, of which this is one.
  uint32_t CopiesOf(LineLocation where) const;
  // Fails if the questions so far could not all be answered, and warns of split
  // units that were not found.
  absl::Status CheckAnswers(const WarningHandler& warn) const;

 private:
  Program(std::unique_ptr<Image> image, std::shared_ptr<NamePool> names,
          std::unique_ptr<DebugInfo> debug, std::optional<ProbeSections> probes,
          const ProgramOptions& options);

  std::unique_ptr<Image> image_;
  std::shared_ptr<NamePool> names_;
  std::unique_ptr<DebugInfo> debug_;
  ProgramOptions options_;
  std::optional<ProbeSections> probes_;
  Code code_;
  Functions functions_;
};

}  // namespace slimprof::internal::program

#endif  // SLIMPROF_PROGRAM_PROGRAM_H_
