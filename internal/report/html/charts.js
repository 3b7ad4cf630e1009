// Charts, by Chart.js. Their colours are functions, so that they follow the theme.
const colour = name => () => getComputedStyle(document.documentElement).getPropertyValue(name).trim();

Chart.defaults.animation = false;
Chart.defaults.maintainAspectRatio = false;
Chart.defaults.plugins.legend.labels.usePointStyle = true;

// plot adds a chart to a card.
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

const percent = value => Math.round(100 * value) + '%';

// share is an axis from 0 to at least 100%, with a strong line at 100%.
const share = text => axis(text, {
  min: 0, suggestedMax: 1, ticks: {callback: percent, maxRotation: 0, autoSkip: false},
  afterBuildTicks: scale => {
    const step = Math.ceil(scale.max / 2) / 2;
    const values = Array.from({length: Math.floor(scale.max / step) + 1}, (_, i) => i * step);
    scale.ticks = [...new Set([...values, 1])].sort((a, b) => a - b).map(value => ({value}));
  },
  grid: {color: line => colour(line.tick?.value === 1 ? '--text' : '--line')()},
});

const centroidStyle = {
  label: 'mean', order: -1, pointStyle: 'crossRot', pointRadius: 9, borderWidth: 3, borderColor: colour('--text'),
};

function followTheme() {
  Chart.defaults.color = colour('--faint')();
  for (const chart of Object.values(Chart.instances)) {
    for (const scale of Object.values(chart.options.scales)) scale.ticks.color = scale.title.color = Chart.defaults.color;
    chart.update();
  }
}
followTheme();
matchMedia('(prefers-color-scheme: dark)').addEventListener('change', followTheme);
