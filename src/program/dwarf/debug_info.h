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
  // Whether another function has the same name and another line.
  bool has_namesakes = false;
};

// Which compilers built an image.
struct Producers {
  // The newest release of GCC, or 0 if no unit is from GCC.
  int newest_gcc = 0;
  bool has_others = false;
};

// What functions are called, which depends on the compiler that looks for them.
struct Naming {
  // Unless it is 0, functions have the names that GCC looks up in a profile of
  // this gcov version.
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

  // `image` and `names` must outlive the result.
  static absl::StatusOr<std::unique_ptr<DebugInfo>> Open(const Image& image,
                                                         NamePool& names);
  ~DebugInfo();

  // With `until_other`, it stops at the first unit that is not from GCC.
  absl::StatusOr<Producers> FindProducers(bool until_other);
  // Call it before any unit is read.
  void SetNaming(Naming naming) { naming_ = naming; }
  const Naming& naming() const { return naming_; }
  // The release of GCC that compiled a function, or 0 for another compiler.
  int GccReleaseOf(SubprogramId subprogram) const;
  // The path of the file that declares a function, or "".
  absl::StatusOr<std::string> SourceFileOf(SubprogramId subprogram);

  size_t unit_count() const;
  // The unit with the code at `address`. If several claim it, the linker kept
  // the copy of the first.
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
  // `kept` pairs each function with the address at which it begins.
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

  // From now on, remembers where each function that is met is declared. The
  // next three methods need that.
  void KeepDeclarations() { keeps_declarations_ = true; }
  // Records the declaration of `subprogram` under `name` too.
  void Declare(NameId name, SubprogramId subprogram);
  bool HasDeclaration(NameId function) const;
  // The declaration of the first function with that name. HasDeclaration() must
  // be true.
  absl::StatusOr<Declaration> DeclarationOf(NameId function);

  const ContextTrie& scopes() const { return scopes_; }
  // The names of the split units that were needed, and not found.
  const std::vector<std::string>& missing_units() const;
  // The file and the cause, for each split unit that could not be read.
  const std::vector<std::string>& unusable_units() const;

 private:
  struct UnitState;
  struct Subprogram;
  struct Declared;
  // A function's name in a profile, and the line from which its offsets count.
  struct Identity {
    NameId name;
    uint32_t line;
  };
  class ScopeFinder;

  DebugInfo(const Image& image, NamePool& names, std::unique_ptr<Units> units);
  absl::Status OpenUnit(UnitId id);
  absl::Status Prepare(Subprogram& function, Address address);
  // `entry` is a Dwarf_Die, which cannot be declared here.
  absl::StatusOr<Identity> IdentityOf(void* entry, std::string_view name = {});
  // As IdentityOf(), for a function whose code begins at `start`.
  absl::StatusOr<Identity> IdentityAt(void* entry, Address start);
  // Records the declaration of `entry`, and returns its line.
  uint32_t Declare(NameId name, void* entry);

  const Image& image_;
  NamePool& names_;
  Naming naming_;
  std::unique_ptr<Units> units_;
  std::unique_ptr<Closures> closures_;
  std::vector<UnitState> unit_states_;  // By UnitId.
  std::vector<Subprogram> subprograms_;
  // By the address of an abstract origin's entry.
  HashMap<const void*, Identity> origins_;
  ContextTrie scopes_;
  bool keeps_declarations_ = false;
  std::vector<Declared> declarations_;  // By name id.
};

}  // namespace slimprof::internal::program

#endif  // SLIMPROF_PROGRAM_DWARF_DEBUG_INFO_H_
