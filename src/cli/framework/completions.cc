#include "cli/framework/completions.h"

#include <algorithm>
#include <array>
#include <set>
#include <string_view>
#include <vector>

#include "absl/strings/str_replace.h"
#include "base/errors.h"

namespace slimprof::internal::cli {
namespace {

// It needs no package of helpers. Plain paths are left to readline, which knows
// all about quotes, blanks and tildes.
constexpr std::string_view kBashScript =
    R"sh(# Completion of slimprof for bash. The build makes this file.

# Sets `flags` to what each flag of a command takes, and `after_dashes`.
_slimprof_describe() {
  case $1 in
@CASES@    *) return 1 ;;
  esac
}

# Sets `words` to those up to the cursor, without bash's splits at = and :.
_slimprof_split() {
  local line=${COMP_LINE:0:COMP_POINT} piece blanks
  for piece in "${COMP_WORDS[@]:0:COMP_CWORD+1}"; do
    blanks=${line%%[![:space:]]*}
    line=${line#"$blanks"}
    [[ -z $blanks && ${#words[@]} != 0 ]] || words+=('')
    words[-1]+=${line:0:${#piece}}
    line=${line:${#piece}}
  done
}

# Offers those of the other arguments that begin with the first.
_slimprof_offer() {
  local choice
  for choice in "${@:2}"; do
    [[ $choice != "$1"* ]] || COMPREPLY+=("$choice")
  done
}

# Completes the path in $1, after the prefix $2. Readline replaces only `current`, the end of $1.
_slimprof_files() {
  local value prefix=${2//\\/} kept=${1%"$current"} file
  if [[ $1 == *[\'\"]* || ( -z $prefix && -z $kept ) ]]; then
    compopt -o default
    return
  fi
  # shellcheck disable=SC2162 # Without -r, read takes the backslashes out.
  IFS= read value <<<"$1"
  # Readline leaves $ and ` bare in a word that is no file's name, so the quoting is done here.
  compopt -o filenames -o noquote
  while IFS= read -r file; do
    [[ ! -d $file ]] || { file+=/ && compopt -o nospace; }
    file=$prefix$file
    printf -v file %q "${file#"${kept//\\/}"}"
    COMPREPLY+=("${file//\\,/,}")
  done < <(compgen -f -- "${value#"$prefix"}")
}

# Completes $2 as a value of the kind $1.
_slimprof_value() {
  local choices
  case $1 in
    file) _slimprof_files "$2" '' ;;
    directory) compopt -o dirnames ;;
    weighted) [[ $2 != *,* ]] || _slimprof_files "$2" "${2%%,*}," ;;
    bool) _slimprof_offer "$current" true false ;;
    *\|*)
      IFS='|' read -ra choices <<<"$1"
      _slimprof_offer "$current" "${choices[@]}"
      ;;
  esac
}

# Sets `kind` to what the flag $1 takes, with either number of dashes.
_slimprof_look_up() {
  kind=''
  [[ $1 != -?* ]] || kind=${flags[$1]-${flags[-$1]-}}
}

_slimprof() {
  local current=$2 words=() after_dashes=file kind flag word dashes=0 i
  local -A flags
  COMPREPLY=()
  _slimprof_split
  word=${words[-1]}
  if ((${#words[@]} == 2)); then
    if [[ $word == -* ]]; then
      _slimprof_offer "$2" --help --version
    else
      _slimprof_offer "$2"@COMMANDS@
    fi
    return
  fi
  _slimprof_describe "${words[1]}" || { compopt -o default; return; }
  for ((i = ${#words[@]} - 2; i > 1; i--)); do
    [[ ${words[i]} != -- ]] || dashes=$i
  done
  _slimprof_look_up "${words[-2]}"
  if ((dashes > 0)); then
    compopt -o default
    if [[ $after_dashes == command && $word != */* ]] && ((dashes == ${#words[@]} - 2)); then
      mapfile -t COMPREPLY < <(compgen -c -- "$2")
    fi
  elif [[ -n $kind && $kind != bool && $kind != switch ]]; then
    _slimprof_value "$kind" "$word"
  elif [[ $word == -*=* ]]; then
    _slimprof_look_up "${word%%=*}"
    _slimprof_value "${kind:-file}" "${word#*=}"
  elif [[ $word == -* ]]; then
    for flag in "${!flags[@]}"; do
      [[ $flag != --* || ${flags[$flag]} == bool || ${flags[$flag]} == switch ]] || flag+='='
      [[ $word != -[!-]?* ]] || flag=${flag/#--/-}
      _slimprof_offer "$word" "$flag"
    done
    [[ ${#COMPREPLY[@]} != 1 || ${COMPREPLY[0]} != *= ]] || compopt -o nospace
  else
    _slimprof_files "$word" "${word%%[!@]*}"
  fi
}

complete -F _slimprof slimprof
)sh";

constexpr std::string_view kZshScript = R"sh(#compdef slimprof
# Completion of slimprof for zsh. The build makes this file.

_slimprof_weighted() {
  compset -P '[^,]#,' && _files || _message 'weight, a comma and a file'
}

_slimprof_operand() {
  compset -P @
  _files
}

_slimprof() {
  local -a summaries flags bools
  local after_dashes=file dashes
  if ((CURRENT == 2)); then
    summaries=(
@COMMANDS@    )
    [[ $PREFIX != -* ]] || summaries=('--help:List the commands' '--version:Print the version')
    _describe command summaries
    return
  fi
  case $words[2] in
@CASES@  esac
  shift words
  ((CURRENT--))
  dashes=$words[(i)--]
  if [[ $after_dashes == command ]] && ((dashes < CURRENT)); then
    shift $dashes words
    ((CURRENT -= dashes))
    _normal
  elif ((dashes >= CURRENT)) && compset -P "(${(j:|:)bools})="; then
    compadd true false
  else
    _arguments -S : $flags '*:file:_slimprof_operand'
  fi
}

_slimprof "$@"
)sh";

// What follows a flag, as each script spells it.
struct Value {
  std::string bash_kind;
  std::string zsh_action;
};

Value ValueOf(const FlagHelp& flag) {
  // Any other value is taken for a path, as a shell would take it.
  constexpr auto kFreeText = std::to_array<std::string_view>(
      {"BYTES", "CODE,...", "FACTOR", "N", "N,...", "NAME", "P%", "REGEX",
       "SHARE", "TEXT"});
  const std::string& name = flag.value_name;
  if (name.empty()) return {flag.is_bool ? "bool" : "switch", ""};
  if (name.find('|') != std::string::npos)
    return {name, Cat("(", absl::StrReplaceAll(name, {{"|", " "}}), ")")};
  if (std::ranges::count(kFreeText, name) != 0) return {"text", " "};
  if (name == "DIR") return {"directory", "_files -/"};
  if (name.ends_with(",FILE")) return {"weighted", "_slimprof_weighted"};
  return {"file", "_files"};
}

struct Spelling {
  std::string text;
  const FlagHelp* flag;
};

// Each once, though a flag may be in the sections of several kinds of profile.
std::vector<Spelling> Spellings(const CommandReference& command) {
  std::vector<Spelling> spellings;
  std::set<std::string_view> seen;
  for (const FlagSection& section : command.sections) {
    for (const FlagHelp& flag : section.flags) {
      for (const std::string& text : flag.spellings) {
        if (seen.insert(text).second) spellings.push_back({text, &flag});
      }
    }
  }
  return spellings;
}

std::string ShellQuote(std::string_view text) {
  return Cat("'", absl::StrReplaceAll(ToAbsl(text), {{"'", "'\\''"}}), "'");
}

// One branch of either script's `case`.
std::string Case(const CommandReference& command, std::string_view flags,
                 std::string_view more = {}) {
  const bool runs_command =
      command.help.operands.find("-- COMMAND") != std::string_view::npos;
  return Cat("    ", command.name, ")\n      flags=(\n", flags, "      )\n",
             more, runs_command ? "      after_dashes='command'\n" : "",
             "      ;;\n");
}

// In the syntax of _arguments. The star lets a flag repeat.
std::string ZshSpec(const Spelling& spelling) {
  const FlagHelp& flag = *spelling.flag;
  const std::string text = absl::StrReplaceAll(
      flag.text, {{"\\", "\\\\"}, {"[", "\\["}, {"]", "\\]"}, {":", "\\:"}});
  if (flag.value_name.empty()) return Cat("*", spelling.text, "[", text, "]");
  return Cat(
      "*", spelling.text, spelling.text.starts_with("--") ? "=[" : "[", text,
      "]:", absl::StrReplaceAll(flag.value_name, {{":", "\\:"}, {"%", "%%"}}),
      ":", ValueOf(flag).zsh_action);
}

}  // namespace

std::string BashCompletion(std::span<const CommandReference> commands) {
  std::string names;
  std::string cases;
  for (const CommandReference& command : commands) {
    names += Cat(" ", command.name);
    std::string flags;
    for (const auto& [text, flag] : Spellings(command))
      flags += Cat("        [", text,
                   "]=", ShellQuote(ValueOf(*flag).bash_kind), "\n");
    cases += Case(command, flags);
  }
  return absl::StrReplaceAll(ToAbsl(kBashScript),
                             {{"@COMMANDS@", names}, {"@CASES@", cases}});
}

std::string ZshCompletion(std::span<const CommandReference> commands) {
  std::string summaries;
  std::string cases;
  for (const CommandReference& command : commands) {
    summaries +=
        Cat("      ", ShellQuote(Cat(command.name, ":", command.help.summary)),
            "\n");
    std::string flags;
    std::string bools;
    for (const Spelling& spelling : Spellings(command)) {
      flags += Cat("        ", ShellQuote(ZshSpec(spelling)), "\n");
      if (spelling.flag->is_bool) bools += Cat(" ", spelling.text);
    }
    cases += Case(command, flags, Cat("      bools=(", bools, " )\n"));
  }
  return absl::StrReplaceAll(ToAbsl(kZshScript),
                             {{"@COMMANDS@", summaries}, {"@CASES@", cases}});
}

}  // namespace slimprof::internal::cli
