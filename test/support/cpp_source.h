// A source file for clang, and profiles of it.

#ifndef SLIMPROF_TEST_SUPPORT_CPP_SOURCE_H_
#define SLIMPROF_TEST_SUPPORT_CPP_SOURCE_H_

namespace slimprof::test {

inline constexpr const char* kSource =
    R"(namespace geo { struct Box { int side; }; }
int outside(int);
static inline int leaf(int x) {
  if (x & 1) return outside(x) * 3;
  return x / 7;
}
inline int area(geo::Box* box) {
  int sum = 0;
  for (int i = 0; i < box->side; ++i) sum += leaf(i);
  return sum;
}
int total(geo::Box* boxes, int count) {
  int sum = 0;
  for (int i = 0; i < count; ++i)
    sum += area(boxes + i);
  if (sum > 1000)
    sum = outside(sum) + leaf(count);
  return sum;
}
int seen_only_inlined(int x) { return outside(x) + 1; }
int never_seen(int x) { return outside(x) + 2; }
)";

inline constexpr const char* kNestedProfile =
    R"(_Z5totalPN3geo3BoxEi:900000:1000
 1: 1000
 2: 20000
 2.1: 20000
 4: 1000
 5: 3 _Z7outsidei:3
 6: 1000
 3: _Z4areaPN3geo3BoxE:800000
  1: 20000
  2: 200000
  2.1: 200000
  2.2: _ZL4leafi:380000
   1: 200000 _Z7outsidei:900
   2: 180000
_Z7outsidei:9000:903
 1: 9000
elsewhere:90000000:5
 1: 80000000
 2: _Z17seen_only_inlinedi:500000
  0: 500000
)";

inline constexpr const char* kContextProfile =
    R"([_Z5totalPN3geo3BoxEi]:43003:1000
 1: 1000
 2: 20000
 2.1: 20000
 3: 20000 _Z4areaPN3geo3BoxE:20000
 4: 1000
 5: 3 _Z7outsidei:3
[_Z5totalPN3geo3BoxEi:3 @ _Z4areaPN3geo3BoxE]:420000:20000
 1: 20000
 2: 200000
 2.2: 200000 _ZL4leafi:200000
[_Z5totalPN3geo3BoxEi:3 @ _Z4areaPN3geo3BoxE:2.2 @ _ZL4leafi]:380000:200000
 1: 200000
 2: 180000
[main:4 @ _Z5totalPN3geo3BoxEi]:700:100
 1: 100
 5: 600
[main:4 @ _Z5totalPN3geo3BoxEi:5 @ other]:70:10
 1: 70
[_Z17seen_only_inlinedi:0 @ unrelated]:9:1
 1: 9
[main]:90000000:1
 1: 90000000
)";

}  // namespace slimprof::test

#endif  // SLIMPROF_TEST_SUPPORT_CPP_SOURCE_H_
