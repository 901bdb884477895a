// What the program's --help lists, against which the tests hold all that is
// generated from the same tables.
#ifndef SLIMPROF_TEST_DOCS_HELP_H_
#define SLIMPROF_TEST_DOCS_HELP_H_

#include <set>
#include <string>
#include <vector>

namespace slimprof::test {

// The program's own help if `command` is empty.
std::string HelpOf(const std::string& command);
std::vector<std::string> ListedCommands();
// Every spelling, with its dashes and without its value.
std::set<std::string> ListedFlags(const std::string& command);

// A file of the build's share folder.
std::string BuiltShare(const std::string& relative);

}  // namespace slimprof::test

#endif  // SLIMPROF_TEST_DOCS_HELP_H_
