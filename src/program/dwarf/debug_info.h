#ifndef SLIMPROF_PROGRAM_DWARF_DEBUG_INFO_H_
#define SLIMPROF_PROGRAM_DWARF_DEBUG_INFO_H_

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "base/hash_table.h"
#include "names/name_pool.h"
#include "program/dwarf/line_table.h"
#include "program/image.h"
#include "storage/tree/context_trie.h"

namespace slimprof::internal::program {

// Where an instruction is in the source. Lines are offsets from the line of
// their function, and discriminators are as the compiler wrote them.
struct Place {
  // The function and those that it is inlined into, or kNoContext.
  ContextId scope = kNoContext;
  LineLocation where = {};
};

// Where a function begins in the source.
struct Declaration {
  std::string file;       // As the compiler was given it.
  std::string directory;  // Where the compiler ran.
  std::string md5 = {};   // Of the file, if the compiler has recorded it.
  uint32_t line = 0;
  bool has_namesakes = false;  // As a static function may.
};

// Which compilers built an image.
struct Producers {
  int newest_gcc = 0;  // Its release, or 0 if no unit is from GCC.
  bool has_others = false;
};

// What functions are called, which depends on the compiler that looks for them.
struct Naming {
  // Unless it is 0, functions are as GCC knows them when it reads that version.
  uint32_t gcov_version = 0;
  // Clang applies a profile before it splits "f.resume" and its kin from "f".
  bool joins_coroutines = true;
};

class Closures;
class Units;

// The DWARF of an image. Opening it reads only the ranges of its units, and the
// rest is read for each unit and function when that is first needed. For one
// thread at a time.
class DebugInfo {
 public:
  using UnitId = uint32_t;
  using SubprogramId = uint32_t;

  // Both must outlive the result.
  static absl::StatusOr<std::unique_ptr<DebugInfo>> Open(const Image& image,
                                                         NamePool& names);
  ~DebugInfo();

  // With `until_other`, it stops at the first unit that is not from GCC.
  absl::StatusOr<Producers> FindProducers(bool until_other);
  // Call it before any unit is read.
  void SetNaming(Naming naming) { naming_ = naming; }
  const Naming& naming() const { return naming_; }
  // The release of GCC that compiled it, or else 0.
  int GccReleaseOf(SubprogramId subprogram) const;
  // Empty if it is not known.
  absl::StatusOr<std::string> SourceFileOf(SubprogramId subprogram);

  size_t unit_count() const;
  // Of several that claim it, the first: the linker kept that one's copy.
  std::optional<UnitId> UnitAt(Address address) const;
  // How many units have a copy of the function that begins there.
  size_t CopiesAt(Address address) const;

  // Calls `visit` for each range of each function of the unit, unless it has
  // been called for that unit before.
  absl::Status ReadUnit(
      UnitId unit,
      absl::FunctionRef<void(NameId, SubprogramId, AddressRange)> visit);
  // Whether the unit at `address`, which has been read, is of a compiler that
  // left out the lines on which functions begin.
  bool LacksFirstLines(Address address) const;

  // A function that the linker has folded into one of `kept`.
  struct Folded {
    size_t kept;
    NameId name;
    SubprogramId subprogram;
  };
  // Each of `kept` has the address at which it begins.
  absl::StatusOr<std::vector<Folded>> FindFoldedInto(
      std::span<const std::pair<SubprogramId, Address>> kept);

  // `address` is in a range of `subprogram`.
  absl::StatusOr<Place> PlaceOf(SubprogramId subprogram, Address address);

  // The next address at which PlaceOf() may differ from its last answer, which
  // was for these arguments.
  Address EndOfPlace(SubprogramId subprogram, Address address) const;
  // LineTable::FindAll(), once PlaceOf() has been called for the subprogram.
  std::span<const LineTable::Row> RowsAt(SubprogramId id,
                                         Address address) const;

  // The three that follow know the functions that are met from now on.
  void KeepDeclarations() { keeps_declarations_ = true; }
  // Gives a function another name.
  void Declare(NameId name, SubprogramId subprogram);
  bool HasDeclaration(NameId function) const;
  // Of the first function of that name, which must have one.
  absl::StatusOr<Declaration> DeclarationOf(NameId function);

  const ContextTrie& scopes() const { return scopes_; }
  // The names of the split units that were needed, and not found.
  const std::vector<std::string>& missing_units() const;
  // For those that were found and could not be read, the file and the cause.
  const std::vector<std::string>& unusable_units() const;

 private:
  struct Unit;
  struct Subprogram;
  struct Declared;
  struct Identity {
    NameId name;
    uint32_t line;
  };
  class ScopePainter;

  DebugInfo(const Image& image, NamePool& names, std::unique_ptr<Units> units);
  absl::Status OpenUnit(UnitId id);
  absl::Status Prepare(Subprogram& function, Address address);
  // `entry` is a Dwarf_Die, which cannot be declared here.
  absl::StatusOr<Identity> IdentityOf(void* entry, std::string_view name = {});
  // The same for a function whose code begins at `start`.
  absl::StatusOr<Identity> IdentityAt(void* entry, Address start);
  // Returns its line.
  uint32_t Declare(NameId name, void* entry);

  const Image& image_;
  NamePool& names_;
  Naming naming_;
  std::unique_ptr<Units> units_;
  std::unique_ptr<Closures> closures_;
  std::vector<Unit> read_;  // What is known of each unit.
  std::vector<Subprogram> subprograms_;
  HashMap<const void*, Identity> origins_;
  ContextTrie scopes_;
  bool keeps_declarations_ = false;
  std::vector<Declared> declarations_;  // By name.
};

}  // namespace slimprof::internal::program

#endif  // SLIMPROF_PROGRAM_DWARF_DEBUG_INFO_H_
