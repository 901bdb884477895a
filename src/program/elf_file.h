#ifndef SLIMPROF_PROGRAM_ELF_FILE_H_
#define SLIMPROF_PROGRAM_ELF_FILE_H_

#include <cstdint>
#include <filesystem>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "base/memory.h"
#include "file/input.h"

struct Elf;

namespace slimprof::internal::program {

struct Section {
  std::string_view name;
  size_t index;
  uint32_t type;
  uint64_t flags;
  uint64_t address;
  uint64_t size;
};

struct Segment {
  uint64_t address;
  uint64_t offset;
  uint64_t file_size;
  bool executable;
};

struct ElfSymbol {
  const char* name;
  uint64_t address;
  uint64_t size;
  size_t section;
  bool is_function;
  bool is_local;
};

// A mapped ELF file. All that it returns lives as long as it does. For one
// thread at a time.
class ElfFile {
 public:
  static absl::StatusOr<std::unique_ptr<ElfFile>> Open(const std::string& path);
  ElfFile(const ElfFile&) = delete;
  ElfFile& operator=(const ElfFile&) = delete;
  ~ElfFile();

  const std::string& path() const { return path_; }
  // The folder that holds the file, after symbolic links are followed.
  std::filesystem::path Folder() const;
  // What messages call the file.
  const std::string& name() const { return input_->name(); }
  Elf* handle() const { return elf_; }
  uint16_t type() const { return type_; }
  uint16_t machine() const { return machine_; }
  const std::vector<Section>& sections() const { return sections_; }
  // Only those of type PT_LOAD.
  const std::vector<Segment>& segments() const { return segments_; }
  // The build id as bytes, or "" if the file has none.
  const std::string& build_id() const { return build_id_; }

  // Null unless there is such a section, and the file has its bytes.
  const Section* Find(std::string_view name) const;
  // A section's bytes, decompressed if need be.
  absl::StatusOr<std::string_view> Contents(const Section& section) const;
  // The contents of the section `name`, or of its old .zdebug form. Empty if
  // there is neither.
  absl::StatusOr<std::string_view> DebugSection(std::string_view name) const;
  // Replaces the compressed debug sections of `elf`, which is handle() or
  // another handle on this file, by their contents. libdw takes a section that
  // it cannot decompress for an absent one.
  absl::Status DecompressDebugSections(Elf* elf) const;
  // Opens another handle, for relocating in memory. The caller must end it
  // before this file is destroyed.
  absl::StatusOr<Elf*> OpenWritableCopy() const;
  // kAll visits .symtab in its order, and kDefined only its symbols that lie in
  // a section. kExported visits the symbols that .dynsym defines.
  enum class Symbols : uint8_t { kDefined, kAll, kExported };
  absl::Status ForEachSymbol(absl::FunctionRef<void(const ElfSymbol&)> visit,
                             Symbols which = Symbols::kDefined) const;
  // The CRC-32 that a debug link states.
  uint32_t Checksum() const;
  // Lets the file's pages leave resident memory. They stay readable.
  void Release() const;
  // Frees the descriptor and keeps the file readable, since a binary may have
  // more split units than a process may have descriptors.
  absl::Status CloseDescriptor();

 private:
  ElfFile(std::string path, InputPtr input, int descriptor)
      : path_(std::move(path)),
        input_(std::move(input)),
        descriptor_(descriptor) {}
  absl::Status ReadHeaders();
  absl::Status LastError() const;

  std::string path_;
  // This mapping serves to notice a change of the file. libelf has its own.
  InputPtr input_;
  int descriptor_;  // libdw finds split units by its folder.
  Elf* elf_ = nullptr;
  uint16_t type_ = 0;
  uint16_t machine_ = 0;
  std::vector<Section> sections_;
  std::vector<Segment> segments_;
  std::string build_id_;
  mutable std::map<size_t, HeapBlock> decompressed_;  // By section index.
};

// Call it after libelf or libdw. They report what they could not allocate or
// map as damaged or absent, and only errno tells the difference.
absl::Status CheckElfutilsHadMemory();

// Makes libelf take `bytes`, which must outlive `elf`, for those of a section.
// Tells whether it could.
bool ReplaceContents(Elf* elf, size_t section, std::string_view bytes);

// An old perf pads every build id to 20 bytes, and any cuts a longer one.
bool SameBuildId(std::string_view a, std::string_view b);

}  // namespace slimprof::internal::program

#endif  // SLIMPROF_PROGRAM_ELF_FILE_H_
