// Cluster use: a table, and charts of the page of it that shows.
const use = (cluster, resource, when) => {
  const r = cluster.resources.find(r => r.name === resource);
  return r ? r[when] / r.allocatable : 0;
};

function clusterLabel(cluster) {
  const name = plain(cluster.name);
  return (name.length > 20 ? name.slice(0, 9) + '…' + name.slice(-10) : name) + (cluster.ready ? '' : ' (not Ready)');
}

// useColour is grey for a cluster that is down, and red for one that is asked for more than it has.
const useColour = ({raw}) => colour(raw?.down ? '--line' : raw?.over ? '--bad' : '--accent')();

class ClusterUse {
  constructor() {
    this.box = scrolling('Cluster use');
    this.cards = make('div', {className: 'cards narrow'});
    this.mean = hint();
    this.pager = new Pager('clusters', 12, () => this.draw());
    this.element = make('section', {id: 'use'},
      make('h2', {}, data.failures ? 'Cluster use before any failure' : 'Cluster use'),
      hint('Requests as a share of what is allocatable, before and after the expected run. The charts draw this table.'),
      this.box, this.pager.element, this.cards);
  }

  // addCharts needs the section to be on the page.
  addCharts() {
    const before = () => ({label: 'before', borderColor: colour('--faint'), backgroundColor: 'transparent', borderWidth: 1.5});
    const after = () => ({label: 'after', borderColor: useColour, backgroundColor: useColour});
    const legend = {labels: {generateLabels: chart => Chart.defaults.plugins.legend.labels.generateLabels(chart)
      .map(label => (label.text === 'after' ? {...label, fillStyle: colour('--accent')(), lineWidth: 0} : label))}};
    this.bars = Object.entries({cpu: 'CPU', memory: 'Memory', pods: 'Pods'}).map(([resource, title]) => ({
      resource,
      chart: plot(addCard(this.cards, title), title + ' in use', {
        type: 'bar', data: {datasets: [before(), after()]},
        options: {
          indexAxis: 'y', maxBarThickness: 16, scales: {x: share(), y: axis('', {ticks: {autoSkip: false}})},
          plugins: {legend, tooltip: {callbacks: {label: item => `${item.dataset.label}: ${percent(item.raw.x)}`}}},
        },
      }),
    }));
    const card = addCard(this.cards, 'CPU against memory');
    this.space = plot(card, 'Each cluster by its use of memory and CPU', {
      type: 'scatter', data: {datasets: [{...before(), pointRadius: 5}, {...after(), pointRadius: 4}, {...centroidStyle}]},
      options: {
        scales: {x: share('memory'), y: share('CPU')},
        plugins: {legend, tooltip: {callbacks: {title: points => points.map(point => point.raw.name)}}},
      },
    });
    card.append(this.mean);
  }

  // show takes the names of the clusters that the filter names, if it does.
  show(view, names) {
    const all = [...view.clusters.keys()];
    const named = all.filter(i => names?.has(view.clusters[i].name));
    this.view = view;
    this.positions = named.length > 0 ? named : all;
    this.element.hidden = all.length === 0;
    this.pager.first = 0;
    this.draw();
    this.drawSpace(this.positions.map(i => view.clusters[i]));
  }

  draw() {
    const shown = this.pager.page(this.positions);
    const clusters = shown.map(i => this.view.clusters[i]);
    fill(this.box, tableOf(this.view.clusterUse, shown.map(i => this.view.clusterUse.rows[i])));
    for (const {resource, chart} of this.bars) {
      chart.data.labels = clusters.map(clusterLabel);
      ['before', 'after'].forEach((when, set) => {
        chart.data.datasets[set].data = clusters.map((c, y) => {
          const x = use(c, resource, when);
          return {x, y, down: !c.ready, over: x > 1};
        });
      });
      chart.update();
    }
  }

  drawSpace(clusters) {
    const [was, now] = ['before', 'after'].map(when => clusters.map(c => {
      const [x, y] = [use(c, 'memory', when), use(c, 'cpu', when)];
      return {x, y, name: clusterLabel(c), down: !c.ready, over: x > 1 || y > 1};
    }));
    const ready = now.filter(point => !point.down);
    const mean = side => ready.reduce((sum, point) => sum + point[side], 0) / ready.length;
    const centroid = ready.length > 0 ? [{x: mean('x'), y: mean('y'), name: 'mean'}] : [];
    [was, now, centroid].forEach((points, set) => { this.space.data.datasets[set].data = points; });
    fill(this.mean, centroid.map(({x, y}) => `Ready clusters use a mean of ${percent(y)} of CPU and ${percent(x)} of memory.`));
    this.space.update();
  }
}
