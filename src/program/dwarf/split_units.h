#ifndef SLIMPROF_PROGRAM_DWARF_SPLIT_UNITS_H_
#define SLIMPROF_PROGRAM_DWARF_SPLIT_UNITS_H_

#include <elfutils/libdw.h>

#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "base/hash_table.h"
#include "program/dwarf/dwarf_file.h"
#include "program/image.h"

namespace slimprof::internal::program {

// Finds the rest of a unit from -gsplit-dwarf: in a package, a .dwo file, or
// the object file itself. What it returns lives as long as it does.
class SplitUnits {
 public:
  struct Found {
    const DwarfFile* file;
    Dwarf_Die root;
  };

  explicit SplitUnits(const Image& image) : image_(image) {}

  // If the unit is not found, returns nullopt and adds it to missing() or
  // unusable().
  absl::StatusOr<std::optional<Found>> Find(Dwarf_Die& skeleton);

  // The names of the split units that were needed, and not found.
  const std::vector<std::string>& missing() const { return missing_; }
  // The file and the cause, for each split unit that could not be read.
  const std::vector<std::string>& unusable() const { return unusable_; }

 private:
  absl::Status OpenPackage();
  absl::Status IndexPackage();
  std::vector<std::filesystem::path> PlacesOf(Dwarf_Die& skeleton) const;
  absl::StatusOr<Found> FindInFile(const std::string& path, uint64_t id);
  absl::StatusOr<Found> FindIn(const DwarfSections& sections,
                               const ElfFile& file, uint64_t id);

  const Image& image_;
  bool has_looked_for_package_ = false;
  std::unique_ptr<ElfFile> package_;
  HashMap<uint64_t, DwarfSections> packaged_;  // By the id of a unit.
  std::vector<std::unique_ptr<ElfFile>> files_;
  std::vector<std::unique_ptr<DwarfFile>> open_;
  std::vector<std::string> missing_;
  std::vector<std::string> unusable_;
};

}  // namespace slimprof::internal::program

#endif  // SLIMPROF_PROGRAM_DWARF_SPLIT_UNITS_H_
