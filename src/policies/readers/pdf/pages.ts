import { getDocumentProxy, getResolvedPDFJS } from 'unpdf';
import { unique } from '../../../support/lists.ts';
import { UnreadableFile } from '../blocks.ts';
import { type Canvas, followDrawing, type Operations } from './drawing.ts';
import { boxOf, commonest, holds, type Matrix, type Page } from './geometry.ts';

const MAX_PAGES = 2000;
const DAMAGED = 'it is damaged or is not a PDF. Export it again';

type Pdf = Awaited<ReturnType<typeof getDocumentProxy>>;

// Node 20 lacks this method, without which pdf.js loads no font and silently draws no text.
if (!('transferToFixedLength' in ArrayBuffer.prototype)) {
  Object.defineProperty(ArrayBuffer.prototype, 'transferToFixedLength', {
    configurable: true,
    writable: true,
    value(this: ArrayBuffer, length = this.byteLength) {
      const copy = new Uint8Array(length);
      copy.set(new Uint8Array(this).subarray(0, length));
      return copy.buffer;
    },
  });
}

async function readPage(
  pdf: Pdf,
  number: number,
  shared: Pick<Canvas, 'operatorName' | 'isLayerVisible'>,
): Promise<Page> {
  const page = await pdf.getPage(number);
  // Annotation mode 0 leaves out reviewers' comments and stamps.
  const operations: Operations = await page.getOperatorList({ annotationMode: 0 });
  const fontIds = operations.fnArray.flatMap((code, at) =>
    shared.operatorName(code) === 'setFont' ? (operations.argsArray[at]?.[0] ?? []) : [],
  );
  await Promise.all(unique(fontIds).map((id) => new Promise((loaded) => page.commonObjs.get(id, loaded))));

  function draw(turn: number) {
    const { transform, width, height } = page.getViewport({ scale: 1, rotation: (page.rotate + turn) % 360 });
    const toPage = transform as Matrix;
    const bounds = { left: 0, top: 0, right: width, bottom: height };
    const fontOf = (id: string) => (page.commonObjs.has(id) ? page.commonObjs.get(id) : {});
    return { toPage, width, height, ...followDrawing(operations, { ...shared, toPage, bounds, fontOf }) };
  }
  const upright = draw(0);
  const angle = commonest(upright.runs, (run) => run.angle);
  const { toPage, runs, ...drawn } = angle && angle % 90 === 0 ? draw(360 - angle) : upright;

  const annotations: { url?: string; rect: number[] }[] = await page.getAnnotations();
  const links = annotations.flatMap(({ url, rect }) => (url ? { url, box: boxOf(toPage, rect) } : []));
  for (const run of runs) run.url = links.find(({ box }) => holds(box, run))?.url;
  page.cleanup();
  // Slanted text is a watermark.
  return { ...drawn, number, runs: runs.filter((run) => (run.angle + 5) % 90 <= 10) };
}

export async function readPages(bytes: Uint8Array): Promise<Page[]> {
  // pdf.js would rebuild what it can of a file that was cut short, and half a policy must not pass for the whole.
  if (!Buffer.from(bytes.subarray(-4096)).includes('%%EOF')) throw new UnreadableFile(DAMAGED);
  let pdf: Pdf | undefined;
  try {
    // pdf.js takes over the buffer that it is given, so it gets a copy.
    pdf = await getDocumentProxy(new Uint8Array(bytes), { verbosity: 0 });
    if (pdf.numPages > MAX_PAGES) throw new UnreadableFile(`it has more than the limit of ${MAX_PAGES} pages`);
    const names = new Map(Object.entries((await getResolvedPDFJS()).OPS).map(([name, code]) => [code, name]));
    const layers = await pdf.getOptionalContentConfig();
    const shared = {
      operatorName: (code: number) => names.get(code) ?? '',
      isLayerVisible: (layer: unknown) => layers.isVisible(layer),
    };
    const pages: Page[] = [];
    for (let number = 1; number <= pdf.numPages; number++) pages.push(await readPage(pdf, number, shared));
    return pages;
  } catch (error) {
    if (error instanceof UnreadableFile) throw error;
    const isLocked = error instanceof Error && error.name === 'PasswordException';
    throw new UnreadableFile(isLocked ? 'it is locked with a password. Save a copy without one' : DAMAGED, {
      cause: error,
    });
  } finally {
    await pdf?.destroy();
  }
}
