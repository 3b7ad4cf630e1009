'use strict';
const data = JSON.parse(document.getElementById('data').textContent);
const main = document.querySelector('main');

// Control and formatting characters are spelt out, so that a name cannot reorder what is shown.
const plain = text => String(text).replace(/[\p{Cc}\p{Cf}\p{Zl}\p{Zp}]/gu, c => '\\u' + c.codePointAt(0).toString(16).padStart(4, '0'));

// make builds an element. Whatever is not an element among its children becomes text, never markup.
function make(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  for (const child of children.flat(Infinity)) {
    if (child || child === 0) element.append(child instanceof Node ? child : plain(child));
  }
  return element;
}

const fill = (element, ...children) => element.replaceChildren(...make('div', {}, children).childNodes);
const list = (title, items, tag = 'ul') => items.length > 0 && [make('h2', {}, title), make(tag, {}, items.map(item => make('li', {}, item)))];
const colour = name => () => getComputedStyle(document.documentElement).getPropertyValue(name).trim();

Chart.defaults.animation = false;
Chart.defaults.maintainAspectRatio = false;
Chart.defaults.plugins.legend.labels.usePointStyle = true;

// plot adds a chart to a card. Its colours are functions, so that they follow the theme.
function plot(card, title, config) {
  const canvas = make('canvas', {role: 'img', ariaLabel: title});
  card.append(make('div', {className: 'plot'}, canvas));
  return new Chart(canvas, config);
}

function addCard(cards, title) {
  return cards.appendChild(make('div', {className: 'card'}, make('h3', {}, title)));
}

function axis(text, more = {}) {
  return {title: {display: Boolean(text), text}, grid: {color: colour('--line')}, ...more};
}

const share = text => axis(text, {min: 0, suggestedMax: 1, ticks: {callback: value => Math.round(100 * value) + '%', maxTicksLimit: 7}});
const centroidStyle = {label: 'centroid', order: -1, pointStyle: 'crossRot', pointRadius: 9, borderWidth: 3, borderColor: colour('--text')};

function followTheme() {
  Chart.defaults.color = colour('--faint')();
  for (const chart of Object.values(Chart.instances)) {
    for (const scale of Object.values(chart.options.scales)) scale.ticks.color = scale.title.color = Chart.defaults.color;
    chart.update();
  }
}
followTheme();
matchMedia('(prefers-color-scheme: dark)').addEventListener('change', followTheme);
