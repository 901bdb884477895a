// Name tables that are read where they lie in a file: opening one copies and
// hashes no name. Each reader leaves a failure in the cursor.
#ifndef SLIMPROF_IO_BINARY_FILE_NAMES_H_
#define SLIMPROF_IO_BINARY_FILE_NAMES_H_

#include <cstdint>
#include <memory>

#include "file/cursor.h"
#include "file/input.h"
#include "names/name_table.h"

namespace slimprof::internal {

using NameTablePtr = std::shared_ptr<const NameTable>;

// The portable way gives the same table, and is what the other is tested with.
enum class StringScan : uint8_t { kFastest, kPortable };

// A count, then the names. The table keeps `owner`, which holds the bytes.
NameTablePtr ReadStringTable(Cursor& cursor, InputPtr owner,
                             StringScan scan = StringScan::kFastest);
NameTablePtr ReadFixedGuidTable(Cursor& cursor, InputPtr owner);
NameTablePtr ReadUlebGuidTable(Cursor& cursor);
// With no count before them.
NameTablePtr ReadGuids(Cursor& cursor, InputPtr owner, uint64_t count);

// Strings up to the end of the cursor, or the first `limit` of them.
NameTablePtr ReadSymbolList(Cursor& cursor, InputPtr owner, uint64_t limit,
                            StringScan scan = StringScan::kFastest);

}  // namespace slimprof::internal

#endif  // SLIMPROF_IO_BINARY_FILE_NAMES_H_
