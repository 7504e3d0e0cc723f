import { controlsOf, optionsOf } from './blocks/walk.ts';
import { currentValue } from './forms.ts';
import type { Json } from './types.ts';

type NameOf = (id: string) => string | undefined;

const lines = (parts: unknown[]) => parts.filter(Boolean).join('\n');
const quoted = (text: string) => text.replace(/^/gm, '> ');
const decode = (text: string) => text.replaceAll('&lt;', '<').replaceAll('&gt;', '>').replaceAll('&amp;', '&');

/** Plain text of what a person sees in a message or view. A link shows its label alone, as in Slack. */
export function render(shown: Json | undefined, nameOf: NameOf = () => undefined): string {
  if (!shown) return '';

  function mrkdwn(source: string): string {
    const linked = source.replace(/<([@#!]?)([^<>|]+)(?:\|([^<>]*))?>/g, (_, sigil, target, label) => {
      if (!sigil || (sigil === '!' && label)) return label ?? target;
      return (sigil === '#' ? '#' : '@') + (label || nameOf(target) || target);
    });
    return decode(linked.replace(/(?<![\p{L}\p{N}])([*_])(\S(?:.*?\S)??)\1(?![\p{L}\p{N}])/gu, '$2'));
  }

  function text(object: Json | undefined): string {
    if (!object) return '';
    return object.type === 'mrkdwn' ? mrkdwn(object.text) : (object.text ?? `[Image: ${object.alt_text}]`);
  }

  function rich(node: Json): string {
    const inner: string[] = (node.elements ?? []).map(rich);
    if (node.type === 'rich_text') return inner.map((part) => part.replace(/\n$/, '')).join('\n');
    if (node.type === 'rich_text_quote') return quoted(inner.join(''));
    if (node.type === 'rich_text_list') {
      const mark = (i: number) => (node.style === 'ordered' ? `${(node.offset ?? 0) + i + 1}.` : '•');
      return inner.map((item, i) => `${'  '.repeat(node.indent ?? 0)}${mark(i)} ${item}`).join('\n');
    }
    if (node.elements) return inner.join('');
    if (node.type === 'action_cell') return `[${text(node.element.text)}]`;
    if (node.type === 'emoji') return `:${node.name}:`;
    if (node.type === 'channel') return mrkdwn(`<#${node.channel_id}>`);
    const who = node.user_id ?? node.usergroup_id ?? node.range;
    return who ? mrkdwn(`<@${who}>`) : (node.text ?? node.url ?? node.fallback ?? '');
  }

  function control(block: Json, element: Json): string {
    if (element.type.endsWith('button')) return `[${text(element.text)}]`;
    if (element.type === 'overflow') return '[⋯]';
    if (element.type === 'feedback_buttons')
      return `[${text(element.positive_button.text)}] [${text(element.negative_button.text)}]`;
    const values: any[] = [currentValue(block, element, shown?.state?.values) ?? []].flat();
    if (element.type === 'checkboxes' || element.type === 'radio_buttons') {
      const [on, off] = element.type === 'checkboxes' ? ['[x]', '[ ]'] : ['(•)', '( )'];
      const mark = (option: Json) => (values.some((chosen) => chosen.value === option.value) ? on : off);
      return lines(optionsOf(element).map((option) => `${mark(option)} ${text(option.text)}`));
    }
    const value = values.map((one) => (one.text ? text(one.text) : one)).join(', ');
    return element.type.endsWith('select') ? `[${value || text(element.placeholder)} ▾]` : `‹${value || ' '}›`;
  }

  function blockText(block: Json): string {
    const controls = () => controlsOf(block).map((element) => control(block, element));
    switch (block.type) {
      case 'divider':
        return '────────';
      case 'markdown':
        return markdown(block.text);
      case 'rich_text':
        return rich(block);
      case 'context':
        return block.elements.map(text).join('  ');
      case 'image':
        return text(block);
      case 'table':
      case 'data_table':
        return lines([block.caption, table(block.rows.map((row: Json[]) => row.map(rich)))]);
      case 'data_visualization':
        return chart(block);
      case 'carousel':
        return lines(block.elements.map(blockText));
      case 'input':
        return lines([text(block.label) + (block.optional ? ' (optional)' : ''), ...controls(), text(block.hint)]);
      default: {
        const texts = [block.title, block.subtitle, block.text, block.body, ...(block.fields ?? [])].map(text);
        return lines([...texts, ...(block.child_blocks ?? []).map(blockText), controls().join(' ')]);
      }
    }
  }

  const body = shown.blocks?.length ? lines(shown.blocks.map(blockText)) : mrkdwn(shown.text ?? '');
  if (shown.type !== 'modal') return body;
  const buttons = [shown.close, shown.submit].filter(Boolean).map((button) => `[${text(button)}]`);
  return lines([`== ${text(shown.title)} ==`, body, buttons.join(' ')]);
}

function markdown(source: string): string {
  const unlinked = source.replace(/(?<!\\)\[((?:\\.|[^\]\\])*)\]\((?:<[^>]*>|(?:[^()\s]|\([^()]*\))*)\)/g, '$1');
  return decode(unlinked.replace(/\*\*(.+?)\*\*/g, '$1').replace(/\\([!-/:-@[-`{-~])/g, '$1'));
}

function table(rows: string[][]): string {
  const width = (column: number) => Math.max(...rows.map((row) => row[column]?.length ?? 0));
  const padded = rows.map((row) => row.map((cell, column) => cell.padEnd(width(column))));
  return lines(padded.map((row) => row.join(' | ').trimEnd()));
}

function chart({ title, chart }: Json): string {
  const points = (data: Json[]) => data.map(({ label, value }) => `${label} ${value}`).join(', ');
  const rows = chart.series?.map((series: Json) => `  ${series.name}: ${points(series.data)}`);
  return lines([`${title} (${chart.type} chart)`, ...(rows ?? [`  ${points(chart.segments)}`])]);
}
