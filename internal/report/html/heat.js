// The heat map. It draws one page at a time, so its cost does not grow with the fleet.
const fewColumns = 12;
const small = (...text) => make('small', {}, text);
const level = (value, largest) => value > 0 && 'level' + Math.ceil(4 * value / largest);

// placementCell draws a heatCell.
function placementCell(row, values, largest) {
  const [, value, least, most, pending, mostPending, was] = values;
  const isCopy = row.copied && most === 0 && was <= 0 && !row.remarks?.[values[0]]?.includes('removed');
  return make('td', {className: classes(level(value, largest), mostPending > 0 && 'risk', pending > 0 && 'sure')},
    was >= 0 && was !== value && `${was} → `, isCopy ? 'copy' : String(value),
    least !== most && small(row.bounds ? `[${least}–${most}]` : `${least}–${most}`),
    mostPending > 0 && small(pending, ' pending', pending !== mostPending && `, up to ${mostPending}`));
}

// lossCell draws what one failure takes from a workload.
function lossCell(row, values, largest) {
  const [, lost, mostLost, displaced, left, leastLeft, fate] = values;
  return make('td', {className: classes(level(lost, largest), fate > 0 && 'risk', fate > 1 && 'sure')},
    `${lost} lost`, mostLost !== lost && `, up to ${mostLost}`,
    displaced > 0 && small(`failover moves up to ${displaced}`),
    small(`${left} left`, leastLeft !== left && `, at least ${leastLeft}`),
    fate > 0 && small(make('b', {}, fate > 1 ? 'can go dark' : 'not proven safe')));
}

function unlistedCell(row) {
  const [most, mostPending] = row.elsewhere ?? [0, 0];
  return make('td', {className: 'faint'}, most > 0 && small('≤', most), mostPending > 0 && small('≤', mostPending, ' pending'));
}

// trouble says how bad a cell is: by its fate and its loss, or by its pending pods.
const trouble = values => (data.failures ? [values[6], values[1]] : [values[4], values[5]]);

// worstFirstIn orders rows by their trouble in some columns alone.
function worstFirstIn(columns, rows) {
  const worseFirst = (a, b) => b[0] - a[0] || b[1] - a[1];
  const worstOf = row => row.cells.filter(values => columns.has(values[0])).map(trouble).sort(worseFirst)[0] ?? [0, 0];
  const worst = new Map(rows.map(row => [row, worstOf(row)]));
  return rows.toSorted((a, b) => worseFirst(worst.get(a), worst.get(b)));
}

class HeatMap {
  constructor() {
    this.box = scrolling('Heat map');
    this.count = make('p', {id: 'shown', ariaLive: 'polite'});
    this.causes = make('div', {id: 'causes'});
    this.rowPager = new Pager('rows', 25, () => this.draw());
    this.columnPager = new Pager('columns', 100, () => this.draw());
    this.rowPager.element.id = 'rows-pages';
    this.columnPager.element.id = 'columns-pages';
    const key = data.failures
      ? 'Each cell has the replicas that are lost and left in the expected run. "At least" holds in every run.'
      : 'The large number is the expected run. Under it are the range over all runs, and the odds. ' +
        '[Brackets] and ≤ are bounds, which may be wide. Click a name for the reasons.';
    this.element = make('section', {id: 'heat'},
      make('h2', {}, data.failures ? 'Replicas lost in each failure' : 'Replicas in each cluster'), hint(key),
      make('div', {className: 'controls'}, this.count, this.rowPager.element, this.columnPager.element), this.box, this.causes);
  }

  // show takes the rows that pass the filter and, if that names some columns, those.
  show(view, rows, named) {
    this.rows = named ? worstFirstIn(named, rows) : rows;
    this.named = named;
    this.down = new Set(data.failures ? [] : view.clusters.filter(c => !c.ready).map(c => c.name));
    this.tones = new Map(view.problems.map(p => [p.name, p.tone]));
    this.rowPager.first = this.columnPager.first = 0;
    this.element.hidden = view.rows.length === 0;
    fill(this.count, rows.length !== view.rows.length && `${rows.length} of ${view.rows.length} workloads match.`);
    fill(this.causes, view.causes && [make('h3', {}, 'Why placements vary, and what to do'), items(view.causes)]);
    this.draw();
  }

  // columnsFor puts first what a narrow screen must show: the clusters that are down, and the worst rows' trouble.
  // Of many columns, it has only those in which some row on this page can have anything.
  columnsFor(rows) {
    const all = [...data.columns.keys()];
    if (this.named) return all.filter(i => this.named.has(i));
    const cells = rows.flatMap(row => row.cells);
    const down = all.filter(i => this.down.has(data.columns[i]));
    const troubled = cells.filter(values => (data.failures ? values[6] > 1 : values[5] > 0)).map(values => values[0]);
    if (all.length <= fewColumns) return [...new Set([...down, ...troubled, ...all])];
    const rest = rows.some(row => row.elsewhere) ? all : [];
    return [...new Set([...down, ...troubled, ...cells.map(values => values[0]), ...rest])];
  }

  draw() {
    const rows = this.rowPager.page(this.rows);
    const all = this.columnsFor(rows);
    if (this.columnPager.first >= all.length) this.columnPager.first = 0;
    const columns = this.columnPager.page(all);
    const largest = rows.reduce((most, row) => row.cells.reduce((most, c) => Math.max(most, c[1]), most), 1);
    const head = columns.map(i => {
      const down = this.down.has(data.columns[i]);
      return make('th', {scope: 'col', className: down ? 'down bad' : ''}, data.columns[i], down && small('not Ready'));
    });
    this.box.hidden = rows.length === 0;
    fill(this.box, make('table', {className: 'heat'},
      make('thead', {}, make('tr', {}, make('th', {scope: 'col'}, 'Workload'), head)),
      make('tbody', {}, rows.map(row => this.row(row, columns, largest)))));
    this.box.scrollTop = 0;
  }

  row(row, columns, largest) {
    const byColumn = new Map(row.cells.map(values => [values[0], values]));
    const cells = columns.map(i => {
      const values = byColumn.get(i);
      const cell = values ? (data.failures ? lossCell : placementCell)(row, values, largest) : unlistedCell(row);
      cell.append(...(row.remarks?.[i] ?? []).map(remark => small(remark)));
      if (this.down.has(data.columns[i])) cell.classList.add('down');
      return cell;
    });
    const name = breakable(row.name);
    const hasNotes = row.notes || row.command || row.file;
    return make('tr', {className: 'workload'}, make('th', {scope: 'row'},
      hasNotes ? make('button', {className: 'name', ariaExpanded: false, onclick: event => toggleNotes(event.currentTarget, row)}, name)
        : make('span', {className: 'name'}, name),
      make('small', {className: 'status'}, row.status, row.varies && `; varies by ${row.varies.join(', ')}`),
      columns.length > 3 &&
        make('small', {className: classes('faint', columns.length <= fewColumns && 'phone')}, largestShares(row)),
      row.problems && make('small', {className: 'problems'},
        row.problems.map(problem => [make('span', {className: classes('tag', this.tones.get(problem))}, problem), ' ']))), cells);
  }
}

// largestShares says where a row's largest numbers are, since of many columns those may be out of sight.
function largestShares(row) {
  const shares = row.cells.filter(values => values[1] > 0).sort((a, b) => b[1] - a[1]);
  const named = shares.slice(0, 2).map(([column, value]) => `${value}${data.failures ? ' lost with' : ' in'} ${data.columns[column]}`);
  return named.join(', ') + (shares.length > named.length ? `, and ${shares.length - named.length} more` : '');
}

// breakable lets a long name wrap after its slashes.
const breakable = name => name.split(/(?<=\/)/).map(part => [part, make('wbr', {})]);

// toggleNotes adds or removes a row under a workload's own.
function toggleNotes(button, row) {
  const line = button.closest('tr');
  const open = button.ariaExpanded !== 'true';
  button.ariaExpanded = open;
  if (!open) return line.nextSibling.remove();
  const command = row.command && ['To see how Karmada decides, run ', make('code', {}, row.command)];
  const notes = [...row.notes ?? [], row.file && 'In ' + row.file, command];
  line.after(make('tr', {className: 'notes'}, make('td', {colSpan: line.children.length}, items(notes.filter(Boolean)))));
}
