#include "cli/shared/report_command.h"

#include "analysis/binary/binary_reader.h"
#include "base/errors.h"

namespace slimprof::internal::cli {
namespace {

// Empty if the program has all that a report needs.
std::string WhatIsLacking(const analysis::BinaryReader& binary) {
  if (binary.is_stripped())
    return "it is stripped, so only the functions that it exports are known; "
           "give the unstripped binary, or --debug-binary";
  if (!binary.has_debug_info())
    return "it has no debug information, so neither lines nor inlined "
           "functions are known; build with -g, or give --debug-binary";
  return binary.DebugInfoProblem();
}

}  // namespace

void ReportCommand::DefineLimit(Flags& flags, size_t by_default,
                                std::string_view help) {
  style_.limit = by_default;
  const auto set = [this](std::string_view text) {
    RETURN_IF_ERROR(ParseValue(text, style_.limit));
    if (style_.limit == 0) style_.limit = SIZE_MAX;
    return absl::OkStatus();
  };
  flags.Add("n|top=N", set, Cat(help, "; 0 for all (", by_default, ")"));
}

void ReportCommand::DefineBinary(Flags& flags) {
  flags.Add("binary=ELF", &binary_path_,
            "The program, for its names and lines");
  flags.Add("debug-binary=FILE", &debug_path_,
            "Its separate debug information");
}

absl::StatusOr<AnyProfile> ReportCommand::OpenProfile(FileKind kind,
                                                      const std::string& path) {
  if (kind == FileKind::kSample) {
    ASSIGN_OR_RETURN(Profile profile, Open(path));
    return Keep(std::move(profile));
  }
  ASSIGN_OR_RETURN(auto sum, ReadSum(path));
  return Keep(std::move(sum));
}

AnyProfile ReportCommand::Keep(Profile profile) {
  return sample_profiles_.emplace_back(std::move(profile));
}

AnyProfile ReportCommand::Keep(std::shared_ptr<const instr::Sum> sum) {
  return {instr_profiles_.emplace_back(std::move(sum)), cs()};
}

void ReportCommand::WarnIfOnlyCs(const std::string& path, AnyProfile profile) {
  if (profile.instr() == nullptr) return;
  const instr::Sum& sum = profile.instr()->sum();
  SuggestCs(path, sum.table(), sum.properties().flags);
}

absl::Status ReportCommand::OpenBinary() {
  if (!binary_path_)
    return debug_path_.empty()
               ? absl::OkStatus()
               : InvalidArgument("--debug-binary needs --binary");
  if (binary_path_->empty()) return InvalidArgument("--binary needs a file");
  ASSIGN_OR_RETURN(binary_, Binary::Open(*binary_path_, debug_path_));
  return absl::OkStatus();
}

Words ReportCommand::WithBinaryFiles(Words inputs) const {
  if (binary_path_) inputs.push_back(*binary_path_);
  if (!debug_path_.empty()) inputs.push_back(debug_path_);
  return inputs;
}

absl::Status ReportCommand::FinishBinary() {
  const analysis::BinaryReader* const reader = binary_.reader();
  if (reader == nullptr) return absl::OkStatus();
  RETURN_IF_ERROR(reader->status());
  if (const std::string lack = WhatIsLacking(*reader); !lack.empty())
    console().Note("note: ", reader->name(), ": ", lack);
  return absl::OkStatus();
}

}  // namespace slimprof::internal::cli
