import { profileOf, setProfile } from '../../conversations/profiles.ts';
import { countryCode } from '../../policies/places.ts';
import { workerType } from '../../policies/worker-types.ts';
import { heldOn, scrubIfQuick } from '../../privacy/erase.ts';
import type { Context } from '../context.ts';
import { forgetEverywhere } from '../forget.ts';
import { notice } from '../views/blocks.ts';
import { aboutBlocks, homeView, myDataView, NOT_SET } from '../views/home.ts';
import { type HomePlace, placeSchema, reviewBlocks } from '../views/review-home.ts';
import { type Listeners, parseJson } from './router.ts';

export async function showHome(
  { desk, people, api, settings }: Context,
  user: string,
  place: HomePlace = { tab: 'todo', page: 0 },
) {
  const reviewer = await people.reviewer(user);
  const about = aboutBlocks(desk.bot, profileOf(desk.bot.db, user), settings.retentionDays);
  await api.quick.views.publish({
    user_id: user,
    view: homeView(typeof reviewer === 'object' ? [...reviewBlocks(desk, reviewer, place), ...about] : about),
  });
}

export function homeListeners(context: Context): Listeners {
  const { db } = context.desk.bot;
  return {
    buttons: {
      go: ({ user, value }) => ({ later: () => showHome(context, user, placeSchema.safeParse(parseJson(value)).data) }),
      set_country: ({ user, value }) =>
        void setProfile(db, user, {
          ...profileOf(db, user),
          country: value === NOT_SET ? undefined : countryCode(value),
        }),
      set_worker_type: ({ user, value }) =>
        void setProfile(db, user, {
          ...profileOf(db, user),
          workerType: value === NOT_SET ? undefined : workerType(value),
        }),
      my_data: ({ user }) => ({ modal: myDataView(heldOn(db, user)) }),
    },
    forms: {
      erase_me({ user }) {
        forgetEverywhere(db, user);
        const later = async () => {
          scrubIfQuick(db);
          await showHome(context, user);
        };
        return {
          modal: notice('Erased', 'Your questions, feedback and settings are gone. Only anonymous counts remain.'),
          later,
        };
      },
    },
  };
}
