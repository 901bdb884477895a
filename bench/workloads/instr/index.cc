// Containers with several indices, for four kinds of key.
#include <boost/multi_index/hashed_index.hpp>
#include <boost/multi_index/member.hpp>
#include <boost/multi_index/ordered_index.hpp>
#include <boost/multi_index/sequenced_index.hpp>
#include <boost/multi_index_container.hpp>

#include "part.h"

template <class Key>
struct Row {
  Key key;
  std::string name;
};
template <class Key>
uint64_t Table(Random& random) {
  using namespace boost::multi_index;
  using R = Row<Key>;
  multi_index_container<
      R, indexed_by<ordered_unique<member<R, Key, &R::key>>,
                    hashed_non_unique<member<R, std::string, &R::name>>,
                    sequenced<>>>
      table;
  for (int n = random() % 300; n > 0; --n) {
    const Key key = random() % 120;
    if (random() % 3)
      table.insert({key, Word(random)});
    else if (random() % 2)
      table.erase(key);
    else if (auto at = table.find(key); at != table.end())
      table.modify(at, [&](R& row) { row.name += "x"; });
  }
  std::vector<R> rows(table.begin(), table.end());
  std::stable_sort(rows.begin(), rows.end(),
                   [](const R& a, const R& b) { return a.name < b.name; });
  return rows.size();
}
static Register cases{Table<int>, Table<double>, Table<uint8_t>,
                      Table<uint64_t>};
