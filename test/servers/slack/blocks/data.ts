import type { Json } from '../types.ts';
import type { Checker } from './checker.ts';
import { checkElement } from './elements.ts';
import { objectsIn } from './walk.ts';

export function checkRichText(block: Json, check: Checker): void {
  const parts = ['rich_text_section', 'rich_text_list', 'rich_text_quote', 'rich_text_preformatted'];
  check.list(block, 'elements', Infinity, (part, check) => {
    check.must(parts.includes(part.type), `${part.type} is not allowed in a rich_text block`);
    for (const inner of objectsIn(part)) {
      if (inner.type === 'text') check.string(inner, 'text');
      if (inner.type === 'link') check.string(inner, 'url');
    }
  });
}

export function checkTable(block: Json, check: Checker): void {
  const paged = block.type === 'data_table';
  if (paged) check.string(block, 'caption');
  check.must(!(block.page_size < 1 || block.page_size > 100), 'page_size must be from 1 to 100');
  check.list(block, 'rows', paged ? Infinity : 100, (cells, check) =>
    check.list({ cells }, 'cells', 20, (cell, check) => {
      if (cell.type === 'rich_text') checkRichText(cell, check);
      else if (cell.type === 'raw_text' || cell.type === 'raw_number') check.string(cell, 'text');
      else if (paged && cell.type === 'action_cell') checkElement(cell.element, check, block.type);
      else check.must(false, `${cell.type} is not a kind of cell`);
    }),
  );
}

export function checkChart(block: Json, check: Checker): void {
  check.string(block, 'title', 50);
  check.object(block, 'chart', (chart, check) => {
    if (chart.type !== 'pie') return checkSeries(chart, check);
    check.list(chart, 'segments', 12, (segment, check) => {
      check.string(segment, 'label', 20);
      check.must(Number.isFinite(segment.value) && segment.value > 0, 'value must be greater than 0');
    });
  });
}

function checkSeries(chart: Json, check: Checker): void {
  check.must(['bar', 'area', 'line'].includes(chart.type), 'type must be pie, bar, area or line');
  const categories: string[] = chart.axis_config?.categories ?? [];
  check.object(chart, 'axis_config', (axis, check) => {
    check.string(axis, 'x_label?', 50);
    check.string(axis, 'y_label?', 50);
    check.unique(categories, 'category');
  });
  check.list(chart, 'series', 12, (series, check) => {
    check.string(series, 'name', 20);
    check.list(series, 'data', 20, (point, check) => {
      check.string(point, 'label', 20);
      check.must(Number.isFinite(point.value), 'value must be a number');
    });
    const labels: string[] = series.data?.map((point: Json) => point.label) ?? [];
    const complete = labels.length === categories.length && categories.every((label) => labels.includes(label));
    check.must(complete, 'must have exactly one point for each category');
  });
  check.unique(chart.series?.map((series: Json) => series.name) ?? [], 'series name');
}
