// The page of simulate: a card for each run with its two spaces at one tick, and curves over all ticks.
const frames = data.runs[0].frames.length;
const slider = make('input', {type: 'range', id: 'tick', min: 0, max: frames - 1, value: frames - 1, ariaLabel: 'Tick', oninput: draw});
const play = make('button', {id: 'play', onclick: toggle}, 'Play');
const tickTitle = make('strong', {id: 'title'});
const spaces = make('div', {className: 'cards narrow'});
const curves = make('div', {className: 'cards'});
const textTable = (title, header, rows) => ({title, header, rows: rows.map(row => row.map(text => ({text: String(text)})))});
const measureNamed = name => data.measures.find(measure => measure.name === name.toLowerCase());
const withDirection = name => [name, measureNamed(name) && make('small', {className: 'faint'}, measureNamed(name).better)];
const serverValues = folded('Values at this tick', () => pagedTable(serverTable()), {id: 'servers', className: 'section'});

fill(main,
  make('h1', {}, 'karmadapn simulate'), make('p', {id: 'summary'}, data.summary), make('p', {}, data.about),
  make('section', {id: 'means'}, scrolling('Means', tableOf({...data.means, header: data.means.header.map(withDirection)}))),
  make('section', {id: 'measures'}, make('h2', {}, 'What the measures mean'),
    items(data.measures.map(({name, better, meaning}) => [make('b', {}, name), ` (${better}). `, meaning]))),
  make('h2', {}, 'The servers at one tick'),
  hint('Each dot is a server; of a large fleet, a sample. The upper chart has its use, and a tight cloud is an even fleet. ',
    'The lower has how far it is from the mean and how much it has just changed, and near the origin is better.'),
  make('div', {className: 'controls'}, play, slider, tickTitle), spaces, serverValues,
  make('h2', {}, 'Over time'), curves, foldedTable(data.series), list('Assumptions', data.assumptions));

// All cards share their scales, so that they can be compared. Only the furthest hundredth of the points stretch one.
const distance = (server, frame) => Math.hypot(server[0] / 1000 - frame.centroid.memory, server[1] / 1000 - frame.centroid.cpu);
function nearlyAll(measure) {
  const all = data.runs.flatMap(run => run.frames).flatMap(frame => frame.servers.map(server => measure(server, frame)));
  const values = Float64Array.from(all).sort();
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
    momentum: plot(card, run.name + ': momentum space',
      scatter([{...servers}], upTo('distance from the mean', furthest), upTo('momentum', fastest))),
  };
});

// A run differs from the others in its marker and its dashes as well as in its hue.
const markers = ['circle', 'triangle', 'rect', 'crossRot', 'rectRot', 'star', 'cross'];
const dashes = [[], [7, 3], [2, 3]];
for (const measure of ['entropy', 'temperature', 'imbalance']) {
  const datasets = data.runs.map((run, i) => {
    const hue = `oklch(0.62 0.15 ${250 + 360 * i / data.runs.length})`;
    return {
      label: run.name, data: run.curve.map(tick => ({x: tick.tick, y: tick[measure]})),
      showLine: true, borderWidth: 1.5, borderColor: hue, backgroundColor: hue,
      borderDash: dashes[i % dashes.length], pointStyle: markers[i % markers.length],
      pointRadius: point => (point.dataIndex % 10 === 2 * i % 10 ? 4 : 0),
    };
  });
  const card = addCard(curves, `${measure} (${measureNamed(measure).better})`);
  plot(card, measure + ' over time', {type: 'scatter', data: {datasets}, options: {scales: {x: axis('tick'), y: axis('', {min: 0})}}});
  card.append(folded('Values', () => pagedTable(curveTable(measure), 'ticks', 10), {id: measure}));
}

function curveTable(measure) {
  const rows = data.runs[0].curve.map(({tick}, i) => [tick, ...data.runs.map(run => run.curve[i][measure].toFixed(5))]);
  return textTable(measure, ['Tick', ...data.runs.map(run => run.name)], rows);
}

function serverTable() {
  const rows = data.runs.flatMap(run => {
    const frame = run.frames[slider.value];
    const row = (name, ...values) => [run.name, name, ...values.map(value => value?.toFixed(3) ?? '')];
    return [
      row('mean', frame.centroid.memory, frame.centroid.cpu, null, null),
      ...frame.servers.map((server, i) => row(i + 1, server[0] / 1000, server[1] / 1000, distance(server, frame), server[2] / 1000)),
    ];
  });
  return textTable('Servers', ['Strategy', 'Server', 'Memory', 'CPU', 'Distance from the mean', 'Momentum'], rows);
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
  if (serverValues.children.length > 1) fill(serverValues.lastChild, pagedTable(serverTable()));
}

let timer = null;
function toggle() {
  timer = timer ? clearInterval(timer) : setInterval(() => { slider.value = (Number(slider.value) + 1) % frames; draw(); }, 150);
  play.textContent = timer ? 'Pause' : 'Play';
}
draw();
