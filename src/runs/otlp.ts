import { type Attributes, ROOT_CONTEXT, SpanKind, SpanStatusCode, trace } from '@opentelemetry/api';
import { OTLPTraceExporter } from '@opentelemetry/exporter-trace-otlp-http';
import { detectResources, envDetector, resourceFromAttributes } from '@opentelemetry/resources';
import { BasicTracerProvider, BatchSpanProcessor } from '@opentelemetry/sdk-trace-base';
import { VERSION } from '../support/package.ts';
import type { Span } from '../traces/span.ts';
import type { Run } from './run.ts';

function conventionsFor(span: Span): { name: string; kind: SpanKind; attributes: Attributes } {
  const { model } = span;
  if (model) {
    const attributes = {
      'gen_ai.operation.name': 'chat',
      'gen_ai.provider.name': 'anthropic',
      'gen_ai.request.model': model,
      'gen_ai.usage.input_tokens': span.tokens_in,
      'gen_ai.usage.output_tokens': span.tokens_out,
    };
    return { name: `chat ${model}`, kind: SpanKind.CLIENT, attributes };
  }
  if (span.kind !== 'tool') return { name: span.tool, kind: SpanKind.INTERNAL, attributes: {} };
  const attributes = { 'gen_ai.operation.name': 'execute_tool', 'gen_ai.tool.name': span.tool };
  return { name: `execute_tool ${span.tool}`, kind: SpanKind.INTERNAL, attributes };
}

/** Sends runs to the collector that the standard OTEL_* variables name. It reads figures only, never text. */
export function startExporter() {
  const provider = new BasicTracerProvider({
    resource: resourceFromAttributes({ 'service.name': 'policybot', 'service.version': VERSION }).merge(
      detectResources({ detectors: [envDetector] }),
    ),
    spanProcessors: [new BatchSpanProcessor(new OTLPTraceExporter())],
  });
  const tracer = provider.getTracer('policybot', VERSION);

  return {
    send(run: Run): void {
      const root = tracer.startSpan(`invoke_agent ${run.build.agent}`, {
        startTime: run.at,
        attributes: {
          'gen_ai.operation.name': 'invoke_agent',
          'gen_ai.provider.name': 'anthropic',
          'gen_ai.agent.name': run.build.agent,
          'policybot.run_id': run.id,
          'policybot.source': run.source,
          'policybot.outcome': run.outcome,
          'policybot.stop': run.stop,
          'policybot.cost_usd': run.cost,
        },
      });
      for (const span of run.spans) {
        const { name, kind, attributes } = conventionsFor(span);
        const startTime = run.at + span.started_ms;
        const child = tracer.startSpan(name, { kind, attributes, startTime }, trace.setSpan(ROOT_CONTEXT, root));
        child.setAttributes({
          'policybot.step': span.tool,
          'policybot.attempt': span.attempt,
          'policybot.outcome': span.outcome,
        });
        if (span.outcome === 'failed')
          child.setStatus({ code: SpanStatusCode.ERROR }).setAttribute('error.type', '_OTHER');
        child.end(startTime + span.duration_ms);
      }
      root.end(run.at + run.duration_ms);
    },
    flush: () => provider.shutdown(),
  };
}
