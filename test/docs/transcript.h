// Runs the commands that a page shows, and compares what they print.
//
// In a `console` block, a command follows "$ " and may go on after a backslash.
// The lines below it are its standard output and error, in which "..." stands
// for any lines. It must exit with 1 if one of them begins with "error: ", and
// otherwise with 0. A block's note changes how it is treated:
//
//   decimals vary   Numbers with a point, such as times, are not compared, and
//                   nor are the widths of columns.
//   output varies   No number is, and the lines may be in any order, among
//                   others.
//   file NAME       The block is saved, as an executable, for the commands.
#ifndef SLIMPROF_TEST_DOCS_TRANSCRIPT_H_
#define SLIMPROF_TEST_DOCS_TRANSCRIPT_H_

#include <string>
#include <vector>

#include "docs/page.h"
#include "support/files.h"

namespace slimprof::test {

bool IsRunnable(const CodeBlock& block);

// Runs the blocks of `session` in one shell, with the build's programs on the
// PATH. Returns a description of each thing that differs from the page.
std::vector<std::string> RunSession(const Page& page,
                                    const std::string& session,
                                    const TempDir& dir);

}  // namespace slimprof::test

#endif  // SLIMPROF_TEST_DOCS_TRANSCRIPT_H_
