// Heaps, and calls through signals.
#include <boost/heap/fibonacci_heap.hpp>
#include <boost/heap/pairing_heap.hpp>
#include <boost/signals2/signal.hpp>

#include "part.h"

template <class Queue>
uint64_t Dispatch(Random& random) {
  using Event = typename Queue::value_type;
  Queue queue;
  uint64_t seen = 0;
  boost::signals2::signal<void(Event)> signal;
  auto first = signal.connect([&](Event event) { seen += event > 50; });
  signal.connect(1, [&](Event event) {
    if (event > 30) queue.push(event / 2);
  });
  for (int n = random() % 60; n > 0; --n) queue.push(random() % 100);
  while (!queue.empty()) {
    const Event event = queue.top();
    queue.pop();
    signal(event);
    if (random() % 50 == 0) first.disconnect();
  }
  return seen;
}
static Register cases{Dispatch<boost::heap::fibonacci_heap<int>>,
                      Dispatch<boost::heap::pairing_heap<double>>};
