'use strict';

// Strings become text nodes, so nothing in a report is ever read as markup.
function element(tag, properties, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return node;
}

const palette = ['#0969da', '#cf222e', '#1a7f37', '#bf8700', '#8250df', '#e85aad', '#1b7c83', '#6e7781'];

function addChart(parent, title, type, data, x, y, tooltip) {
  const canvas = element('canvas', {role: 'img', ariaLabel: title});
  parent.append(element('figure', {}, element('figcaption', {}, title), element('div', {}, canvas)));
  data.datasets.forEach((set, index) => set.backgroundColor = set.borderColor ??= palette[index % palette.length]);
  const decades = {callback: value => Number.isInteger(Math.log10(value)) ? value.toLocaleString('en', {maximumSignificantDigits: 1}) : ''};
  const axis = ({text, ...rest}) => ({title: {display: true, text}, ...(rest.type === 'logarithmic' && {ticks: decades}), ...rest});
  const plugins = {legend: {display: data.datasets.length > 1, labels: {filter: entry => entry.text}}, tooltip: {callbacks: tooltip ? {label: tooltip} : {}}};
  new Chart(canvas, {type, data, options: {animation: false, aspectRatio: 1.5, plugins, scales: {x: axis(x), y: axis(y)}}});
}

// `cell(row, column)` gives {text, heat from 0 to 1, title}, or nothing.
function heatMap(caption, rows, columns, cell) {
  const body = rows.map(row => element('tr', {}, element('th', {}, row), ...columns.map(column => {
    const {text = '', heat = 0, title = ''} = cell(row, column) ?? {};
    const node = element('td', {title}, text);
    node.style.background = `rgba(9, 105, 218, ${0.55 * heat})`;
    return node;
  })));
  const head = element('tr', {}, element('th', {}), ...columns.map(column => element('th', {}, column)));
  return element('div', {className: 'scroll'}, element('table', {}, element('caption', {}, caption), head, ...body));
}

function addCoverage(parent, {tallies, kernel_timeline: timeline}) {
  const routines = tallies.by_routine;
  const types = [...new Set(Object.values(routines).flatMap(Object.keys))].sort();
  parent.append(element('h2', {}, 'Coverage'), heatMap('Cases checked, by operation and type', Object.keys(routines), types, (op, type) => {
    const tally = routines[op][type];
    return tally && {
      text: tally.checked.toLocaleString('en'),
      heat: Math.log1p(tally.checked) / Math.log(tallies.total.checked + 2),
      title: `${tally.unsupported} unsupported, ${tally.skipped} skipped, ${tally.weak} weak`,
    };
  }));
  const charts = parent.appendChild(element('div', {className: 'charts'}));
  const cases = {text: 'cases', type: 'logarithmic', min: 0.5};
  const sizes = tallies.by_size_bits.slice(0, tallies.by_size_bits.findLastIndex(count => count > 0) + 1);
  addChart(charts, 'Cases by size', 'bar', {labels: sizes.map((_, bits) => `2^${bits}`), datasets: [{data: sizes}]},
           {text: 'longest dimension is under'}, cases);
  const counted = timeline.some(point => point.kernels > 0) ? 'kernels' : 'cases';
  addChart(charts, counted === 'kernels' ? 'Distinct kernels over time' : 'Cases over time (no kernel was named)', 'scatter',
           {datasets: [{data: timeline.map(point => ({x: point.seconds, y: point[counted]})), showLine: true, pointRadius: 0}]},
           {text: 'seconds'}, {text: counted, min: 0});
  addChart(charts, 'How close rounding errors came to their bounds', 'bar',
           {labels: tallies.by_closeness.map((_, tenth) => `${10 * tenth + 10}%`), datasets: [{data: tallies.by_closeness}]},
           {text: 'largest error is within this share of its bound'}, cases);
}

const logAxis = text => ({text, type: 'logarithmic'});
const nameOf = context => context.raw.name;

function addSpeed(parent, {points, context}) {
  parent.append(element('h2', {}, 'Speed'));
  const bandwidth = Number(context['GB/s']) / 1000;
  const types = [...new Set(points.map(point => point.type))];
  const ofType = type => points.filter(point => point.type === type);
  const intensity = point => 1000 * point.tflops / point.gbs;
  const ends = [Math.min(...points.map(intensity)) / 2, 2 * Math.max(...points.map(intensity))];
  const datasets = types.flatMap((type, index) => {
    const borderColor = palette[index % palette.length];
    const peak = Math.max(...ofType(type).map(point => point.peak));
    const roof = [...ends, peak / bandwidth].sort((a, b) => a - b).map(x => ({x, y: Math.min(peak, x * bandwidth), name: `${type} ceiling`}));
    return [{label: type, borderColor, data: ofType(type).map(point => ({x: intensity(point), y: point.tflops, name: point.name}))},
            {borderColor, data: roof, showLine: true, pointRadius: 0, borderWidth: 1}];
  });
  addChart(parent.appendChild(element('div', {className: 'wide'})), 'Roofline', 'scatter', {datasets}, logAxis('operations for each byte'), logAxis('TFLOP/s'), nameOf);
  const maps = parent.appendChild(element('div', {className: 'maps'}));
  const octave = size => `2^${Math.round(Math.log2(Math.max(size, 1)))}`;
  for (const type of types) {
    const octaves = name => [...new Set(ofType(type).map(point => point[name]).sort((a, b) => a - b).map(octave))];
    maps.append(heatMap(`${type}: best TFLOP/s, by outputs (down) and depth (across)`, octaves('outputs'), octaves('depth'), (outputs, depth) => {
      const [best] = ofType(type).filter(point => octave(point.outputs) === outputs && octave(point.depth) === depth).sort((a, b) => b.tflops - a.tflops);
      return best && {text: String(Number(best.tflops.toPrecision(2))), heat: Math.min(best.roofline, 1), title: `${best.name}: ${Math.round(100 * best.roofline)}% of the roofline`};
    }));
  }
}

function addOldAgainstNew(parent, changes) {
  const set = (label, slower) => ({
    label,
    data: changes.filter(change => change.slower === slower && change.new_seconds > 0)
              .map(change => ({x: 1e6 * change.old_seconds, y: change.new_seconds / change.old_seconds, name: change.case})),
  });
  addChart(parent.appendChild(element('div', {className: 'wide'})), 'Old against new', 'scatter', {datasets: [set('not flagged', false), set('slower', true)]},
           logAxis('old time in microseconds'), {text: 'new time over old', suggestedMin: 0.8, suggestedMax: 1.2}, nameOf);
}
