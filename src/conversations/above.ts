const SAME_CONVERSATION_SECONDS = 3600;

/** Of people's messages before "can you answer this?", oldest first, the one that it means. */
export function messageMeant<Message extends { ts: string; text: string }>(
  before: Message[],
  request: { ts: string; thread?: string },
): Message | undefined {
  const isNear = ({ ts }: Message) => Number(request.ts) - Number(ts) < SAME_CONVERSATION_SECONDS;
  const candidates = before.filter(({ text }) => text.trim()).filter((message) => request.thread || isNear(message));
  // Colleagues may have said "no idea" in between. A thread that asks nothing outright is about its first message.
  return candidates.findLast(({ text }) => /[?？؟]/.test(text)) ?? candidates.at(request.thread ? 0 : -1);
}
