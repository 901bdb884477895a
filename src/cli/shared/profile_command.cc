#include "cli/shared/profile_command.h"

#include <algorithm>
#include <filesystem>

#include "base/errors.h"
#include "base/losses.h"
#include "cli/shared/elf_files.h"
#include "file/merge_inputs.h"
#include "instr/ops/overlap.h"
#include "trace/trace_stream.h"

namespace slimprof::internal::cli {
namespace {

bool IsRegularFile(const std::string& path) {
  std::error_code error;
  return path != "-" && std::filesystem::is_regular_file(path, error);
}

// The reader will tell why a file cannot be opened.
FileKind KindOrUnknown(const std::string& path) {
  return KindOfFile(path).value_or(FileKind::kUnknown);
}

const char* NameOfKind(FileKind kind) {
  if (kind == FileKind::kTrace) return "a trace";
  return kind == FileKind::kSample ? "a sample profile"
                                   : "an instrumentation profile";
}

// For inputs that are all empty or unreadable.
FileKind GuessKind(const Words& paths, const Words& given_flags) {
  const bool raw =
      !paths.empty() && std::ranges::all_of(paths, [](const std::string& path) {
        return path.ends_with(".profraw");
      });
  return raw || std::ranges::count(given_flags, "sparse") != 0
             ? FileKind::kInstr
             : FileKind::kSample;
}

}  // namespace

void ProfileCommand::Define(Flags& flags) {
  flags.AddSwitch("sample", &kind_, FileKind::kSample,
                  "Read sample profiles (default: by content)");
  flags.AddSwitch("instr", &kind_, FileKind::kInstr,
                  "Read instrumentation profiles");
  flags.Add("memory", [](std::string_view) {
    return InvalidArgument(
        "MemProf heap profiles are not supported; use llvm-profdata");
  });
  DefineForBoth(flags);
  flags.BeginSection("For sample profiles");
  DefineAllForSamples(flags);
  flags.BeginSection("For instrumentation profiles");
  DefineAllForInstr(flags);
  flags.BeginSection("");
}

void ProfileCommand::DefineAllForSamples(Flags& flags) {
  DefineForSamples(flags);
  DefineReadFlags(flags);
}

void ProfileCommand::DefineAllForInstr(Flags& flags) {
  DefineForInstr(flags);
  flags.Add("binary-file=ELF", &programs_.binaries,
            "A program built with -profile-correlate=binary; may repeat");
  flags.Add("debug-info=ELF", &programs_.debug_files,
            "The same for -profile-correlate=debug-info");
  flags.Add("debug-file-directory=DIR", &programs_.directories,
            "Find such programs by their build ids; may repeat");
  flags.AddChoice("correlate=binary|debug-info", &programs_.source,
                  {instr::CorrelateBy::kBinary, instr::CorrelateBy::kDebugInfo},
                  "How those were built (default: by content)");
  flags.Ignore({"max-debug-info-correlation-warnings=X"});
}

void ProfileCommand::DefineCs(Flags& flags) {
  flags.Add("cs", &cs_, "Take the context-sensitive records");
}

absl::StatusOr<FileKind> ProfileCommand::FindKind(const Operands& operands,
                                                  OperandRule rule) {
  Words words = operands.words;
  words.resize(std::min(words.size(), rule.files));
  const auto is_report = [](std::string_view start) {
    return KindOfContent(start) == FileKind::kUnknown;
  };
  const auto listed = ListInputs({.operands = words,
                                  .is_own_output = is_report,
                                  .is_one_input = trace::IsPerfDirectory},
                                 output_path(), IgnoreWarning);
  // Each command tells of a missing operand or file in its own way.
  if (!listed.ok() && !words.empty() && !absl::IsNotFound(listed.status()))
    return listed.status();
  const Words paths = listed.ok() ? PathsOf(*listed) : Words();
  if (rule.traces && paths.size() == 1 && trace::IsPerfDirectory(paths[0]))
    return FileKind::kTrace;
  return FindKindOfFiles(paths, operands.flags, rule.traces);
}

absl::StatusOr<FileKind> ProfileCommand::FindKindOfFiles(
    const Words& paths, const Words& given_flags, bool traces) {
  if (kind_ == FileKind::kUnknown) {
    RETURN_IF_ERROR(TakeKindFromContent(paths, traces));
  } else if (kind_ == FileKind::kInstr && !paths.empty() &&
             IsRegularFile(paths[0]) &&
             KindOrUnknown(paths[0]) == FileKind::kSample) {
    NoteOnFailure("Perhaps you forgot to use the --sample option?");
  }
  if (kind_ == FileKind::kUnknown)
    kind_ = has_llvm_name() ? FileKind::kInstr : GuessKind(paths, given_flags);
  if (kind_ == FileKind::kInstr) WarnOfSampleFlags(given_flags);
  return kind_;
}

// A pipe that is looked at must be kept in memory, so one is read only while no
// other input has told the kind. The rest are checked when they are opened.
absl::Status ProfileCommand::TakeKindFromContent(Words paths, bool traces) {
  const size_t files =
      std::ranges::stable_partition(paths, IsRegularFile).begin() -
      paths.begin();
  for (size_t i = 0; i < paths.size(); ++i) {
    FileKind kind = FileKind::kUnknown;
    if (i < files) {
      kind = KindOrUnknown(paths[i]);
    } else if (kind_ != FileKind::kUnknown) {
      break;
    } else if (const auto input = OpenAndKeep(paths[i]); input.ok()) {
      kind = KindOfContent((*input)->bytes());
    }
    if (kind_ != FileKind::kUnknown) {
      RETURN_IF_ERROR(CheckKind(paths[i], kind));
    } else if (kind != FileKind::kTrace || traces) {
      kind_ = kind;
      first_of_kind_ = paths[i];
    }
  }
  if (kind_ != FileKind::kUnknown && files != paths.size()) {
    CheckInputsWith([this](const std::string& path, const Input& input) {
      return CheckKind(path, KindOfContent(input.bytes()));
    });
  }
  return absl::OkStatus();
}

absl::Status ProfileCommand::CheckKind(const std::string& path,
                                       FileKind kind) const {
  if (kind == kind_ || kind == FileKind::kUnknown || kind == FileKind::kTrace)
    return absl::OkStatus();
  return InvalidArgument(
      "the inputs are of mixed kinds: ", PrintablePath(first_of_kind_), " is ",
      NameOfKind(kind_), ", and ", PrintablePath(path), " is ",
      NameOfKind(kind));
}

void ProfileCommand::WarnOfSampleFlags(const Words& given) {
  Flags for_samples;
  Flags for_instr;
  DefineAllForSamples(for_samples);
  DefineAllForInstr(for_instr);
  for (const std::string& name : given) {
    if (for_samples.Has(name) && !for_instr.Has(name))
      console().Warn("--", name, " is ignored: it is for sample profiles");
  }
}

absl::Status ProfileCommand::ReadFile(const std::string& path,
                                      instr::UnmergedFile& file) {
  ASSIGN_OR_RETURN(const InputPtr input, OpenInput(path));
  ASSIGN_OR_RETURN(const instr::Correlation* const program, correlation());
  RETURN_IF_ERROR(instr::ReadUnmergedFile(*input, file, program));
  for (const std::string& warning : file.file.warnings) console().Warn(warning);
  return absl::OkStatus();
}

absl::StatusOr<std::shared_ptr<instr::Sum>> ProfileCommand::ReadSum(
    const std::string& path) {
  ASSIGN_OR_RETURN(const instr::MergeSettings settings, merge_settings());
  return instr::LoadSum(path, settings);
}

absl::StatusOr<instr::MergeSettings> ProfileCommand::merge_settings() {
  ASSIGN_OR_RETURN(const instr::Correlation* const program, correlation());
  return instr::MergeSettings{
      .common = {.threads = threads(),
                 .warn = console().warn(),
                 .progress = console().progress()},
      .correlation = program,
      .open = [this](const std::string& path) { return OpenInput(path); }};
}

absl::StatusOr<const instr::Correlation*> ProfileCommand::correlation() {
  const bool searches = !programs_.directories.empty();
  if (programs_.source != instr::CorrelateBy::kEither && !searches)
    return InvalidArgument("--correlate needs --debug-file-directory");
  if (correlation_ == nullptr && (searches || !programs_.binaries.empty() ||
                                  !programs_.debug_files.empty())) {
    RETURN_IF_ERROR(ProtectFrom("output", programs_.binaries));
    RETURN_IF_ERROR(ProtectFrom("output", programs_.debug_files));
    ASSIGN_OR_RETURN(correlation_, ReadCorrelation(programs_));
  }
  return correlation_.get();
}

void ProfileCommand::SuggestCs(const std::string& path,
                               const instr::RecordTable& table,
                               uint64_t flags) {
  if (cs_ || table.records.empty() ||
      std::ranges::any_of(table.records, [flags](const instr::Record& record) {
        return instr::MatchesCsFilter(record, flags, /*cs=*/false);
      }))
    return;
  console().Warn(PrintablePath(path),
                 ": it has only context-sensitive records; give --cs");
}

absl::Status MemProfProgramError() {
  return InvalidArgument(
      "--profiled-binary is for MemProf, which is not supported; use "
      "llvm-profdata");
}

}  // namespace slimprof::internal::cli
