
function picture(rows) {
  const canvas = element('canvas', {width: rows[0].length, height: rows.length, role: 'img', ariaLabel: rows.join(' ')});
  const context = canvas.getContext('2d');
  context.fillStyle = '#cf222e';
  rows.forEach((row, y) => [...row].forEach((mark, x) => mark === '#' && context.fillRect(x, y, 1, 1)));
  return element('figure', {className: 'picture'}, canvas, element('figcaption', {}, 'Wrong parts of the output, as stored'));
}

function itemNode({name, standing, summary, details, picture: rows}) {
  const className = `item ${standing}`;
  const heading = [element('b', {}, name), `: ${summary}`];
  if (details.length === 0) return element('p', {className}, ...heading);
  const list = element('dl', {}, ...details.flatMap(([label, value]) => [element('dt', {}, label), element('dd', {}, value)]));
  return element('details', {className, open: standing === 'bad'}, element('summary', {}, ...heading),
                 element('div', {}, list, ...(rows.length > 0 ? [picture(rows)] : [])));
}

function addItems(parent, items) {
  const longList = 40;
  for (const section of new Set(items.map(item => item.section))) {
    const own = items.filter(item => item.section === section);
    const isQuiet = own.length > longList && own.every(item => item.standing !== 'bad');
    parent.append(element('h2', {}, section));
    const list = parent.appendChild(isQuiet ? element('details', {}, element('summary', {}, `${own.length} of them`)) : element('div', {}));
    own.forEach(item => list.append(itemNode(item)));
  }
}

const report = JSON.parse(document.getElementById('report').textContent);
const main = document.body.appendChild(element('main', {}));
document.title = `gemmfuzz: ${report.outcome}`;
main.append(element('h1', {}, report.title), element('p', {className: `outcome ${report.status === 0 ? 'good' : 'bad'}`}, report.outcome),
            ...report.lead.map(line => element('p', {}, line)));
addItems(main, report.items);
if (report.data.tallies) addCoverage(main, report.data);
if (report.data.speed) addOldAgainstNew(main, report.data.speed);
if (report.data.points?.length) addSpeed(main, report.data);
