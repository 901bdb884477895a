#include "slimprof/read.h"

#include <string_view>
#include <utility>

#include "base/errors.h"
#include "file/compression/codec.h"
#include "file/input.h"
#include "io/binary/layout.h"
#include "io/decimal_guids.h"
#include "io/gcov/layout.h"
#include "io/readers.h"

namespace slimprof {
namespace internal {
namespace {

// Only a file that fails is compared with the others, since a function may have
// any name.
absl::Status Explain(const Input& input, const absl::Status& failure) {
  const char* what = DescribeOtherFile(input.bytes());
  if (what == nullptr) return failure;
  return InvalidArgument(input.name(), ": not a sample profile: it is ", what);
}

decltype(&ReadText) ReaderOf(Format format) {
  switch (format) {
    case Format::kText:
      return ReadText;
    case Format::kExtendedBinary:
      return ReadExtendedBinary;
    case Format::kGcov:
      return ReadGcov;
    case Format::kRawBinary:
    case Format::kCompactBinary:
      break;
  }
  return ReadPlainBinary;
}

absl::StatusOr<Profile> Read(InputPtr input, Backend backend,
                             const ReadOptions& options) {
  FileInfo unused;
  FileInfo& info = options.file_info != nullptr ? *options.file_info : unused;
  const Format format = FormatOfContent(input->bytes());
  info = {.format = format, .size = input->bytes().size()};
  absl::StatusOr<ProfileData> data = ReaderOf(format)(input, options, info);
  RETURN_IF_ERROR(input->CheckUnchanged());
  if (!data.ok()) return Explain(*input, data.status());
  if (format != Format::kGcov) RETURN_IF_ERROR(ResolveDecimalGuids(*data));
  // Unless the source needs the bytes, they make room for the backend.
  if (input.use_count() == 1) input = nullptr;
  absl::StatusOr<Profile> profile = MakeProfile(
      *std::move(data), backend, {{options.threads, options.progress}});
  if (input != nullptr) RETURN_IF_ERROR(input->CheckUnchanged());
  return profile;
}

}  // namespace

// Running out of memory or ids is reported from far below any file name.
absl::StatusOr<Profile> OpenAndRead(
    const std::string& name, absl::FunctionRef<absl::StatusOr<InputPtr>()> open,
    Backend backend, const ReadOptions& options) {
  absl::StatusOr<Profile> profile =
      CatchOutOfMemory([&]() -> absl::StatusOr<Profile> {
        ASSIGN_OR_RETURN(InputPtr input, open());
        return Read(std::move(input), backend, options);
      });
  if (profile.ok()) return profile;
  const std::string shown = PrintablePath(name);
  if (ToStd(profile.status().message()).starts_with(shown + ":"))
    return profile;
  return WithPrefix(shown, profile.status());
}

Format FormatOfContent(std::string_view bytes) {
  for (const auto& [magic, format] :
       {std::pair(kExtendedMagic, Format::kExtendedBinary),
        std::pair(kRawMagic, Format::kRawBinary),
        std::pair(kCompactMagic, Format::kCompactBinary)}) {
    // A file that ends inside the magic number is reported as truncated.
    if (!bytes.empty() && magic.starts_with(bytes.substr(0, magic.size())))
      return format;
  }
  if (IsGcov(bytes)) return Format::kGcov;
  return Format::kText;
}

bool StartsLikeBinary(std::string_view bytes) {
  return bytes.size() >= kRawMagic.size() &&
         FormatOfContent(bytes) != Format::kText;
}

bool StartsLikeText(std::string_view bytes) {
  return FormatOfContent(bytes) == Format::kText && !CodecOfContent(bytes);
}

}  // namespace internal

std::string_view FormatName(Format format) {
  switch (format) {
    case Format::kText:
      return "text";
    case Format::kRawBinary:
      return "raw binary";
    case Format::kCompactBinary:
      return "compact binary";
    case Format::kExtendedBinary:
      return "extended binary";
    case Format::kGcov:
      return "gcov";
  }
  return "unknown";
}

absl::StatusOr<Profile> ReadProfile(const std::string& path, Backend backend,
                                    const ReadOptions& options) {
  return internal::OpenAndRead(
      path, [&] { return internal::Input::Open(path, /*decompress=*/true); },
      backend, options);
}

absl::StatusOr<Profile> ParseProfile(std::string bytes, const std::string& name,
                                     Backend backend,
                                     const ReadOptions& options) {
  return internal::OpenAndRead(
      name, [&] { return internal::Input::Decompress(std::move(bytes), name); },
      backend, options);
}

}  // namespace slimprof
