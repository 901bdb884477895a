// Switches the report's views, and zooms and searches its flame graphs. It
// reads names from attributes, and writes them only as text.
'use strict';

const byId = (id) => document.getElementById(id);
const all = (selector, within = document) => [...within.querySelectorAll(selector)];
const search = byId('search');

// As Bytes() in html.cc.
function formatBytes(bytes) {
  const units = ['B', 'kB', 'MB', 'GB', 'TB'];
  let unit = 0;
  for (; bytes >= 999.5 && unit + 1 < units.length; ++unit) bytes /= 1000;
  return `${unit === 0 ? bytes : bytes.toPrecision(3)}\u00a0${units[unit]}`;
}

// A frame is the button of a box. These give null where there is none.
const callerOf = (frame) => frame.parentElement.parentElement.closest('.box')?.firstChild ?? null;
const calleesOf = (frame) => all(':scope > .box > .frame', frame.nextSibling);
const isShown = (frame) => frame.offsetParent !== null;

function withCallers(frame) {
  return frame ? [frame, ...withCallers(callerOf(frame))] : [];
}

// Text that is no regular expression, such as "operator(", is taken as it is.
function matcherFor(text) {
  try {
    const pattern = new RegExp(text, 'i');
    return (name) => pattern.test(name);
  } catch {
    return (name) => name.toLowerCase().includes(text.toLowerCase());
  }
}

class FlameGraph {
  constructor(figure) {
    this.figure = figure;
    this.frames = all('.frame', figure);
    this.root = this.frames[0];
    this.zooms = [this.root];  // The last is the present one.
    this.current = this.root;  // The one stop of the Tab key.
    this.root.tabIndex = 0;
    this.matches = [];
    const onFrame = (type, handle) => figure.addEventListener(type, (event) => {
      const frame = event.target.closest('.frame');
      if (frame) handle(frame, event);
    });
    onFrame('click', (frame) => this.zoom(frame));
    onFrame('focusin', (frame) => this.select(frame));
    onFrame('mouseover', (frame) => this.describe(frame));
    onFrame('keydown', (frame, event) => this.move(frame, event));
    figure.addEventListener('mouseleave', () => this.describe(this.current));
  }

  describe(frame) {
    this.figure.parentElement.querySelector('.detail').textContent = frame.title;
  }

  select(frame) {
    this.current.tabIndex = -1;
    this.current = frame;
    frame.tabIndex = 0;
    this.describe(frame);
  }

  draw() {
    const zoomed = this.zooms.at(-1);
    const open = new Set(withCallers(zoomed));
    for (const frame of this.frames) frame.parentElement.classList.toggle('open', open.has(frame));
    byId('back').disabled = this.zooms.length === 1;
    this.select(zoomed);
  }

  zoom(frame) {
    if (frame !== this.zooms.at(-1)) this.zooms.push(frame);
    this.draw();
  }

  back() {
    if (this.zooms.length > 1) this.zooms.pop();
    this.draw();
    this.current.focus();
  }

  reset() {
    this.zooms = [this.root];
    search.value = '';
    this.find();
    this.draw();
    this.current.focus();
  }

  move(frame, event) {
    if (!event.key.startsWith('Arrow')) return;
    event.preventDefault();
    const depth = withCallers(frame).length;
    const row = this.frames.filter((each) => isShown(each) && withCallers(each).length === depth);
    const neighbours = {
      ArrowUp: callerOf(frame),
      ArrowDown: calleesOf(frame).find(isShown),
      ArrowLeft: row[row.indexOf(frame) - 1],
      ArrowRight: row[row.indexOf(frame) + 1],
    };
    neighbours[event.key]?.focus();
  }

  find() {
    const matches = matcherFor(search.value);
    // The root is no function. A label lacks the namespace that a name has.
    this.matches = search.value === '' ? [] : this.frames.slice(1).filter(
        (frame) => matches(frame.dataset.name) || matches(frame.firstChild.data.trimEnd()));
    const found = new Set(this.matches);
    let bytes = 0;
    for (const frame of this.frames) {
      frame.classList.toggle('match', found.has(frame));
      // A match below another adds no bytes.
      if (found.has(frame) && !withCallers(callerOf(frame)).some((caller) => found.has(caller)))
        bytes += Number(frame.dataset.bytes);
    }
    const percent = (100 * bytes / this.root.dataset.bytes).toFixed(1);
    byId('matches').textContent =
        search.value === '' ? '' :
        found.size === 0 ? 'No match in this graph.' :
        `${found.size} ${found.size === 1 ? 'match' : 'matches'}: ${formatBytes(bytes)} ` +
        `(${percent === '0.0' ? '<0.1' : percent}%). Enter zooms to the next.`;
  }

  zoomToNextMatch() {
    const next = this.matches.indexOf(this.zooms.at(-1)) + 1;
    if (this.matches.length > 0) this.zoom(this.matches[next % this.matches.length]);
  }
}

function setUpSavings(reference) {
  const show = () => all('.comparison').forEach((comparison, index) => {
    comparison.hidden = index !== reference.selectedIndex;
  });
  reference.addEventListener('change', show);
  // A browser may restore the choice when it loads the page again.
  addEventListener('pageshow', show);
}

function setUpFlameGraphs() {
  const heaps = all('.heap');
  const graphs = heaps.map((heap) => all('.flame', heap).map((figure) => new FlameGraph(figure)));
  const chosen = () => graphs[byId('backend').selectedIndex][byId('moment').selectedIndex];
  const show = () => {
    const graph = chosen();
    for (const heap of heaps) heap.classList.toggle('unchosen', !heap.contains(graph.figure));
    for (const each of graphs.flat()) each.figure.classList.toggle('unchosen', each !== graph);
    graph.draw();
    graph.find();
  };
  byId('backend').addEventListener('change', show);
  byId('moment').addEventListener('change', show);
  byId('back').addEventListener('click', () => chosen().back());
  byId('reset').addEventListener('click', () => chosen().reset());
  search.addEventListener('input', () => chosen().find());
  for (const site of all('.site')) {
    site.addEventListener('click', () => {
      search.value = `^${site.dataset.name.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&')}$`;
      chosen().find();
      search.focus();
    });
  }
  document.addEventListener('keydown', (event) => {
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    const typing = event.target === search;
    const within = byId('sites').contains(event.target);
    if (event.key === '/' && !typing) {
      search.focus();
      search.select();
    } else if (event.key === 'Enter' && typing) {
      chosen().zoomToNextMatch();
    } else if (event.key === 'Backspace' && within && !typing) {
      chosen().back();
    } else if (event.key === 'Escape' && within) {
      chosen().reset();
    } else {
      return;
    }
    event.preventDefault();
  });
  addEventListener('pageshow', show);
  show();
}

document.body.classList.add('scripted');
if (byId('reference')) setUpSavings(byId('reference'));
if (search) setUpFlameGraphs();
