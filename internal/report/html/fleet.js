// The page of predict, diff, check and whatif: the answer, counts by problem, the findings, and then the details.
let view;
// chosenProblem and chosenFailure are what the pressed buttons narrow the page to, or null.
let chosenProblem = null;
let chosenFailure = null;

const filter = make('input', {
  type: 'search', id: 'filter', ariaLabel: 'Filter', oninput: draw, placeholder: 'Workload, cluster, status, severity, rule or file',
});
const flagged = make('input', {type: 'checkbox', id: 'flagged', onchange: draw});
const stepTitle = make('h2', {id: 'title', ariaLive: 'polite', hidden: !data.steps});
const problems = make('div', {id: 'problems', className: 'controls'});
const lists = make('section', {id: 'lists'});
const findings = new Findings();
const heat = new HeatMap();
const clusterUse = new ClusterUse();

// withButtons makes a button of the first cell in each row of a table, and returns the buttons.
function withButtons(table, press) {
  return table?.rows.map((row, i) => {
    row[0].text = make('button', {className: 'name', ariaPressed: false, onclick: () => press(i)}, row[0].text);
    return row[0].text;
  }) ?? [];
}
const pressOnly = (buttons, pressed) => buttons.forEach((button, i) => { button.ariaPressed = i === pressed; });

const stepButtons = withButtons(data.steps, showView);
const failureButtons = withButtons(data.failures, i => {
  chosenFailure = chosenFailure === i ? null : i;
  pressOnly(failureButtons, chosenFailure);
  draw();
});

fill(main,
  make('h1', {}, 'karmadapn ', data.command),
  make('p', {id: 'summary', className: data.tone ?? ''}, data.summary),
  make('div', {id: 'about'}, data.about?.map(sentence => make('p', {}, sentence))),
  data.steps && make('section', {id: 'steps'}, make('h2', {}, 'Steps'), scrolling('Steps', tableOf(data.steps))),
  data.failures && make('section', {id: 'failures'}, make('h2', {}, data.failures.title),
    hint('Click a failure to see only the workloads that it hits, or a count to see the names.'),
    pagedTable(data.failures, 'failures', 10)),
  stepTitle, problems,
  make('div', {className: 'controls'}, filter, make('label', {}, flagged, ' only what changes or needs attention')),
  findings.element, heat.element, clusterUse.element, lists,
  data.tables?.map(foldedTable), list('Assumptions', data.assumptions),
  data.next && [make('h2', {}, 'Next'), make('p', {id: 'next'}, make('code', {}, data.next), ' Add your input flags, if it takes any.')]);
clusterUse.addCharts();

function showView(position) {
  view = data.views[position];
  indexForFilter();
  pressOnly(stepButtons, position);
  fill(stepTitle, view.title);
  fill(lists, view.lists?.map(({title, items}) => list(title, items)));
  if (!view.problems.some(p => p.name === chosenProblem)) chosenProblem = null;
  const buttons = view.problems.map((p, i) => make('button', {
    className: classes('tag', p.tone), ariaPressed: p.name === chosenProblem,
    onclick: () => {
      chosenProblem = chosenProblem === p.name ? null : p.name;
      pressOnly(buttons, chosenProblem && i);
      draw();
    },
  }, p.name, ': ', make('b', {}, p.count)));
  fill(problems, buttons.length > 0 && make('span', {}, 'Workloads by problem'), buttons);
  draw();
}

// indexForFilter gives each row and finding the text in which the filter looks. A row is found by its findings too.
function indexForFilter() {
  const ofFindings = Map.groupBy(view.findings, f => f.object);
  for (const f of view.findings) f.text = findingText(f);
  for (const row of view.rows) {
    const about = ofFindings.get(row.name)?.map(f => [f.severity, f.rule, f.position]);
    row.text = [row.name, row.file, row.status, row.problems, row.varies, about].flat(2).join('\n').toLowerCase();
  }
}

// draw shows what matches every word of the filter. A word that only names clusters narrows the columns too.
function draw() {
  const words = filter.value.toLowerCase().split(/\s+/).filter(Boolean).map(text => ({
    text, columns: new Set([...data.columns.keys()].filter(i => data.columns[i].toLowerCase().includes(text))),
  }));
  const isIn = (row, columns) => row.cells.some(c => columns.has(c[0]));
  const namesOnlyColumns = word => word.columns.size > 0 && !view.rows.some(row => row.text.includes(word.text));
  const columns = chosenFailure === null ? words.filter(namesOnlyColumns).flatMap(word => [...word.columns]) : [chosenFailure];
  const named = columns.length > 0 ? new Set(columns) : null;
  const rows = view.rows.filter(row => (!flagged.checked || row.problems) &&
    (!chosenProblem || row.problems?.includes(chosenProblem)) &&
    (chosenFailure === null || isIn(row, named)) &&
    words.every(word => row.text.includes(word.text) || isIn(row, word.columns)));

  const shown = new Map(rows.map(row => [row.name, row]));
  const matches = f => (!chosenProblem || shown.has(f.object)) &&
    words.every(word => f.text.includes(word.text) || shown.get(f.object)?.status.toLowerCase().includes(word.text));
  findings.show(view.findings.filter(matches), view.findings.length);
  heat.show(view, rows, named);
  clusterUse.show(view, named && new Set([...named].map(i => data.columns[i])));
}

showView(data.firstView ?? 0);
