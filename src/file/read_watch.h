// Tells a program whether it has read a file that it is about to replace,
// whichever of its code found that file. The watches belong to the process, so
// only its main() may start one. Safe from many threads.
#ifndef SLIMPROF_FILE_READ_WATCH_H_
#define SLIMPROF_FILE_READ_WATCH_H_

#include <string>

#include "absl/status/status.h"

namespace slimprof::internal {

// Call it before any thread reads. Only a regular file is watched.
void WatchReadsOf(const std::string& path);

// For a file that was read before any watch could begin, as a response file is.
// Call it before the first watch.
void NoteEarlierRead(const std::string& path);

// Descriptor::OpenToRead() calls this.
void NoteRead(int descriptor);
// libdw opens a binary's split units, packages and dwz files for itself. So
// after this call, any ELF file counts as read.
void NoteReadOfBinary();

// Fails if `output` has been read since its watch began.
absl::Status CheckUnread(const std::string& output);

}  // namespace slimprof::internal

#endif  // SLIMPROF_FILE_READ_WATCH_H_
