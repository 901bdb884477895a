#ifndef SLIMPROF_PROGRAM_DEBUG_INFO_H_
#define SLIMPROF_PROGRAM_DEBUG_INFO_H_

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "base/hash_table.h"
#include "names/name_pool.h"
#include "program/image.h"
#include "program/line_table.h"
#include "storage/tree/context_trie.h"

struct Dwarf;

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
  // `address` is in a range of `subprogram`.
  absl::StatusOr<Place> PlaceOf(SubprogramId subprogram, Address address);

  // The next address at which PlaceOf() may differ from its last answer, which
  // was for these arguments.
  Address EndOfPlace(SubprogramId subprogram, Address address) const;

  // The three that follow know the functions that are met from now on.
  void KeepDeclarations() { keeps_declarations_ = true; }
  // Gives a function another name.
  void Declare(NameId name, SubprogramId subprogram);
  bool HasDeclaration(NameId function) const;
  // Of the first function of that name, which must have one.
  absl::StatusOr<Declaration> DeclarationOf(NameId function) const;

  const ContextTrie& scopes() const { return scopes_; }
  // The names of the split units that were needed, and not found.
  const std::vector<std::string>& missing_units() const {
    return missing_units_;
  }
  // For those that were found and could not be read, the file and the cause.
  const std::vector<std::string>& unusable_units() const {
    return unusable_units_;
  }

 private:
  struct Unit;
  struct Subprogram;
  struct Declared;
  struct Identity {
    NameId name;
    uint32_t line;
  };
  class ScopePainter;

  DebugInfo(const Image& image, NamePool& names);
  absl::Status IndexUnits();
  absl::Status NoteMissing(Unit& unit);
  absl::Status LastError() const;
  // `entry` is a Dwarf_Die, which cannot be declared here.
  absl::StatusOr<Identity> IdentityOf(void* entry);
  // Returns its line.
  uint32_t Declare(NameId name, void* entry);

  const Image& image_;
  NamePool& names_;
  Dwarf* dwarf_ = nullptr;
  Region lines_;
  std::vector<Unit> units_;
  // Each range of addresses, from its start on, and its unit if it has one.
  std::vector<std::pair<Address, std::optional<UnitId>>> owners_;
  std::vector<AddressRange> shared_ranges_;  // Of units that do not own them.
  std::vector<Subprogram> subprograms_;
  HashMap<const void*, Identity> origins_;
  ContextTrie scopes_;
  std::vector<std::string> missing_units_;
  std::vector<std::string> unusable_units_;
  bool keeps_declarations_ = false;
  std::vector<Declared> declarations_;      // By name.
  HashMap<const void*, UnitId> skeletons_;  // By split unit.
};

}  // namespace slimprof::internal::program

#endif  // SLIMPROF_PROGRAM_DEBUG_INFO_H_
