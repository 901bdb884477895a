// Name tables that are read where they lie in a file: opening one copies and
// hashes no name. Each reader leaves a failure in the cursor.
#ifndef SLIMPROF_IO_BINARY_FILE_NAMES_H_
#define SLIMPROF_IO_BINARY_FILE_NAMES_H_

#include <memory>

#include "io/cursor.h"
#include "io/input.h"
#include "storage/name_table.h"

namespace slimprof::internal {

using NameTablePtr = std::shared_ptr<const NameTable>;

// A count, then the names. The table keeps `owner`, which holds the bytes.
NameTablePtr ReadStringTable(Cursor& cursor, InputPtr owner);
NameTablePtr ReadFixedGuidTable(Cursor& cursor, InputPtr owner);
NameTablePtr ReadUlebGuidTable(Cursor& cursor);

// Strings up to the end of the cursor, or the first `limit` of them.
NameTablePtr ReadSymbolList(Cursor& cursor, InputPtr owner, uint64_t limit);

}  // namespace slimprof::internal

#endif  // SLIMPROF_IO_BINARY_FILE_NAMES_H_
