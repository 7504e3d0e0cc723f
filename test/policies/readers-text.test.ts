import { describe, expect, it } from 'vitest';
import { readContent } from '../../src/policies/readers/read.ts';
import { outline } from './make-files.ts';

const content = (name: string, text: string) => readContent(name, Buffer.from(text));
const read = async (name: string, text: string) => outline((await content(name, text)).blocks);

describe.each(['a.md', 'a.txt', 'a.html'])('front matter in %s', (name) => {
  it.each([
    '---\naudience: hr\n---\nBody',
    '\uFEFF---\r\naudience: hr\r\n---\r\nBody',
    '\n\n---  \naudience: hr\n--- \t\nBody',
    '---\naudience: hr\n...\nBody',
  ])('is split from %j', async (text) => {
    expect(await content(name, text)).toMatchObject({ frontMatter: 'audience: hr\n', blocks: [{ text: 'Body' }] });
  });

  it.each([
    '---\naudience: hr\nBody',
    '+++\naudience = "hr"\n+++\nBody',
    '--\naudience: hr\n--\nBody',
    '—\naudience: hr\n—\nBody',
    '--- audience: hr\n---\nBody',
    'title: Pay\naudience: hr\n---\nBody',
    '<!-- draft -->\n---\naudience: hr\n---\nBody',
  ])('is never read as the body of %j', async (text) => {
    await expect(content(name, text)).rejects.toThrow(/its front matter/);
  });
});

describe('Markdown', () => {
  it.each<[string, string[]]>([
    ['#Leave\n\n##Sick pay\n\nPay\n===', ['# Leave', '## Sick pay', '# Pay']],
    ['#help-desk answers\n\n#travel channel\n\n#1 rule', ['#help-desk answers', '#travel channel', '#1 rule']],
    ['3. Ask\n4. Book\n   - early', ['[3.] Ask', '[4.] Book', '  [-] early']],
    ['| City | Cap |\n|-|-|\n| Oslo | **180** |\n| Rome | |', ['|City|Cap|', '|Oslo|180|', '|Rome||']],
    ['<table><tr><th>A<th>B<tr><td>1<br>x<td>2</table>', ['|A|B|', '|1 x|2|']],
    ['Cap <!-- 90\n\nold --> is ~~40~~ <b>50</b> ![chart](a.png)', ['Cap is 50']],
    ['Cap ~~40~~ 50 ![chart](a.png) &amp; `a<b>`', ['Cap 50 & a<b>']],
    ['<div hidden>\n\nSecret\n\n</div>\n\n<script>x()</script>\n\nShown', ['Shown']],
    ['A{% comment %}\n\nSecret\n{% endcomment %} {{ site.x }}{# note #} B', ['A B']],
    ['Ask {% slack_channel "travel" %}{% include "a.html" %}{% if a %}.{% endif %}', ['Ask #travel.']],
    ['See [leave]({% page "/leave/" %}) and [pay]({{ base }}/pay/).', ['See leave and pay.']],
    [
      '!!! note "Limit"\n\n    It is **50**.\n\n:::tip\nAsk.\n:::\n\n> [!NOTE]\n> Soon.',
      ['Limit', 'It is 50.', 'Ask.', 'Soon.'],
    ],
    ['<!here> if a < b, tell *<your manager>*', ['<!here> if a < b, tell <your manager>']],
    ['```\nrun <it>\n```', ['run <it>']],
    ['Cap 50[^1]\n\n[^1]: Net', ['Cap 50[1]', '[1]: Net']],
    ['## Contents\n\n- Pay\n- Leave\n\n## Pay\n\n## Leave', ['## Pay', '## Leave']],
    ['- [Pay](#pay)\n- [Leave](#leave)\n\nText', ['Text']],
    [
      'We offer:\n\n- Gym\n- Bus\n- Car\n\n# Gym\n# Bus\n# Car',
      ['We offer:', '[-] Gym', '[-] Bus', '[-] Car', '# Gym', '# Bus', '# Car'],
    ],
    ['# Contents\n\nYour kit holds a laptop.', ['# Contents', 'Your kit holds a laptop.']],
  ])('reads %j', async (text, expected) => {
    expect(await read('a.md', text)).toEqual(expected);
  });

  it('keeps absolute links only', async () => {
    const { blocks } = await content('a.md', '[a](https://x.test/a_(b)) [b](b.md) <hr@x.test> [c](javascript:x)');
    expect(blocks).toEqual([
      {
        kind: 'paragraph',
        text: 'a b hr@x.test c',
        links: [
          { text: 'a', url: 'https://x.test/a_(b)' },
          { text: 'hr@x.test', url: 'mailto:hr@x.test' },
        ],
      },
    ]);
  });

  it('drops the code of MDX', async () => {
    expect(await read('a.mdx', "import A from './a';\n\n<A>\n\nText {/* no */}\n\n</A>")).toEqual(['Text']);
  });
});

describe('plain text', () => {
  it('finds headings, paragraphs, lists and tables', async () => {
    const text = `Travel\n======\n\n1. Hotels\n\nThe cap is\n180 a *night*.\n\nMEALS\n- Lunch is\n  covered\n  - if away\n
1. Ask\n2. Book\n\nCity   Cap\nOslo   180\n\nMeals ....... 45`;
    expect(await read('a.txt', text)).toEqual([
      '# Travel',
      '## 1. Hotels',
      'The cap is 180 a *night*.',
      '## MEALS',
      '[-] Lunch is covered',
      '  [-] if away',
      '[1.] Ask',
      '[2.] Book',
      '|City|Cap|',
      '|Oslo|180|',
      'Meals ....... 45',
    ]);
  });

  it('drops a contents list', async () => {
    const text = 'CONTENTS\n\n1. Pay ...... 2\n2. Leave ...... 3\n\n1. Pay\n\nMonthly.';
    expect(await read('a.txt', text)).toEqual(['## 1. Pay', 'Monthly.']);
  });
});

describe('HTML', () => {
  it('keeps only the content of an exported page', async () => {
    const { title, blocks } = await content(
      'a.html',
      `<html><head><title>Travel &amp; meals</title><style>.draft { display: none } @media print { .web { display: none } }</style>
      <body><div id="breadcrumb-section">Home</div><nav>Menu</nav><div class="page-metadata">Created by Ann</div>
      <div class="toc-macro">Hotels</div><h2 id="footer">Hotels</h2>
      <p class="web">Cap <del>150</del> 180<sup>1</sup><!-- 1 --><span hidden>2</span><span style="DISPLAY: none">3</span>
      <span aria-hidden="true">4</span><span class="draft">5</span>
      <div class="pageSection group"><h2 id="attachments">Attachments:</h2>a.png</div><div id="footer">Generated</div>`,
    );
    expect(title).toBe('Travel & meals');
    expect(outline(blocks)).toEqual(['## Hotels', 'Cap 180[1]']);
  });

  it('keeps merged and hidden cells in their rows and columns', async () => {
    const html = `<table><tr><th rowspan=2>City<th colspan=2>Cap<tr><th>Hotel<th>Meals
      <tr><td>Oslo<td rowspan=2>180<td>45<tr><td>Bergen<td>40<tr><td>Rome<td hidden>1<td>30</table>`;
    expect(await read('a.html', html)).toEqual([
      '|City|Cap Hotel|Cap Meals|',
      '|Oslo|180|45|',
      '|Bergen|180|40|',
      '|Rome||30|',
    ]);
  });

  it('reads a layout table as text', async () => {
    const html = '<table><tr><td><h1>Pay</h1><p>Monthly</p><td>Aside<tr><td>End<td></table>';
    expect(await read('a.html', html)).toEqual(['# Pay', 'Monthly', 'Aside', 'End']);
  });
});
