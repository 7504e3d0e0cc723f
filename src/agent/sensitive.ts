const CRISIS =
  /\b(suicid\w*|self[- ]?harm\w*|(kill|hurt|harm)(ing)? (my|him|her|them)sel\w+|end(ing)? (it all|my (own )?life)|want(s|ed)? to die|(don'?t|do not) want to (live|be alive|be here any ?more)|can'?t (go on|cope)\b(?! (a |an |the |holiday|vacation|leave))|overdos\w+|domestic (violence|abuse)|(not|don'?t feel) safe at home|(mental health|personal|in) crisis|(mental|nervous|i'?m having a) breakdown)/;

const MISTREATMENT =
  /\b(har+as+\w*|bull(y|ie[ds]|ying)|grievances?|discriminat\w+|retaliat\w+|victimi[sz]\w+|whistle ?blow\w*|assault\w*|grop(ed|es|ing)|stalk(ed|ing|er|s)|abus(ive|ed|ing)|raped?|racis[tm]|sexis[tm]|homophobi[ac]|transphobi[ac]|slurs?|hostile work\w*|(sexual|inappropriate|unwanted|offensive|creepy|lewd) (comments?|remarks?|jokes?|advances?|messages?|photos?|pictures?|touch\w*|behaviou?r|attention)|(touch(ed|es|ing)|threaten(ed|s|ing)?|intimidat\w+|humiliat\w+|belittl\w+|(he|she|they|manager|boss|colleague|partner) hits?|hitting on|(yell|shout|scream)\w* at|picking on) (me|us)|mak(es?|ing) me (feel )?(really |very |so )?(uncomfortable|unsafe)|feel unsafe|(comments?|remarks?|jokes?) (about|on) my (body|looks|appearance|weight|age|race|skin|accent|religion|gender|sexuality|disability|pregnancy)|treat\w* (me )?(unfairly|differently because)|complain\w* (about|against) (my|a|an|the) (manager|boss|supervisor|colleague|co-?worker|teammate))\b/;

const ABOUT_A_COURSE = /\b(harassment|discrimination|bullying|whistleblow\w*)( \w+)? (training|course|module)\b/g;

const plain = (text: string) => text.toLowerCase().replaceAll('’', "'");

export const isCrisis = (text: string): boolean => CRISIS.test(plain(text));

/** Runs before any model, so that it holds in an outage and such a message is not sent on. */
export const isSensitive = (text: string): boolean =>
  isCrisis(text) || MISTREATMENT.test(plain(text).replace(ABOUT_A_COURSE, ''));
