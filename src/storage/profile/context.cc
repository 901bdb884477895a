#include "slimprof/context.h"

#include <vector>

#include "storage/profile/function_source.h"

namespace slimprof {

Name Context::function() const {
  return {&source_->names(), source_->contexts()->function(id_)};
}

size_t Context::depth() const { return source_->contexts()->Depth(id_); }

std::optional<Context> Context::caller() const {
  const internal::ContextId caller = source_->contexts()->caller(id_);
  if (caller == internal::kNoContext) return std::nullopt;
  return Context(source_, caller);
}

LineLocation Context::call_site() const {
  return source_->contexts()->call_site(id_);
}

std::optional<Context> Context::FindCallee(LineLocation call_site,
                                           NameRef function) const {
  const internal::ContextTrie& trie = *source_->contexts();
  const auto name = source_->names().Find(function);
  const auto callee =
      name ? trie.Find({trie.Plain(id_), *name, call_site}) : std::nullopt;
  if (!callee) return std::nullopt;
  return Context(source_, *callee);
}

void Context::ForEachCallee(absl::FunctionRef<void(Context)> visit) const {
  const internal::ContextTrie& trie = *source_->contexts();
  for (const auto callee : trie.Children(trie.Plain(id_), source_->names())) {
    if (trie.Plain(callee) == callee) visit(Context(source_, callee));
  }
}

void Context::ForEachFrame(
    absl::FunctionRef<void(Name, LineLocation call_site)> visit) const {
  std::vector<internal::ContextFrame> frames;
  source_->contexts()->GetFrames(id_, frames);
  for (const internal::ContextFrame& frame : frames) {
    visit(Name(&source_->names(), frame.name), frame.location);
  }
}

std::string Context::ToString() const {
  return source_->KeyToString(source_->contexts()->Key(id_));
}

}  // namespace slimprof
