import type { Message, SearchResultBlockParam, TextCitation } from '@anthropic-ai/sdk/resources/messages';
import { excerptsOf, tableHead } from '../policies/sentences.ts';
import type { Passage } from '../policies/types.ts';
import { unique } from '../support/lists.ts';
import { wordingKey } from '../support/text.ts';
import type { Evidence } from './citations.ts';
import { bySection } from './citations.ts';
import { describeScope } from './languages/phrasebook.ts';
import { withoutMarkers } from './types.ts';

export interface DraftAnswer {
  text: string;
  evidence: Evidence[];
  /** Sources that the model cited but was never given. */
  inventedSources: string[];
}

/** What a passage is called before a model. Both prompts know an approved answer by this name. */
export const nameOf = ({ document, section }: Passage): string =>
  `${document.approved ? 'Approved answer' : document.title} › ${section}`;

/** The passages that one conversation with the model has been given, and the way back from its citations to them. */
export class Sources {
  readonly #given = new Map<string, { passage: Passage; blocks: string[] }>();

  /** A block for each sentence or row, since a block is the smallest thing that Claude can cite. */
  present(passages: Passage[]): SearchResultBlockParam[] {
    return passages.map((passage) => {
      const { document, links } = passage;
      const blocks = excerptsOf(passage.text).map(({ text, header }, index, all) =>
        header && header !== all[index - 1]?.header ? `${tableHead(header)}\n${text}` : text,
      );
      const linkList = unique(links.map(({ text, url }) => `[${text}](${url})`)).join(', ');
      if (linkList || !blocks.length) blocks.push(linkList ? `Links in this passage: ${linkList}` : passage.text);
      const source = `${document.id}#${passage.id}`;
      const scope = describeScope(document);
      this.#given.set(source, { passage, blocks });
      return {
        type: 'search_result',
        source,
        title: `${nameOf(passage)}${scope && ` (for ${scope})`}`,
        content: blocks.map((text) => ({ type: 'text', text })),
        citations: { enabled: true },
      };
    });
  }

  #resolve(citation: TextCitation): Evidence | undefined {
    if (citation.type !== 'search_result_location') return undefined;
    const given = this.#given.get(citation.source);
    const unspaced = (text: string) => wordingKey(text).replaceAll(' ', '');
    if (!given || !unspaced(given.blocks.join('')).includes(unspaced(citation.cited_text))) return undefined;
    const cited = [...given.blocks.keys()].slice(citation.start_block_index, citation.end_block_index);
    const quotable = excerptsOf(given.passage.text).length;
    // A citation of the list of links alone is shown as the passage that holds them.
    const excerpts = cited[0] === quotable ? [...Array(quotable).keys()] : cited.filter((index) => index < quotable);
    return cited.length ? { passage: given.passage, excerpts } : undefined;
  }

  /** The reply's text, with sections numbered in the order in which they are first cited. */
  draftFrom(message: Message): DraftAnswer {
    const draft: DraftAnswer = { text: '', evidence: [], inventedSources: [] };
    for (const block of message.content) {
      if (block.type !== 'text') continue;
      const numbers = (block.citations ?? []).flatMap((citation) => {
        const cited = this.#resolve(citation);
        if (!cited) {
          draft.inventedSources.push('source' in citation ? citation.source : citation.type);
          return [];
        }
        const known = draft.evidence.find(({ passage }) => passage.id === cited.passage.id);
        if (!known) return draft.evidence.push(cited);
        known.excerpts = unique([...known.excerpts, ...cited.excerpts]).sort((a, b) => a - b);
        return draft.evidence.indexOf(known) + 1;
      });
      const text = withoutMarkers(block.text);
      const markers = unique(numbers)
        .map((number) => ` [${number}]`)
        .join('');
      // After a table's last bar, a marker would be dropped as a surplus cell.
      const end = text.trimEnd().replace(/ ?\|$/, '').length;
      draft.text += text.slice(0, end) + markers + text.slice(end);
    }
    const { evidence, numbers } = bySection(draft.evidence);
    const renumbered = draft.text.replace(/( \[\d{1,2}\](?!\())+/g, (markers) =>
      unique((markers.match(/\d+/g) ?? []).map((number) => ` [${numbers[Number(number) - 1]}]`)).join(''),
    );
    return { ...draft, evidence, text: renumbered.trim() };
  }
}
