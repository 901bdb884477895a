#include "cli/commands/by_content.h"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <filesystem>
#include <utility>

#include "absl/strings/ascii.h"
#include "base/errors.h"
#include "cli/generate/commands.h"
#include "file/byte_stream.h"
#include "file/compression/decompressor.h"
#include "file/lists.h"
#include "file/magic.h"
#include "file/merge_inputs.h"
#include "instr/formats/read.h"
#include "io/readers.h"

namespace slimprof::internal::cli {
namespace {

constexpr std::array<const char*, 3> kKindNames = {
    "a sample profile", "an instrumentation profile", "a trace"};

// None for a file that is empty, or no profile at all.
std::optional<ProfileKind> KindOf(std::string_view start) {
  if (instr::StartsLikeInstr(start)) return ProfileKind::kInstr;
  if (CodecOfContent(start)) return std::nullopt;
  if (StartsLikeTrace(start)) return ProfileKind::kTrace;
  if (!StartsLikeText(start) || StartsLikeSampleText(start))
    return ProfileKind::kSample;
  return std::nullopt;
}

// The reader will tell of any error.
std::optional<ProfileKind> KindOfFile(const std::string& path) {
  absl::StatusOr<Descriptor> file = Descriptor::OpenToRead(path);
  if (!file.ok()) return std::nullopt;
  // A merge has thousands of binary files, whose magic number is enough.
  std::array<char, 8> magic = {};
  if (pread(file->number(), magic.data(), magic.size(), 0) == 8 &&
      !absl::ascii_isascii(magic[0]) &&
      instr::StartsLikeInstr({magic.data(), magic.size()}))
    return ProfileKind::kInstr;
  auto stream = StreamFile(*std::move(file));
  if (!stream.ok()) return std::nullopt;
  Unpacker content(*std::move(stream), path);
  return KindOf(content.Next().value_or(""));
}

bool IsRegular(const std::string& path) {
  std::error_code error;
  return path != "-" && std::filesystem::is_regular_file(path, error);
}

class Dispatcher final : public Command {
 public:
  explicit Dispatcher(Variants variants) : variants_(std::move(variants)) {}

  CommandHelp Help() const override { return variants_.sample->Help(); }

 private:
  void Define(Flags& flags) override {
    flags.AddSwitch("sample", &kind_, std::optional(ProfileKind::kSample),
                    "Read sample profiles (default: by content)");
    flags.AddSwitch("instr", &kind_, std::optional(ProfileKind::kInstr),
                    "Read instrumentation profiles");
    flags.Add("memory", [](std::string_view) {
      return InvalidArgument(
          "MemProf heap profiles are not supported; use llvm-profdata");
    });
    flags.BeginSection("For sample profiles");
    DefineAllOf(*variants_.sample, flags);
    flags.BeginSection("For instrumentation profiles");
    DefineAllOf(*variants_.instr, flags);
    flags.BeginSection("");
    if (variants_.trace) DefineAllOf(*variants_.trace, flags);
  }
  void DefineShared(Flags& /*flags*/) override {}
  absl::Status CheckShared() const override { return absl::OkStatus(); }

  absl::Status Run(const Operands& operands) override {
    ASSIGN_OR_RETURN(const Words paths, ListForReport(operands.words));
    if (variants_.trace && paths.size() == 1 && IsTraceDirectory(paths[0]))
      kind_ = ProfileKind::kTrace;
    const bool was_told = kind_.has_value();
    if (!was_told) RETURN_IF_ERROR(FindKind(paths));
    if (!kind_)
      kind_ = has_llvm_name() ? ProfileKind::kInstr
                              : GuessKind(paths, operands.flags);
    if (kind_of_output_ && kind_of_output_ != kind_)
      return MemberReplacedError(output_path());
    if (kind_ == ProfileKind::kTrace)
      return RunOther(*variants_.trace, operands);
    if (kind_ == ProfileKind::kSample)
      return RunOther(*variants_.sample, operands);

    WarnOfSampleFlags(operands.flags);
    absl::Status status = RunOther(*variants_.instr, operands);
    if (status.ok() || !was_told || paths.empty() || !IsRegular(paths[0]) ||
        KindOfFile(paths[0]) != ProfileKind::kSample)
      return status;
    return InvalidArgument(
        status.message(),
        "\nnote: Perhaps you forgot to use the --sample option?");
  }

  static Words NamesOf(const std::vector<WeightedFile>& files) {
    Words paths;
    paths.reserve(files.size());
    for (const WeightedFile& file : files) paths.push_back(file.name);
    return paths;
  }

  absl::StatusOr<Words> ListForReport(Words files) const {
    files.resize(std::min(files.size(), variants_.most_files));
    const auto listed = ListInputs(
        {.operands = files,
         .is_own_output = [](std::string_view start) { return !KindOf(start); },
         .is_one_input = IsTraceDirectory},
        output_path(), [](std::string_view) {});
    if (listed.ok()) return NamesOf(*listed);
    // The variant tells of a missing operand or file in its own way.
    if (files.empty() || absl::IsNotFound(listed.status())) return Words();
    return listed.status();
  }

  // A pipe must be kept in memory, so one is read only while nothing else has
  // told. The others are checked when their turn comes.
  absl::Status FindKind(Words paths) {
    const size_t files =
        std::ranges::stable_partition(paths, IsRegular).begin() - paths.begin();
    for (size_t i = 0; i < paths.size() && (i < files || !kind_); ++i) {
      std::optional<ProfileKind> kind;
      if (i < files) {
        kind = KindOfFile(paths[i]);
      } else if (const auto input = OpenAndKeep(paths[i]); input.ok()) {
        kind = KindOf((*input)->bytes());
      }
      if (kind_) {
        RETURN_IF_ERROR(CheckKind(paths[i], kind));
      } else if (kind != ProfileKind::kTrace || variants_.trace) {
        kind_ = kind;
        first_of_kind_ = paths[i];
      }
    }
    if (!kind_ || files == paths.size()) return absl::OkStatus();
    CheckInputsWith([this](const std::string& path, const Input& input) {
      return CheckKind(path, KindOf(input.bytes()));
    });
    return absl::OkStatus();
  }

  absl::Status CheckKind(const std::string& path,
                         std::optional<ProfileKind> kind) const {
    if (!kind || kind == kind_ || kind == ProfileKind::kTrace)
      return absl::OkStatus();
    return InvalidArgument(
        "the inputs are of mixed kinds: ", PrintablePath(first_of_kind_),
        " is ", kKindNames[static_cast<size_t>(*kind_)], ", and ",
        PrintablePath(path), " is ", kKindNames[static_cast<size_t>(*kind)]);
  }

  // For inputs that are all empty or unreadable.
  static ProfileKind GuessKind(const Words& paths, const Words& flags) {
    const bool raw = !paths.empty() &&
                     std::ranges::all_of(paths, [](const std::string& path) {
                       return path.ends_with(".profraw");
                     });
    return raw || std::ranges::count(flags, "sparse") != 0
               ? ProfileKind::kInstr
               : ProfileKind::kSample;
  }

  void WarnOfSampleFlags(const Words& given) {
    Flags of_samples;
    Flags of_instr;
    DefineAllOf(*variants_.sample, of_samples);
    DefineAllOf(*variants_.instr, of_instr);
    for (const std::string& name : given) {
      if (of_samples.Has(name) && !of_instr.Has(name) && name != "instr" &&
          name != "sample")
        console().Warn("--", name, " is ignored: it is for sample profiles");
    }
  }

  Variants variants_;
  std::optional<ProfileKind> kind_;
  // If the output is a profile in one of the directories.
  std::optional<ProfileKind> kind_of_output_;
  std::string first_of_kind_;
};

}  // namespace

std::unique_ptr<Command> ByContent(Variants variants) {
  return std::make_unique<Dispatcher>(std::move(variants));
}

}  // namespace slimprof::internal::cli
