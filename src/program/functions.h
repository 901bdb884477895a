#ifndef SLIMPROF_PROGRAM_FUNCTIONS_H_
#define SLIMPROF_PROGRAM_FUNCTIONS_H_

#include <cstdint>
#include <deque>
#include <map>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "base/hash_table.h"
#include "program/dwarf/debug_info.h"

namespace slimprof::internal::program {

struct Function;

// Consecutive addresses of one function.
struct Piece {
  AddressRange range;
  Function* function;
  std::optional<DebugInfo::SubprogramId>
      subprogram;  // Unset if only the symbol table describes this code.
};

// All the code of one name, even of static functions in different files.
struct Function {
  NameId name;
  std::vector<AddressRange> ranges = {};
  // Whether a symbol has added it, or calls it by one of `aliases`.
  bool known_by_symbol = false;
  std::vector<NameId> aliases = {};
};

// `name` without the suffix of ThinLTO or of partial inlining.
std::string_view WithoutCloneSuffix(std::string_view name);

// The functions of an image, which are read as they are asked for. For one
// thread at a time.
//
// Look-ups come by the million, so the first failure sticks and later answers
// are empty. Check status() at the end.
class Functions {
 public:
  // With `from_symbols`, the symbol table adds those that DWARF lacks.
  Functions(const Image& image, DebugInfo& debug, NamePool& names,
            bool from_symbols)
      : image_(image),
        debug_(debug),
        names_(names),
        from_symbols_(from_symbols) {}

  const absl::Status& status() const { return status_; }

  // These return null for an address outside every function.
  const Piece* PieceAt(Address address);
  Function* FunctionAt(Address address) {
    const Piece* const piece = PieceAt(address);
    return piece == nullptr ? nullptr : piece->function;
  }
  Place PlaceOf(Address address);

  // Reads every unit that may hold code of the functions with these names, as
  // the symbol table tells. The functions are then complete.
  void Complete(const HashSet<NameId>& names);
  void ReadAll();
  // Find() and all() know only the units that have been read so far.
  Function* Find(NameId name);
  std::deque<Function>& all() { return functions_; }

  // The functions that the linker has folded into `pieces`, each as a piece
  // with the same range.
  std::vector<Piece> FoldedInto(std::span<const Piece* const> pieces);
  // Makes `piece`, a result of FoldedInto(), the owner of its addresses.
  // Returns the former owner.
  Piece Exchange(const Piece& piece);

  // Whether calls enter the function at the start of `piece`. The function must
  // be complete.
  bool IsEntry(const Piece& piece) const;

 private:
  void ReadUnit(DebugInfo::UnitId unit);
  void ReadSymbolsBefore(Address address);
  void AddSymbol(const CodeSymbol& symbol);
  Piece* KnownPieceAt(Address address);
  Function& Named(NameId name);

  const Image& image_;
  DebugInfo& debug_;
  NamePool& names_;
  bool from_symbols_;
  absl::Status status_;
  std::deque<Function> functions_;
  HashMap<NameId, Function*> by_name_;
  std::map<Address, Piece> pieces_;
  // The last answer of PieceAt(), which holds up to `last_end_`.
  const Piece* last_ = nullptr;
  Address last_end_ = 0;
  HashSet<const CodeSymbol*> added_symbols_;
};

}  // namespace slimprof::internal::program

#endif  // SLIMPROF_PROGRAM_FUNCTIONS_H_
