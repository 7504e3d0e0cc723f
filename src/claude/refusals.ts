import type { Claude } from './client.ts';

/** One refused request may be that request's own fault. */
const REJECTIONS_IN_A_ROW = 3;

export interface ClaudeRefusal {
  model: string;
  reason: string;
  remedy: string;
}

/** The same connection, and a way to ask why Anthropic keeps refusing it, if it does. Only an engineer can mend that. */
export function watchRefusals(connection: Claude): { claude: Claude; refusal(): ClaudeRefusal | undefined } {
  const byModel = new Map<string, ClaudeRefusal & { rejections: number }>();

  const watch = (claude: Claude): Claude => ({
    ...claude,
    chargedTo: (budget) => watch(claude.chargedTo(budget)),
    async describeModel(model) {
      const result = await claude.describeModel(model);
      // This free request proves the key, but says nothing of its permissions, credit or limits.
      for (const refusal of result.ok ? byModel.values() : [])
        if (refusal.reason.startsWith('HTTP 401')) byModel.delete(refusal.model);
      return result;
    },
    async call(request, options) {
      const result = await claude.call(request, options);
      if (result.ok) byModel.delete(request.model);
      else if (result.failure === 'account' || result.failure === 'rejected') {
        const soFar = byModel.get(request.model)?.rejections ?? 0;
        const rejections = result.failure === 'account' ? REJECTIONS_IN_A_ROW : soFar + 1;
        const remedy = result.remedy ?? 'Run "policybot doctor", and check the models in policybot.yml.';
        byModel.set(request.model, { rejections, model: request.model, reason: result.detail, remedy });
      }
      return result;
    },
  });

  const refusal = () => [...byModel.values()].find(({ rejections }) => rejections >= REJECTIONS_IN_A_ROW);
  return { claude: watch(connection), refusal };
}
