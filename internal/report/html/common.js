// What every page is built from. Text from the input is only ever added as text.
'use strict';
const data = JSON.parse(document.getElementById('data').textContent);
const main = document.querySelector('main');

// Control and formatting characters are spelt out, so that a name cannot reorder what is shown.
const plain = text => String(text).replace(/[\p{Cc}\p{Cf}\p{Zl}\p{Zp}]/gu,
  character => '\\u' + character.codePointAt(0).toString(16).padStart(4, '0'));

// make builds an element. Whatever is not an element among its children becomes text, never markup.
function make(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  for (const child of children.flat(Infinity)) {
    if (child || child === 0) element.append(child instanceof Node ? child : plain(child));
  }
  return element;
}

const fill = (element, ...children) => element.replaceChildren(...make('div', {}, children).childNodes);
const classes = (...names) => names.filter(Boolean).join(' ');
const hint = (...text) => make('p', {className: 'faint'}, text);
const items = (texts, tag = 'ul') => make(tag, {}, texts.map(text => make('li', {}, text)));

// folded shows a title, and builds what is under it only once it is opened.
function folded(title, content, properties = {}) {
  const details = make('details', properties, make('summary', {}, title));
  const build = () => { if (details.open && details.children.length === 1) details.append(make('div', {}, content())); };
  details.addEventListener('toggle', build);
  build();
  return details;
}

// list has a title over a few texts, and folds many.
function list(title, texts = []) {
  const mostOpen = 12;
  if (texts.length === 0) return null;
  if (texts.length <= mostOpen) return [make('h2', {}, title), items(texts)];
  return folded(`${title} (${texts.length})`, () => items(texts), {className: 'section'});
}

// Pager turns the pages of a list. Its buttons are never rebuilt or disabled, since either would lose the keyboard's focus.
class Pager {
  constructor(noun, size, redraw) {
    Object.assign(this, {noun, size, first: 0});
    const button = (text, by) => make('button', {ariaLabel: `${text} ${noun}`, onclick: event => {
      if (event.currentTarget.ariaDisabled === 'true') return;
      this.first += by;
      redraw();
    }}, text);
    this.previous = button('Previous', -size);
    this.next = button('Next', size);
    this.position = make('span', {ariaLive: 'polite'});
    this.element = make('div', {className: 'pager'}, this.previous, this.position, this.next);
  }

  // page returns the part of some items that shows.
  page(all) {
    const end = Math.min(all.length, this.first + this.size);
    this.element.hidden = all.length <= this.size;
    this.previous.ariaDisabled = this.first === 0;
    this.next.ariaDisabled = end === all.length;
    fill(this.position, `${this.noun} ${this.first + 1} to ${end} of ${all.length}`);
    return all.slice(this.first, end);
  }
}

const scrolling = (title, ...children) => make('div', {className: 'scroll', tabIndex: 0, role: 'group', ariaLabel: title}, children);

// tableOf draws some rows of a pageTable. A cell is {text, tone, more}, and its text may be an element.
function tableOf(table, rows = table.rows) {
  const used = [...table.header.keys()].filter(i => table.rows.some(row => row[i].text));
  const cell = ({text, tone, more}, i) => make(i === 0 ? 'th' : 'td', {className: tone ?? '', scope: 'row'},
    more ? folded(text, () => items(more)) : text);
  return make('table', {ariaLabel: table.title},
    make('thead', {}, make('tr', {}, used.map(i => make('th', {scope: 'col'}, table.header[i])))),
    make('tbody', {}, rows.map(row => make('tr', {}, used.map(i => cell(row[i], i))))));
}

function pagedTable(table, noun = 'rows', size = 20) {
  const box = scrolling(table.title);
  const pager = new Pager(noun, size, draw);
  function draw() { fill(box, tableOf(table, pager.page(table.rows))); }
  draw();
  return [box, pager.element];
}

const foldedTable = table => table.rows.length > 0 &&
  folded(`${table.title} (${table.rows.length})`, () => pagedTable(table), {className: 'section'});
