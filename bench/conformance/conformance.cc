#include "slimprof/bench/conformance.h"

#include <algorithm>
#include <optional>
#include <vector>

#include "base/errors.h"
#include "base/losses.h"
#include "common/random.h"
#include "conformance/model.h"
#include "slimprof/merge.h"
#include "slimprof/read.h"
#include "slimprof/write.h"

namespace slimprof::bench {
namespace {

using internal::Cat;

absl::Status Compare(std::string_view found, std::string_view expected) {
  if (found == expected) return absl::OkStatus();
  const size_t differs =
      std::ranges::mismatch(found, expected).in1 - found.begin();
  const size_t start = found.substr(0, differs).rfind('\n') + 1;
  const auto line = [start](std::string_view text) {
    return start == text.size() ? "nothing more"
                                : internal::Quote(text.substr(
                                      start, text.find('\n', start) - start));
  };
  return absl::InternalError(Cat("the backend has ", line(found),
                                 " where the model has ", line(expected)));
}

std::string ToText(const Model& model) {
  std::string text;
  for (const auto& [name, function] : model)
    text += bench::ToText(name, function);
  return text;
}

absl::Status Compare(const absl::StatusOr<Profile>& profile,
                     const Model& model) {
  RETURN_IF_ERROR(profile.status());
  std::string text;
  RETURN_IF_ERROR(profile->ForEachFunction(
      [&](FunctionSamples function) { text += bench::ToText(function); }));
  RETURN_IF_ERROR(Compare(text, ToText(model)));
  for (const auto& [name, function] : model) {
    ASSIGN_OR_RETURN(const auto found, profile->Find(name));
    if (!found || found->name().ToString() != name)
      return absl::InternalError(Cat("it does not find the function ", name));
  }
  return absl::OkStatus();
}

class Checker {
 public:
  Checker(Backend backend, uint64_t seed) : backend_(backend), random_(seed) {}

  absl::Status Run() {
    // Few locations make edits meet, and many make maps grow.
    for (const uint32_t lines : {4U, 300U}) {
      lines_ = lines;
      if (backend_.editable()) RETURN_IF_ERROR(CheckEdits());
    }
    if (backend_.editable()) {
      RETURN_IF_ERROR(CheckLargeMaps());
      RETURN_IF_ERROR(CheckCallSites());
      RETURN_IF_ERROR(CheckCallees());
      RETURN_IF_ERROR(CheckCallTargets());
      RETURN_IF_ERROR(CheckFunctions());
      RETURN_IF_ERROR(CheckManyNames());
    }
    return CheckFiles();
  }

 private:
  std::string AnyName(uint64_t choices) {
    return Cat("f", random_.Below(choices));
  }

  // The least and the greatest key are among them, since maps like to reserve
  // those.
  LineLocation AnyLocation(uint32_t greatest_line) {
    if (random_.Chance(3))
      return {greatest_line,
              UINT32_MAX - static_cast<uint32_t>(random_.Below(2))};
    const auto line = static_cast<uint32_t>(random_.Below(lines_));
    return {line, random_.Chance(20) ? 1U << 31U : 0};
  }

  absl::Status Erased(const char* call, bool found, size_t expected) {
    step_ += call;
    if (found == (expected != 0)) return absl::OkStatus();
    return absl::InternalError(found ? "it erased what was absent"
                                     : "it found nothing to erase");
  }

  absl::Status EditNode(FunctionEditor editor, ModelNode& model) {
    const LineLocation where = AnyLocation(UINT32_MAX);
    const Place place(where, AnyName(3));
    const std::string& name = place.second;
    const uint64_t count =
        random_.Chance(3) ? UINT64_MAX - 5 : random_.Below(1000);
    step_ += Cat(" at ", where.line, ".", where.discriminator, ", ");
    switch (random_.Below(16)) {
      case 0:
        step_ += "AddTotal";
        editor.AddTotal(count);
        AddTo(model.total, count);
        return absl::OkStatus();
      case 1:
        step_ += "AddSamples";
        editor.AddSamples(where, count);
        AddTo(model.records[where], count);
        return absl::OkStatus();
      case 2:
        step_ += "MaxSamples";
        editor.MaxSamples(where, count);
        model.records[where] = std::max(model.records[where], count);
        return absl::OkStatus();
      case 3:
        step_ += "AddCallTarget";
        model.records.try_emplace(where);
        AddTo(model.targets[place], count);
        return editor.AddCallTarget(where, name, count);
      case 4:
        step_ += "AddVtable";
        AddTo(model.vtables[place], count);
        return editor.AddVtable(where, name, count);
      case 5:
        std::erase_if(model.targets, [&](const auto& target) {
          return target.first.first == where;
        });
        return Erased("EraseRecord", editor.EraseRecord(where),
                      model.records.erase(where));
      case 6:
        return Erased("EraseCallTarget", editor.EraseCallTarget(where, name),
                      model.targets.erase(place));
      case 7:
        return Erased("EraseVtable", editor.EraseVtable(where, name),
                      model.vtables.erase(place));
      case 8:
        return Erased("EraseInlinee", editor.EraseInlinee(where, name),
                      model.inlinees.erase(place));
      case 9:
        step_ += "SetTotal";
        editor.SetTotal(count);
        model.total = count;
        return absl::OkStatus();
      case 10:
        step_ += "SetSamples";
        editor.SetSamples(where, count);
        model.records[where] = count;
        return absl::OkStatus();
      default:
        step_ += "Inlinee " + name;
        ASSIGN_OR_RETURN(const FunctionEditor inlinee,
                         editor.Inlinee(where, name));
        return EditNode(inlinee, model.inlinees[place]);
    }
  }

  absl::Status EditFunction(const std::string& name, Profile& profile,
                            Model& model) {
    if (lines_ < 10 && random_.Chance(2)) {
      ASSIGN_OR_RETURN(const bool found, profile.Erase(name));
      return Erased(", Erase", found, model.erase(name));
    }
    ASSIGN_OR_RETURN(FunctionEditor editor, profile.Edit(name));
    ModelNode& function = model[name];
    if (random_.Chance(2)) {
      step_ += ", Merge";
      const auto [other, copy] =
          *model.begin();  // Perhaps the function itself.
      ASSIGN_OR_RETURN(const auto samples, profile.Find(other));
      RETURN_IF_ERROR(samples
                          ? editor.Merge(*samples, 3, internal::IgnoreWarning)
                          : absl::InternalError("a function is lost"));
      function.Add(copy, 3);
    } else if (random_.Chance(3)) {
      step_ += ", AddHead";
      RETURN_IF_ERROR(editor.AddHead(2));
      AddTo(function.head, 2);
    } else if (random_.Chance(1)) {
      step_ += ", SetHead";
      function.head = random_.Below(10);
      RETURN_IF_ERROR(editor.SetHead(function.head));
    } else {
      RETURN_IF_ERROR(EditNode(editor, function));
    }
    return Compare(bench::ToText(editor.samples()),
                   bench::ToText(name, function));
  }

  absl::Status CheckEdits() {
    absl::StatusOr<Profile> profile = Profile::Create(backend_);
    RETURN_IF_ERROR(profile.status());
    Model model;
    for (int i = 0; i < 1000; ++i) {
      const std::string name = AnyName(lines_ < 10 ? 4 : 1);
      step_ = "editing " + name;
      const absl::Status status = EditFunction(name, *profile, model);
      RETURN_IF_ERROR(internal::WithPrefix(step_, status));
    }
    RETURN_IF_ERROR(
        internal::WithPrefix("after all edits", Compare(profile, model)));
    return internal::WithPrefix("copying",
                                Compare(profile->ConvertTo(backend_), model));
  }

  // With thousands of entries, and keys that differ in any one bit.
  absl::Status CheckLargeMaps() {
    absl::StatusOr<Profile> profile = Profile::Create(backend_);
    RETURN_IF_ERROR(profile.status());
    ASSIGN_OR_RETURN(FunctionEditor editor, profile->Edit("f"));
    Model model;
    ModelNode& function = model["f"];
    const auto add = [&](LineLocation where) {
      const uint64_t count = 1 + function.records.size();
      editor.AddSamples(where, count);
      AddTo(function.records[where], count);
    };

    for (uint32_t bit = 1; bit != 0; bit <<= 1U) {
      add({bit, 0});
      add({0, bit});
    }
    for (uint32_t line = 0; function.records.size() < 4096; ++line) add({line});
    return internal::WithPrefix("filling a large map", Compare(profile, model));
  }

  // Fills one role's container, erases some of it, and fills it again, in no
  // order. `add` and `erase` change the entry of a number in both the profile
  // and the model.
  template <typename Add, typename Erase>
  absl::Status CheckRole(const char* role, Add add, Erase erase) {
    absl::StatusOr<Profile> profile = Profile::Create(backend_);
    RETURN_IF_ERROR(profile.status());
    Model model;
    for (const bool adds : {true, false, true}) {
      absl::Status status;
      for (int i = 0; i < 200 && status.ok(); ++i) {
        const auto entry = static_cast<uint32_t>(random_.Below(250));
        status =
            adds ? add(*profile, model, entry) : erase(*profile, model, entry);
      }
      if (status.ok()) status = Compare(profile, model);
      RETURN_IF_ERROR(internal::WithPrefix(
          Cat(adds ? "adding many " : "erasing many ", role), status));
    }
    return absl::OkStatus();
  }

  absl::Status CheckInlinees(const char* role, Place (*place_of)(uint32_t)) {
    return CheckRole(
        role,
        [&](Profile& profile, Model& model, uint32_t entry) -> absl::Status {
          const Place place = place_of(entry);
          ASSIGN_OR_RETURN(FunctionEditor editor, profile.Edit("f0"));
          ASSIGN_OR_RETURN(FunctionEditor inlinee,
                           editor.Inlinee(place.first, place.second));
          inlinee.AddTotal(entry);
          model["f0"].inlinees[place].total += entry;
          return absl::OkStatus();
        },
        [&](Profile& profile, Model& model, uint32_t entry) -> absl::Status {
          const Place place = place_of(entry);
          ASSIGN_OR_RETURN(FunctionEditor editor, profile.Edit("f0"));
          return Erased("", editor.EraseInlinee(place.first, place.second),
                        model["f0"].inlinees.erase(place));
        });
  }

  absl::Status CheckCallSites() {
    return CheckInlinees("call sites", [](uint32_t entry) {
      return Place({entry / 2, entry % 2}, "g");
    });
  }

  absl::Status CheckCallees() {
    return CheckInlinees("callees", [](uint32_t entry) {
      return Place({1, 0}, Cat("f", entry));
    });
  }

  absl::Status CheckCallTargets() {
    constexpr LineLocation kWhere = {1, 0};
    return CheckRole(
        "call targets",
        [&](Profile& profile, Model& model, uint32_t entry) -> absl::Status {
          const std::string name = Cat("f", entry);
          ASSIGN_OR_RETURN(FunctionEditor editor, profile.Edit("f0"));
          model["f0"].records.try_emplace(kWhere);
          model["f0"].targets[{kWhere, name}] += entry;
          return editor.AddCallTarget(kWhere, name, entry);
        },
        [&](Profile& profile, Model& model, uint32_t entry) -> absl::Status {
          const std::string name = Cat("f", entry);
          ASSIGN_OR_RETURN(FunctionEditor editor, profile.Edit("f0"));
          return Erased("", editor.EraseCallTarget(kWhere, name),
                        model["f0"].targets.erase({kWhere, name}));
        });
  }

  absl::Status CheckFunctions() {
    return CheckRole(
        "functions",
        [&](Profile& profile, Model& model, uint32_t entry) -> absl::Status {
          const std::string name = Cat("f", entry);
          ASSIGN_OR_RETURN(FunctionEditor editor, profile.Edit(name));
          editor.AddTotal(entry);
          model[name].total += entry;
          return absl::OkStatus();
        },
        [&](Profile& profile, Model& model, uint32_t entry) -> absl::Status {
          const std::string name = Cat("f", entry);
          ASSIGN_OR_RETURN(const bool found, profile.Erase(name));
          return Erased("", found, model.erase(name));
        });
  }

  // Gives each role but that of records over a thousand entries. Names are
  // numbered as they come, so the last ones have keys of over 16 bits.
  absl::Status CheckManyNames() {
    constexpr uint32_t kEntries = 1100;
    constexpr uint32_t kNames = (1U << 16U) + 10;
    constexpr LineLocation kWhere = {0, 0};
    absl::StatusOr<Profile> profile = Profile::Create(backend_);
    RETURN_IF_ERROR(profile.status());
    Model model;
    for (uint32_t i = 0; i < kNames; ++i) {
      const std::string name = Cat("f", i);
      ASSIGN_OR_RETURN(FunctionEditor editor, profile->Edit("f"));
      if (i >= kEntries && i < kNames - 20) {
        // The name keeps its number.
        RETURN_IF_ERROR(editor.AddVtable(kWhere, name, 1));
        editor.EraseVtable(kWhere, name);
        continue;
      }
      ModelNode& function = model["f"];
      RETURN_IF_ERROR(editor.AddCallTarget(kWhere, name, i));
      function.records.try_emplace(kWhere);
      function.targets[{kWhere, name}] = i;
      for (const Place& place : {Place(kWhere, name), Place({i + 1, 0}, "g")}) {
        RETURN_IF_ERROR(editor.Inlinee(place.first, place.second).status());
        function.inlinees.try_emplace(place);
      }
      RETURN_IF_ERROR(profile->Edit(name).status());
      model.try_emplace(name);
    }
    return internal::WithPrefix("using many names", Compare(profile, model));
  }

  ModelNode AnyNode(uint64_t entries) {
    ModelNode node = {.total = random_.Below(1000)};
    for (uint64_t left = random_.Below(entries + 1); left > 0; --left) {
      const LineLocation where = AnyLocation(kMaxLineOffset);
      const Place place(where, AnyName(5));
      if (random_.Chance(35)) {
        node.inlinees[place] = AnyNode(std::min<uint64_t>(entries / 2, 4));
        continue;
      }
      node.records[where] = random_.Below(1000);
      if (random_.Chance(20)) node.targets[place] = random_.Below(1000);
      if (random_.Chance(5)) node.vtables[place] = random_.Below(1000);
    }
    return node;
  }

  // With enough functions for several threads.
  absl::Status CheckFiles() {
    Model model;
    for (int i = 0; i < 300; ++i)
      model[Cat("f", i)] = AnyNode(i % 50 == 0 ? 400 : 6);
    const auto read = [this](const std::string& bytes) {
      return ParseProfile(bytes, "a model", backend_, {.threads = 2});
    };
    const absl::StatusOr<Profile> profile = read(ToText(model));
    RETURN_IF_ERROR(
        internal::WithPrefix("reading text", Compare(profile, model)));
    ASSIGN_OR_RETURN(const std::string bytes,
                     SerializeProfile(*profile, {.threads = 2}));
    RETURN_IF_ERROR(internal::WithPrefix("writing and reading extended binary",
                                         Compare(read(bytes), model)));
    const auto open = [&](const ReadOptions&) { return read(bytes); };
    const std::vector<MergeInput> inputs = {{"first", 1, open},
                                            {"second", 2, open}};
    for (auto& [name, function] : model) function.Add(ModelNode(function), 2);
    return internal::WithPrefix(
        "merging",
        Compare(MergeProfiles(inputs, backend_,
                              {.threads = 2, .warn = internal::IgnoreWarning}),
                model));
  }

  Backend backend_;
  Random random_;
  uint32_t lines_ = 0;
  std::string step_;
};

}  // namespace

absl::Status CheckConformance(Backend backend, uint64_t seed) {
  return internal::WithPrefix(
      Cat(backend.name(), ", seed ", seed),
      internal::CatchOutOfMemory([&] { return Checker(backend, seed).Run(); }));
}

}  // namespace slimprof::bench
