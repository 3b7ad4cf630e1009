// The findings of one view, a few at a time.
const findingText = f => [f.severity, f.rule, f.object, f.position, f.message].join('\n').toLowerCase();

function findingBlock(f) {
  return make('div', {className: classes('finding', f.tone)},
    make('p', {}, make('strong', {}, `${f.severity} [${f.rule}] `), f.object, ' ', make('span', {className: 'faint'}, f.position)),
    make('p', {}, f.message, f.odds && ' ' + f.odds),
    f.fix && make('p', {}, make('b', {}, 'Fix: '), f.fix,
      f.command && [' To search for a better policy, run ', make('code', {}, f.command)]),
    f.trace && folded('How it can happen', () => items(f.trace, 'ol')));
}

class Findings {
  constructor() {
    this.title = make('h2', {});
    this.counts = hint();
    this.blocks = make('div', {});
    this.pager = new Pager('findings', 4, () => this.draw());
    this.element = make('section', {id: 'findings'}, this.title, this.counts, this.blocks, this.pager.element);
  }

  // show takes the findings that pass the filter, and how many there are in all.
  show(findings, total) {
    const counts = new Map();
    for (const f of findings) {
      const kind = `${f.severity} [${f.rule}]`;
      counts.set(kind, (counts.get(kind) ?? 0) + 1);
    }
    this.element.hidden = total === 0;
    fill(this.title, findings.length === total ? `Findings (${total})` : `Findings (${findings.length} of ${total})`);
    fill(this.counts, findings.length > this.pager.size && [...counts].map(([kind, count]) => `${count} ${kind}`).join(', '));
    this.findings = findings;
    this.pager.first = 0;
    this.draw();
  }

  draw() { fill(this.blocks, this.pager.page(this.findings).map(findingBlock)); }
}
