#include "docs/transcript.h"

#include <algorithm>
#include <filesystem>
#include <span>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "support/process.h"

namespace slimprof::test {
namespace {

using Lines = std::vector<std::string>;

constexpr std::string_view kFileNote = "file ";

struct Step {
  int line = 0;
  std::string note;
  std::string command;
  Lines shown;
};

void AddSteps(const CodeBlock& block, std::vector<Step>& steps) {
  int number = block.line;
  for (const std::string& line : block.lines) {
    ++number;
    if (line.starts_with("$ ")) {
      steps.push_back({number, block.note, line.substr(2)});
    } else if (steps.back().command.ends_with('\\')) {
      steps.back().command += "\n" + line;
    } else {
      steps.back().shown.push_back(line);
    }
  }
}

std::string Shape(const std::string& line, bool hide_integers) {
  std::string shape;
  for (size_t i = 0; i < line.size();) {
    if (absl::ascii_isdigit(line[i])) {
      const std::string number =
          line.substr(i, line.find_first_not_of("0123456789.", i) - i);
      shape +=
          hide_integers || number.find('.') != std::string::npos ? "#" : number;
      i += number.size();
    } else {
      shape += line[i++];
    }
  }
  absl::RemoveExtraAsciiWhitespace(&shape);
  return shape;
}

bool MatchesInOrder(std::span<const std::string> shown,
                    std::span<const std::string> printed) {
  if (shown.empty()) return printed.empty();
  if (shown[0] != "...") {
    return !printed.empty() && shown[0] == printed[0] &&
           MatchesInOrder(shown.subspan(1), printed.subspan(1));
  }
  for (size_t skipped = 0; skipped <= printed.size(); ++skipped) {
    if (MatchesInOrder(shown.subspan(1), printed.subspan(skipped))) return true;
  }
  return false;
}

bool Matches(const Step& step, const std::string& output) {
  Lines shown = step.shown;
  Lines printed = absl::StrSplit(output, '\n');
  if (printed.back().empty()) printed.pop_back();
  const bool output_varies = step.note == "output varies";
  if (!step.note.empty()) {
    for (Lines* lines : {&shown, &printed}) {
      for (std::string& line : *lines) line = Shape(line, output_varies);
    }
  }
  if (!output_varies) return MatchesInOrder(shown, printed);
  return std::ranges::all_of(shown, [&printed](const std::string& line) {
    return line == "..." || std::ranges::count(printed, line) != 0;
  });
}

int ShownStatus(const Step& step) {
  return std::ranges::any_of(step.shown,
                             [](const std::string& line) {
                               return line.starts_with("error: ");
                             })
             ? 1
             : 0;
}

}  // namespace

bool IsRunnable(const CodeBlock& block) {
  if (block.note.starts_with(kFileNote)) return true;
  return block.language == "console" && !block.lines.empty() &&
         block.lines[0].starts_with("$ ") &&
         (block.note.empty() || block.note == "decimals vary" ||
          block.note == "output varies");
}

Lines RunSession(const Page& page, const std::string& session,
                 const TempDir& dir) {
  std::vector<Step> steps;
  Lines files;
  for (const CodeBlock& block : page.blocks) {
    if (block.session != session || !IsRunnable(block)) continue;
    if (block.note.starts_with(kFileNote)) {
      files.push_back(block.note.substr(kFileNote.size()));
      std::filesystem::permissions(
          dir.Write(files.back(), absl::StrJoin(block.lines, "\n") + "\n"),
          std::filesystem::perms::owner_all);
    } else {
      AddSteps(block, steps);
    }
  }
  if (steps.empty()) return {"no commands in the session " + session};

  // Each step's output is followed by its status, between NUL bytes.
  std::string script =
      "set -o pipefail; exec 2>&1; cd \"$0\" || exit; PATH=$1:$PATH; export "
      "LC_ALL=C HOME=$0\n";
  for (const Step& step : steps)
    script += step.command + "\nprintf '\\0%s\\0' $?\n";
  const Lines results = absl::StrSplit(
      RunProgram({"bash", "-c", script, dir.path(), BuiltProgram("")}).out,
      absl::ByChar('\0'));
  if (results.size() != 2 * steps.size() + 1)
    return {"the shell ended early: " + results.back()};

  Lines faults;
  for (const std::string& file : files) {
    if (script.find(file) == std::string::npos)
      faults.push_back("no command uses " + file);
  }
  for (size_t i = 0; i < steps.size(); ++i) {
    const std::string& output = results[2 * i];
    const std::string& status = results[2 * i + 1];
    if (status == std::to_string(ShownStatus(steps[i])) &&
        Matches(steps[i], output))
      continue;
    faults.push_back(absl::StrCat("line ", steps[i].line, ": ",
                                  steps[i].command, "\nexits with ", status,
                                  " and prints:\n", output));
  }
  return faults;
}

}  // namespace slimprof::test
