/**
 * What the bot says to employees in its own words. `assets/phrases/` has the same in other languages.
 * A name in braces is filled in by code, so no translation can change a route, a date or a source.
 */
export const PHRASES = {
  crisisOpening:
    "I'm so sorry that things are this hard, and I'm glad that you said something. You don't have to face it alone.",
  crisisEmergency:
    'If you or someone else is in danger now, call your local emergency number, such as 112, 999 or 911.',
  crisisRoute: 'Please talk to someone today, in confidence: {route}.',
  crisisHelplines: 'There are free helplines for most countries at {helplines}.',
  crisisNobodyAlerted: "I'm a bot, so nobody is alerted by this message.",

  conductRoute: "I'm sorry to hear this. You can talk to a person about it in confidence: {route}.",
  conductNothingReported: "Telling me reports nothing to anyone. I'm a bot, and nobody is alerted by this message.",
  onYourQuestion: 'On your question:',
  conductLine: 'If this affects you or someone you know, you can talk to a person in confidence: {route}.',
  helpLine: 'Need confidential help? Contact {route}. In a crisis: {crisis}.',
  alsoInDm: 'Only you can see this. It is in our DM too.',

  notCovered: "I couldn't find this in the policies, and I don't want to guess. Please ask {owner}.",
  outage: "I can't reach the model that writes my answers right now.",
  rejected: "I can't use the model that writes my answers right now.",
  budget: "I've reached today's spending limit, so I can only quote.",
  refusal: "I couldn't write an answer to that.",
  checks: "I couldn't write an answer that passed my checks against the policy.",
  capped: "I couldn't settle this within my limits.",
  closestPassages: 'These passages are the closest I found. They may not answer your question.',
  toBeSure: 'To be sure, ask {owner}.',
  noPassage: 'I found no passage on it either. Please ask {owner}.',

  teamSays: 'The team’s answer to “{question}”',
  teamSaysFor: 'For {scope}, the team’s answer to “{question}”',
  approvedAnswer: 'The approved answer',
  approvedOn: 'Approved by the team on {day}',
  underReview: 'A reviewer has found this answer wrong, and it is not mended yet. Please check with {owner}.',
  disagree: 'These documents disagree: {documents}. Ask {owner} which holds.',
  assumed: 'I assumed: {facts}.',
  ruleFor: 'This is the rule for {scope}.',
  yourRule: 'Only you can see this. Going by your profile ({facts}), this is the rule for you:',
  closestForYou: 'Only you can see this. Going by your profile ({facts}), this is the closest that I found for you:',
  noRuleOfYours:
    'Only you can see this. Going by your profile ({facts}), that rule is not yours. Ask me in a DM, or ask {owner}.',
  appliesTo: 'applies to {scope}',
  inForceSince: 'in force since {day}',
  changesOn: 'changes on {day}',
  endsOn: 'ends on {day}',
  whoWhere: '{who} in {where}',
  people: 'people',
  employee: 'employee',
  employees: 'employees',
  contractor: 'contractor',
  contractors: 'contractors',
  intern: 'intern',
  interns: 'interns',
  hrTeam: 'your HR team',

  welcome:
    "Hello! I answer questions about company policy, and show you where it's written. Reviewers see what you ask here only if you choose to share it.",
  greeting: "Hello! Ask me anything about company policy, and I'll show you where it's written.",
  listening: "I'm here whenever you have a question about company policy. For anything else, ask {owner}.",
  youAreWelcome: "You're welcome!",
  help: "I answer questions about company policy, and show you where it's written. Ask in your own words. If I'm wrong, say so or give me a 👎.",
  examples: 'You could ask:',
  exampleQuestion: 'What is the policy on {topic}?',
  person: 'Of course. You can ask {owner}.',
  answeredAbove: "I've answered that one already. Ask me if anything is still open.",
  nothingAbove: "I can't see a question above. Type it here, and I'll look it up.",

  attachmentAlone: "I don't read attachments. Type your question as text, and I'll look it up.",
  attachmentIgnored: "I don't read attachments, so I went by your words alone.",
  tooLong: 'The question has {length} characters, and the limit is {limit}. Please shorten it.',
  tooOften: "You've reached the limit of {limit} questions an hour. Please try again later, or ask {owner}.",
  noGuests: "I can't answer for guest accounts here. Please ask {owner}.",
  accessUnchecked: "I couldn't check your access just now, so I left out restricted documents.",
  profileUnchecked: "I couldn't check your profile just now, so I don't know which rules are yours.",
  lookup: 'The policies may well cover this. Please try again in a minute, or ask {owner}.',
  passedOn: "I've passed your question to {owner}. Their reply will come in our DM.",
  notPassedOn: "I couldn't deliver your question, so it was not sent. Please contact {owner} yourself.",
  requestWaiting: 'Your question has been with {owner} since {day}. Nobody has picked it up yet.',
  requestClaimed: '{person} is looking into your question to {owner}.',
  requestAnswered: 'Your question to {owner} was answered on {day}. The reply is in our DM.',
  requestClosed: 'Your question to {owner} is closed.',
  replyFrom: '{person} replied to your question:',
  replyHint: 'To answer them, use the button. What you type here goes to me, not to them.',
  ruleChanged: 'A rule that I told you about has changed.',
  answerWasWrong: "An answer that I gave you was wrong. I'm sorry.",
  toldBefore: 'What I told you',
  holdsNow: 'What holds now',
  holdsNowFor: 'What holds now for {scope}',
  noLongerHolds: "Please don't rely on it. Ask me again, or ask {owner}.",
  updated: 'Updated for the edited question.',
  youAsked: 'You asked: {question}',
  offerToSave: 'Shall I remember this about you for next time: {facts}?',
  saved: 'Saved: {facts}. You can change it in my Home tab.',

  helpfulButton: 'Helpful',
  notRightButton: 'Not right',
  askPersonButton: 'Ask a person',
  statusButton: 'Where does it stand?',
  answerBackButton: 'Answer back',
  settledButton: 'That settles it',
  reportGapButton: 'Report this gap',
  saveButton: 'Save',
  shareButton: 'Share',
  addReasonButton: 'Add a reason',
  takeBackButton: 'Take it back',

  flagQueued:
    "Thanks. Reviewers will check this answer, without your name. If it's wrong, I'll post the correction here.",
  flagNeedsShare:
    "Thanks. This conversation is private, so reviewers see it only if the person who asked shares it. I've asked them.",
  flagCounted: "Thanks. I've counted your flag, but I'm not sending this one for review.",
  flagReviewed: "Thanks. Reviewers have looked at this answer already. I've counted your flag.",
  gapShared: 'Thanks. Reviewers will see this among the gaps in the policies, without your name.',
  shareOffer:
    'This conversation is private, so reviewers have seen none of it. If you share it, they get this, without your name:',
  shareEarlier: 'Earlier question: {question}',
  shareQuestion: 'Your question: {question}',
  shareFeedback: 'Feedback: {comment}',
  shareAlso: 'They also get what I answered in that conversation, with the sources and searches.',
  shareScope: 'They see that I used the rules for {scope}.',
};

export type PhraseName = keyof typeof PHRASES;
export type Phrases = Record<PhraseName, string>;

export const PHRASE_NAMES = Object.keys(PHRASES) as PhraseName[];
