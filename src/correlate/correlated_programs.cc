#include "correlate/correlated_programs.h"

#include <elf.h>

#include <filesystem>
#include <string>
#include <utility>
#include <vector>

#include "base/bytes.h"
#include "base/errors.h"
#include "instr/store/layout.h"
#include "program/debug_files.h"
#include "program/dwarf/counter_variables.h"
#include "program/elf_file.h"

namespace slimprof::internal::correlate {
namespace {

using instr::CorrelateBy;
using instr::CorrelatedProgram;
using program::CounterVariable;
using program::ElfFile;
using program::ForEachCounterVariable;
using program::Section;

absl::Status TakeRecordsFromSections(const ElfFile& file,
                                     CorrelatedProgram& program) {
  const Section* const data = file.Find("__llvm_covdata");
  const Section* const names = file.Find("__llvm_covnames");
  if (data == nullptr || names == nullptr) return absl::OkStatus();
  ASSIGN_OR_RETURN(program.data, file.Contents(*data));
  ASSIGN_OR_RETURN(program.names, file.Contents(*names));
  return absl::OkStatus();
}

absl::Status TakeRecordsFromDwarf(const ElfFile& file,
                                  CorrelatedProgram& program) {
  std::string names;
  RETURN_IF_ERROR(
      ForEachCounterVariable(file, [&](const CounterVariable& variable) {
        const uint64_t offset = variable.address - program.counters_address;
        // A variable outside the counters section was discarded by the linker.
        if (offset >= program.counters_size) return;
        program.records.push_back(
            {GuidOf(variable.function), variable.hash, offset,
             static_cast<uint32_t>(variable.counters),
             static_cast<uint32_t>((variable.bitmap_bits + 7) / 8),
             variable.bitmap_address - program.bitmap_address});
        if (!names.empty()) names += instr::kNameSeparator;
        names += variable.function;
      }));
  AppendUleb(program.names, names.size());
  AppendUleb(program.names, 0);  // A compressed size of 0 marks a plain block.
  program.names += names;
  return absl::OkStatus();
}

absl::StatusOr<instr::ProgramPtr> ReadCorrelatedProgram(const std::string& path,
                                                        CorrelateBy source) {
  auto program = std::make_shared<CorrelatedProgram>();
  ASSIGN_OR_RETURN(const std::unique_ptr<ElfFile> opened, ElfFile::Open(path));
  const ElfFile& file = *opened;
  program->name = file.name();
  program->build_id = file.build_id();
  // In a debug file the counters have no bytes, but still an address.
  for (const Section& section : file.sections()) {
    if (section.name == "__llvm_prf_bits")
      program->bitmap_address = section.address;
    if (section.name != "__llvm_prf_cnts") continue;
    program->counters_address = section.address;
    program->counters_size = section.size;
  }
  if (program->counters_size != 0 && file.type() != ET_REL) {
    if (source != CorrelateBy::kDebugInfo)
      RETURN_IF_ERROR(TakeRecordsFromSections(file, *program));
    if (!program->data.empty()) return program;
    if (source != CorrelateBy::kBinary)
      RETURN_IF_ERROR(TakeRecordsFromDwarf(file, *program));
    if (!program->records.empty()) return program;
  }
  return InvalidArgument(
      program->name,
      ": unable to correlate profile: it is not a program that was built with ",
      source == CorrelateBy::kBinary ? "-mllvm -profile-correlate=binary"
      : source == CorrelateBy::kDebugInfo
          ? "-g -mllvm -profile-correlate=debug-info"
          : "-mllvm -profile-correlate",
      ", or it has been stripped");
}

absl::StatusOr<instr::ProgramPtr> FindCorrelatedProgram(
    const instr::ProgramPlaces& places, const std::string& build_id) {
  for (const std::string& directory : places.directories) {
    const std::string path = program::BuildIdPath(directory, build_id);
    std::error_code error;
    if (!std::filesystem::exists(path, error) && !error) continue;
    ASSIGN_OR_RETURN(instr::ProgramPtr found,
                     ReadCorrelatedProgram(path, places.source));
    if (found->build_id == build_id) return found;
    return InvalidArgument(found->name,
                           ": it has another build id than its name says");
  }
  return nullptr;
}

}  // namespace

absl::StatusOr<std::shared_ptr<const instr::Correlation>> ReadCorrelation(
    const instr::ProgramPlaces& places) {
  std::vector<instr::ProgramPtr> given;
  for (const auto& [paths, source] :
       {std::pair(&places.binaries, CorrelateBy::kBinary),
        std::pair(&places.debug_files, CorrelateBy::kDebugInfo)}) {
    for (const std::string& path : *paths) {
      ASSIGN_OR_RETURN(given.emplace_back(),
                       ReadCorrelatedProgram(path, source));
    }
  }
  instr::Correlation::Finder find;
  if (!places.directories.empty()) {
    find = [places](const std::string& build_id) {
      return FindCorrelatedProgram(places, build_id);
    };
  }
  return std::make_shared<const instr::Correlation>(std::move(given),
                                                    std::move(find));
}

}  // namespace slimprof::internal::correlate
