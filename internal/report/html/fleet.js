// The page of predict, diff, check and whatif. It draws one page of the heat map at a time, so its cost does not grow with the fleet.
const pageSize = {rows: 40, columns: 100, findings: 50};
const mostBars = 15;
const at = {view: 0, rows: 0, columns: 0, findings: 0};

const filter = make('input', {type: 'search', id: 'filter', placeholder: 'Filter by workload, cluster or rule', ariaLabel: 'Filter', oninput: restart});
const flagged = make('input', {type: 'checkbox', id: 'flagged', onchange: restart});
const slider = make('input', {type: 'range', id: 'step', min: 0, max: data.views.length - 1, value: 0, ariaLabel: 'Step', oninput: restart});
const stepTitle = make('strong', {id: 'title'});
const heat = make('section', {id: 'heat'});
const cards = make('div', {className: 'cards'});
const rest = make('section', {id: 'findings'});

fill(main,
  make('h1', {}, 'karmadapn ', data.command), make('p', {id: 'summary'}, data.summary),
  make('div', {className: 'controls'}, filter, make('label', {}, flagged, ' only what changes or needs attention')),
  data.views[0].title && make('div', {className: 'controls'}, slider, stepTitle),
  heat, make('h2', {}, 'Cluster use, by the expected run'), cards, rest, list('Assumptions', data.assumptions));

const before = {label: 'before', borderColor: colour('--faint'), backgroundColor: 'transparent', borderWidth: 1.5};
const after = {label: 'after', borderColor: colour('--accent'), backgroundColor: colour('--accent')};
const bars = ['cpu', 'memory'].map(resource => {
  const title = resource === 'cpu' ? 'CPU in use' : 'Memory in use';
  const card = addCard(cards, title);
  const datasets = [{...before}, {...after}];
  return {resource, title, card, chart: plot(card, title, {type: 'bar', data: {datasets}, options: {maxBarThickness: 40, scales: {x: axis('', {ticks: {autoSkip: false}}), y: share()}}})};
});
const space = plot(addCard(cards, 'Parameter space'), 'Each cluster by its use of memory and CPU', {
  type: 'scatter',
  data: {datasets: [{...before, pointRadius: 5}, {...after, pointRadius: 4}, {...centroidStyle}]},
  options: {scales: {x: share('memory'), y: share('CPU')}, plugins: {tooltip: {callbacks: {title: items => items.map(item => item.raw.name)}}}},
});

function restart() {
  Object.assign(at, {view: Number(slider.value), rows: 0, columns: 0, findings: 0});
  draw();
}

// page returns the part of some items that is shown, and the buttons that turn to the rest.
function page(kind, items) {
  const size = pageSize[kind];
  const turn = (text, by, disabled) => make('button', {disabled, onclick: () => { at[kind] += by; draw(); }}, text);
  const buttons = items.length > size && make('span', {id: kind + '-pages'},
    turn('Previous', -size, at[kind] === 0), ` ${kind} ${at[kind] + 1} to ${Math.min(items.length, at[kind] + size)} of ${items.length} `,
    turn('Next', size, at[kind] + size >= items.length));
  return [items.slice(at[kind], at[kind] + size), buttons];
}

function cell(row, values, largest) {
  if (!values) return make('td', {}, row.elsewhere > 0 && make('small', {className: 'faint'}, '≤', row.elsewhere));
  const [, value, least, most, pending, mostPending, was] = values;
  const classes = [value > 0 && 'level' + Math.ceil(4 * value / largest), mostPending > 0 && 'pending', pending > 0 && 'sure'];
  return make('td', {className: classes.filter(Boolean).join(' ')},
    was >= 0 && was !== value && `${was} → `, row.copied && most === 0 && was <= 0 ? 'copy' : String(value),
    least !== most && make('small', {}, row.bounds ? `[${least}–${most}]` : `${least}–${most}`),
    mostPending > 0 && make('small', {}, pending === mostPending ? pending : `${pending}–${mostPending}`, ' pending'));
}

function drawHeat(view, matches) {
  // A word that names clusters narrows the columns, and the rows to those that can be there.
  const named = new Set([...data.columns.keys()].filter(i => matches(data.columns[i])));
  const rows = view.rows.filter(row => (!flagged.checked || row.flagged) && (matches(row.name) || row.cells.some(c => named.has(c[0]))));
  const narrowed = filter.value.trim() !== '' || flagged.checked;
  const used = new Set(rows.flatMap(row => row.cells.map(c => c[0]).filter(i => matches(row.name) || named.has(i))));
  const [shown, rowPages] = page('rows', rows.toSorted((a, b) => Boolean(b.flagged) - Boolean(a.flagged)));
  const [columns, columnPages] = page('columns', [...data.columns.keys()].filter(i => !narrowed || used.has(i)));
  const largest = shown.reduce((most, row) => row.cells.reduce((most, c) => Math.max(most, c[1]), most), 1);
  const body = shown.map(row => {
    const cells = new Map(row.cells.map(c => [c[0], c]));
    return make('tr', {}, make('th', {scope: 'row'}, row.name, make('small', {className: 'faint'}, row.status)), columns.map(i => cell(row, cells.get(i), largest)));
  });
  const head = make('tr', {}, make('th', {}, 'Workload'), columns.map(i => make('th', {scope: 'col'}, data.columns[i])));
  const table = make('table', {className: columns.length > 12 ? 'heat many' : 'heat'}, make('thead', {}, head), make('tbody', {}, body));
  fill(heat, make('h2', {}, data.caption),
    make('p', {className: 'faint'}, 'The number is the expected run, and below it is the range over all runs. [Brackets] and ≤ are bounds, which may be wide.'),
    make('div', {className: 'controls'}, rowPages, columnPages),
    rows.length > 0 ? make('div', {className: 'scroll', tabIndex: 0}, table) : make('p', {}, 'No workload to show.'),
    list('Why', shown.flatMap(row => row.notes ?? [])));
}

function drawUse(view, matches) {
  const use = (cluster, resource, when) => {
    const r = cluster.resources.find(r => r.name === resource);
    return r ? r[when] / r.allocatable : 0;
  };
  const named = view.clusters.filter(c => matches(c.name));
  const clusters = named.length > 0 ? named : view.clusters;
  const name = c => plain(c.name) + (c.ready ? '' : ' (not Ready)');
  for (const {resource, title, card, chart} of bars) {
    const shown = clusters.length > mostBars ? clusters.toSorted((a, b) => use(b, resource, 'after') - use(a, resource, 'after')).slice(0, mostBars) : clusters;
    card.firstChild.textContent = title + (shown === clusters ? '' : `, the fullest ${mostBars} of ${clusters.length}`);
    chart.data.labels = shown.map(name);
    ['before', 'after'].forEach((when, i) => { chart.data.datasets[i].data = shown.map(c => use(c, resource, when)); });
    chart.update();
  }
  const [was, now] = ['before', 'after'].map(when => clusters.map(c => ({x: use(c, 'memory', when), y: use(c, 'cpu', when), name: name(c)})));
  const mean = side => now.reduce((sum, p) => sum + p[side], 0) / now.length;
  [was, now, [{x: mean('x'), y: mean('y'), name: 'centroid'}]].forEach((points, i) => { space.data.datasets[i].data = points; });
  space.update();
}

function drawFindings(view, matches) {
  const [shown, pages] = page('findings', view.findings.filter(f => matches(f.object) || matches(f.rule) || matches(f.message)));
  const finding = f => make('div', {className: 'finding ' + f.severity},
    make('p', {}, make('strong', {}, f.undecided ? 'undecided' : f.severity, ` [${f.rule}] `), f.object, ' ', make('span', {className: 'faint'}, f.file, f.line > 0 && ':' + f.line)),
    make('p', {}, f.message), f.trace && make('ol', {}, f.trace.map(step => make('li', {}, step))));
  fill(rest, list('What happens', view.trace, 'ol'), make('h2', {}, 'Findings'), pages, shown.length > 0 ? shown.map(finding) : make('p', {}, 'None.'));
}

function draw() {
  const view = data.views[at.view];
  const wanted = filter.value.trim().toLowerCase();
  const matches = text => text.toLowerCase().includes(wanted);
  fill(stepTitle, view.title);
  drawHeat(view, matches);
  drawUse(view, matches);
  drawFindings(view, matches);
}
draw();
