import { BM25Retriever } from '@langchain/community/retrievers/bm25';
import { RecursiveCharacterTextSplitter } from '@langchain/textsplitters';

/** LangChain's keyword retriever over its default chunks. `prepare` is applied to chunks and questions alike. */
export async function langchainSearch(texts, prepare) {
  const chunks = await new RecursiveCharacterTextSplitter().createDocuments(texts);
  const documents = chunks.map(({ pageContent }) => ({
    pageContent: prepare(pageContent),
    metadata: { text: pageContent },
  }));
  const retriever = BM25Retriever.fromDocuments(documents, { k: 30 });
  return async (question) => (await retriever.invoke(prepare(question))).map(({ metadata }) => metadata.text);
}
