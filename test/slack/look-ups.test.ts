import { describe, expect, test } from 'vitest';
import { movableClocks } from '../clock.ts';
import { cli, HANDBOOK, localClaude } from '../harness.ts';
import { callsTools, reads } from '../servers/claude/index.ts';
import { type Setup, type Workspace, workspace } from './workspace.ts';

const BANDS = 'What is the top salary band?';
const CARRY_OVER = 'How much leave can I carry over?';
const HOUR_MS = 3_600_000;

const withAudiences = (audiences: Record<string, string>, setup: Setup = {}) =>
  workspace({
    ...setup,
    files: {
      ...HANDBOOK,
      'policies/bands.md': `---\naudience: [${Object.keys(audiences)}]\n---\nThe top salary band is quokkagrade.`,
    },
    settings: { audiences, ...setup.settings },
  });

const callsTo = (w: Workspace, name: RegExp) => w.slack.calls.filter(({ method }) => name.test(method)).length;
const reply = async (w: Workspace, text = BANDS, who = w.ana) => w.text(await w.answerTo(() => who.dm(text)));

// A call beyond its tier is a refusal, which fails any test of a workspace.
describe('within the tiers', () => {
  test('eleven user groups and a question every 21 seconds', async () => {
    const clocks = movableClocks();
    const ids = Array.from({ length: 11 }, (_, index) => `SGROUP${index}`);
    const w = await withAudiences(Object.fromEntries(ids.map((id) => [id.toLowerCase(), id])));
    for (const id of ids) w.slack.addUserGroup({ id, members: id === 'SGROUP10' ? [w.ana] : [] });
    for (let asked = 0; asked < 9; asked++) {
      expect(await reply(w)).toContain('quokkagrade');
      clocks.pass(21_000);
    }
    expect(callsTo(w, /^usergroups/)).toBe(9);
  });

  test('an audience channel of 5,000, of whom 80 ask within a minute', async () => {
    const w = await withAudiences({ staff: 'CSTAFF' });
    const staff = Array.from({ length: 5000 }, (_, index) => w.slack.addPerson({ name: `p${index}` }));
    w.slack.addChannel({ id: 'CSTAFF', name: 'staff', private: true, members: staff });
    expect(await reply(w, BANDS, staff[0])).toContain('quokkagrade');
    expect([callsTo(w, /users.conversations/), callsTo(w, /conversations.members/)]).toEqual([1, 0]);
    expect(await reply(w)).toContain("couldn't find");

    const answers = await w.after(() => Promise.all(staff.slice(-80).map((person) => person.dm(BANDS))));
    expect(answers.filter(({ text }) => text.includes('quokkagrade'))).toHaveLength(80);
    expect(await reply(w, BANDS, w.ben)).toContain("couldn't find");
  });

  test('an audience that no document uses is not looked up', async () => {
    const w = await workspace({ settings: { audiences: { managers: 'SGONE', staff: 'CGONE' } } });
    expect(await reply(w)).toContain("couldn't find");
    expect(callsTo(w, /^usergroups|conversations/)).toBe(0);
  });

  test('Slack is left alone for as long as it asks', async () => {
    const clocks = movableClocks();
    const w = await withAudiences({ managers: 'SMANAGERS' });
    w.slack.addUserGroup({ id: 'SMANAGERS', members: [w.ana] });
    w.slack.fail('usergroups.list', { status: 429, retryAfter: 60 });
    for (const who of [w.ana, w.ben]) expect(await reply(w, BANDS, who)).toContain("couldn't check your access");
    expect(callsTo(w, /^usergroups/)).toBe(1);
    clocks.pass(60_000);
    expect(await reply(w)).toContain('quokkagrade');
  });
});

test.each(['SMANAGERS', 'CMANAGERS'])(
  'leaving %s takes effect in 20 seconds, though the clock goes back an hour',
  async (id) => {
    const clocks = movableClocks();
    const w = await withAudiences({ managers: id });
    const { members } = id.startsWith('S')
      ? w.slack.addUserGroup({ id, members: [w.ana] })
      : w.slack.addChannel({ id, name: 'managers', private: true, members: [w.ana] });
    expect(await reply(w)).toContain('quokkagrade');
    members.delete(w.ana.id);
    clocks.setWallClockBack(HOUR_MS);
    clocks.pass(20_000);
    expect(await reply(w)).not.toContain('quokkagrade');
    w.ana.account.guest = true;
    clocks.pass(40_000);
    expect(await reply(w)).toContain('guest accounts');
  },
);

describe('a look-up that fails', () => {
  test.each([
    ['an outage', 'CREVIEW', 'users.conversations'],
    ['a user group that is gone', 'SGONE', undefined],
    ['a channel that the bot cannot see', 'CSECRET', undefined],
  ])('through %s grants nothing, says so, and is no gap', async (_, managers, failing) => {
    const w = await withAudiences({ managers });
    w.allowed.refusals = true;
    w.slack.addChannel({ id: 'CSECRET', name: 'secret', private: true, bot: false, members: [w.rita] });
    if (failing) w.slack.fail(failing, { status: 500 }, Infinity);
    const unknown = await reply(w, BANDS, w.rita);
    expect(unknown).toMatch(/^I couldn't check your access/);
    expect(unknown).not.toMatch(/quokka|couldn't find|Report this gap/);
    expect(await reply(w, CARRY_OVER, w.rita)).toMatch(/5 days[\s\S]*couldn't check your access/);
    expect(await reply(w, 'hi', w.rita)).not.toContain("couldn't check");
    expect((await cli(w.dir, ['report', '--json'])).json().gaps).toEqual({ topics: [], withheld: 0 });
  });

  test('is not mentioned when another group has granted the audience', async () => {
    const w = await withAudiences(
      { managers: 'SGONE' },
      { settings: { audiences: { managers: ['SGONE', 'CREVIEW'] } } },
    );
    w.allowed.refusals = true;
    expect(await reply(w, BANDS, w.rita)).toMatch(/^(?![\s\S]*couldn't check)[\s\S]*quokkagrade/);
  });

  test("is told in the asker's language", async () => {
    const claude = await localClaude(() => callsTools({ name: 'decline', input: {} }));
    claude.when({ model: 'haiku' }).respondWith(() => reads({ language: 'de' }));
    const w = await withAudiences({ managers: 'SMANAGERS' }, { claude });
    w.slack.fail('usergroups.list', { error: 'plan_upgrade_required' });
    expect(await reply(w, 'Was ist das höchste Gehaltsband?')).toContain('Zugriffsrechte gerade nicht prüfen');
  });

  test('of the profile is told to the asker, and to nobody else in a channel', async () => {
    const w = await workspace({ settings: { people: { country: { profile_field: 'XfCOUNTRY' } } } });
    w.slack.fail('users.profile.get', { error: 'missing_scope' }, Infinity);
    expect(await reply(w, CARRY_OVER)).toMatch(/5 days[\s\S]*couldn't check your profile/);
    expect(await reply(w)).toMatch(/^I couldn't check your profile/);
    expect(w.text(await w.answerTo(() => w.ana.mention(w.general, CARRY_OVER)))).not.toContain('profile');
    expect(w.ana.ephemerals.map(w.text)).toEqual([expect.stringContaining("couldn't check your profile")]);
  });

  test('is told to a reviewer, whose queue may then lack items', async () => {
    const w = await withAudiences({ managers: 'SMANAGERS' });
    w.slack.fail('usergroups.list', { status: 500 });
    expect(await w.home(w.rita)).toMatch(/restricted items may be hidden[\s\S]*To review/);
  });
});

describe.each([{ http: false }, { http: true }])('while a look-up is slow, with http: $http', (transport) => {
  test('a modal opens before it ends, and then shows what was asked for, or the refusal', async () => {
    const w = await workspace(transport);
    for (const [who, shown] of [
      [w.rita, 'Write the case'],
      [w.ana, 'Only members of the review channel'],
    ] as const) {
      const release = w.slack.hold('conversations.members');
      expect((await who.forge('new_case')).acked).toBe(true);
      expect(w.text(await w.slack.until(() => who.modal))).toContain('One moment');
      release();
      await w.viewsIdle();
      expect(who.account.modals.map(w.text)).toEqual([expect.stringContaining(shown)]);
    }
  });

  test('a form is acked, and stays open with what was typed', async () => {
    const w = await workspace(transport);
    await w.home(w.rita);
    await w.opens(w.rita, w.rita.home, 'Write a case');
    const release = w.slack.hold('conversations.members');
    const { errors } = await w.rita.submit({ question: 'Can I bring my parrot?', source: 'none' });
    release();
    expect(Object.values(errors ?? {})).toEqual([expect.stringContaining('try again')]);
  });
});
