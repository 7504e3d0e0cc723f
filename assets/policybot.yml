# policybot's settings. Each is optional: remove the "# " in front of those you want. Secrets go in .env.
# A Slack id is under "Copy link" on a channel (C…), or on a user group's (S…) or a person's (U…) profile.

## Who employees are sent to: for any question, for harassment or bullying, and in a crisis. Set all three.
## The crisis route should answer at any hour.
# contact: the People team (people@example.com)
# confidential_route: the Speak Up line (speakup@example.com)
# crisis_route: the Assistance Programme's counsellors, day and night (https://support.example.com)

## Members of this private channel are the reviewers. A small team can set reviewers to 1.
# review:
#   channel: C0123ABCD
#   reviewers: 2

## The weekly report. The time zone also decides which day's rules apply; the default is the machine's.
# time_zone: Europe/London
# report:
#   channel: C0456EFGH
#   day: monday
#   time: "09:00"

## Where "Ask a person" sends a question: part of a document's owner, then a channel or a person.
# owners:
#   People Team: C0789IJKL
#   default: U0123ABCD

## Help channels, where the bot answers without a mention if it has a checked answer. See docs/privacy.md.
# answer_in: [C0ASKPEOPLE]

## Who may read a document that has an "audience": channels or user groups.
# audiences:
#   managers: [C0MANAGERS, S0LEADS]

## How to tell a person's country and worker type when they have not set them.
# people:
#   country:
#     profile_field: Xf0123ABCD
#   worker_type:
#     groups:
#       contractor: C0CONTRACT

## Guests get nothing until you list the documents that they may read.
# guests:
#   documents: [CONTRACTOR-HB]
#   worker_type: contractor

## Your own words. "a, b" mean the same; in "a => b", people say a and the policy says b.
# glossary:
#   - recharge days, wellbeing leave
#   - the hub => intranet

## Where the policy folder is published, to link documents that have no url.
# handbook_url: https://git.example.com/handbook/blob/main

## Models. A price, in dollars for a million tokens, is needed only for a model that policybot does not know.
## A model that lacks the chosen effort gets the next level down, or none.
# model: claude-sonnet-5-6
# small_model: claude-haiku-5-5
# judge_model: claude-sonnet-5-6
# effort: low
# instructions: Write in British English.
# prices:
#   claude-sonnet-4-6: { input: 3, output: 15 }

## The first three are for one question. Past daily_usd the bot quotes passages.
# limits:
#   steps: 8
#   seconds: 45
#   tokens: 120000
#   questions_per_hour: 120
#   daily_usd: 25

## For one eval run.
# evals:
#   trials: 3
#   concurrency: 8
#   max_usd: 10
#   timeout_minutes: 60

## How long message text is kept.
# retention_days: 90
