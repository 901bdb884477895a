// Recursion through deeply inlined templates.
#include <nlohmann/json.hpp>

#include "job.h"

template <class Json>
static Json Document(Random& random, int depth) {
  switch (depth > 3 ? 5 + random() % 2 : random() % (depth ? 7 : 5)) {
    case 0:
      return nullptr;
    case 1:
      return random() % 2 == 0;
    case 2:
      return (static_cast<int64_t>(random()) - (1 << 29)) >> random() % 31;
    case 3:
      return random() % 100000 / 7.0;
    case 4:
      return Word(random) + (random() % 8 ? "" : "\t\"\u00e9");
    case 5: {
      Json list = Json::array();
      for (int n = random() % 7; n > 0; --n)
        list.push_back(Document<Json>(random, depth - 1));
      return list;
    }
  }
  Json object = Json::object();
  for (int n = random() % 7; n > 0; --n)
    object[Word(random)] = Document<Json>(random, depth - 1);
  return object;
}

template <class Json>
static uint64_t Reparse(Random& random) {
  std::string text = Document<Json>(random, 4).dump(
      static_cast<int>(random() % 3) - 1, ' ', random() % 2);
  if (random() % 50 == 0) text.pop_back();
  const Json parsed = Json::parse(text);
  return random() % 4 ? std::hash<Json>()(parsed)
                      : parsed.flatten().unflatten().size();
}

template <class Json>
static uint64_t Repack(Random& random) {
  const Json document = {{"root", Document<Json>(random, 4)}};
  switch (random() % 4) {
    case 0:
      return Json::from_cbor(Json::to_cbor(document)) == document;
    case 1:
      return Json::from_msgpack(Json::to_msgpack(document)) == document;
    case 2:
      return Json::from_bson(Json::to_bson(document)) == document;
  }
  return Json::from_ubjson(Json::to_ubjson(document)) == document;
}

template <class Json>
static uint64_t Patch(Random& random) {
  Json from = Document<Json>(random, 4);
  const Json to = Document<Json>(random, 4);
  from.merge_patch(from.patch(Json::diff(from, to)));
  return from.size();
}

template <class Json>
static AddJobs JobsFor() {
  return {Reparse<Json>, Repack<Json>, Patch<Json>};
}
template <class Signed, class Unsigned, class Real>
using JsonOf = nlohmann::basic_json<std::map, std::vector, std::string, bool,
                                    Signed, Unsigned, Real>;
static AddJobs jobs[] = {JobsFor<nlohmann::json>(),
                         JobsFor<nlohmann::ordered_json>(),
                         JobsFor<JsonOf<int64_t, uint64_t, float>>(),
                         JobsFor<JsonOf<int32_t, uint32_t, double>>()};
