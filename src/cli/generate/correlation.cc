#include <elf.h>

#include "base/errors.h"
#include "cli/generate/commands.h"
#include "program/elf_file.h"

namespace slimprof::internal::cli {

absl::StatusOr<std::shared_ptr<const instr::Correlation>> ReadCorrelation(
    const std::string& program) {
  struct Owner {
    std::unique_ptr<program::ElfFile> file;
    instr::Correlation correlation;
  };
  const auto owner = std::make_shared<Owner>();
  ASSIGN_OR_RETURN(owner->file, program::ElfFile::Open(program));
  const program::ElfFile& file = *owner->file;
  instr::Correlation& correlation = owner->correlation;
  correlation.program = file.name();
  correlation.build_id = file.build_id();
  // In a debug file the counters have no bytes, but still an address.
  bool has_counters = false;
  for (const program::Section& section : file.sections()) {
    if (section.name == "__llvm_prf_bits")
      correlation.bitmap_address = section.address;
    if (section.name != "__llvm_prf_cnts") continue;
    correlation.counters_address = section.address;
    has_counters = true;
  }
  const program::Section* const data = file.Find("__llvm_covdata");
  const program::Section* const names = file.Find("__llvm_covnames");
  if (!has_counters || data == nullptr || names == nullptr ||
      file.type() == ET_REL) {
    return InvalidArgument(
        file.name(),
        ": unable to correlate profile: it is not a program that was built "
        "with "
        "-mllvm -profile-correlate=binary, or it has been stripped");
  }
  ASSIGN_OR_RETURN(correlation.data, file.Contents(*data));
  ASSIGN_OR_RETURN(correlation.names, file.Contents(*names));
  return std::shared_ptr<const instr::Correlation>(owner, &correlation);
}

}  // namespace slimprof::internal::cli
