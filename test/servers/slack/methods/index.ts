import { APP, type Json, refuse } from '../types.ts';
import type { User } from '../workspace.ts';
import type { World } from '../world.ts';
import { chatMethods } from './chat.ts';
import { conversationMethods } from './conversations.ts';

export type Method = (args: Json) => Json;

const profileOf = ({ name }: User) => ({ real_name: name, display_name: name });

function describe(user: User): Json {
  return {
    id: user.id,
    team_id: user.teamId,
    name: user.name.toLowerCase(),
    real_name: user.name,
    deleted: user.deactivated ?? false,
    is_bot: user.bot ?? false,
    // No `is_stranger`: Slack sets it for only some outsiders, so `team_id` is the one sure sign.
    is_restricted: user.guest ?? false,
    is_ultra_restricted: false,
    tz: user.tz ?? 'Europe/London',
    profile: profileOf(user),
  };
}

export function methods(world: World): Record<string, Method> {
  const { workspace, views, sockets } = world;
  return {
    ...chatMethods(world),
    ...conversationMethods(world),
    'apps.connections.open': () => ({ url: sockets.newUrl() }),
    'auth.test': () => ({
      url: `https://${APP.domain}.slack.com/`,
      team: 'Example',
      team_id: APP.teamId,
      user: 'policybot',
      user_id: APP.botUserId,
      bot_id: APP.botId,
      is_enterprise_install: false,
    }),
    'users.info': (args) => ({ user: describe(workspace.user(args.user)) }),
    'users.profile.get'(args) {
      const user = workspace.user(args.user);
      const fields = Object.entries(user.profileFields ?? {}).map(([id, value]) => [id, { value, alt: '' }]);
      return { profile: { ...profileOf(user), fields: Object.fromEntries(fields) } };
    },
    'usergroups.list': (args) => ({
      usergroups: [...workspace.groups.values()].map(({ id, members }) => ({
        id,
        users: args.include_users ? [...members] : undefined,
      })),
    }),
    'usergroups.users.list': (args) => ({
      users: [...(workspace.groups.get(args.usergroup) ?? refuse('no_such_subteam')).members],
    }),
    'views.publish': (args) => ({ view: views.publish(workspace.user(args.user_id), args.view, args.hash) }),
    'views.open': (args) => ({ view: views.open(views.exchange(args.trigger_id), args.view) }),
    'views.push': (args) => ({ view: views.push(views.exchange(args.trigger_id), args.view) }),
    'views.update': (args) => ({ view: views.update(views.find(args), args.view, args.hash) }),
  };
}
