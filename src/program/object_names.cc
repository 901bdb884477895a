#include "program/object_names.h"

#include <elfutils/libdwfl.h>

#include <algorithm>
#include <memory>
#include <set>
#include <string_view>

#include "absl/strings/str_split.h"
#include "base/errors.h"
#include "program/debug_files.h"
#include "program/dwarf/dwarf_entries.h"
#include "program/elf_file.h"
#include "program/probes.h"

namespace slimprof::internal::program {
namespace {

// The debug information is in the object or its .dwo file, and is never
// fetched.
int FindNoDebugFile(Dwfl_Module*, void**, const char*, Dwarf_Addr, const char*,
                    const char*, GElf_Word, char**) {
  return -1;
}

using OwnedElf = std::unique_ptr<Elf, decltype(&elf_end)>;

// A module's data is its file, which libdwfl then owns.
int HandOverFile(Dwfl_Module*, void** data, const char*, Dwarf_Addr, char**,
                 Elf** elf) {
  *elf = static_cast<OwnedElf*>(*data)->release();
  return -1;
}

constexpr Dwfl_Callbacks kCallbacks = {
    .find_elf = HandOverFile,
    .find_debuginfo = FindNoDebugFile,
    .section_address = dwfl_offline_section_address};

class NameFinder {
 public:
  NameFinder(const ElfFile& file, const WarningHandler& warn)
      : file_(file), warn_(warn) {}

  absl::StatusOr<std::vector<std::string>> Run() {
    RETURN_IF_ERROR(ReadSymbols());
    ASSIGN_OR_RETURN(const bool has_probes, ReadProbes());
    // Probes name every function that the module defined.
    if (!has_probes) RETURN_IF_ERROR(ReadDebugInfo());
    return std::vector(names_.begin(), names_.end());
  }

 private:
  absl::Status ReadSymbols() {
    if (file_.Find(".symtab") == nullptr) {
      return InvalidArgument(file_.name(),
                             ": it has no symbols; give it unstripped, and the "
                             ".o in place of a .dwo");
    }
    bool has_no_code = false;
    RETURN_IF_ERROR(file_.ForEachSymbol(
        [&](const ElfSymbol& symbol) {
          const std::string_view name = symbol.name;
          has_no_code |= name == "__gnu_lto_slim";
          // A version follows an "@".
          if (symbol.is_function || symbol.section == SHN_UNDEF)
            Add(name.substr(0, name.find('@')));
        },
        ElfFile::Symbols::kAll));
    if (!has_no_code) return absl::OkStatus();
    return InvalidArgument(file_.name(),
                           ": it holds only GCC's intermediate code; compile "
                           "with -ffat-lto-objects");
  }

  // An object has a section for each function.
  absl::StatusOr<bool> ReadProbes() {
    bool found = false;
    for (const Section& section : file_.sections()) {
      if (section.name != ".pseudo_probe_desc") continue;
      found = true;
      ASSIGN_OR_RETURN(const std::string_view bytes, file_.Contents(section));
      RETURN_IF_ERROR(ForEachProbeDescriptor(
          {bytes, file_.name()}, [this](const ProbeDescriptor& function) {
            Add(function.name);
            return absl::OkStatus();
          }));
    }
    return found;
  }

  absl::Status ReadDebugInfo() {
    if (!HasDwarf(file_)) {
      if (!names_.empty())
        WarnOfInlined("it has no debug information", "compile with -g");
      return absl::OkStatus();
    }
    ASSIGN_OR_RETURN(Elf* const opened, file_.OpenWritableCopy());
    OwnedElf copy(opened, elf_end);
    RETURN_IF_ERROR(file_.DecompressDebugSections(opened));
    // Unlike libdw, libdwfl applies the relocations that lead to the names.
    const std::unique_ptr<Dwfl, void (*)(Dwfl*)> session(
        dwfl_begin(&kCallbacks), dwfl_end);
    Dwfl_Module* const module =
        session == nullptr ? nullptr
                           : dwfl_report_module(session.get(), "", 0, 1);
    if (module == nullptr) return OutOfMemoryError();
    void** data = nullptr;
    dwfl_module_info(module, &data, nullptr, nullptr, nullptr, nullptr, nullptr,
                     nullptr);
    *data = &copy;
    Dwarf_Addr bias = 0;
    Dwarf* const dwarf = dwfl_module_getdwarf(module, &bias);
    if (dwarf == nullptr) return DamagedDwarf(file_.name(), dwfl_errmsg(-1));
    RETURN_IF_ERROR(ForEachUnit(
        dwarf, file_.name(), [this](Dwarf_Die& root) { return ReadUnit(root); },
        [this](Dwarf_Die& skeleton) { return ReadMissingUnit(skeleton); }));
    if (has_inlined_cpp_ && !has_linkage_names_) {
      WarnOfInlined("its debug information has no mangled names",
                    "compile with -fdebug-info-for-profiling");
    }
    return absl::OkStatus();
  }

  bool ReadUnit(Dwarf_Die& root) {
    const int language = dwarf_srclang(&root);
    const bool is_cpp = language == DW_LANG_C_plus_plus ||
                        language == DW_LANG_C_plus_plus_11 ||
                        language == DW_LANG_C_plus_plus_14;
    return ForEachBelow(root, [&](Dwarf_Die& entry, size_t) {
      const int tag = dwarf_tag(&entry);
      // A class declares many members that the module never uses.
      if ((tag != DW_TAG_subprogram && tag != DW_TAG_inlined_subroutine) ||
          dwarf_hasattr(&entry, DW_AT_declaration) != 0)
        return true;
      if (const std::string_view name = NameOf(entry); !name.empty()) Add(name);
      has_linkage_names_ |=
          dwarf_hasattr_integrate(&entry, DW_AT_linkage_name) != 0 ||
          dwarf_hasattr_integrate(&entry, DW_AT_MIPS_linkage_name) != 0;
      has_inlined_cpp_ |= is_cpp && tag == DW_TAG_inlined_subroutine;
      return true;
    });
  }

  absl::Status ReadMissingUnit(Dwarf_Die& skeleton) {
    // With -gsplit-dwarf=single it is in the object, where libdw does not look.
    // Its strings include the names, and any other string does no harm.
    if (const Section* section = file_.Find(".debug_str.dwo")) {
      ASSIGN_OR_RETURN(const std::string_view bytes, file_.Contents(*section));
      for (const absl::string_view text : absl::StrSplit(ToAbsl(bytes), '\0'))
        Add(ToStd(text));
      return absl::OkStatus();
    }
    WarnOfInlined(
        Cat("its split debug information ", Quote(SplitFileOf(skeleton)),
            " is missing or of another compile"),
        "keep the .dwo file with the object");
    return absl::OkStatus();
  }

  void Add(std::string_view name) {
    if (!name.empty()) names_.emplace(name);
  }
  void WarnOfInlined(std::string_view cause, const char* remedy) const {
    Warn(warn_, file_.name(), ": ", cause,
         ", so it cannot name the functions that were inlined; ", remedy);
  }

  const ElfFile& file_;
  const WarningHandler& warn_;
  std::set<std::string> names_;
  bool has_linkage_names_ = false;
  bool has_inlined_cpp_ = false;
};

}  // namespace

absl::StatusOr<std::vector<std::string>> FunctionNamesIn(
    const std::string& path, const WarningHandler& warn) {
  ASSIGN_OR_RETURN(const std::unique_ptr<ElfFile> file, ElfFile::Open(path));
  absl::StatusOr<std::vector<std::string>> names =
      NameFinder(*file, warn).Run();
  RETURN_IF_ERROR(CheckElfutilsHadMemory());
  return names;
}

}  // namespace slimprof::internal::program
