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
      subprogram;  // None if a symbol gave it.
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
// Questions come by the million, so the first failure sticks and the answers
// are then empty. Check status() at the end.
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

  // Null if there is none.
  const Piece* PieceAt(Address address);
  Function* FunctionAt(Address address) {
    const Piece* const piece = PieceAt(address);
    return piece == nullptr ? nullptr : piece->function;
  }
  Place PlaceOf(Address address);

  // A function may have pieces in units that have not been read. This finds
  // those of the functions with these names, through the symbols.
  void Complete(const HashSet<NameId>& names);
  void ReadAll();
  // These two know what has been read so far.
  Function* Find(NameId name);
  std::deque<Function>& all() { return functions_; }

  // The functions that the linker has folded into `pieces`, each as a piece
  // with the same range.
  std::vector<Piece> FoldedInto(std::span<const Piece* const> pieces);
  // Lets one of those answer for its addresses. Returns the one that did.
  Piece Exchange(const Piece& piece);

  // Whether a call enters its function there. The function must be complete.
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
  const Piece* last_ = nullptr;
  Address last_end_ = 0;  // Where another piece may take over from `last_`.
  HashSet<const CodeSymbol*> added_symbols_;
};

}  // namespace slimprof::internal::program

#endif  // SLIMPROF_PROGRAM_FUNCTIONS_H_
