#include "program/debug_files.h"

#include <elfutils/libdwelf.h>

#include <filesystem>
#include <string_view>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/strings/escaping.h"
#include "base/errors.h"
#include "file/cursor.h"

namespace slimprof::internal::program {
namespace {

namespace fs = std::filesystem;

// Opens the first of `places` that `fits`. If none does, returns the error of
// one that could not be read, or else null.
absl::StatusOr<std::unique_ptr<ElfFile>> OpenFirst(
    const std::vector<fs::path>& places,
    absl::FunctionRef<bool(const ElfFile&)> fits) {
  absl::Status unreadable;
  for (const fs::path& place : places) {
    if (std::error_code error; !fs::is_regular_file(place, error)) continue;
    absl::StatusOr<std::unique_ptr<ElfFile>> file = ElfFile::Open(place);
    if (file.ok() && fits(**file)) return file;
    unreadable.Update(file.status());
  }
  RETURN_IF_ERROR(unreadable);
  return nullptr;
}

// A debug file's link to its supplementary file. In the supplementary file
// itself, `path` is empty.
struct SupplementLink {
  std::string_view path;
  std::string_view id;
};

absl::StatusOr<SupplementLink> ReadSupplementLink(const ElfFile& file) {
  constexpr const char* kLink = "the link to a supplementary file";
  ASSIGN_OR_RETURN(const std::string_view gnu,
                   file.DebugSection(".gnu_debugaltlink"));
  ASSIGN_OR_RETURN(const std::string_view standard,
                   file.DebugSection(".debug_sup"));
  if (gnu.empty() && standard.empty())
    return SupplementLink{.id = file.build_id()};
  Cursor in({gnu.empty() ? standard : gnu, file.name()});
  if (gnu.empty()) in.Take(3, kLink);
  SupplementLink link{in.String(kLink)};
  link.id = gnu.empty() ? in.Take(in.Uleb(kLink), kLink) : in.rest();
  RETURN_IF_ERROR(in.status(gnu.empty() ? ".debug_sup" : ".gnu_debugaltlink"));
  return link;
}

}  // namespace

bool HasDwarf(const ElfFile& file) {
  return file.Find(".debug_info") != nullptr ||
         file.Find(".zdebug_info") != nullptr;
}

std::string BuildIdPath(std::string_view directory, std::string_view build_id) {
  const std::string hex = absl::BytesToHexString(ToAbsl(build_id));
  if (hex.size() <= 2) return "";
  return Cat(directory, "/.build-id/", hex.substr(0, 2), "/", hex.substr(2),
             ".debug");
}

absl::StatusOr<std::unique_ptr<ElfFile>> FindDebugFile(
    const ElfFile& file, const DebugSearch& search) {
  const std::string& id = file.build_id();
  if (!search.file.empty()) {
    ASSIGN_OR_RETURN(auto debug, ElfFile::Open(search.file));
    if (id.empty() || debug->build_id().empty() || debug->build_id() == id)
      return debug;
    return InvalidArgument(debug->name(), ": it has the build id ",
                           absl::BytesToHexString(debug->build_id()), ", but ",
                           file.name(), " has ", absl::BytesToHexString(id));
  }
  if (HasDwarf(file)) return nullptr;
  std::vector<fs::path> places = {BuildIdPath(search.directory, id)};
  GElf_Word checksum = 0;
  if (const char* link = dwelf_elf_gnu_debuglink(file.handle(), &checksum)) {
    const fs::path folder = file.Folder();
    const fs::path name = fs::path(link).filename();
    places.insert(places.end(),
                  {folder / name, folder / ".debug" / name,
                   search.directory / folder.relative_path() / name});
  }
  return OpenFirst(places, [&](const ElfFile& debug) {
    return HasDwarf(debug) &&
           (id.empty() ? debug.Checksum() == checksum : debug.build_id() == id);
  });
}

absl::StatusOr<std::unique_ptr<ElfFile>> FindSupplement(
    const ElfFile& file, const DebugSearch& search) {
  ASSIGN_OR_RETURN(const SupplementLink link, ReadSupplementLink(file));
  if (link.path.empty()) return nullptr;
  const fs::path path = link.path;
  // A package that is unpacked elsewhere still names the usual directory.
  const fs::path moved =
      search.directory / path.lexically_relative(DebugSearch().directory);
  ASSIGN_OR_RETURN(std::unique_ptr<ElfFile> found,
                   OpenFirst({file.Folder() / path, moved,
                              BuildIdPath(search.directory, link.id),
                              file.Folder() / path.filename(), path},
                             [&link](const ElfFile& other) {
                               const auto own = ReadSupplementLink(other);
                               return own.ok() && own->path.empty() &&
                                      own->id == link.id;
                             }));
  if (found != nullptr) return found;
  return absl::NotFoundError(
      Cat(file.name(), ": a part of its debug information is in ",
          PrintablePath(link.path),
          ", which is missing or of another build; put it beside that file, or "
          "under --debug-file-directory"));
}

}  // namespace slimprof::internal::program
