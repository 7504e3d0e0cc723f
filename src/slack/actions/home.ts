import { profileOf, setProfile } from '../../conversations/people.ts';
import { countryCode } from '../../policies/places.ts';
import { workerType } from '../../policies/worker-types.ts';
import { heldOn } from '../../privacy/erase.ts';
import { orLate } from '../../support/deadline.ts';
import { jsonOf } from '../../support/json.ts';
import type { Context } from '../context.ts';
import { forgetEverywhere } from '../forget.ts';
import { note, notice } from '../views/blocks.ts';
import { aboutBlocks, homeView, myDataView, NOT_SET, requestBlocks } from '../views/home.ts';
import { type HomePlace, placeSchema, reviewBlocks } from '../views/review-home.ts';
import { ACCESS_UNCHECKED, type Listeners } from './router.ts';

const SCRUB_WAIT_MS = 1000;

export async function showHome(
  { bot, db, review, people, api, settings }: Context,
  user: string,
  place: HomePlace = { tab: 'todo', page: 0 },
) {
  const reviewer = await people.reviewer(user);
  const about = aboutBlocks(bot, profileOf(db, user), settings);
  const toReview =
    typeof reviewer === 'object'
      ? [...(reviewer.isAccessUnchecked ? [note(ACCESS_UNCHECKED)] : []), ...reviewBlocks(review, reviewer, place)]
      : [];
  await api.quick.views.publish({
    user_id: user,
    view: homeView([...toReview, ...requestBlocks(bot, user), ...about]),
  });
}

export function homeListeners(context: Context): Listeners {
  const { db } = context;
  return {
    buttons: {
      go: ({ user, value }) => ({ later: () => showHome(context, user, jsonOf(placeSchema).safeParse(value).data) }),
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
      async erase_me({ user }) {
        await forgetEverywhere(db, user);
        // A small database is clean before this is confirmed. Slack would not wait for a large one.
        await orLate(SCRUB_WAIT_MS, context.keeper.scrub());
        const later = () => showHome(context, user);
        return {
          modal: notice('Erased', 'Your questions, feedback and settings are gone. Only anonymous counts remain.'),
          later,
        };
      },
    },
  };
}
