#include "slimprof/name.h"

#include <md5.h>

#include <array>

#include "base/bytes.h"
#include "names/name_table.h"

namespace slimprof {

Guid GuidOf(std::string_view name) {
  MD5_CTX context;
  MD5Init(&context);
  MD5Update(&context, reinterpret_cast<const uint8_t*>(name.data()),
            name.size());
  std::array<uint8_t, MD5_DIGEST_LENGTH> digest;
  MD5Final(digest.data(), &context);
  return internal::Load<Guid>(digest.data());
}

bool Name::has_text() const { return table_->HasText(id_); }

Guid Name::guid() const { return table_->GuidAt(id_); }

void Name::AppendTo(std::string& out) const { table_->AppendTo(id_, out); }

std::string Name::ToString() const { return table_->ToString(id_); }

NameRef Name::Ref(std::string& scratch) const {
  return table_->Get(id_, scratch);
}

bool Name::operator==(NameRef other) const {
  return table_->Equals(id_, other);
}

bool Name::operator==(const Name& other) const {
  if (table_ == other.table_) return table_->Compare(id_, other.id_) == 0;
  std::string scratch;
  return *this == other.Ref(scratch);
}

bool Name::operator<(const Name& other) const {
  if (table_ == other.table_) return table_->Compare(id_, other.id_) < 0;
  std::string mine;
  std::string theirs;
  return internal::CompareNames(Ref(mine), other.Ref(theirs)) < 0;
}

}  // namespace slimprof
