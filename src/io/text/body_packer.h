// The fast way through the body of a function: one pass, and no tree.
//
// It takes only bodies as writers spell them: records and inlinees, in order,
// with no comment, metadata or vtable counts. It leaves all others to
// LineParser, which also words the errors.

#ifndef SLIMPROF_IO_TEXT_BODY_PACKER_H_
#define SLIMPROF_IO_TEXT_BODY_PACKER_H_

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "names/name_pool.h"
#include "storage/tree/node_packer.h"

namespace slimprof::internal {

class BodyPacker {
 public:
  // `input_bytes` sizes its cache of names.
  BodyPacker(NamePool& names, size_t input_bytes);

  // Takes the body off the front of `text`, and returns the offset of the root
  // node. If it declines, `text` is unchanged.
  std::optional<uint32_t> Pack(std::string_view& text, NameId name,
                               uint64_t total, NodePacker& packer);

 private:
  struct KnownName {
    const char* text = nullptr;  // In the pool.
    uint32_t size = 0;
    NameId id = kNoName;
  };
  // A line: its indentation, and what follows that. Null to give up.
  struct Line {
    const char* content = nullptr;
    size_t depth = 0;
  };

  Line LineAt(const char* at) const;
  // These return the line after what they took.
  Line PackNode(Line line, size_t depth, NameId name, uint64_t total,
                uint32_t& offset);
  Line AddTargets(const char* at, LineLocation where);
  // kNoName for a name that LineParser would refuse.
  NameId Intern(std::string_view text);

  NamePool& names_;
  std::vector<KnownName> known_;
  std::vector<std::pair<std::string_view, uint64_t>> targets_;
  // For one call of Pack().
  NodePacker* packer_ = nullptr;
  NodePacker::OpenNodes* open_ = nullptr;
  const char* limit_ = nullptr;
};

}  // namespace slimprof::internal

#endif  // SLIMPROF_IO_TEXT_BODY_PACKER_H_
