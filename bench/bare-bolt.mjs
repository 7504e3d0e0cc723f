// The floor: Bolt verifies the signature, acks, and posts one reply. It stores nothing and searches nothing.
import { App } from '@slack/bolt';

const app = new App({ token: process.env.SLACK_BOT_TOKEN, signingSecret: process.env.SLACK_SIGNING_SECRET });
app.message(({ say }) => say('An answer.'));
const server = await app.start({ port: 0, host: '127.0.0.1' });
console.error(JSON.stringify({ port: server.address().port }));
