#include "llvm/remapper.h"

#include "base/errors.h"
#include "file/lists.h"
#include "llvm/Support/MemoryBuffer.h"

namespace slimprof::internal {

absl::Status Remapper::Read(const std::string& path) {
  ASSIGN_OR_RETURN(std::string lines, ReadTextFile(path));
  const llvm::StringRef text = *texts_.insert(std::move(lines)).first;
  llvm::Error error =
      reader_.read(*llvm::MemoryBuffer::getMemBuffer(text, path));
  if (!error) return absl::OkStatus();
  return InvalidArgument(PrintablePath(llvm::toString(std::move(error))));
}

void Remapper::Want(std::string_view module_name) {
  if (const Key key = reader_.insert(*texts_.emplace(module_name).first))
    wanted_.insert(key);
}

bool Remapper::IsWanted(std::string_view profile_name) {
  return wanted_.contains(reader_.lookup(profile_name));
}

void Remapper::AddLoaded(const Name& profile_name) {
  if (!profile_name.has_text()) return;
  std::string text = profile_name.ToString();
  if (const Key key = reader_.lookup(text))
    loaded_.try_emplace(key, std::move(text));
}

std::string Remapper::LoadedName(std::string_view name) {
  const std::scoped_lock lock(mutex_);
  const auto loaded = loaded_.find(reader_.lookup(name));
  return loaded == loaded_.end() ? std::string(name) : loaded->second;
}

bool Remapper::Equivalent(std::string_view module_name,
                          const Name& profile_name) {
  if (!profile_name.has_text()) return false;
  const std::scoped_lock lock(mutex_);
  const Key key = reader_.insert(*texts_.emplace(module_name).first);
  return key != 0 && key == reader_.lookup(profile_name.ToString());
}

}  // namespace slimprof::internal
