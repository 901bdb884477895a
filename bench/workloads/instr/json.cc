// Many instances of large templates.
#include <nlohmann/json.hpp>

#include "part.h"

template <class J>
J Tree(Random& random, int depth) {
  switch (random() % (depth ? 8 : 5)) {
    case 0:
      return nullptr;
    case 1:
      return random() % 2 == 0;
    case 2:
      return static_cast<int64_t>(random()) >> random() % 64;
    case 3:
      return random() % 100000 / 7.0;
    case 4:
      return Word(random);
    case 5: {
      J list = J::array();
      for (int n = random() % 7; n > 0; --n)
        list.push_back(Tree<J>(random, depth - 1));
      return list;
    }
  }
  J object = J::object();
  for (int n = random() % 7; n > 0; --n)
    object[Word(random)] = Tree<J>(random, depth - 1);
  return object;
}
template <class J>
uint64_t Text(Random& random) {
  std::string text =
      Tree<J>(random, 4).dump(static_cast<int>(random() % 3) - 1);
  if (random() % 5 == 0) text.resize(text.size() / 2);
  return J::parse(text).flatten().size();
}
template <class J>
uint64_t Binary(Random& random) {
  const J tree = {{"root", Tree<J>(random, 4)}};
  switch (random() % 4) {
    case 0:
      return J::from_cbor(J::to_cbor(tree)) == tree;
    case 1:
      return J::from_msgpack(J::to_msgpack(tree)) == tree;
    case 2:
      return J::from_bson(J::to_bson(tree)) == tree;
  }
  return J::from_ubjson(J::to_ubjson(tree)) == tree;
}
template <class J>
uint64_t Patch(Random& random) {
  const J from = Tree<J>(random, 3), to = Tree<J>(random, 3);
  return from.patch(J::diff(from, to)).size();
}
using nlohmann::json, nlohmann::ordered_json;
static Register cases{Text<json>, Binary<json>, Patch<json>, Text<ordered_json>,
                      Patch<ordered_json>};
