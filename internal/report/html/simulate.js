// The page of simulate: a card for each run with its two spaces at one tick, and curves over all ticks.
const frames = data.runs[0].frames.length;
const slider = make('input', {type: 'range', id: 'tick', min: 0, max: frames - 1, value: frames - 1, ariaLabel: 'Tick', oninput: draw});
const play = make('button', {id: 'play', onclick: toggle}, 'Play');
const tickTitle = make('strong', {id: 'title'});
const spaces = make('div', {className: 'cards narrow'});
const curves = make('div', {className: 'cards'});
const filled = data.header.map((_, i) => i).filter(i => data.means.some(row => row[i]));
const tableRow = (tag, row) => make('tr', {}, filled.map(i => make(tag, {}, row[i].toLowerCase())));

fill(main,
  make('h1', {}, 'karmadapn simulate'), make('p', {id: 'summary'}, data.summary),
  make('div', {className: 'scroll'}, make('table', {}, make('thead', {}, tableRow('th', data.header)), make('tbody', {}, data.means.map(row => tableRow('td', row))))),
  make('h2', {}, 'Parameter space and momentum space'), make('div', {className: 'controls'}, play, slider, tickTitle), spaces,
  make('h2', {}, 'Over time'), curves, list('Assumptions', data.assumptions));

// All cards share their scales, so that they can be compared. Only the furthest hundredth of the points stretch one.
const distance = (server, frame) => Math.hypot(server[0] / 1000 - frame.centroid.memory, server[1] / 1000 - frame.centroid.cpu);
function nearlyAll(measure) {
  const values = Float64Array.from(data.runs.flatMap(run => run.frames.flatMap(frame => frame.servers.map(server => measure(server, frame))))).sort();
  return values[Math.floor(0.99 * values.length)];
}
const upTo = (text, most) => axis(text, {min: 0, suggestedMax: 1.5 * most, ticks: {maxTicksLimit: 6}});
const [furthest, fastest] = [nearlyAll(distance), nearlyAll(server => server[2] / 1000)];

const servers = {label: 'servers', backgroundColor: colour('--accent'), pointRadius: 2};
const scatter = (datasets, x, y) => ({type: 'scatter', data: {datasets}, options: {scales: {x, y}, plugins: {legend: {display: false}}}});
const views = data.runs.map(run => {
  const card = addCard(spaces, run.name);
  return {
    run,
    parameters: plot(card, run.name + ': parameter space', scatter([{...centroidStyle}, {...servers}], share('memory'), share('CPU'))),
    momentum: plot(card, run.name + ': momentum space', scatter([{...servers}], upTo('distance from the centroid', furthest), upTo('momentum', fastest))),
  };
});

// A run differs from the others in its marker and its dashes as well as in its hue.
const markers = ['circle', 'triangle', 'rect', 'crossRot', 'rectRot', 'star', 'cross'];
const dashes = [[], [7, 3], [2, 3]];
for (const measure of ['entropy', 'temperature', 'imbalance']) {
  const datasets = data.runs.map((run, i) => {
    const hue = `oklch(0.62 0.15 ${250 + 360 * i / data.runs.length})`;
    return {
      label: run.name, data: run.curve.map(tick => ({x: tick.tick, y: tick[measure]})), showLine: true, borderWidth: 1.5, borderColor: hue, backgroundColor: hue,
      borderDash: dashes[i % dashes.length], pointStyle: markers[i % markers.length], pointRadius: point => (point.dataIndex % 10 === 2 * i % 10 ? 4 : 0),
    };
  });
  plot(addCard(curves, measure), measure + ' over time', {type: 'scatter', data: {datasets}, options: {scales: {x: axis('tick'), y: axis('', {min: 0})}}});
}

function draw() {
  for (const {run, parameters, momentum} of views) {
    const frame = run.frames[slider.value];
    tickTitle.textContent = 'Tick ' + frame.tick;
    parameters.data.datasets[0].data = [{x: frame.centroid.memory, y: frame.centroid.cpu}];
    parameters.data.datasets[1].data = frame.servers.map(server => ({x: server[0] / 1000, y: server[1] / 1000}));
    momentum.data.datasets[0].data = frame.servers.map(server => ({x: distance(server, frame), y: server[2] / 1000}));
    parameters.update();
    momentum.update();
  }
}

let timer = null;
function toggle() {
  timer = timer ? clearInterval(timer) : setInterval(() => { slider.value = (Number(slider.value) + 1) % frames; draw(); }, 150);
  play.textContent = timer ? 'Pause' : 'Play';
}
draw();
