#include <elf.h>

#include <filesystem>

#include "absl/strings/escaping.h"
#include "base/bytes.h"
#include "base/errors.h"
#include "cli/generate/commands.h"
#include "instr/layout.h"
#include "program/counter_variables.h"
#include "program/elf_file.h"

namespace slimprof::internal::cli {
namespace {

// A program with what its views point into.
struct OwnedProgram : instr::CorrelatedProgram {
  std::unique_ptr<program::ElfFile> file;
  std::string name_block;
};

absl::Status TakeRecordsFromSections(OwnedProgram& owned) {
  const program::ElfFile& file = *owned.file;
  const program::Section* const data = file.Find("__llvm_covdata");
  const program::Section* const names = file.Find("__llvm_covnames");
  if (data == nullptr || names == nullptr) return absl::OkStatus();
  ASSIGN_OR_RETURN(owned.data, file.Contents(*data));
  ASSIGN_OR_RETURN(owned.names, file.Contents(*names));
  return absl::OkStatus();
}

absl::Status TakeRecordsFromDwarf(OwnedProgram& owned) {
  std::string names;
  RETURN_IF_ERROR(program::ForEachCounterVariable(
      *owned.file, [&](const program::CounterVariable& variable) {
        const uint64_t offset = variable.address - owned.counters_address;
        // The linker has discarded it.
        if (offset >= owned.counters_size) return;
        owned.records.push_back(
            {GuidOf(variable.function), variable.hash, offset,
             static_cast<uint32_t>(variable.counters),
             static_cast<uint32_t>((variable.bitmap_bits + 7) / 8),
             variable.bitmap_address - owned.bitmap_address});
        if (!names.empty()) names += instr::kNameSeparator;
        names += variable.function;
      }));
  AppendUleb(owned.name_block, names.size());
  AppendUleb(owned.name_block, 0);  // It is not compressed.
  owned.names = owned.name_block += names;
  return absl::OkStatus();
}

absl::StatusOr<instr::ProgramPtr> ReadCorrelatedProgram(const std::string& path,
                                                        CorrelateBy source) {
  const auto owned = std::make_shared<OwnedProgram>();
  ASSIGN_OR_RETURN(owned->file, program::ElfFile::Open(path));
  const program::ElfFile& file = *owned->file;
  owned->name = file.name();
  owned->build_id = file.build_id();
  // In a debug file the counters have no bytes, but still an address.
  for (const program::Section& section : file.sections()) {
    if (section.name == "__llvm_prf_bits")
      owned->bitmap_address = section.address;
    if (section.name != "__llvm_prf_cnts") continue;
    owned->counters_address = section.address;
    owned->counters_size = section.size;
  }
  if (owned->counters_size != 0 && file.type() != ET_REL) {
    if (source != CorrelateBy::kDebugInfo)
      RETURN_IF_ERROR(TakeRecordsFromSections(*owned));
    if (!owned->data.empty()) return owned;
    if (source != CorrelateBy::kBinary)
      RETURN_IF_ERROR(TakeRecordsFromDwarf(*owned));
    // A merge may have more programs than a process has descriptors.
    owned->file = nullptr;
    if (!owned->records.empty()) return owned;
  }
  return InvalidArgument(
      owned->name,
      ": unable to correlate profile: it is not a program that was built with ",
      source == CorrelateBy::kBinary ? "-mllvm -profile-correlate=binary"
      : source == CorrelateBy::kDebugInfo
          ? "-g -mllvm -profile-correlate=debug-info"
          : "-mllvm -profile-correlate",
      ", or it has been stripped");
}

absl::StatusOr<instr::ProgramPtr> FindCorrelatedProgram(
    const CorrelationFlags& flags, const std::string& build_id) {
  const std::string hex = absl::BytesToHexString(build_id);
  for (const std::string& directory : flags.directories) {
    const std::string path = Cat(directory, "/.build-id/", hex.substr(0, 2),
                                 "/", hex.substr(2), ".debug");
    std::error_code error;
    if (!std::filesystem::exists(path, error) && !error) continue;
    ASSIGN_OR_RETURN(instr::ProgramPtr found,
                     ReadCorrelatedProgram(path, flags.source));
    if (found->build_id == build_id) return found;
    return InvalidArgument(found->name,
                           ": it has another build id than its name says");
  }
  return nullptr;
}

}  // namespace

absl::StatusOr<std::shared_ptr<const instr::Correlation>> ReadCorrelation(
    const CorrelationFlags& flags) {
  std::vector<instr::ProgramPtr> given;
  for (const auto& [paths, source] :
       {std::pair(&flags.binaries, CorrelateBy::kBinary),
        std::pair(&flags.debug_files, CorrelateBy::kDebugInfo)}) {
    for (const std::string& path : *paths) {
      ASSIGN_OR_RETURN(given.emplace_back(),
                       ReadCorrelatedProgram(path, source));
    }
  }
  instr::Correlation::Finder find;
  if (!flags.directories.empty()) {
    find = [flags](const std::string& build_id) {
      return FindCorrelatedProgram(flags, build_id);
    };
  }
  return std::make_shared<const instr::Correlation>(std::move(given),
                                                    std::move(find));
}

}  // namespace slimprof::internal::cli
