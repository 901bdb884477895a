#ifndef SLIMPROF_LLVM_REMAPPER_H_
#define SLIMPROF_LLVM_REMAPPER_H_

#include <mutex>
#include <string>
#include <string_view>
#include <unordered_map>
#include <unordered_set>

#include "absl/status/status.h"
#include "llvm/ProfileData/SymbolRemappingReader.h"
#include "slimprof/name.h"

namespace slimprof::internal {

// Tells which manglings an Itanium remapping file makes equivalent.
class Remapper {
 public:
  absl::Status Read(const std::string& path);

  // Only loading calls these, on one thread.
  void Want(std::string_view module_name);
  bool IsWanted(std::string_view profile_name);
  void AddLoaded(const Name& profile_name);

  // The loaded name that is equivalent to `name`, or else `name`.
  std::string LoadedName(std::string_view name);
  bool Equivalent(std::string_view module_name, const Name& profile_name);

 private:
  using Key = llvm::SymbolRemappingReader::Key;  // 0 if not a mangling.

  std::mutex mutex_;  // Even a lookup changes the reader.
  // Owns the text that `reader_` points into.
  std::unordered_set<std::string> texts_;
  llvm::SymbolRemappingReader reader_;
  std::unordered_set<Key> wanted_;
  std::unordered_map<Key, std::string> loaded_;
};

}  // namespace slimprof::internal

#endif  // SLIMPROF_LLVM_REMAPPER_H_
