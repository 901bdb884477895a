#include "cli/framework/man_page.h"

#include <array>
#include <cstdlib>
#include <ctime>

#include "absl/strings/numbers.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "base/errors.h"

namespace slimprof::internal::cli {
namespace {

// What is left of 78 columns beside the indentation of a section.
constexpr size_t kExampleWidth = 71;

constexpr std::string_view kOpening = R"(.nr HY 0
.nh
.ad l
.SH NAME
slimprof \- make, merge, inspect and check the profiles of PGO and coverage
.SH SYNOPSIS
.B slimprof
.I COMMAND
.RI [ FLAGS ]
.IR FILE ...
.SH DESCRIPTION
A profile says how often each part of a program ran, so that a compiler can
optimise for it.
.B slimprof
works on the sample profiles of LLVM and GCC, and on LLVM's instrumentation
profiles.
It takes the place of
.B llvm\-profdata
and
.BR llvm\-profgen ,
and accepts their flags.
.PP
A flag has one or two dashes, and its value follows
.B =
or a space.
A flag that turns something on takes
.B =false
to turn it off.
.BI @ FILE
stands for the words in that file, and
.B \-\-
ends the flags.
.PP
An input may be a file, a pipe or
.BR \- .
Its format is found from its content, and so is compression with gzip, bzip2,
xz or zstd.
Results go to standard output unless
.B \-o
names a file, and messages go to standard error.
.SH COMMANDS
)";

constexpr std::string_view kClosing = R"(.SH ENVIRONMENT
.TP
.B SLIMPROF_INDEXED_VERSION
The value of
.B merge \-\-indexed\-version
if that flag is absent.
.TP
.B TMPDIR
Where a trace from a pipe is copied, and where an output is finished if that
cannot be done beside its target.
.SH FILES
These lie below the prefix of the installation, such as
.IR /usr .
.TP
.I libexec/slimprof
Links called
.B llvm\-profdata
and
.BR llvm\-profgen .
Under those names the program behaves as LLVM's do.
.TP
.I share/doc/slimprof
The manual, which begins with
.IR README.md .
Its page
.I docs/profiles.md
explains the terms.
.SH EXIT STATUS
0 on success, and 1 on an error or a check that fails.
.SH SEE ALSO
.BR clang (1),
.BR gcc (1),
.BR llvm\-profdata (1),
.BR perf\-record (1)
)";

// Roff would set some characters as typography, which no shell can read.
std::string Escape(std::string_view text) {
  return absl::StrReplaceAll(ToAbsl(text), {{"\\", "\\e"},
                                            {"-", "\\-"},
                                            {"'", "\\(aq"},
                                            {"`", "\\(ga"},
                                            {"^", "\\(ha"},
                                            {"~", "\\(ti"}});
}

// The mark keeps a leading dot from starting a request.
std::string TextLine(std::string_view text) {
  return Cat(text.starts_with('.') ? "\\&" : "", Escape(text), "\n");
}

std::string Date() {
  std::time_t seconds = 0;
  const char* const fixed = std::getenv("SOURCE_DATE_EPOCH");
  if (fixed == nullptr || !absl::SimpleAtoi(fixed, &seconds))
    seconds = std::time(nullptr);
  std::tm fields = {};
  gmtime_r(&seconds, &fields);
  std::array<char, 32> date = {};
  std::strftime(date.data(), date.size(), "%F", &fields);
  return date.data();
}

std::string Examples(std::string_view examples) {
  std::string text;
  const Words paragraphs =
      absl::StrSplit(ToAbsl(examples), "\n\n", absl::SkipEmpty());
  for (const std::string& paragraph : paragraphs) {
    text += ".PP\n";
    const Words lines = absl::StrSplit(paragraph, '\n', absl::SkipEmpty());
    for (const std::string& line : lines) {
      text +=
          line.starts_with(' ')
              ? Cat(".EX\n", Escape(WrapCommand(line, kExampleWidth)), ".EE\n")
              : TextLine(line);
    }
  }
  return absl::StrReplaceAll(text, {{".EE\n.EX\n", ""}});
}

std::string FlagEntry(const FlagHelp& flag) {
  std::string text =
      Cat(".TP\n\\fB", Escape(absl::StrJoin(flag.spellings, ", ")), "\\fR");
  if (!flag.value_name.empty())
    text += Cat("=\\fI", Escape(flag.value_name), "\\fR");
  return Cat(text, "\n", TextLine(flag.text));
}

std::string CommandSection(const CommandReference& command) {
  std::string text = Cat(".SS slimprof ", command.name, " [FLAGS] ",
                         TextLine(command.help.operands),
                         TextLine(Cat(command.help.summary, ".")),
                         Examples(command.help.examples));
  for (const FlagSection& section : command.sections) {
    if (!section.heading.empty())
      text += Cat(".PP\n", TextLine(section.heading + ":"));
    for (const FlagHelp& flag : section.flags) text += FlagEntry(flag);
  }
  return text;
}

}  // namespace

std::string ManPage(std::string_view name_and_version,
                    std::span<const CommandReference> commands) {
  std::string page = Cat(".TH SLIMPROF 1 ", Date(), " \"", name_and_version,
                         "\" \"User Commands\"\n", kOpening);
  for (const CommandReference& command : commands) {
    page +=
        Cat(".TP 10\n.B ", command.name, "\n", TextLine(command.help.summary));
  }
  for (const CommandReference& command : commands)
    page += CommandSection(command);
  return Cat(page, kClosing);
}

}  // namespace slimprof::internal::cli
