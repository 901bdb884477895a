// What Duktape is trained on: an index of words, and a queue of events.
var seed = 7;
function random(n) { seed = (seed * 75 + 74) % 65537; return seed % n; }

function word() {
  var text = '';
  for (var n = 2 + random(3); n > 0; n--) text += 'aeinrst'.charAt(random(7));
  return text;
}

function index(count) {
  var places = {};
  for (var i = 0; i < count; i++) {
    var key = word();
    (places[key] = places[key] || []).push(i);
  }
  return Object.keys(places).sort().map(function (key) {
    return key.toUpperCase() + ':' + places[key].length;
  }).join(' ').replace(/[AE]+/g, '_').length;
}

function Queue() { this.items = []; }
Queue.prototype.add = function (event) {
  var items = this.items, i = items.length;
  for (; i > 0 && items[(i - 1) >> 1].time > event.time; i = (i - 1) >> 1)
    items[i] = items[(i - 1) >> 1];
  items[i] = event;
};

function simulate(count) {
  var queue = new Queue(), sum = 0;
  for (var i = 0; i < count; i++) queue.add({time: random(5000) / 8, id: i});
  queue.items.forEach(function (event, at) { sum += event.id * (at & 7); });
  return sum + JSON.stringify(queue.items.slice(0, 100)).length;
}

index(1000) + simulate(1500);
