#include "cli/inputs.h"

#include <archive.h>
#include <zlib.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <filesystem>
#include <memory>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "base/status_macros.h"
#include "base/strings.h"
#include "io/readers.h"
#include "slimprof/backends/lazy.h"

namespace slimprof::cli {
namespace {

using internal::Input;
using internal::InputPtr;

// libarchive skips gzip's trailer: the CRC and size of the last member.
bool GzipTrailerMatches(std::string_view packed, std::string_view plain) {
  std::array<uint32_t, 2> trailer = {};
  std::memcpy(trailer.data(), packed.data() + packed.size() - sizeof(trailer),
              sizeof(trailer));
  const auto [crc, size] = trailer;
  if (size > plain.size()) return false;
  if (size != static_cast<uint32_t>(plain.size()))
    plain.remove_prefix(plain.size() - size);
  return crc32_z(0, reinterpret_cast<const Bytef*>(plain.data()),
                 plain.size()) == crc;
}

// The input itself if it is not compressed.
absl::StatusOr<InputPtr> Unpack(InputPtr input, const std::string& path) {
  const std::string_view packed = input->bytes();
  if (packed.empty()) return input;
  const std::unique_ptr<archive, decltype(&archive_read_free)> owner(
      archive_read_new(), archive_read_free);
  archive* reader = owner.get();
  archive_read_support_filter_gzip(reader);
  archive_read_support_filter_bzip2(reader);
  archive_read_support_filter_xz(reader);
  archive_read_support_filter_zstd(reader);
  archive_read_support_format_raw(reader);
  archive_read_support_format_empty(reader);
  const auto damaged = [&](const char* cause) {
    return absl::DataLossError(absl::StrCat(
        input->name(),
        ": cannot decompress: ", cause != nullptr ? cause : "damaged data"));
  };
  archive_entry* entry = nullptr;
  if (archive_read_open_memory(reader, packed.data(), packed.size()) !=
      ARCHIVE_OK) {
    return damaged(archive_error_string(reader));
  }
  const int filter = archive_filter_code(reader, 0);
  if (filter == ARCHIVE_FILTER_NONE) return input;
  std::string plain;
  int status = archive_read_next_header(reader, &entry);
  while (status == ARCHIVE_OK) {
    const void* block = nullptr;
    size_t size = 0;
    la_int64_t offset = 0;
    status = archive_read_data_block(reader, &block, &size, &offset);
    if (status == ARCHIVE_OK)
      plain.append(static_cast<const char*>(block), size);
  }
  if (status != ARCHIVE_EOF) return damaged(archive_error_string(reader));
  if (filter == ARCHIVE_FILTER_GZIP && !GzipTrailerMatches(packed, plain)) {
    return damaged("the gzip checksum does not match");
  }
  return Input::FromBytes(std::move(plain), path);
}

}  // namespace

absl::StatusOr<Profile> OpenProfile(const std::string& path,
                                    const ReadOptions& options) {
  const auto open = [&]() -> absl::StatusOr<InputPtr> {
    ASSIGN_OR_RETURN(InputPtr input, Input::Open(path));
    return Unpack(std::move(input), path);
  };
  return internal::OpenAndRead(path, open, LazyBackend(), options);
}

absl::StatusOr<std::string> ReadTextFile(const std::string& path) {
  ASSIGN_OR_RETURN(const InputPtr input, Input::Open(path));
  std::string_view text = input->bytes();
  if (text.starts_with("\xff\xfe") || text.starts_with("\xfe\xff")) {
    return ListError(path, 1, "the file is UTF-16 text; save it as UTF-8");
  }
  if (const size_t nul = text.find('\0'); nul != std::string_view::npos) {
    return ListError(path, std::ranges::count(text.substr(0, nul), '\n') + 1,
                     "a NUL byte: the file is not UTF-8 text");
  }
  if (text.starts_with("\xef\xbb\xbf")) text.remove_prefix(3);
  return std::string(text);
}

absl::StatusOr<std::vector<ListLine>> ReadList(const std::string& path,
                                               Comments comments) {
  ASSIGN_OR_RETURN(const std::string text, ReadTextFile(path));
  std::vector<ListLine> lines;
  size_t number = 0;
  for (absl::string_view line : absl::StrSplit(text, '\n')) {
    ++number;
    line = absl::StripAsciiWhitespace(line);
    if (line.find('\r') != absl::string_view::npos) {
      return ListError(path, number,
                       "a bare CR ends a line; save the file with LF or CRLF");
    }
    if (line.empty() || (comments == Comments::kSkip && line.front() == '#'))
      continue;
    lines.push_back({std::string(line), number});
  }
  return lines;
}

absl::Status ListError(const std::string& path, size_t line,
                       const std::string& problem) {
  return absl::InvalidArgumentError(
      absl::StrCat(internal::PrintablePath(path), ":", line, ": ", problem));
}

bool SameFile(const std::string& a, const std::string& b) {
  std::error_code error;
  return a != "-" && b != "-" && std::filesystem::equivalent(a, b, error);
}

}  // namespace slimprof::cli
