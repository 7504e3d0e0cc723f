import type { Block } from '../blocks.ts';
import { type Element, findAll } from '../markup.ts';
import type { Meter } from '../size.ts';
import { type Cell, type Row, tableBlocks } from '../tables.ts';
import { child, isOn, setting } from './archive.ts';

export function readTable(table: Element, blocksIn: (cell: Element) => Block[], meter: Meter): Block[] {
  const rows: Row[] = [];
  const above = new Map<number, Cell>();
  for (const row of findAll(table, 'w:tr')) {
    const properties = child(row, 'w:trPr');
    if (child(properties, 'w:del')) continue;
    let column = Number(setting(properties, 'w:gridBefore')) || 0;
    const cells: Cell[] = column > 0 ? [{ blocks: [], columns: column, rows: 1 }] : [];
    for (const element of findAll(row, 'w:tc')) {
      const format = child(element, 'w:tcPr');
      const columns = Math.max(1, Number(setting(format, 'w:gridSpan')) || 1);
      const merged = (setting(format, 'w:vMerge') ?? 'restart') === 'restart' ? undefined : above.get(column);
      if (merged) merged.rows++;
      else {
        const cell = { blocks: child(format, 'w:cellDel') ? [] : blocksIn(element), columns, rows: 1 };
        above.set(column, cell);
        cells.push(cell);
      }
      column += columns;
    }
    rows.push({ cells, isHeader: isOn(setting(properties, 'w:tblHeader')) });
  }
  return tableBlocks(rows, meter);
}
