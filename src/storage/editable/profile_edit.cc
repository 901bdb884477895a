// The edits of a Profile, apart so that a reader does not link them.
#include <array>

#include "base/errors.h"
#include "slimprof/profile.h"
#include "storage/editable/editable_storage.h"
#include "storage/profile/profile_data.h"

namespace slimprof {
namespace {

using internal::EditableStorage;

absl::StatusOr<EditableStorage*> BeginEdit(const Profile& profile,
                                           bool by_context) {
  ProfileAccess::State& state = ProfileAccess::StateOf(profile);
  EditableStorage* storage = state.storage->editable();
  if (storage == nullptr) {
    return internal::FailedPrecondition(
        "the ", state.backend.name(),
        " backend is not editable; convert the profile first");
  }
  if (by_context && storage->contexts() == nullptr) {
    return internal::FailedPrecondition("the profile is not context-sensitive");
  }
  // Edits falsify a file's own summary, and hide whether it is that of a larger
  // whole. So the first edit settles that, with a pass if need be.
  internal::ProfileProperties& properties = state.properties;
  if (!state.edited || !properties.known_part) {
    ASSIGN_OR_RETURN(properties.summary,
                     internal::SummaryOfWhole(internal::DataOf(profile)));
    properties.known_part = properties.summary.has_value();
    state.edited = true;
  }
  return storage;
}

absl::StatusOr<FunctionEditor> EditFunction(EditableStorage& storage,
                                            std::span<const Frame> frames) {
  const size_t before = storage.size();
  ASSIGN_OR_RETURN(internal::EditableFunction * function,
                   storage.FunctionAt(frames));
  return FunctionEditor(&storage, function->root, function, 0,
                        storage.size() > before);
}

bool EraseIfFound(EditableStorage& storage, std::optional<size_t> function) {
  if (function) storage.EraseFunction(*function);
  return function.has_value();
}

}  // namespace

absl::StatusOr<FunctionEditor> Profile::Edit(NameRef function) {
  return internal::CatchOutOfMemory([&]() -> absl::StatusOr<FunctionEditor> {
    ASSIGN_OR_RETURN(EditableStorage * storage, BeginEdit(*this, false));
    return EditFunction(*storage, std::array{Frame{function}});
  });
}

absl::StatusOr<FunctionEditor> Profile::Edit(absl::Span<const Frame> context) {
  return internal::CatchOutOfMemory([&]() -> absl::StatusOr<FunctionEditor> {
    ASSIGN_OR_RETURN(EditableStorage * storage, BeginEdit(*this, true));
    return EditFunction(*storage, context);
  });
}

absl::StatusOr<bool> Profile::Erase(NameRef function) {
  return internal::CatchOutOfMemory([&]() -> absl::StatusOr<bool> {
    ASSIGN_OR_RETURN(EditableStorage * storage, BeginEdit(*this, false));
    return EraseIfFound(*storage, storage->FindName(function));
  });
}

absl::StatusOr<bool> Profile::Erase(absl::Span<const Frame> context) {
  return internal::CatchOutOfMemory([&]() -> absl::StatusOr<bool> {
    ASSIGN_OR_RETURN(EditableStorage * storage, BeginEdit(*this, true));
    const std::optional<Context> vertex = FindContext(context);
    return vertex && EraseIfFound(*storage, storage->FindContext(vertex->id_));
  });
}

}  // namespace slimprof
