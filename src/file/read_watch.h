// Tells a program whether it has read the file that it is about to replace,
// whichever of its parts found that file. A process has one watch, which only
// its main() may start. Safe from many threads.
#ifndef SLIMPROF_FILE_READ_WATCH_H_
#define SLIMPROF_FILE_READ_WATCH_H_

#include <cstdint>
#include <string>

namespace slimprof::internal {

// Call it before any thread reads. Only a regular file is watched.
void WatchReadsOf(const std::string& path);

// Descriptor::OpenToRead() calls this.
void NoteRead(int descriptor);
// libdw opens a binary's split units, packages and dwz files for itself. So
// after this call, any ELF file counts as read.
void NoteReadOfBinary();

enum class WatchedRead : uint8_t { kNone, kAsAnyElfFile, kItself };
WatchedRead ReadOfWatchedFile();

}  // namespace slimprof::internal

#endif  // SLIMPROF_FILE_READ_WATCH_H_
