// What Duktape is measured on: a search tree, edit distances and a report.
var state = 1;
function next() { state = (state * 1103 + 12345) & 0xffff; return state; }

function Tree(key) { this.key = key; this.left = this.right = null; }
Tree.prototype.insert = function (key) {
  var side = key < this.key ? 'left' : 'right';
  if (this[side]) this[side].insert(key); else this[side] = new Tree(key);
};
Tree.prototype.each = function (visit) {
  if (this.left) this.left.each(visit);
  visit(this.key);
  if (this.right) this.right.each(visit);
};

function distance(a, b) {
  var row = [], i, j;
  for (j = 0; j <= b.length; j++) row.push(j);
  for (i = 1; i <= a.length; i++) {
    var corner = row[0]++;
    for (j = 1; j <= b.length; j++) {
      var best = Math.min(row[j] + 1, row[j - 1] + 1,
                          corner + (a[i - 1] === b[j - 1] ? 0 : 1));
      corner = row[j];
      row[j] = best;
    }
  }
  return row[b.length];
}

var tree = new Tree(next()), lines = [], total = 0;
for (var n = 0; n < 500; n++) tree.insert(next());
tree.each(function (key) { lines.push('item ' + key.toString(16)); });
for (n = 1; n < 60; n++) total += distance(lines[n], lines[n * 8]);
total + lines.filter(function (line) { return /[a-c]\d$/.test(line); })
             .join('\n').split(' ').length;
