#include "cli/shared/sample_writer.h"

#include <algorithm>

#include "base/errors.h"
#include "ops/merge/replacement.h"

namespace slimprof::internal::cli {

void SampleWriter::DefineFormatFlags(Flags& flags, bool format_flag) {
  flags.AddSwitch("extbinary", &format_, std::optional(Format::kExtendedBinary),
                  "Write extended binary");
  flags.AddSwitch("text", &format_, std::optional(Format::kText), "Write text");
  if (format_flag) {
    flags.AddChoice("format=extbinary|text|binary|compbinary|gcc", &format_,
                    {Format::kExtendedBinary, Format::kText, Format::kRawBinary,
                     Format::kCompactBinary, Format::kGcov},
                    "The same choices, and raw binary");
  } else {
    flags.AddSwitch("binary", &format_, std::optional(Format::kRawBinary),
                    "Write raw binary");
  }
  flags.AddSwitch("compbinary", &format_, std::optional(Format::kCompactBinary),
                  "Write compact binary, for LLVM 16 and older");
  flags.AddSwitch("gcc", &format_, std::optional(Format::kGcov),
                  "Write GCC's format");
  flags.AddChoice("gcov-version=1|2|3", &write_.gcov_version, {1U, 2U, 3U},
                  "1 for LLVM, 2 for GCC 12-15, 3 for 16 (the input's, or 2)");
  flags.Add("split-layout", &split_layout_,
            "Keep functions without inlinees apart");
  flags.Add("output-size-limit=BYTES", &write_.size_limit,
            "Drop the coldest functions until it fits");
  flags.Add("llvm-size-search", &write_.llvm_size_search,
            "Drop as many of them as llvm-profdata does");
  DefineEncodingFlags(flags);
}

void SampleWriter::DefineEncodingFlags(Flags& flags) {
  flags.Add("compress-all-sections", &compress_, "Compress with zlib");
  flags.Add("compress-fast", &write_.compress_fast,
            "The same, faster, but not with LLVM's bytes");
  flags.Add("use-md5", &write_.use_md5, "Write GUIDs in place of names");
  flags.Add("extbinary-write-vtable-type-prof", &write_.vtables,
            "Keep vtable counts (default: if there are any)");
}

bool SampleWriter::NeedsExtended(const char* flag) {
  if (write_.format == Format::kExtendedBinary) return true;
  command_.console().Warn(flag, " is ignored: it needs --extbinary");
  return false;
}

void SampleWriter::KeepFormatOf(const FileInfo& input) {
  // To ask for one of its encodings is to ask for extended binary.
  const bool needs_extended =
      compress_.value_or(write_.compress_fast) ||
      (write_.use_md5 == true && input.format != Format::kCompactBinary) ||
      (split_layout_ == true && input.format != Format::kText);
  format_ =
      format_.value_or(needs_extended ? Format::kExtendedBinary : input.format);
  if (format_ != Format::kExtendedBinary) return;
  const auto has = [&input](const char* flag) {
    return std::ranges::any_of(
        input.sections, [flag](const SectionInfo& section) {
          return std::ranges::count(section.flags, flag) != 0;
        });
  };
  compress_ = compress_.value_or(write_.compress_fast || has("compressed"));
  split_layout_ = split_layout_.value_or(has("flat"));
}

bool SampleWriter::FormatIsOpen() const {
  return !format_ && !compress_.value_or(write_.compress_fast) &&
         write_.use_md5 != true && split_layout_ != true &&
         write_.vtables != true;
}

void SampleWriter::CheckFormatFlags() {
  write_.format = format();
  write_.compress = compress_.value_or(write_.compress_fast);
  write_.split_layout = split_layout_.value_or(false);
  write_.infer_flow_sensitive = command_.flow_sensitive_flag() != false;
  write_.threads = command_.threads();
  write_.warn = command_.console().warn();
  write_.progress = command_.console().progress();
  if (write_.compress)
    write_.compress = NeedsExtended(
        write_.compress_fast ? "--compress-fast" : "--compress-all-sections");
  if (write_.use_md5 == true && write_.format != Format::kCompactBinary &&
      !NeedsExtended("--use-md5")) {
    write_.use_md5.reset();
  }
  if (write_.split_layout && write_.format != Format::kText) {
    write_.split_layout = NeedsExtended("--split-layout");
  }
}

absl::Status SampleWriter::CheckWriteFlags() {
  CheckFormatFlags();
  return write_.format == Format::kText ? absl::OkStatus()
                                        : command_.RefuseTerminal();
}

absl::StatusOr<bool> SampleWriter::CheckReplaces(const Profile& result,
                                                 const Words& inputs) {
  if (!command_.OutputIsAmong(inputs)) return false;
  RETURN_IF_ERROR(CheckSampleReplacement(command_.output_path(),
                                         command_.read_options(), result,
                                         write_, format_.has_value()));
  return true;
}

absl::StatusOr<std::unique_ptr<Output>> SampleWriter::OpenResultFor(
    const Profile& result, const Words& inputs, FileOutputOptions options) {
  ASSIGN_OR_RETURN(const bool replaces_input, CheckReplaces(result, inputs));
  return command_.OpenResult(options, replaces_input);
}

absl::Status SampleWriter::Write(const Profile& result, const Words& inputs) {
  ASSIGN_OR_RETURN(const bool replaces_input, CheckReplaces(result, inputs));
  return command_.WriteResult(replaces_input, [&](Output& output) {
    return WriteProfile(result, output, write_);
  });
}

}  // namespace slimprof::internal::cli
